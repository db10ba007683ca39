"""Choose the few observations that a test asserts on."""

import re
from collections.abc import Mapping, Sequence, Set

from palm.engines.search import roles
from palm.engines.search.codec import Codec
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.literals import string_literal
from palm.engines.search.observations import (
    follows_links,
    is_a_sentinel,
    is_identity,
    is_printed_form,
    is_sink,
    is_unnamed_code,
    makes_another_object,
    reads_a_capacity,
    reads_a_message,
    reads_a_status,
    reads_truth,
    tells_of_allocation,
)
from palm.engines.search.operations import Construction
from palm.engines.search.outcome import call_key, probe_path
from palm.engines.search.ranking import rank
from palm.engines.search.refusals import is_refused, reports_an_error
from palm.engines.search.results import UNNAMED
from palm.engines.search.runtime import BASE
from palm.engines.search.sequence import Calls, Datum, Kind
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.files import OpenFile
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.scalars import Integer, Truth
from palm.engines.search.shapes.texts import String
from palm.engines.search.sinks import sinks_of
from palm.engines.search.state_checks import has_changed, state_checks
from palm.engines.search.words import has_word, unqualified

_MOST_FOR_FAULTS = 3
_LONGEST_EXPECTATION = 400
_RANK_RANGE = 6
_WRITES = re.compile("write|print|put|dump|save", re.IGNORECASE)


def choose_assertions(
    lab: Laboratory,
    calls: Calls,
    act: int,
    steady: Mapping[str, Datum],
    witnesses: Mapping[int, Sequence[str]],
    asked_for: Set[int],
    differing: str,
) -> tuple[str, ...]:
    """What the last call gave, what it did to its objects, and whatever else it takes to notice the seeded faults.

    Empty where that would say nothing. Only the faults that are `asked_for` justify a check beside the point.
    A test of new behaviour checks what is `differing` from the base, and looks into no other object.
    """
    last = len(calls) - 1
    if call_key(last, "x") not in steady:
        return ()
    usable = {
        key: value
        for key, value in steady.items()
        if _written_length(lab, key, value) <= _LONGEST_EXPECTATION and _is_reachable(key, steady)
        if not is_unnamed_code(lab.catalog, key) and not makes_another_object(lab.catalog, key)
    }
    # The point of a comparison is its answer, and not what it does to the two sides on the way.
    operation = lab.catalog.operations[calls[-1].operation]
    if operation.compares_objects and operation.product:
        usable = {key: one for key, one in usable.items() if not key.startswith("p") or probe_path(key)[0] == last}
    # A parser starts afresh, so an earlier object that it seems to hold is a new one at the same address.
    if operation.parses:
        usable = {key: one for key, one in usable.items() if not _is_an_earlier_object(lab, calls, key, one)}
    half_done = _left_half_done(lab, calls, usable, differing) | (_unused_lengths(lab, calls, usable) - {differing})
    usable = {key: one for key, one in usable.items() if key not in half_done}
    # On a pull request no fault is worth holding the code to how much it allocates.
    if not lab.covers_whole_files and not has_word(operation.name, roles.ALLOCATES):
        usable = {k: one for k, one in usable.items() if k == differing or not tells_of_allocation(lab.catalog, k)}
    if not lab.covers_whole_files:
        usable = {
            key: one for key, one in usable.items() if key == differing or not is_a_sentinel(lab.catalog, key, one)
        }
    refused = _refused_objects(lab, calls, usable)
    usable = {key: one for key, one in usable.items() if not key.startswith("p") or probe_path(key)[0] not in refused}
    chosen = [key for key in usable if key.startswith(f"c{last}.") and _tells_something(lab, calls, key, usable[key])]
    if act < last and call_key(act, 0) in usable and _tells_something(lab, calls[: act + 1], call_key(act, 0), None):
        chosen.append(call_key(act, 0))
    chosen += [key for key, value in usable.items() if key.startswith("r") and value and is_sink(lab.catalog, key)]
    chosen += _silent_sinks(lab, calls, usable)
    ranks = {key: rank(lab, calls, key, value) for key, value in usable.items()}
    states = [key for key in state_checks(lab, calls, usable, ranks) if not _repeats_result(lab, calls, usable, key)]
    # A fault that shows only deep in a structure's own links is not worth a test that knows those links.
    best = min((ranks[key] for key in usable if key.startswith("p")), default=0)
    presentable = {
        key for key in usable if ranks[key] <= best + _RANK_RANGE and (best > 2 or not follows_links(lab.catalog, key))
    }
    if not lab.covers_whole_files and reports_an_error(lab, calls, usable):
        presentable -= {key for key in presentable if key != differing and _is_an_unset_detail(lab, key, usable[key])}
    if differing.startswith("p") and differing in presentable:
        elsewhere = {key for key in usable if key.startswith("p") and key.count(".") > 1}
        # The same getter on another object would pass for the one that has changed.
        getter = lab.catalog.observer(differing).name
        elsewhere |= {key for key in usable if key.startswith("p") and lab.catalog.observer(key).name == getter}
        elsewhere -= {differing}
        presentable, states = presentable - elsewhere, [key for key in states if key not in elsewhere]
        # The rest of what a new object starts with is as it was.
        is_a_default = isinstance(operation, Construction) and not operation.members.items
        presentable, states = ({differing}, []) if is_a_default else (presentable, states)
    chosen += [*states, differing] if differing in presentable else states
    chosen += [*_status_behind_a_zero(lab, calls, usable), *_files_left_empty(lab, calls, usable)]
    # Text that is missing makes sense only beside the error that stopped it.
    if differing.startswith("p") and not reports_an_error(lab, calls, usable):
        chosen += _new_complaints(lab, calls, usable)[:1]
    if not any(key.startswith(f"p{last}.") for key in chosen):
        chosen += _name_of_what_was_found(lab, calls, usable, {key: ranks[key] for key in presentable})

    for _ in range(_MOST_FOR_FAULTS):
        missed = [
            [key for key in keys if fault in asked_for or not _is_beside_the_point(lab, calls, key, usable, chosen)]
            for fault, keys in witnesses.items()
            if set(keys).isdisjoint(chosen)
        ]
        helpful = {key: sum(key in keys for keys in missed) for keys in missed for key in keys if key in presentable}
        if not helpful:
            break
        chosen.append(min(helpful, key=lambda key: (ranks[key] - 2 * min(helpful[key], 3), key)))
    said = [key for key in chosen if not (usable[key] == UNNAMED and is_identity(lab.catalog, calls, key))]
    if not (said or witnesses or differing):
        return ()
    # That there is an object does not show that it came from the hook that the test went out of its way to give.
    chosen += [] if said else [key for key, value in usable.items() if key.startswith("r") and len(value) == 1]
    return tuple(key for key in usable if key in chosen)


