"""Sequences that run cleanly and still make no test."""

from collections.abc import Sequence

from palm.engines.search import roles, slots
from palm.engines.search.catalog import Catalog
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.literals import is_wide_code
from palm.engines.search.operations import Construction
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import count_files
from palm.engines.search.refusals import is_refused
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.words import has_word, vocabulary, words_of

_DELETES = vocabulary("delete destroy free")
_WRITES_OUT = vocabulary("write flush close finish")
_KEEPS = roles.SETS | roles.ADDS | vocabulary("subscribe listen watch observe on attach connect")


def deletes_a_local(catalog: Catalog, calls: Calls) -> bool:
    """Whether one object is asked to delete another that lives on the stack, whatever comes of it."""
    return any(
        place[0] and isinstance(catalog.operations[calls[slot].operation], Construction)
        for index, call in enumerate(calls)
        if has_word(catalog.operations[call.operation].name, _DELETES)
        for place, domain, slot in catalog.objects_in(calls, index)
        if domain.high and catalog.operations[call.operation].members.items[place[0]].shape.type.kind == "pointer"
    )


def may_leave_a_callback_installed(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """One that the library has put in a global would still be there for the next test.

    A call that uses its callbacks at once is taken to be done with them, unless it is named as keeping them.
    """
    if not outcome.changed_globals or not any(key.startswith("r") for key in outcome.seen):
        return False
    before: dict[str, Datum] = {}
    for index, call in enumerate(calls):
        seen = lab.runtime.run(calls[: index + 1], observe=False).seen
        given = [record for key, record in seen.items() if key.startswith("r") and key not in before]
        if given and (not any(given) or has_word(lab.catalog.operations[call.operation].name, _KEEPS)):
            return True
        before = seen
    return False


def looks_elsewhere(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """Whether it works on an object that has nothing to do with the code in scope, and so matters by a stray read."""
    links = [{index, *(slot for _, _, slot in lab.catalog.objects_in(calls, index))} for index in range(len(calls))]
    related = {outcome.acting_call}
    for _ in calls:
        related.update(*(link for link in links if link & related))
    strays = [index for index in range(len(calls)) if index not in related and len(links[index]) > 1]
    return bool(strays) and not lab.runtime.run(calls[: strays[-1] + 1], observe=False).changed_globals


def only_counts_allocations(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A global allocator that changes no path tells less than a leak checker does, and ties the test to every block."""
    operations = (lab.catalog.operations[call.operation] for call in calls)
    hooks = [index for index, one in enumerate(operations) if one.installs_allocator and not outcome.edges[index]]
    if not hooks or hooks[0] == len(calls) - 1:
        return False
    plain = lab.runtime.run(slots.without(lab.catalog, calls, hooks[0]), observe=False)
    return plain.is_clean and plain.edges[-1:] == outcome.edges[-1:]


def only_hears_a_setter_agree(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> bool:
    """Whether all that it checks of a setter is its status, which is worth a test only if it could be another."""
    setter = lab.catalog.operations[calls[-1].operation]
    is_a_setter = setter.changes_first and "set" in words_of(setter.name)
    return is_a_setter and list(keys) == [call_key(len(calls) - 1, 0)] and not is_refused(lab, calls, outcome.seen)


def only_counts_unread_bytes(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> bool:
    """Whether all that it checks is how much a writer has put into a file that an earlier call was given."""
    *earlier, last = (lab.catalog.operations[call.operation] for call in calls)
    result = call_key(len(calls) - 1, 0)
    is_a_count = type(last.result.shape) is Integer and is_wide_code(last.result.type)
    if list(keys) != [result] or not is_a_count or not outcome.seen[result] or is_refused(lab, calls, outcome.seen):
        return False
    is_given_bytes = any(isinstance(value, bytes) for value in calls[-1].arguments)
    return has_word(last.name, _WRITES_OUT) and not is_given_bytes and any(map(count_files, earlier))
