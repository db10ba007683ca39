"""Make a table smaller: remove the row that holds least on its own, and repair the loss by the cheapest edits.

A combination that stays missing gains weight, and a cell that was just edited rests for a few steps; both keep the
search from circling. Effort is counted in steps, so the result is the same on any machine.
"""

from collections.abc import Iterator, Sequence
from random import Random

from palm.matrix.goals import Goals
from palm.matrix.ledger import Ledger
from palm.matrix.model import Cells
from palm.matrix.solver import Solver

WORK = 10_000_000
"""Roughly the number of combinations and rows that one search may look at."""
PATIENCE_PER_COMBINATION = 30
PATIENCE = 30_000
"""The most steps that are spent on repairing the loss of one row."""
RESTING_STEPS = 3
STEP_WORK = 40


class Shrinker:
    """The first rows belong to `seeds`: they stay, and so do the cells that the seeds give."""

    def __init__(self, goals: Goals, solver: Solver, seeds: Sequence[Cells], random: Random, work: int = WORK) -> None:
        self.steps = 0
        self._goals = goals
        self._solver = solver
        self._seeds = dict(enumerate(seeds))
        self._random = random
        self._work_left = work
        self._edited_at: dict[tuple[int, int], int] = {}

    def shrink(self, rows: list[list[int]]) -> list[list[int]]:
        ledger = Ledger(self._goals, rows)
        patience = min(PATIENCE, PATIENCE_PER_COMBINATION * self._goals.wanted.count(1))
        while len(rows) > max(self._goals.fewest_rows, len(self._seeds)) and self._work_left > 0:
            ledger.remove(min((key for key in ledger.rows if key not in self._seeds), key=ledger.held_alone))
            self._work_left -= len(rows) * (len(self._goals.sets) // 20 + 2)
            last_step = self.steps + patience
            while ledger.missing and self.steps < last_step and self._work_left > 0:
                self._step(ledger)
            if ledger.missing:
                break
            rows = ledger.snapshot()
        return rows

    def _step(self, ledger: Ledger) -> None:
        self.steps += 1
        self._work_left -= STEP_WORK + len(ledger.missing)
        wanted = list(ledger.missing.values())[self._pick(len(ledger.missing))]
        best_first = sorted(self._single_edits(ledger, wanted))
        for *_, key, column in best_first:
            row = ledger.rows[key].copy()
            row[column] = wanted[column]
            if all(formula.holds(row) for formula in self._solver.touching[column]):
                self._write(ledger, key, column, wanted[column])
                break
        else:
            self._force(ledger, wanted)
        for number in ledger.missing:
            ledger.weights[number] += 1

    def _single_edits(self, ledger: Ledger, wanted: Cells) -> Iterator[tuple[int, int, int, int]]:
        """The cost, last edit, row and column of each cell that alone stands between its row and `wanted`."""
        for column, value in wanted.items():
            gains = [
                (_rows_with(ledger, cells, column), ledger.weights[number])
                for number, cells in ledger.missing.items()
                if cells.get(column) == value
            ]
            candidates = _rows_with(ledger, wanted, column)
            self._work_left -= candidates.bit_count() * (2 + len(gains) // 4)
            while candidates:
                bit = candidates & -candidates
                candidates ^= bit
                key = bit.bit_length() - 1
                edited_at = self._edited_at.get((key, column), -RESTING_STEPS)
                if self.steps - edited_at > RESTING_STEPS and column not in self._seeds.get(key, ()):
                    cost = ledger.losses[key][column]
                    for rows, weight in gains:
                        if rows & bit:
                            cost -= weight
                    yield cost, edited_at, key, column

    def _force(self, ledger: Ledger, wanted: Cells) -> None:
        """Write `wanted` into the cheapest of a few rows, and let the solver mend the other cells."""
        keys = list(ledger.rows)
        options = []
        for key in (keys[self._pick(len(keys))] for _ in range(3)):
            seed, row = self._seeds.get(key, {}), ledger.rows[key]
            fixed = {**seed, **wanted}
            if seed.items() <= fixed.items() and self._solver.allows(fixed):
                mended = self._solver.complete(fixed, row)
                edits = [(column, value) for column, value in enumerate(mended) if value != row[column]]
                options.append((sum(ledger.losses[key][column] for column, _ in edits), key, edits))
                self._work_left -= 10 * len(row)
        if options:
            _, key, edits = min(options)
            for column, value in edits:
                self._write(ledger, key, column, value)

    def _write(self, ledger: Ledger, key: int, column: int, value: int) -> None:
        ledger.write(key, column, value)
        self._edited_at[key, column] = self.steps
        self._work_left -= len(self._goals.touching[column])

    def _pick(self, count: int) -> int:
        """`random()` is the one method whose results Python keeps from version to version."""
        return int(self._random.random() * count)


def _rows_with(ledger: Ledger, cells: Cells, apart_from: int) -> int:
    rows = sum(ledger.holders[apart_from]) if len(cells) == 1 else -1
    for column, value in cells.items():
        if column != apart_from:
            rows &= ledger.holders[column][value]
    return rows
