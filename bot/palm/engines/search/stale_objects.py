"""Objects that have gone with their owner's old content."""

import re
from collections.abc import Mapping

from palm.engines.search.aliases import wholes_of
from palm.engines.search.catalog import Catalog
from palm.engines.search.outcome import Outcome
from palm.engines.search.sequence import Calls
from palm.engines.search.words import words_of

_STARTS_AFRESH = re.compile(r"\b(?:parse|load(?: file| string| buffer)?|clear|reset)$")


def stale_slots(catalog: Catalog, calls: Calls, outcome: Outcome) -> dict[int, int]:
    """Objects that another one owns, each with the call after which the owner has started afresh.

    An owner with a memory pool of its own hides their end from the sanitizer.
    """
    released = {slot for slot, _ in outcome.releases}
    stale: dict[int, int] = {}
    for index, call in enumerate(calls):
        operation = catalog.operations[call.operation]
        owner = operation.acts_on(call)
        if owner is None or not _STARTS_AFRESH.search(" ".join(words_of(operation.name))):
            continue
        for slot in range(index):
            product = catalog.operations[calls[slot].operation].product
            is_lent = product is not None and product.holder == "pointer" and slot not in released
            if is_lent and owner in wholes_of(catalog, calls, slot):
                stale.setdefault(slot, index)
    return stale


def uses_a_stale_object(catalog: Catalog, calls: Calls, stale: Mapping[int, int]) -> bool:
    uses = ((index, slot) for index in range(len(calls)) for _, _, slot in catalog.objects_in(calls, index))
    return any(index > stale.get(slot, len(calls)) for index, slot in uses)
