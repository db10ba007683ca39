"""What tests run, and the figures for each function before and after."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from palm.domain.function import Function
from palm.domain.value import Value

Line = tuple[str, int]
"""A path from the repository's root, and a line number."""
Branch = tuple[str, int, int]
"""A line, and the position of one outcome among that line's branches."""
LineState = Literal["covered_before", "newly_covered", "missed"]


class Coverage(Value):
    """Only the lines and branches of the functions in scope."""

    lines: frozenset[Line] = frozenset()
    branches: frozenset[Branch] = frozenset()

    def __or__(self, other: Coverage) -> Coverage:
        return Coverage.model_construct(lines=self.lines | other.lines, branches=self.branches | other.branches)

    def within(self, functions: Iterable[Function]) -> Coverage:
        spans = {(each.path, line) for each in functions for line in range(each.first_line, each.last_line + 1)}
        branches = frozenset(branch for branch in self.branches if branch[:2] in spans)
        return Coverage.model_construct(lines=self.lines & spans, branches=branches)


class Tally(Value):
    """`before` is None where it could not be measured. `after` then counts the new tests alone."""

    before: int | None
    after: int
    total: int


class LineFigure(Value):
    """A line that holds code. Where "before" is unknown, every line that the new tests run is newly covered."""

    line: int
    state: LineState
    changed: bool = False
    branches_covered: int = 0
    branches: int = 0


class FunctionFigures(Value):
    """`function` is the function's id."""

    function: str
    lines: Tally
    changed_lines: Tally
    branches: Tally
    faults: Tally
    """Its total leaves out the seeded faults that there was no time to try."""
    tests: tuple[str, ...] = ()
    """Ids of the kept tests that were written for it or add something to it."""
    line_states: tuple[LineFigure, ...] = ()
