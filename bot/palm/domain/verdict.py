"""What the gate says of each test, of the existing tests, and of the set that is worth keeping."""

from __future__ import annotations

from collections.abc import Collection

from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage, FunctionFigures
from palm.domain.failure import Failure
from palm.domain.finding import Finding
from palm.domain.function import Function
from palm.domain.mutant import Mutant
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
    untried: frozenset[int] = frozenset()
    """Mutants that they reach, but that there was no time to try. These count neither before nor after."""
    has_branches: bool = True
    """False where a coverage file gave the lines only."""
    note: str = ""
    """Why something is unknown or incomplete, in the user's words."""

    @property
    def may_hide_failures(self) -> bool:
        """False where all the tests ran and passed."""
        return bool(self.note) or not self.has_branches


class Shortlist(Value):
    """The tests that are worth keeping for some functions, with all that their figures are drawn from."""

    functions: tuple[Function, ...]
    baseline: Baseline
    coverable: Coverage
    mutants: tuple[Mutant, ...]
    """Without those that there was no time to try."""
    verdicts: tuple[Verdict, ...] = ()
    cut_short: bool = False


class BaseComparison(Value):
    """How tests do on the base. The sets hold candidate ids."""

    passing: frozenset[str] = frozenset()
    """They pass there, whatever they do on the head."""
    memory_errors: frozenset[str] = frozenset()
    """They make a memory error there, so each is a reproducer for it."""
    differing: frozenset[str] = frozenset()
    """They pass on the head, and build and fail on the base, so they pin new behaviour."""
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
    before: str = ""
    after: str = ""
    """The whole lines, without and with the fault."""
    reached: bool


class Selection(Value):
    tests: tuple[KeptTest, ...] = ()
    """The most valuable first."""
    functions: tuple[FunctionFigures, ...] = ()
    survivors: tuple[Survivor, ...] = ()

    def pinning(self, ids: Collection[str]) -> Selection:
        """With these tests marked as pinning new behaviour."""
        tests = [
            test.model_copy(update={"pins_new_behaviour": True}) if test.candidate.id in ids else test
            for test in self.tests
        ]
        return self.model_copy(update={"tests": tuple(tests)})
