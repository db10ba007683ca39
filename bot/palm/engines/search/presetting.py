"""Choose the values that are free to choose, so that they show what a call does."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from palm.engines.search.callback_shaper import PICKED_CHARACTER
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import PLAIN_REALS
from palm.engines.search.runtime import BASE
from palm.engines.search.sequence import NOTHING, Call, Calls, Kind, real_bits, with_argument
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.scalars import CodePoint, Integer, Real, Truth
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.slots import inserted
from palm.engines.search.words import has_word, vocabulary

_SETS = vocabulary("set")
_KEYS = vocabulary("key name")
_SWITCHES = vocabulary("on enable enabled disable flag is has use allow should force strict verbose")
_MARK = 1
_LEAST_DEFAULT = 16
_CHOSEN = 50
_KEY_WORDS = frozenset({b"key", b"name"})


def with_telling_presets(lab: Laboratory, calls: Calls) -> Calls:
    for preset in (
        _with_key_for_the_key,
        _with_the_type_that_is_read,
        _with_ones_for_switches,
        _with_empty_files,
        _with_other_numbers,
        _with_the_answer_set,
        _with_a_mark_picked_out,
        _with_the_first_code_point,
    ):
        calls = preset(lab, calls)
    return calls


def with_a_flag_to_set(lab: Laboratory, calls: Calls) -> Calls:
    """No flags are what an object starts with, so a setter that did nothing would pass too."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    if not has_word(operation.name, _SETS) or operation.acts_on(calls[-1]) is None or len(calls[-1].arguments) != 2:
        return calls
    domain = operation.domain.parts[1]
    if domain.kind != Kind.FLAGS or calls[-1].arguments[1] or not any(domain.named):
        return calls
    # Clearing flags that an earlier call set is a case of its own.
    if any(call.operation == calls[-1].operation for call in calls[:-1]):
        return calls
    flagged = with_argument(calls, last, (1,), next(filter(None, domain.named)))
    outcome, tried, before = (lab.runtime.run(one) for one in (calls, flagged, calls[:-1]))
    shows_nothing = all(outcome.seen.get(key) == one for key, one in before.seen.items())
    return flagged if shows_nothing and tried.is_clean and tried.edges == outcome.edges else calls


