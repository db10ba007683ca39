"""What the gate says of each test, of the existing tests, and of the set that is worth keeping."""

from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage, FunctionFigures
from palm.domain.failure import Failure
from palm.domain.finding import Finding
from palm.domain.value import Value


class Verdict(Value):
    """A passing test is sound. Whether it adds enough to be kept is decided later, among all that passed."""

    candidate: Candidate
    failure: Failure | None = None
    coverage: Coverage = Coverage()
    caught: frozenset[int] = frozenset()
    """Numbers of the mutants that it was seen to catch. It is not tried on those that enough other tests catch."""

    @property
    def passed(self) -> bool:
        return self.failure is None


class Baseline(Value):
    """What the project's own tests do already. None means unknown, which is not the same as nothing."""

    coverage: Coverage | None = Coverage()
    caught: frozenset[int] | None = frozenset()
    has_branches: bool = True
    """False where a coverage file gave the lines only."""
    note: str = ""
    """Why something is unknown or incomplete, in the user's words."""


class BaseComparison(Value):
    """How tests that pass on the head do on the base. Both sets hold candidate ids."""

    differing: frozenset[str] = frozenset()
    """They build on the base and fail there, so they pin new behaviour."""
    absent: frozenset[str] = frozenset()
    """They use something that the base lacks."""
    findings: tuple[Finding, ...] = ()


class KeptTest(Value):
    """The counts are what it adds to the existing tests and to the kept tests before it."""

    candidate: Candidate
    adds: str
    """One line, such as "Covers lines 12-14 of list.c and catches 2 seeded faults."."""
    lines: int = 0
    branches: int = 0
    faults: int = 0
    pins_new_behaviour: bool = False


class Survivor(Value):
    """A seeded fault that neither the existing nor the kept tests catch. `function` is the function's id."""

    function: str
    path: str
    line: int
    original: str
    replacement: str
    reached: bool


class Selection(Value):
    tests: tuple[KeptTest, ...] = ()
    """The most valuable first."""
    functions: tuple[FunctionFigures, ...] = ()
    survivors: tuple[Survivor, ...] = ()
    stopped_by: str = ""
    """The name of the budget that cut the work short, if one did."""
