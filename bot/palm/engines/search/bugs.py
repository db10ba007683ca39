"""Keeps a bug that one odd sequence brings out from costing all the other tests."""

import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_SLIPS = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    RecursionError,
    StopIteration,
    TypeError,
    ValueError,
)


class Bugs:
    def __init__(self) -> None:
        self.first = ""
        """Its traceback, for the user to report."""

    def result_of(self, work: Callable[[], _Result]) -> _Result | None:
        try:
            return work()
        except _SLIPS:
            self.first = self.first or traceback.format_exc()
            return None

    def without_culprits(
        self, work: Callable[[Sequence[_Item]], list[_Result]], items: Sequence[_Item]
    ) -> list[_Result]:
        """For work on all of them together. If that fails, each is tried alone."""
        whole = self.result_of(partial(work, items))
        if whole is not None:
            return whole
        return work([item for item in items if self.result_of(partial(work, [item])) is not None])
