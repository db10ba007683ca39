"""Which observation a person would rather check."""

import math

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.observations import (
    is_identity,
    is_printed_form,
    reads_a_message,
)
from palm.engines.search.operations import FieldRead
from palm.engines.search.results import UNNAMED
from palm.engines.search.sequence import Calls, Datum

_LONGEST_MESSAGE = 40


def rank(lab: Laboratory, calls: Calls, key: str, value: Datum) -> float:
    """Lower for the observation that a person would rather check."""
    if key.startswith("c"):
        return 0.0
    if key.startswith("r"):
        # How often a comparator or the like is asked, and in which order, is the callee's own business.
        channel = lab.catalog.channels[int(key[1:])]
        is_the_point = channel.result.kind == "void" or channel.is_a_sink
        return 1.0 if is_the_point or (len(value) < 2 and len(channel.payloads) < 2) else 20.0
    observers = lab.catalog.observers(key)
    depth = 2.0 * (len(observers) - 1) + sum(2 * isinstance(op, FieldRead) + min(op.oddness, 3) for op in observers)
    depth += sum(op.name.startswith("operator") for op in observers) / 2
    if is_identity(lab.catalog, calls, key):
        return depth + (5 if value == UNNAMED else 4 if value is None else 2.5)
    if isinstance(value, bytes) and len(value) > _LONGEST_MESSAGE and reads_a_message(lab.catalog, key):
        return depth + 12
    if isinstance(value, bytes) and value and is_taken_from_the_input(calls, value):
        return depth / 2 + 0.75
    if isinstance(value, bytes) and value and is_printed_form(lab.catalog, key) and not value.isalnum():
        return depth + 0.8 + min(value.count(b"\n"), 3) / 20
    if isinstance(value, bytes | tuple):
        return depth + (4 if not value else 1 + (b"\n" in value if isinstance(value, bytes) else 0) / 2)
    return depth + (4 if not is_set(value) else 3 if value == 1 else 2)


def is_set(value: Datum) -> bool:
    """A getter that has no number to give answers NaN, as others answer zero."""
    return bool(value) and not (isinstance(value, float) and math.isnan(value))


def is_taken_from_the_input(calls: Calls, value: bytes) -> bool:
    """A piece of what the last call parsed shows that it was understood."""
    return value.isalnum() and any(
        isinstance(one, bytes) and value in one and value != one for one in calls[-1].arguments
    )