def _silent_sinks(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum]) -> list[str]:
    """Where a call that has nothing to hand on succeeds, that it hands nothing on is all there is to see."""
    sinks = [f"r{channel}" for channel in sinks_of(lab, calls) if f"r{channel}" in usable]
    has_input = any(isinstance(value, bytes) and value for value in calls[-1].arguments)
    has_failed = is_refused(lab, calls, usable) or usable.get(call_key(len(calls) - 1, "x"))
    if has_input or has_failed or any(usable[key] for key in sinks):
        return []
    return sinks


def _name_of_what_was_found(
    lab: Laboratory, calls: Calls, usable: Mapping[str, Datum], ranks: Mapping[str, float]
) -> list[str]:
    """Any object is not null, so a lookup has to show which one it found."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    if not has_word(operation.name, roles.FINDS) or usable.get(call_key(last, 0)) != UNNAMED or operation.result.shape:
        return []
    views = (key for key in ranks if key.startswith(f"p{last}.") and isinstance(usable[key], bytes) and usable[key])
    return sorted(views, key=lambda key: (ranks[key], key))[:1]


def _is_an_earlier_object(lab: Laboratory, calls: Calls, key: str, value: Datum) -> bool:
    given = {slot for _, _, slot in lab.catalog.objects_in(calls, len(calls) - 1)}
    is_named = key.startswith("p") and is_identity(lab.catalog, calls, key) and value not in (None, UNNAMED)
    return is_named and value not in (*given, len(calls) - 1)


def _is_an_unset_detail(lab: Laboratory, key: str, value: Datum) -> bool:
    return key.startswith("p") and value == 0 and not reads_a_message(lab.catalog, key)


def _written_length(lab: Laboratory, key: str, value: Datum) -> int:
    """A `std::string` is compared with a literal that spells a long run in a few characters."""
    is_a_string = key.startswith("p") and isinstance(lab.catalog.observer(key).result.shape, String)
    return len(string_literal(value) if is_a_string else repr(value))


def _status_behind_a_zero(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum]) -> list[str]:
    """A count of zero is also what a failure gives."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    is_a_count = isinstance(operation.result.shape, Integer) and "size_t" in operation.result.type.spelling
    if not is_a_count or not operation.changes_first or usable.get(call_key(last, 0)) != 0:
        return []
    own = (key for key in usable if key.startswith(f"p{operation.acts_on(calls[last])}.") and key.count(".") == 1)
    return [key for key in own if reads_a_status(lab.catalog, key)][:1]


def _files_left_empty(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum]) -> list[str]:
    """A writer may answer a null just as it answers success."""
    if None not in calls[-1].arguments or not _WRITES.search(lab.catalog.operations[calls[-1].operation].name):
        return []
    return [key for key in _open_files(lab, calls) if usable.get(key) == b""]


def _open_files(lab: Laboratory, calls: Calls) -> list[str]:
    """The keys for what the last call leaves in them."""
    members = enumerate(lab.catalog.operations[calls[-1].operation].members.items, 1)
    return [call_key(len(calls) - 1, place) for place, one in members if isinstance(without_null(one.shape), OpenFile)]


