"""Splits the time budget. With no budget, every figure here is infinite."""

import math
from collections.abc import Iterable, Sequence

from palm.domain.function import Function, Subject
from palm.pipeline.dividing import cost

ENGINE_SHARE = 0.5
"""Of a batch's time. The rest is for the gate."""
USEFUL_SECONDS = 90
"""A batch gets this much even if none is left for later ones. With less, building would take most of it."""
_FIRST_BATCH_SHARE = 1 / 3
"""At least, since it is the most valuable and also builds what all of them share."""
_LEAST_FINISH_SHARE = 0.2
_MOST_FINISH_SHARE = 0.4


def time_to_finish(remaining: float, configure_seconds: float) -> float:
    """For verifying the patch, which configures and builds the project once more."""
    if math.isinf(remaining):
        return 0
    return min(max(remaining * _LEAST_FINISH_SHARE, 2 * configure_seconds), remaining * _MOST_FINISH_SHARE)


class Pace:
    """Learns from the batches so far whether there is time for another.

    Choosing a batch's tests and verifying the patch cannot be cut short. Both mostly compile the kept tests, so the
    time of the first predicts that of the second.
    """

    def __init__(self, finish: float, project_build: float, most_tests: int | None, done: Iterable[Function]) -> None:
        self._finish, self._project_build, self._most_tests = finish, project_build, most_tests
        self._done = list(done)
        self._measured_cost = 0
        self._choosing = self._trying = self._trying_for_cost = 0.0

    def seconds_for_first(self, batches: Sequence[Subject], remaining: float) -> float | None:
        """Of searching and judging; None if it should not start. What it leaves unused goes to those after it."""
        functions, own = batches[0].functions, cost(batches[0].functions)
        fair = own / sum(cost(batch.functions) for batch in batches)
        # Even a budget that configuring has used up gets an answer for one batch.
        if not self._measured_cost:
            usable, fair = max(remaining - self._finish, 0), max(fair, _FIRST_BATCH_SHARE)
        else:
            usable = remaining - self._choosing_time(functions) - self._verifying_time([*self._done, *functions])
            usable = max(usable, self._usable_if_cut_short(remaining))
            if usable <= min(self._trying_for_cost * own, USEFUL_SECONDS):
                return None
        return max(usable * fair, min(usable, USEFUL_SECONDS))

    def record(self, batch: Subject, trying: float, choosing: float) -> None:
        self._done += batch.functions
        self._measured_cost += cost(batch.functions)
        self._choosing += choosing
        self._trying += trying
        self._trying_for_cost = trying / cost(batch.functions)

    def _usable_if_cut_short(self, remaining: float) -> float:
        """A batch yields only as many tests as it has time to try, however many functions it has."""
        choosing_for_trying = self._choosing / self._trying if self._trying else 0
        return (remaining - self._verifying_time(self._done)) / (1 + 2 * choosing_for_trying)

    def _choosing_time(self, functions: Sequence[Function]) -> float:
        return self._choosing * cost(functions) / self._measured_cost

    def _verifying_time(self, functions: Sequence[Function]) -> float:
        files = len({function.path for function in functions})
        in_patch = min(files, self._most_tests or files) / files
        return max(self._finish, self._project_build + self._choosing_time(functions) * in_patch)
