"""Why the gate turned a test away, in a form that rules and a model can repair from."""

from typing import Literal

from palm.domain.value import Value

Stage = Literal[
    "compile",
    "link",
    "assertion",  # An expectation failed, or an exception escaped.
    "sanitizer",  # ASan, LeakSanitizer or UBSan reported an error.
    "crash",
    "timeout",
    "not_run",  # It was skipped, disabled or never registered, or it ended the process.
    "not_executed",  # It passed without running its function.
    "no_assertion",  # It passed, and none of its assertions depends on what the function did.
    "unstable",  # It passed once, but not when repeated, beside other tests or with the project's compiler.
    "infrastructure",  # Not the test's fault, so there is nothing to repair.
]


class Place(Value):
    """A line of a candidate's own text, counted from 1 in `body.strip()` or in `helpers[helper]`."""

    line: int
    text: str
    helper: int | None = None


class CompileError(Value):
    """`place` is None where the error lies in none of the candidate's lines, as with a missing header."""

    message: str
    place: Place | None = None
    notes: tuple[str, ...] = ()


class FailedAssertion(Value):
    """`actual` and `expected` are the printed left and right values of a comparison, and otherwise empty."""

    message: str
    place: Place | None = None
    expression: str = ""
    """The source text whose value is `actual`, where the framework prints it."""
    actual: str = ""
    expected: str = ""


class Frame(Value):
    """`path` starts at the repository's root."""

    function: str
    path: str
    line: int


class SanitizerReport(Value):
    kind: str
    """As the sanitizer names it: `heap-buffer-overflow`, `memory-leak`, `signed integer overflow`."""
    message: str
    frames: tuple[Frame, ...] = ()
    """The project's own, innermost first."""
    place: Place | None = None


class Failure(Value):
    """`summary` is one line, free of addresses and work folders, so equal summaries mean a repeated failure."""

    stage: Stage
    summary: str
    errors: tuple[CompileError, ...] = ()
    undefined: tuple[str, ...] = ()
    """Symbols that the linker missed."""
    assertions: tuple[FailedAssertion, ...] = ()
    sanitizer: SanitizerReport | None = None
    log: str = ""
