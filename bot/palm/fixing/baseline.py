"""What fails before any edit, and which of that is only flaky."""

from collections.abc import Sequence
from dataclasses import dataclass

from palm.fixing.suites import Suite, SuiteResult
from palm.fixing.values import FailedTest


@dataclass(frozen=True)
class Baseline:
    run: SuiteResult
    targets: tuple[FailedTest, ...]
    """The failures to repair."""
    flaky: frozenset[str]
    not_reproduced: tuple[str, ...]

    @property
    def left_alone(self) -> frozenset[str]:
        return self.run.failed - self.flaky - {failure.test for failure in self.targets}


def measure(suite: Suite, reruns: int, logged: Sequence[FailedTest] | None) -> Baseline:
    """With a log, only the tests that fail in it are to be repaired."""
    run = suite.run({})
    wanted = [failure for failure in run.failures if logged is None or any(_same(failure, one) for one in logged)]
    absent = [one.test for one in logged or () if not any(_same(failure, one) for failure in run.failures)]
    suspected = [failure for failure in wanted if failure.phase != "build"]
    # A hang costs the whole time limit on every run.
    reruns = min(reruns, 1) if any(failure.stage == "timeout" for failure in wanted) else reruns
    alone = [suite.run({}, suspected) for _ in range(reruns if suspected else 0)]
    flaky = {one.test for one in suspected if len({result.shows_passing(one) for result in alone}) > 1}
    # A test that always passes alone may depend on those before it, which only the whole suite shows.
    doubtful = [one for one in suspected if alone and all(result.shows_passing(one) for result in alone)]
    for _ in range(reruns):
        if any(one.test not in flaky for one in doubtful):
            again = suite.run({})
            flaky |= {one.test for one in doubtful if again.shows_passing(one)}
    targets = tuple(failure for failure in wanted if failure.test not in flaky)
    return Baseline(run, targets, frozenset(flaky), tuple(dict.fromkeys(absent)))


def _same(here: FailedTest, logged: FailedTest) -> bool:
    """A node id starts from the folder in which pytest ran."""
    shorter, longer = sorted((here.test, logged.test), key=len)
    return f"/{longer}".endswith(f"/{shorter}")
