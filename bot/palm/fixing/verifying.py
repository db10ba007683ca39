"""Judge a repair: by the failing tests, and then by the whole suite."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from palm.fixing.baseline import Baseline
from palm.fixing.suites import Suite, SuiteResult
from palm.fixing.values import FailedTest

_MOST_NAMES = 5


@dataclass(frozen=True)
class Judgement:
    """`rejection` is empty for a repair that holds."""

    rejection: str
    failures: tuple[FailedTest, ...] = ()
    passed: int = 0


def judge_targets(result: SuiteResult, baseline: Baseline) -> Judgement:
    unmet = {target.test for target in baseline.targets if not result.shows_passing(target)}
    failures = tuple(one for one in result.failures if one.test not in baseline.flaky | baseline.left_alone)
    if failures and (unmet & result.failed or any(one.phase in ("build", "collection") for one in failures)):
        return Judgement(f"These fail: {_listed(failure.test for failure in failures)}.", failures)
    return Judgement(f"These are skipped or no longer run: {_listed(unmet)}." if unmet else "", failures)


def verify(suite: Suite, baseline: Baseline, replacements: Mapping[str, bytes], repeats: int) -> Judgement:
    """The failing tests run several times, since one that mostly fails can pass by luck."""
    if not replacements:
        return Judgement("No file was changed.")
    for _ in range(max(1, repeats)):
        if (focused := judge_targets(suite.run(replacements, baseline.targets), baseline)).rejection:
            return focused
    whole = suite.run(replacements)
    if (targets := judge_targets(whole, baseline)).rejection:
        return targets
    if targets.failures:
        return Judgement(f"These fail now: {_listed(one.test for one in targets.failures)}.", targets.failures)
    if lost := (baseline.run.passed | baseline.flaky | baseline.left_alone) - whole.passed - whole.failed:
        return Judgement(f"These are skipped or no longer run: {_listed(lost)}.")
    return Judgement("", passed=len(whole.passed))


def _listed(tests: Iterable[str]) -> str:
    names = sorted(set(tests))
    return ", ".join(names[:_MOST_NAMES]) + (f" and {len(names) - _MOST_NAMES} more" if names[_MOST_NAMES:] else "")
