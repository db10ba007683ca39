"""Calls that are given one object twice, or an object together with its own part."""

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.sequence import Calls
from palm.engines.search.words import has_word


def passes_an_alias(catalog: Catalog, calls: Calls, outcome: Outcome) -> bool:
    return any(
        _gets_one_object_twice(catalog, calls, outcome, index) or _compares_with_its_part(catalog, calls, index)
        for index in {outcome.acting_call, len(calls) - 1}
    ) or any(_changes_a_part_by_its_whole(catalog, calls, index) for index in range(len(calls) - 1))


def _given(catalog: Catalog, calls: Calls, index: int) -> list[int]:
    return [slot for _, _, slot in catalog.objects_in(calls, index)]


def wholes_of(catalog: Catalog, calls: Calls, slot: int) -> set[int]:
    """The objects that it was got from, at any remove. A copy or a value is no part of its original."""
    maker = catalog.operations[calls[slot].operation]
    if maker.product_is_local or has_word(maker.name, roles.COPIES | {"dup"}):
        return set()
    return {whole for source in _given(catalog, calls, slot) for whole in (source, *wholes_of(catalog, calls, source))}


def _gets_one_object_twice(catalog: Catalog, calls: Calls, outcome: Outcome, index: int) -> bool:
    operation, slots = catalog.operations[calls[index].operation], _given(catalog, calls, index)
    if operation.changes_first and not operation.checks_identity and slots[1:] and slots[0] in slots[1:]:
        return True
    return any(
        outcome.seen.get(call_key(slot, 0)) in {*slots} - {slot}
        for slot in slots
        if catalog.operations[calls[slot].operation].result.shape is None
    )


def _compares_with_its_part(catalog: Catalog, calls: Calls, index: int) -> bool:
    slots = _given(catalog, calls, index)
    compares = catalog.operations[calls[index].operation].compares_objects
    return compares and any(wholes_of(catalog, calls, slot).intersection(slots) for slot in slots)


def _changes_a_part_by_its_whole(catalog: Catalog, calls: Calls, index: int) -> bool:
    """Only between objects of one type. A node may well be given its document."""
    part = catalog.operations[calls[index].operation].acts_on(calls[index])
    if part is None:
        return False
    type = catalog.operations[calls[part].operation].product
    wholes = wholes_of(catalog, calls, part).intersection(_given(catalog, calls, index))
    return any(catalog.operations[calls[whole].operation].product == type for whole in wholes)
