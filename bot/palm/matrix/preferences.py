"""Let weights decide whatever coverage leaves open."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

from palm.matrix.goals import Goals
from palm.matrix.ledger import Ledger
from palm.matrix.model import Cells, Model
from palm.matrix.scenes import Scene

PASSES = 3
MAX_SWAPPED_VALUES = 8
"""Trying to swap each two values of a parameter costs the square of their number."""


def apply_weights(model: Model, scene: Scene, rows: list[list[int]], seeds: Sequence[Cells]) -> list[list[int]]:
    """Edits single cells, and swaps two values throughout a column, wherever that gains weight and loses nothing."""
    weighted = any(len({choice.weight for choice in parameter.choices}) > 1 for parameter in model.parameters)
    if not weighted and len(model.constraints) == len(model.rules):
        return rows
    if model.submodels and not scene.invalid:
        # What a sub-model's row is combined with is not counted here, so an edit might lose it.
        return rows
    editor = _Editor(model, scene, rows, seeds)
    for _ in range(PASSES):
        before = editor.ledger.snapshot()
        for column, size in enumerate(scene.solver.sizes):
            editor.improve(column, range(size))
        if editor.ledger.snapshot() == before:
            break
    return editor.ledger.snapshot()


class _Editor:
    def __init__(self, model: Model, scene: Scene, rows: list[list[int]], seeds: Sequence[Cells]) -> None:
        self.ledger = Ledger(Goals(scene.solver, scene.sets), rows)
        self._model, self._solver, self._seeds = model, scene.solver, dict(enumerate(seeds))
        self._preferences = [rule for rule in model.rules if rule.weight]

    def improve(self, column: int, values: Collection[int]) -> None:
        rows = self.ledger.rows
        for first, second in combinations(values, 2) if len(values) <= MAX_SWAPPED_VALUES else ():
            swap = {first: second, second: first}
            self._try(column, {key: swap[row[column]] for key, row in rows.items() if row[column] in swap})
        for key in rows:
            for value in values if self.ledger.losses[key][column] == 0 else ():
                self._try(column, {key: value})

    def _try(self, column: int, edits: Mapping[int, int]) -> None:
        old = [self.ledger.rows[key] for key in edits]
        new = [[*row[:column], value, *row[column + 1 :]] for row, value in zip(old, edits.values(), strict=True)]
        if any(column in self._seeds.get(key, ()) for key in edits) or self._worth(new, column) <= self._worth(
            old, column
        ):
            return
        if all(formula.holds(row) for row in new for formula in self._solver.touching[column]):
            undo = {key: self.ledger.rows[key][column] for key in edits}
            self._write(column, edits)
            if self.ledger.missing:
                self._write(column, undo)

    def _write(self, column: int, edits: Mapping[int, int]) -> None:
        for key, value in edits.items():
            self.ledger.write(key, column, value)

    def _worth(self, rows: Sequence[Sequence[int]], column: int) -> tuple[int, int]:
        """Preferences count before the weights of values."""
        choices = self._model.parameters[column].choices
        preferred = sum(rule.weight or 0 for rule in self._preferences for row in rows if rule.formula.holds(row))
        return preferred, sum(choices[row[column]].weight for row in rows)
