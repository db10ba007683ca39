"""Splits the time budget. With no budget, every figure here is infinite."""

import math

from palm.domain.function import Subject

ENGINE_SHARE = 0.5
"""Of a subject's time. The rest is for the gate."""
_LEAST_FINISH_SHARE = 0.2
_MOST_FINISH_SHARE = 0.4


def weight(subject: Subject) -> int:
    return sum(function.last_line - function.first_line + 1 for function in subject.functions)


def time_for_subjects(remaining: float, configure_seconds: float) -> float:
    """Leaves time to verify the patch, which configures and builds the project once more."""
    if math.isinf(remaining):
        return remaining
    finish = max(remaining * _LEAST_FINISH_SHARE, 2 * configure_seconds)
    return remaining - min(finish, remaining * _MOST_FINISH_SHARE)


def share_of_first(subjects: list[Subject], remaining: float) -> float:
    """By lines in scope, so what one subject leaves unused goes to those after it."""
    return remaining * weight(subjects[0]) / sum(map(weight, subjects))