def with_marked_outputs(lab: Laboratory, calls: Calls, keys: Sequence[str]) -> Calls:
    """A zero that is checked to be there still might just as well have been written."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    for place, (member, value) in enumerate(zip(operation.members.items, calls[last].arguments, strict=False)):
        shape, key = without_null(member.shape), call_key(last, place + 1)
        if key in keys and value == 0 and isinstance(shape, Indirect) and type(shape.target) is Integer:
            marked = with_argument(calls, last, (place,), _MARK)
            outcome, tried = (lab.runtime.run(one) for one in (calls, marked))
            is_left = outcome.seen[key] == 0 and tried.seen == outcome.seen | {key: _MARK}
            if is_left and operation.domain.parts[place].core.holds(_MARK) and _goes_alike(lab, calls, marked):
                calls = marked
    return calls


def _with_the_type_that_is_read(lab: Laboratory, calls: Calls) -> Calls:
    """A real that is read back from a whole number would look the same if its fraction were cut off.

    A truth value that is read back from one is another case than the name would say.
    """
    operations = lab.catalog.operations
    own = operations[calls[-1].operation]
    written = (without_null(member.shape) for member in own.members.items if member.shape.has_effect)
    targets = [shape.target for shape in written if isinstance(shape, Indirect)]
    if any(isinstance(shape, Real) for shape in (own.result.shape, *targets)):
        type, value = "double", real_bits(PLAIN_REALS[0])
    elif any(isinstance(shape, Truth) for shape in targets):
        type, value = "bool", 1
    else:
        return calls
    for index, call in enumerate(calls[:-1]):
        *leading, final = operations[call.operation].domain.parts or (NOTHING,)
        for number, other in enumerate(operations) if final.kind == Kind.INTEGER else ():
            is_overload = other.name == operations[call.operation].name and list(other.domain.parts[:-1]) == leading
            if is_overload and other.members.items and other.members.items[-1].shape.type.canonical == type:
                changed = (*calls[:index], Call(number, (*call.arguments[:-1], value)), *calls[index + 1 :])
                if _goes_alike(lab, calls, changed):
                    return changed
    return calls


def _with_ones_for_switches(lab: Laboratory, calls: Calls) -> Calls:
    """2 would puzzle a reader where a field, or a number named as a switch, only has to be other than zero."""
    for index, position, domain, value in lab.catalog.values_in(calls):
        if domain.kind != Kind.INTEGER or value != 2:
            continue
        members = lab.catalog.operations[calls[index].operation].members.items
        switches = {(place,) for place, one in enumerate(members) if has_word(one.name, _SWITCHES)}
        if position in switches or (len(position) > 1 and domain.preferred[:1] == (0,)):
            one, many = (with_argument(calls, index, position, min(number, domain.high)) for number in (1, 100))
            own, *others = (lab.runtime.run(each) for each in (calls, one, many))
            if all(run.seen == own.seen for run in others) and _goes_alike(lab, calls, one):
                calls = one
    return calls


def _with_key_for_the_key(lab: Laboratory, calls: Calls) -> Calls:
    """`set("abc", "key")` looks as if its arguments had been mixed up."""
    pairs = (
        (key, value)
        for call in calls
        for (name, key), (other, value) in pairwise(lab.catalog.named_arguments((call,)))
        if has_word(name, _KEYS) and not has_word(other, _KEYS)
    )
    mixed = next((pair for pair in pairs if pair[1] in _KEY_WORDS and pair[0] in set(PLAIN_WORDS) - _KEY_WORDS), None)
    if mixed is None:
        return calls
    swapped = calls
    for index, position, _, value in lab.catalog.values_in(calls):
        swapped = with_argument(swapped, index, position, mixed[value == mixed[0]]) if value in mixed else swapped
    return swapped if _goes_alike(lab, calls, swapped) else calls


def _with_empty_files(lab: Laboratory, calls: Calls) -> Calls:
    last = len(calls) - 1
    for place, member in enumerate(lab.catalog.operations[calls[last].operation].members.items):
        shape, value = without_null(member.shape), calls[last].arguments[place]
        if not isinstance(shape, OpenFile | Path) or value is None or (isinstance(shape, Path) and value[0]):
            continue
        position, content = ((place, 1), value[1]) if isinstance(shape, Path) else ((place,), value)
        emptied = with_argument(calls, last, position, b"")
        outcome, tried = (lab.runtime.run(one, observe=False) for one in (calls, emptied))
        key = call_key(last, place + 1)
        is_written = outcome.seen.get(key, content) != content or bool(tried.seen.get(key))
        is_unread = tried.seen | {key: content} == outcome.seen and None in calls[last].arguments
        calls = emptied if (is_written or is_unread) and _goes_alike(lab, calls, emptied) else calls
    return calls


def _goes_alike(lab: Laboratory, calls: Calls, other: Calls) -> bool:
    """The same way through the code in scope, and as much or as little at odds with the base."""
    outcome, tried = (lab.runtime.run(one, observe=False) for one in (calls, other))
    is_alike = tried.is_clean and tried.edges == outcome.edges
    return is_alike and _differs(lab, other, tried) == _differs(lab, calls, outcome)


def _differs(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """From the base. Appending and overwriting are alike on an empty file."""
    return lab.has_base and outcome.seen != lab.runtime.run(calls, BASE, observe=False).seen


def _with_other_numbers(lab: Laboratory, calls: Calls) -> Calls:
    last = len(calls) - 1
    operation = lab.catalog.operations[calls[last].operation]
    given = zip(operation.members.items, operation.domain.parts, calls[last].arguments, strict=False)
    for place, (member, domain, value) in enumerate(given):
        is_truth = isinstance(shape := without_null(member.shape), Indirect) and isinstance(shape.target, Truth)
        is_number = (domain.core.kind == Kind.INTEGER or is_truth) and value is not None
        if not is_number or not member.shape.has_effect or isinstance(member.shape, Length):
            continue
        outcome = lab.runtime.run(calls)
        if outcome.seen.get(call_key(last, place + 1)) != value:
            continue
        other = with_argument(
            calls, last, (place,), int(not value) if is_truth else value + 1 if value < domain.core.high else value - 1
        )
        tried = lab.runtime.run(other)
        if tried.is_clean and (tried.edges, tried.seen) == (outcome.edges, outcome.seen):
            calls = other
    return calls


def _with_a_mark_picked_out(lab: Laboratory, calls: Calls) -> Calls:
    """A letter that separates reads as part of the text. The callback and the text can only change together."""
    nodes = lab.catalog.values_in(calls)
    picked = [(index, position, value) for index, position, domain, value in nodes if domain == PICKED_CHARACTER]
    texts = [(index, position, value) for index, position, _, value in nodes if isinstance(value, bytes)]
    mark = PICKED_CHARACTER.preferred[0]
    if len(picked) != 1 or not chr(letter := picked[0][2]).isalnum() or any(mark in text for *_, text in texts):
        return calls
    marked = with_argument(calls, *picked[0][:2], mark)
    for index, position, text in texts:
        marked = with_argument(marked, index, position, text.replace(bytes([letter]), bytes([mark])))
    return marked if _goes_alike(lab, calls, marked) else calls


def _with_the_first_code_point(lab: Laboratory, calls: Calls) -> Calls:
    """The start of a range whose behaviour is new can be found in the source, and a round decimal number cannot."""
    members = lab.catalog.operations[calls[-1].operation].members.items
    if len(calls) > 1 or len(members) != 1 or not isinstance(members[0].shape, CodePoint):
        return calls
    if not _differs(lab, calls, outcome := lab.runtime.run(calls, observe=False)):
        return calls

    def is_alike(value: int) -> bool:
        other = with_argument(calls, 0, (0,), value)
        return lab.runtime.run(other, observe=False).shows(outcome.seen) and _goes_alike(lab, calls, other)

    first = bisect_left(range(calls[0].arguments[0]), True, key=is_alike)
    return with_argument(calls, 0, (0,), first) if is_alike(first) else calls


def _with_the_answer_set(lab: Laboratory, calls: Calls) -> Calls:
    """A getter's number that is only a default comes from nowhere, so the test sets it where it can."""
    catalog, last = lab.catalog, len(calls) - 1
    getter, objects = catalog.operations[calls[last].operation], [*catalog.objects_in(calls, last)]
    if last < 2 or len(objects) != 1 or len(getter.members.items) != 1 or type(getter.result.shape) is not Integer:
        return calls
    answer, (*_, slot) = lab.runtime.run(calls, observe=False).seen.get(call_key(last, 0)), objects[0]
    if (answer or 0) < _LEAST_DEFAULT or any(value == answer for *_, value in catalog.values_in(calls)):
        return calls
    maker = catalog.operations[calls[slot].operation]
    for index, setter in enumerate(catalog.operations):
        parts = setter.domain.parts
        is_a_setter = has_word(setter.name, _SETS) and setter.changes_first and not setter.oddness and len(parts) == 2
        if (
            is_a_setter
            and catalog.gives(maker, parts[0].core.low)
            and parts[1].kind == Kind.INTEGER
            and parts[1].holds(_CHOSEN)
        ):
            changed = inserted(catalog, calls, slot + 1, Call(index, (slot, _CHOSEN)))
            tried = lab.runtime.run(changed, observe=False)
            if tried.is_clean and tried.shows({call_key(last + 1, 0): _CHOSEN}) and _ends_alike(lab, calls, changed):
                return changed
    return calls


def _ends_alike(lab: Laboratory, calls: Calls, longer: Calls) -> bool:
    outcome, tried = (lab.runtime.run(one, observe=False) for one in (calls, longer))
    own, other = ({edge for edges in run.edges for edge in edges} for run in (outcome, tried))
    return own <= other and not _differs(lab, calls, outcome) and not _differs(lab, longer, tried)
