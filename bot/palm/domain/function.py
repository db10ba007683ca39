"""The functions in scope, grouped by the test program that can reach them."""

from typing import Literal

from palm.domain.api import Api
from palm.domain.value import Value

Cause = Literal["edited", "added", "uses_change", "requested"]

_LONG_FUNCTION = 60
_NEARBY_LINES = 12


class Function(Value):
    """One definition. `id` is the same on the base and the head as long as the signature is."""

    id: str
    name: str
    """Qualified, without parameters, template arguments or anonymous namespaces."""
    signature: str
    path: str
    first_line: int
    last_line: int
    unit: str
    """The id of a unit that compiles it."""
    cause: Cause
    changed_lines: tuple[int, ...] = ()

    def is_near_its_change(self, line: int) -> bool:
        """A small edit to a long function is no call for tests of all the rest."""
        if self.cause != "edited" or not self.changed_lines or self.last_line - self.first_line < _LONG_FUNCTION:
            return True
        return any(abs(line - changed) <= _NEARBY_LINES for changed in self.changed_lines)


class Shim(Value):
    """Code that is compiled after a unit's source, in that unit's place, to expose its static functions."""

    unit: str
    text: str
    function: str = ""
    """The id of the function that it wraps."""


class Subject(Value):
    """Functions that are searched, built and judged together, because one target links them all."""

    target: str
    functions: tuple[Function, ...]
    api: Api
    shims: tuple[Shim, ...] = ()
    extra_test_flags: tuple[str, ...] = ()


class Unreached(Value):
    """Why a function, or one line of it, has no test, in the user's words."""

    function: str
    reason: str
    line: int | None = None
