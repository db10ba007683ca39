"""Seeded faults, and the rewritten sources that hold them all in one build."""

from palm.domain.value import Value

SWITCH_VARIABLE = "PALM_MUTANT"
"""Holds the number of the mutant that is on."""
LOG_VARIABLE = "PALM_MUTANT_LOG"
"""Names the file that gets one line with the number of each mutant that a process reaches."""
EXTERNAL_SWITCH = "-DPALM_EXTERNAL_MUTANT_SWITCH"
"""Leaves the definition of `palm_mutant` to another object in the link."""
NOTED_CONDITIONS = "-DPALM_NOTED_CONDITIONS"
"""Makes conditions call `palm_decide` and assertions `palm_asserting`, which another object in the link defines."""


class Overlay(Value):
    """Replacements for files, by their path from the repository's root. Each keeps its line numbers."""

    files: dict[str, bytes] = {}  # noqa: RUF012


class Mutant(Value):
    """One small fault in the function with the id `function`. Numbers start at 1 and may have gaps."""

    number: int
    function: str
    path: str
    line: int
    operator: str
    original: str
    replacement: str
    before: str = ""
    """The whole line that holds `original`, or all of its lines."""
    after: str = ""
    """The same lines with the fault in them."""


class Condition(Value):
    """One comparison or truth test. A build with `NOTED_CONDITIONS` reports which way it went, under `number`."""

    number: int
    function: str
    line: int
    text: str
    remark: str = ""
    """The author's comment on the early exit that it guards."""
    exits: bool = False
    """Whether it guards a short block that leaves the function."""
    reads_internals: bool = False
    """Whether it names a local variable, a member or a global, none of which a caller knows."""
    passes_on: bool | None = None
    """The value with which it settles nothing, as one operand of `&&` or `||`."""


class Assertion(Value):
    """One that the build may leave out. A build with `NOTED_CONDITIONS` checks it on request, under `number`."""

    number: int
    path: str
    line: int
    text: str


class Faults(Value):
    mutants: tuple[Mutant, ...] = ()
    conditions: tuple[Condition, ...] = ()
    assertions: tuple[Assertion, ...] = ()
    overlay: Overlay = Overlay()
