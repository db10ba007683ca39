"""What engines propose."""

from typing import Literal

from palm.domain.finding import Finding
from palm.domain.function import Unreached
from palm.domain.value import Value

TOO_ODD = 2
"""At this oddness a test counts only for the lines that were asked for and the faults in changed lines. Above it, only
for those lines."""


class Include(Value):
    spelling: str
    system: bool = False
    extern_c: bool = False
    macros: tuple[str, ...] = ()
    """They are defined before any of the project's headers is included."""


class Candidate(Value):
    """One test of the function with the id `function`. `suite` and `name` together identify it in a run."""

    function: str
    suite: str
    name: str
    preferred_names: tuple[str, ...] = ()
    """It is delivered under the first of these that is free. Most of its namesakes are not kept."""
    body: str
    """The statements between the braces, not indented."""
    engine: Literal["search", "model"]
    includes: tuple[Include, ...] = ()
    helpers: tuple[str, ...] = ()
    """File-level code that the body needs. Candidates in one file share helpers of equal text."""
    fixture: bool = False
    """Whether `suite` names a fixture class among the helpers."""
    comment: str = ""
    oddness: int = 0
    """How far it is from ordinary use. Of two tests that add the same, the less odd one is kept."""
    catches: tuple[int, ...] = ()
    """Mutants that its engine saw it catch. The gate tries these first, and believes none of them."""

    @property
    def id(self) -> str:
        return f"{self.suite}.{self.name}"

    @property
    def possible_ids(self) -> tuple[str, ...]:
        """Those under which it may have been shown."""
        return (self.id, *(f"{self.suite}.{name}" for name in self.preferred_names))


class Proposal(Value):
    candidates: tuple[Candidate, ...] = ()
    findings: tuple[Finding, ...] = ()
    unreached: tuple[Unreached, ...] = ()
    inputs_compared: int = 0
    """How many inputs ran on both the base and the head."""
    stopped_by: str = ""
    """The name of the budget that cut the work short, if one did."""
    bug: str = ""
    """The traceback of one in palm that cost some of the tests."""
