"""Find the fewest values of a failing row that make it fail, by trying rows that differ from it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from palm.matrix.model import Cells, Row
from palm.matrix.solver import Solver


@dataclass(frozen=True)
class Cause:
    """No row that holds these cells has passed. Unless `complete`, the runs ran out and fewer cells may do."""

    cells: Cells
    complete: bool = True


class _OutOfRunsError(Exception):
    pass


class Narrower:
    """`results` says which rows passed. `passes` runs one more, at most `runs` times, among those `solver` allows."""

    def __init__(self, solver: Solver, results: Mapping[Row, bool], passes: Callable[[Row], bool], runs: int) -> None:
        self.results = dict(results)
        self._solver = solver
        self._passes = passes
        self._runs_left = runs

    def causes(self) -> list[Cause]:
        """Enough to explain every failure, including those met on the way."""
        causes: list[Cause] = []
        while True:
            causes = [cause for cause in causes if not self._has_passed(cause.cells)]
            failures = (row for row, passed in self.results.items() if not passed)
            unexplained = next((row for row in failures if not any(_holds(row, one.cells) for one in causes)), None)
            if unexplained is None:
                return causes
            causes.append(self._narrow(unexplained))

    def _narrow(self, row: Row) -> Cause:
        cells = dict(enumerate(row))
        pending = list(cells)
        postponed: set[int] = set()
        try:
            while pending:
                column = pending.pop(0)
                rest = {key: value for key, value in cells.items() if key != column}
                others = list(self._with_other_values(row, rest, column))
                if not others and column not in postponed:
                    # Another cell implies this one. It gets its turn once that cell may have been let go.
                    postponed.add(column)
                    pending.append(column)
                elif not self._has_passed(rest) and not any(map(self._result, others)):
                    # Moving towards rows that pass sheds a second fault, which would hide the first.
                    cells = rest
                    row = next((other for other in others if self._has_passed({column: other[column]})), row)
            self._confirm(cells)
        except _OutOfRunsError:
            return Cause(cells, complete=False)
        return Cause(cells)

    def _confirm(self, cells: Cells) -> None:
        """Put the cells into a row that passed. Should that pass too, `causes` narrows the failure again."""
        passing = next((row for row, passed in self.results.items() if passed), None)
        if passing and self._solver.allows(cells):
            self._result(tuple(self._solver.complete(cells, passing)))

    def _with_other_values(self, row: Row, rest: Cells, column: int) -> Iterator[Row]:
        """Values that are known from passing rows come first."""
        passing = [other[column] for other, passed in self.results.items() if passed]
        for value in sorted(range(self._solver.sizes[column]), key=passing.count, reverse=True):
            cells = {**rest, column: value}
            if value != row[column] and self._solver.allows(cells):
                yield tuple(self._solver.complete(cells, row))

    def _has_passed(self, cells: Cells) -> bool:
        return any(passed and _holds(row, cells) for row, passed in self.results.items())

    def _result(self, row: Row) -> bool:
        if row not in self.results:
            if self._runs_left <= 0:
                raise _OutOfRunsError
            self._runs_left -= 1
            self.results[row] = self._passes(row)
        return self.results[row]


def _holds(row: Row, cells: Cells) -> bool:
    return all(row[column] == value for column, value in cells.items())
