"""Compare what failing tests run with what their passing neighbours run."""

import math
from collections import Counter
from collections.abc import Collection

from palm.fixing.suites import Suite

MOST_NEIGHBOURS = 50


def suspicion(suite: Suite, failing: Collection[str], passing: Collection[str]) -> dict[str, float]:
    """For each file that a failing test runs, the highest Ochiai coefficient of its functions, from 0 to 1."""
    files = {test.partition("::")[0] for test in failing}
    neighbours = sorted(test for test in passing if test.partition("::")[0] in files)[:MOST_NEIGHBOURS]
    traces = suite.trace([*failing, *neighbours])
    by_all = Counter(function for functions in traces.values() for function in functions)
    by_failing = Counter(function for test in failing for function in traces.get(test, ()))
    scores: dict[str, float] = {}
    for function, failed in sorted(by_failing.items()):
        score = round(failed / math.sqrt(len(failing) * by_all[function]), 3)
        scores[function[0]] = max(score, scores.get(function[0], 0))
    return scores
