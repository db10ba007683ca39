"""From a model to its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from palm.matrix.covering import cover
from palm.matrix.model import Cells, Model, Row
from palm.matrix.preferences import apply_weights
from palm.matrix.scenes import Scene, impossible_values, scenes_of
from palm.matrix.shrinking import WORK
from palm.matrix.submodels import cover_with_submodels


@dataclass(frozen=True)
class Matrix:
    """Seeded rows come first, and rows with an invalid value last."""

    rows: tuple[Row, ...]
    warnings: tuple[str, ...]
    steps: int


def generate(model: Model, strength: int) -> Matrix:
    scenes = scenes_of(model, strength)
    warnings = [*model.warnings, *impossible_values(model, scenes)]
    seeds: list[list[Cells]] = [[] for _ in scenes]
    for seed in model.seeds:
        home = next((index for index, scene in enumerate(scenes) if scene.solver.allows(seed.cells)), None)
        if home is None:
            warnings.append(f"{seed.place}: no valid row holds {model.describe(seed.cells)}, so this seed is left out.")
        else:
            seeds[home].append(seed.cells)

    rows: list[Row] = []
    steps = 0
    for scene, own in zip(scenes, map(_without_repeats, seeds), strict=True):
        found, spent = _rows_of(model, scene, strength, own, WORK // len(scenes) if scene.invalid else WORK)
        rows += map(tuple, [*found[: len(own)], *sorted(found[len(own) :])])
        steps += spent
    return Matrix(tuple(dict.fromkeys(rows)), tuple(warnings), steps)


def _rows_of(
    model: Model, scene: Scene, strength: int, seeds: Sequence[Cells], work: int
) -> tuple[list[list[int]], int]:
    start, steps = seeds, 0
    if model.submodels and not scene.invalid:
        # Constraints may keep a sub-model's few rows from meeting some value outside it. Those pairs are added below.
        bundled, steps = cover_with_submodels(scene.solver, model.submodels, strength, seeds, work)
        start = [dict(enumerate(row)) for row in bundled] or seeds
    rows, spent = cover(scene.solver, scene.sets, start, work)
    return apply_weights(model, scene, rows, seeds), steps + spent


def _without_repeats(seeds: Sequence[Cells]) -> list[Cells]:
    """A seed that is part of another needs no row of its own."""
    distinct = list(dict.fromkeys(frozenset(cells.items()) for cells in seeds if cells))
    longest = max(map(len, distinct), default=0)
    kept = (one for one in distinct if len(one) == longest or not any(one < other for other in distinct))
    return [dict(sorted(one)) for one in kept]
