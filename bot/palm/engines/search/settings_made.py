"""Find out what the setters that a test calls on the way do for it, by leaving each out."""

from collections.abc import Iterator, Sequence

from palm.engines.search import slots
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.observations import reads_a_status
from palm.engines.search.outcome import Outcome, call_key, probe_path, same
from palm.engines.search.runtime import BASE, HEAD
from palm.engines.search.sequence import Calls, with_argument
from palm.engines.search.shapes.callbacks import Callback
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.scalars import Truth
from palm.engines.search.simpler_values import plainest
from palm.engines.search.words import words_of


def find_decisive_settings(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> Iterator[int]:
    """Those without which the result, the status or a record would be another. One that is set again is past.

    A named mode also decides where it changes a text that the test checks.
    """
    result = outcome.seen.get(call_key(len(calls) - 1, 0))
    records = [(key, value) for key, value in outcome.seen.items() if key.startswith("r")]
    probes = ((key, value) for key, value in outcome.seen.items() if key.startswith("p"))
    statuses = [(key, value) for key, value in probes if reads_a_status(lab.catalog, key)]
    for index, shorter in _without_each_setting(lab, calls):
        call = calls[index]
        if any(
            (one.operation, one.arguments[:1]) == (call.operation, call.arguments[:1]) for one in calls[index + 1 : -1]
        ):
            continue
        run = lab.runtime.run(shorter)
        pairs = [(call_key(len(shorter) - 1, 0), result), *records]
        pairs += [(key, value) for key, value in statuses if probe_path(key)[0] < index]
        if lab.catalog.operations[call.operation].members.items[1].shape.type.kind == "enum":
            texts = (key for key in keys if key.startswith("p") and isinstance(outcome.seen[key], bytes))
            pairs += [(slots.one_call_earlier(key, index), outcome.seen[key]) for key in texts]
        is_usual = call.arguments[1] == plainest(lab.catalog.operations[call.operation].domain.parts[1])
        if not (run.is_clean or is_usual) or not all(same(run.seen.get(key, value), value) for key, value in pairs):
            yield index


def find_decisive_switches(
    lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]
) -> Iterator[tuple[int, int]]:
    """By call and place, the switches and modes that a parser is made with, and that decide what the test sees."""
    operation = lab.catalog.operations[calls[-1].operation]
    if not operation.parses or (slot := operation.acts_on(calls[-1])) is None:
        return
    for place, member in enumerate(lab.catalog.operations[calls[slot].operation].members.items):
        value, domain = calls[slot].arguments[place], member.shape.domain
        is_a_mode = member.shape.type.kind == "enum" and domain is not None and value != plainest(domain)
        if isinstance(member.shape, Truth) or is_a_mode:
            flipped = with_argument(calls, slot, (place,), plainest(domain) if domain and is_a_mode else int(not value))
            if not lab.runtime.run(flipped).shows({key: outcome.seen[key] for key in keys}):
                yield slot, place


def has_an_idle_setting(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> bool:
    """Only for a parser. Another call may be there to undo or to withstand the setting."""
    last = len(calls) - 1
    if not lab.catalog.operations[calls[last].operation].parses:
        return False
    for index, shorter in _without_each_setting(lab, calls):
        value = without_null(lab.catalog.operations[calls[index].operation].members.items[1].shape)
        never_asked = [f"r{value.channel.number}"] if isinstance(value, Callback) else []
        own = (key for key in keys if key not in never_asked or outcome.seen[key])
        if lab.runtime.run(shorter).shows({slots.one_call_earlier(key, index): outcome.seen[key] for key in own}):
            return True
    return False


def find_ignored_setting(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> str:
    """For a test of new behaviour, the setter whose call now leaves all as both commits have it without that call."""
    for index, shorter in _without_each_setting(lab, calls):
        checked = {slots.one_call_earlier(key, index): outcome.seen[key] for key in keys}
        if all(lab.runtime.run(shorter, side).shows(checked) for side in (HEAD, BASE)):
            words = words_of(lab.catalog.operations[calls[index].operation].name)
            return " ".join(words[words.index("set") :])
    return ""


def _without_each_setting(lab: Laboratory, calls: Calls) -> Iterator[tuple[int, Calls]]:
    for index, call in enumerate(calls[:-1]):
        operation = lab.catalog.operations[call.operation]
        if "set" in words_of(operation.name)[:-1] and len(operation.members.items) == 2 and operation.changes_first:
            shorter = slots.without(lab.catalog, calls, index)
            if len(shorter) == len(calls) - 1:
                yield index, shorter
