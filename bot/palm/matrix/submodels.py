"""A sub-model is covered first. Its rows then serve as the values of one parameter, so that few of them are needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from palm.matrix.covering import cover
from palm.matrix.formula import Formula, OneOf, if_then, substitute
from palm.matrix.goals import column_sets
from palm.matrix.model import Cells, Group
from palm.matrix.solver import Solver


@dataclass(frozen=True)
class _Bundle:
    """Parameters that vary together, with the cells that each of the bundle's values stands for."""

    columns: tuple[int, ...]
    values: list[dict[int, int]]


def cover_with_submodels(
    solver: Solver, submodels: Sequence[Group], strength: int, seeds: Sequence[Cells], work: int
) -> tuple[list[list[int]], int]:
    bundles, steps = [], 0
    for submodel in submodels:
        columns = submodel.parameters
        sets = list(combinations(columns, min(submodel.strength or strength, len(columns))))
        rows, spent = cover(solver, sets, seeds, work // len(submodels))
        parts = [{column: row[column] for column in columns} for row in rows]
        bundles.append(_Bundle(columns, [dict(cells) for cells in dict.fromkeys(tuple(one.items()) for one in parts)]))
        seeds = [{**seed, **part} for seed, part in zip(seeds, parts, strict=False)]
        steps += spent
    bundled = {column for bundle in bundles for column in bundle.columns}
    for column, size in enumerate(solver.sizes):
        if column not in bundled:
            bundles.append(_Bundle((column,), [{column: value} for value in range(size)]))

    outer = _outer_solver(solver, bundles)
    if not outer.has_rows():
        return [], steps
    outer_seeds = [
        {index: bundle.values.index(part) for index, bundle in enumerate(bundles) if (part := _part(seed, bundle))}
        for seed in seeds
    ]
    rows, spent = cover(outer, column_sets(outer.sizes, strength), outer_seeds, work)
    return [_unpacked(row, bundles) for row in rows], steps + spent


def _outer_solver(solver: Solver, bundles: Sequence[_Bundle]) -> Solver:
    def in_bundle(index: int, term: OneOf) -> OneOf:
        values = enumerate(bundles[index].values)
        return OneOf(index, frozenset(value for value, cells in values if cells[term.parameter] in term.values))

    homes = [[n for n, bundle in enumerate(bundles) if key in bundle.columns] for key in range(len(solver.sizes))]
    formulas: list[Formula] = [
        substitute(formula, lambda term: in_bundle(homes[term.parameter][0], term)) for formula in solver.formulas
    ]
    # Sub-models that share a parameter have to agree on it.
    for column, (first, *others) in enumerate(homes):
        terms = [OneOf(column, frozenset({value})) for value in range(solver.sizes[column])]
        formulas += (if_then(in_bundle(first, term), in_bundle(other, term)) for other in others for term in terms)
    return Solver([len(bundle.values) for bundle in bundles], formulas)


def _part(seed: Cells, bundle: _Bundle) -> dict[int, int]:
    return {column: seed[column] for column in bundle.columns if column in seed}


def _unpacked(row: Sequence[int], bundles: Sequence[_Bundle]) -> list[int]:
    cells = {
        key: cell for bundle, value in zip(bundles, row, strict=True) for key, cell in bundle.values[value].items()
    }
    return [cells[column] for column in sorted(cells)]
