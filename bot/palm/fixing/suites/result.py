"""What every kind of suite offers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Protocol

from palm.fixing.values import FailedTest

Traces = Mapping[str, Collection[tuple[str, int]]]
"""For each test, the path and first line of every function that it runs."""


@dataclass(frozen=True)
class SuiteResult:
    """A test that was skipped or never ran is in neither `passed` nor `failures`."""

    passed: frozenset[str]
    failures: tuple[FailedTest, ...]
    log: str

    @property
    def failed(self) -> frozenset[str]:
        return frozenset(failure.test for failure in self.failures)

    def shows_passing(self, failure: FailedTest) -> bool:
        """What failed may be a whole file, the build or the command, which pass when their tests do."""
        if failure.test in self.failed:
            return False
        if failure.phase == "collection":
            return any(test.startswith((f"{failure.test}::", f"{failure.test}/")) for test in self.passed)
        return bool(self.passed) if failure.phase == "build" else failure.test in self.passed


class Suite(Protocol):
    def run(self, replacements: Mapping[str, bytes], only: Collection[FailedTest] = ()) -> SuiteResult:
        """Without `only`, the whole suite. With it, at least those tests."""
        ...

    def trace(self, tests: Collection[str]) -> Traces:
        """Runs these tests on the unedited code. Empty where that cannot be observed."""
        ...