def _left_half_done(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum], differing: str) -> set[str]:
    """What a failed call has changed on the way is no promise. A `false` may be an answer, so there only texts go."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    probes = [key for key in usable if key.startswith("p") and not reads_a_message(lab.catalog, key)]
    files = set()
    if reports_an_error(lab, calls, usable):
        files = set(_open_files(lab, calls)) - {differing}
        # What the base leaves too when it succeeds is whole.
        if files and differing == call_key(last, 0):
            base = lab.runtime.run(calls, BASE).seen
            if not reports_an_error(lab, calls, base):
                files = {key for key in files if base.get(key) != usable.get(key)}
    elif lab.covers_whole_files:
        return set()
    elif isinstance(operation.result.shape, Truth) and usable.get(call_key(last, 0)) == 0:
        # What the base leaves too when it answers `true` is whole.
        whole = lab.runtime.run(calls, BASE).seen if differing == call_key(last, 0) else {}
        probes = [
            key
            for key in probes
            if isinstance(usable[key], bytes) and key != differing and whole.get(key) != usable[key]
        ]
    elif usable.get(call_key(last, "x")):
        probes = [key for key in probes if key != differing]
    elif _new_complaints(lab, calls, usable):
        probes = [key for key in probes if not reads_truth(lab.catalog, key) and key != differing]
    else:
        return set()
    before = lab.seen_before(calls) if probes else {}
    return files | {key for key in probes if has_changed(before, key, usable[key])}


def _unused_lengths(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum]) -> set[str]:
    """After a failure, a length that is still as it was given would read as if all had been used."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    encoder = Codec.encoder_of(operation)
    wrote_nothing = encoder is not None and encoder.size_out is None and usable.get(call_key(last, 0)) == 0
    if not wrote_nothing and not reports_an_error(lab, calls, usable):
        return set()
    lengths = ((call_key(last, place), one.shape) for place, one in enumerate(operation.members.items, 1))
    return {
        key
        for key, shape in lengths
        if isinstance(shape, Length) and usable.get(key) == shape.buffer.length(calls[last].arguments[shape.sibling])
    }


def _new_complaints(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum]) -> list[str]:
    """The error messages of objects that had none."""
    messages = [key for key, one in usable.items() if key.startswith("p") and isinstance(one, bytes) and one]
    messages = [key for key in messages if reads_a_message(lab.catalog, key)]
    before = lab.seen_before(calls) if messages else {}
    return [key for key in messages if before.get(key) == b""]


def _is_beside_the_point(
    lab: Laboratory, calls: Calls, key: str, usable: Mapping[str, Datum], chosen: Sequence[str]
) -> bool:
    """An object's printed form says all that a reader wants to know, unless it leaves out a text of the test's."""
    if not key.startswith("p") or key not in usable:
        return False
    if reads_a_capacity(lab.catalog, key):
        return True
    is_given = isinstance(usable[key], bytes) and any(usable[key] in call.arguments for call in calls)
    if is_given and not any(isinstance(usable[one], bytes) and usable[key] in usable[one] for one in chosen):
        return False
    views = (one for one in chosen if one.startswith("p") and is_printed_form(lab.catalog, one))
    return any(probe_path(one)[0] == probe_path(key)[0] for one in views)


def _refused_objects(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum]) -> set[int]:
    """Those that were to be put into the first, where the call answers `false`."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    if not isinstance(operation.result.shape, Truth) or usable.get(call_key(last, 0)) != 0:
        return set()
    given = {slot for place, _, slot in lab.catalog.objects_in(calls, last) if place[0]}
    return given if has_word(operation.name, roles.PUTS_IN) else set()


def _is_reachable(key: str, steady: Mapping[str, Datum]) -> bool:
    parent = key.rpartition(".")[0]
    return not key.startswith("p") or "." not in parent or parent in steady


def _tells_something(lab: Laboratory, calls: Calls, key: str, value: Datum) -> bool:
    part = key.rpartition(".")[2]
    if part in ("x", "o"):
        return bool(value)
    call = calls[-1]
    operation = lab.catalog.operations[call.operation]
    if part == "0":
        return operation.result.form != "reference"
    if part == "1" and operation.rebinds:
        return value is None
    given, domain = call.arguments[int(part) - 1], operation.domain.parts[int(part) - 1]
    given = given[1] if domain.core.kind == Kind.CHOICE and given else given
    is_length = isinstance(operation.members.items[int(part) - 1].shape, Length)
    return value != given and (is_length or bool(value) or (bool(given) and not isinstance(value, bytes)))


def _repeats_result(lab: Laboratory, calls: Calls, usable: Mapping[str, Datum], key: str) -> bool:
    """Such as the name of the error that the call has just returned."""
    shape, result = lab.catalog.operations[calls[-1].operation].result.shape, usable.get(call_key(len(calls) - 1, 0))
    return isinstance(shape, Integer) and result is not None and unqualified(shape.show(result)).encode() == usable[key]
