"""Objects that have gone with their owner's old content."""

import re
from collections.abc import Mapping

from palm.engines.search.aliases import wholes_of
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.sequence import Calls
from palm.engines.search.words import unqualified, words_of

_STARTS_AFRESH = re.compile(r"(?:parse|load)(?: (?:file|string|buffer)\b.*)?|clear|reset")


def stale_slots(catalog: Catalog, calls: Calls, outcome: Outcome) -> dict[int, int]:
    """Objects that another one owns, each with the call after which the owner has started afresh.

    An owner with a memory pool of its own hides their end from the sanitizer.
    """
    released = {slot for slot, _ in outcome.releases}
    stale: dict[int, int] = {}
    for index, call in enumerate(calls):
        owner = catalog.operations[call.operation].acts_on(call)
        if owner is None or not _starts_afresh(catalog.operations[call.operation]):
            continue
        for slot in range(index):
            maker = catalog.operations[calls[slot].operation]
            is_lent = maker.result.form in ("pointer", "reference") and slot not in released
            is_another = outcome.seen.get(call_key(slot, 0)) != owner
            if is_lent and is_another and owner in wholes_of(catalog, calls, slot):
                stale.setdefault(slot, index)
    return stale


def uses_a_stale_object(catalog: Catalog, calls: Calls, stale: Mapping[int, int]) -> bool:
    uses = ((index, slot) for index in range(len(calls)) for _, _, slot in catalog.objects_in(calls, index))
    return any(index > stale.get(slot, len(calls)) for index, slot in uses)


def _starts_afresh(operation: Operation) -> bool:
    """`loop_reset` does, and `loop_stats_reset` does not."""
    if not operation.members.items:
        return False
    own = words_of(unqualified(operation.members.items[0].shape.type.spelling.rstrip("*& ")))
    return bool(_STARTS_AFRESH.fullmatch(" ".join(word for word in words_of(operation.name) if word not in own)))
