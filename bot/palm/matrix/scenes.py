"""What a model asks for, as separate covering problems.

An invalid value hides whatever else is wrong in its row. So valid values are combined only in rows without one, and
each invalid value is combined with valid values in rows of its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from palm.domain.errors import InputError
from palm.matrix.formula import Formula, OneOf
from palm.matrix.goals import Columns, check_size, column_sets
from palm.matrix.model import Cells, Model, Rule
from palm.matrix.solver import Solver, conflict

MAX_INVALID_VALUES = 200


@dataclass(frozen=True)
class Scene:
    """`invalid` is the one invalid cell that all its rows hold, or empty."""

    solver: Solver
    sets: list[Columns]
    invalid: Cells


def sizes_of(model: Model) -> list[int]:
    return [len(parameter.choices) for parameter in model.parameters]


def scenes_of(model: Model, strength: int) -> list[Scene]:
    """The scene without invalid values comes first. Raises InputError if the model is too large or has no valid row."""
    sizes, sets = sizes_of(model), _sets(model, strength)
    invalid = [
        (column, value)
        for column, parameter in enumerate(model.parameters)
        for value, choice in enumerate(parameter.choices)
        if choice.invalid
    ]
    if len(invalid) > MAX_INVALID_VALUES:
        raise InputError(f"{model.source} has over {MAX_INVALID_VALUES} invalid values.", "Split the model.")
    scenes = []
    for cells in ({}, *({column: value} for column, value in invalid)):
        solver = Solver(sizes, [*(rule.formula for rule in model.constraints), *_only_invalid(model, cells)])
        if solver.has_rows():
            own = [columns for columns in sets if cells.keys() <= set(columns)]
            scenes.append(Scene(solver, own, cells))
        elif not cells:
            rules = rules_against(model, {})
            verb = "These constraints contradict each other" if len(rules) > 1 else "This constraint allows no row"
            raise InputError(f"{model.source}: {verb}: {'; '.join(map(str, rules))}.", "Change or remove one.")
    return scenes


def impossible_values(model: Model, scenes: list[Scene]) -> Iterator[str]:
    """A sentence for each value that no row can hold."""
    for column, parameter in enumerate(model.parameters):
        for value in range(len(parameter.choices)):
            if not any(scene.solver.allows({column: value}) for scene in scenes):
                rules = " and ".join(map(str, rules_against(model, {column: value})))
                yield f"{model.source}: {model.describe({column: value})} is impossible, because of {rules}."


def _sets(model: Model, strength: int) -> list[Columns]:
    """Within a sub-model, only its own strength is asked for."""
    sizes = sizes_of(model)
    limits = [(set(sub.parameters), min(sub.strength or strength, len(sub.parameters))) for sub in model.submodels]
    if limits:
        check_size([([sizes[column] for column in members], level) for members, level in limits])
    sets = [
        columns
        for columns in column_sets(sizes, strength, model.groups)
        if len(columns) > strength or all(len(members.intersection(columns)) <= level for members, level in limits)
    ]
    sets += (columns for members, level in limits for columns in combinations(sorted(members), level))
    if limits:
        sets += ((column,) for column in range(len(sizes)))
    return list(dict.fromkeys(sets))


def _only_invalid(model: Model, cells: Cells) -> list[Formula]:
    formulas: list[Formula] = []
    for column, parameter in enumerate(model.parameters):
        valid = frozenset(value for value, choice in enumerate(parameter.choices) if not choice.invalid)
        if len(valid) < len(parameter.choices):
            formulas.append(OneOf(column, valid if column not in cells else frozenset({cells[column]})))
    return formulas


def rules_against(model: Model, cells: Cells) -> list[Rule]:
    rules = model.constraints
    formulas = [*(rule.formula for rule in rules), *_only_invalid(model, cells)]
    return [rules[index] for index in conflict(sizes_of(model), formulas, cells) if index < len(rules)]
