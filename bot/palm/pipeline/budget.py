"""Splits the time budget. With no budget, every figure here is infinite."""

import math
from collections.abc import Sequence

from palm.domain.function import Subject
from palm.pipeline.dividing import cost

ENGINE_SHARE = 0.5
"""Of a batch's time. The rest is for the gate."""
USEFUL_SECONDS = 90
"""A batch gets this much even if none is left for later ones. With less, building would take most of it."""
_LEAST_FINISH_SHARE = 0.2
_MOST_FINISH_SHARE = 0.4


def time_for_batches(remaining: float, configure_seconds: float) -> float:
    """Leaves time to verify the patch, which configures and builds the project once more."""
    if math.isinf(remaining):
        return remaining
    finish = max(remaining * _LEAST_FINISH_SHARE, 2 * configure_seconds)
    return remaining - min(finish, remaining * _MOST_FINISH_SHARE)


def share_of_first(batches: Sequence[Subject], remaining: float) -> float:
    """By cost, so what one batch leaves unused goes to those after it."""
    fair = remaining * cost(batches[0].functions) / sum(cost(batch.functions) for batch in batches)
    return max(fair, min(remaining, USEFUL_SECONDS))


def has_time_for_another(remaining: float, last_seconds: float) -> bool:
    """A batch cannot stop while it builds, so one that starts too late would overrun the budget."""
    return remaining > min(last_seconds, USEFUL_SECONDS) / 2
