"""Find out which inputs bring a test's outcome about, by changing one at a time."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain

from palm.engines.search import slots
from palm.engines.search.examples import Examples
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key, differs, same
from palm.engines.search.refusals import is_refused
from palm.engines.search.runtime import BASE
from palm.engines.search.sequence import Call, Calls, Datum, Kind, with_argument
from palm.engines.search.settings_made import find_decisive_settings, find_decisive_switches, find_ignored_setting
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.scalars import Integer, Truth, spoken_character
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.simpler_values import plainest

_OTHERS_TRIED = 4
_LONG = 32
_FEWEST_TEXTS_COMPARED = 3
_LEAST_OVERHEAD = 10
_ANY_TEXTS = (b"", b"2", b"key")


@dataclass(frozen=True)
class Causes:
    """Parameters are those of the last call, by name."""

    idle: frozenset[str]
    """Out-parameters that are null, though the result is the same with them."""
    switches: frozenset[str]
    """Numbers and truth values without which the call would not be refused."""
    settings: tuple[int, ...]
    """The earlier calls that set one value, and without which the result, the status or a record would be another."""
    modes: tuple[tuple[int, int], ...]
    """By call and place, the switches that its parser is made with, and without which the test would fail."""
    is_refused_anyway: bool
    """Whether the call is refused just the same without the steps that lead up to it."""
    telling_makers: frozenset[int]
    """The calls that make an object of a kind that matters: another kind would take the last call elsewhere."""
    now_refuses_anything: bool
    """Whether the call refuses other objects and texts too, all of which the base accepts."""
    now_refuses_any_text: bool
    """The same for any text that is not empty."""
    is_alike_for_twins: bool
    """Whether the test sees the same when its first object is made just like its second."""
    echoed: str
    """The length that the call gives back as its result, or the number that it adds to, for other inputs too."""
    too_short: str
    """A plain text for which the call gives nothing, where it gives something for a longer one."""
    indifferent: frozenset[tuple[int, int]]
    """By call and place, the arguments with whose other values the test's point still holds."""
    has_an_indifferent_text: bool
    """Whether one of those is a text."""
    ignored: str
    """A setter that the base heeded, or the one mark in a text, without which the test sees just the same."""


def find_causes(
    lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str], old: Mapping[str, Datum], examples: Examples
) -> Causes:
    """`old` is what the base gives for those of the `keys` that the test is about, where that is something else."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    result, refuses = call_key(last, 0), is_refused(lab, calls, outcome.seen)

    def seen_with(place: int, value: object) -> dict[str, object]:
        return lab.runtime.run(with_argument(calls, last, (place,), value), observe=False).seen

    idle, switches = set(), set()
    given = zip(operation.members.items, operation.domain.parts, calls[-1].arguments, strict=False)
    for place, (member, domain, value) in enumerate(given):
        if value is None and member.shape.has_effect and isinstance(without_null(member.shape), Indirect):
            if result in (seen := seen_with(place, plainest(domain))) and same(seen[result], outcome.seen.get(result)):
                idle.add(member.name)
        elif refuses and isinstance(member.shape, Truth | Integer):
            other = int(not value) if isinstance(member.shape, Truth) else plainest(domain)
            if result in (seen := seen_with(place, other)) and not is_refused(lab, calls, seen):
                switches.add(member.name)

    others = {slot: list(_with_other_makers(lab, calls, slot)) for _, _, slot in lab.catalog.objects_in(calls, last)}
    telling = frozenset(slot for slot, own in others.items() if _mostly_go_elsewhere(lab, own, outcome))
    variations = chain([calls], *others.values(), _with_texts(lab, calls, _ANY_TEXTS), _with_numbers(lab, calls))
    varied = list(variations) if refuses and lab.has_base else []
    is_telling = len(varied) > 1 or (bool(varied) and len(others) == len(calls[-1].arguments) == len(calls) - 1)
    is_newly_refused = cache(partial(_is_newly_refused, lab))
    refuses_anything = is_telling and all(map(is_newly_refused, varied))
    filled = list(_with_texts(lab, calls, _ANY_TEXTS[1:])) if varied else []
    texts = list(_indifferent_texts(lab, calls, outcome, old, examples))
    return Causes(
        frozenset(idle),
        frozenset(switches),
        tuple(find_decisive_settings(lab, calls, outcome, keys)),
        tuple(find_decisive_switches(lab, calls, outcome, keys)),
        refuses and _is_alike_alone(lab, calls, outcome),
        telling,
        refuses_anything,
        bool(filled) and all(map(is_newly_refused, filled)),
        _is_alike_for_twins(lab, calls, outcome, keys),
        next(_echoed(lab, calls, outcome), "") or _with_an_overhead(lab, calls, outcome),
        next(_too_short(lab, calls, outcome), ""),
        frozenset(chain(_indifferent_numbers(lab, calls, outcome, keys, old), texts)),
        bool(texts),
        find_ignored_setting(lab, calls, outcome, keys) if old else _skipped_mark(lab, calls, outcome, keys),
    )


def _skipped_mark(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> str:
    """Only where the result is made of the text. A verdict or a kind may be the same for other reasons."""
    result = outcome.seen.get(call_key(0, 0)) if len(calls) == 1 else None
    texts = [(place, one) for place, one in enumerate(calls[-1].arguments) if isinstance(one, bytes)]
    if not (isinstance(result, bytes | tuple) and result and len(texts) == 1):
        return ""
    place, text = texts[0]
    found = re.fullmatch(rb"([^\W_]*)([\s!-/:-@])([^\W_]*)", text)
    if not found or len(text) == 1:
        return ""
    bare, other = (with_argument(calls, 0, (place,), one) for one in (found[1] + found[3], b"z" * (len(text) - 1)))
    checked = {key: outcome.seen[key] for key in keys}
    if not lab.runtime.run(bare).shows(checked) or lab.runtime.run(other).shows(checked):
        return ""
    return f"{'leading' if not found[1] else 'inner' if found[3] else 'trailing'} {spoken_character(found[2][0])}"


def _echoed(lab: Laboratory, calls: Calls, outcome: Outcome) -> Iterator[str]:
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    result = outcome.seen.get(call_key(last, 0))
    if not isinstance(operation.result.shape, Integer) or not result:
        return
    for member in operation.members.items:
        text = calls[-1].arguments[member.shape.sibling] if isinstance(member.shape, Length) else None
        if isinstance(member.shape, Length) and isinstance(text, bytes) and len(text) == result:
            longer = with_argument(calls, last, (member.shape.sibling,), text + b"z")
            if lab.runtime.run(longer, observe=False).shows({call_key(last, 0): result + 1}):
                yield member.name


def _with_an_overhead(lab: Laboratory, calls: Calls, outcome: Outcome) -> str:
    """A large result says little by itself, where it is the call's one number and a constant."""
    operation, key = lab.catalog.operations[calls[0].operation], call_key(0, 0)
    numbers = [node for node in lab.catalog.values_in(calls) if node[2].kind == Kind.INTEGER and node[3] not in (0, 1)]
    shape, result = operation.result.shape, outcome.seen.get(key)
    if len(calls) > 1 or len(numbers) != 1 or not isinstance(shape, Integer) or shape.constants or not result:
        return ""
    _, position, domain, number = numbers[0]
    if len(position) > 1 or number is None or result - number < _LEAST_OVERHEAD:
        return ""

    def follows(step: int) -> bool:
        moved = with_argument(calls, 0, position, number + step)
        return domain.holds(number + step) and lab.runtime.run(moved, observe=False).shows({key: result + step})

    name = operation.members.items[position[0]].name
    is_added = any(follows(way) and follows(2 * way) for way in (1, -1))
    return f"{name if len(name) > 2 else 'input'} plus {result - number}" if is_added else ""


def _indifferent_texts(
    lab: Laboratory, calls: Calls, outcome: Outcome, old: Mapping[str, Datum], examples: Examples
) -> Iterator[tuple[int, int]]:
    """A new state, or a null for an object, may come with every text for which the base shows the old."""
    last = len(calls) - 1
    probes = [key for key in old if key.startswith("p") or (key == call_key(last, 0) and outcome.seen[key] is None)]
    old, new = ({key: seen[key] for key in probes} for seen in (old, outcome.seen))
    for place, text in enumerate(calls[last].arguments) if old else ():
        texts = examples.unlike(calls[last].operation, place, text) if isinstance(text, bytes) else []
        others = (with_argument(calls, last, (place,), one) for one in texts)
        comparable = [one for one in others if lab.runtime.run(one, BASE).shows(old)]
        if len(comparable) >= _FEWEST_TEXTS_COMPARED and all(lab.runtime.run(one).shows(new) for one in comparable):
            yield last, place


def _too_short(lab: Laboratory, calls: Calls, outcome: Outcome) -> Iterator[str]:
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    result = call_key(last, 0)
    is_a_count = isinstance(operation.result.shape, Integer) and not operation.result.shape.constants
    if not is_refused(lab, calls, outcome.seen) and not (is_a_count and outcome.seen.get(result) == 0):
        return
    for place, (member, value) in enumerate(zip(operation.members.items, calls[-1].arguments, strict=False)):
        if value in PLAIN_WORDS and operation.domain.parts[place].core.holds(repeated := (value * _LONG)[:_LONG]):
            longer, other = (with_argument(calls, last, (place,), one) for one in (repeated, b"zzz"))
            seen = lab.runtime.run(longer, observe=False).seen
            # Another error shows that the longer one gets further.
            is_answered = seen.get(result) and not same(seen[result], outcome.seen[result])
            is_answered = is_answered and (outcome.seen[result] or not is_refused(lab, longer, seen))
            if is_answered and lab.runtime.run(other, observe=False).shows({result: outcome.seen[result]}):
                yield member.name


def _indifferent_numbers(
    lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str], old: Mapping[str, Datum]
) -> Iterator[tuple[int, int]]:
    """A test's only input is what it is about, whatever others would do. So is one that makes the base differ."""
    keys = list(old) or keys
    inputs = [
        (index, place, domain)
        for index, call in enumerate(calls)
        for place, domain in enumerate(lab.catalog.operations[call.operation].domain.parts)
        if domain.kind != Kind.NOTHING
    ]
    for index, place, domain in inputs if len(inputs) > 1 else ():
        operation = lab.catalog.operations[calls[index].operation]
        is_storage = operation.handout is not None and operation.handout[0] == place
        if domain.kind not in (Kind.INTEGER, Kind.NAMED, Kind.FLAGS) or is_storage:
            continue
        values = [*domain.preferred[:_OTHERS_TRIED], *domain.preferred[-1:], *domain.named[:_OTHERS_TRIED]]
        values = [0] if domain.kind == Kind.FLAGS and calls[index].arguments[place] else values
        others = [one for one in dict.fromkeys(values) if one != calls[index].arguments[place]]
        varied = [with_argument(calls, index, (place,), one) for one in others]
        is_alike = bool(varied) and all(_sees_the_same(lab.runtime.run(one), outcome, keys) for one in varied)
        on_base = (lab.runtime.run(one, BASE) for one in varied if old)
        if is_alike and not any(_sees_the_same(run, outcome, keys) for run in on_base):
            yield index, place


def _sees_the_same(run: Outcome, outcome: Outcome, keys: Sequence[str]) -> bool:
    return all(key in run.seen and not differs(key, run.seen[key], outcome.seen[key]) for key in keys)


def _is_alike_for_twins(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> bool:
    slots = [slot for _, _, slot in lab.catalog.objects_in(calls, len(calls) - 1)]
    makers = [lab.catalog.operations[calls[slot].operation] for slot in slots]
    if len(slots) != 2 or makers[0].product != makers[1].product or any(one.takes_objects for one in makers):
        return False
    first, second = slots
    twins = (*calls[:first], calls[second], *calls[first + 1 :])
    return lab.runtime.run(twins).shows({key: outcome.seen[key] for key in keys})


def _is_alike_alone(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    alone = slots.alone(lab.catalog, calls, len(calls) - 1)
    result = lab.runtime.run(alone, observe=False).seen.get(call_key(len(alone) - 1, 0), False)
    return len(alone) < len(calls) and same(result, outcome.seen.get(call_key(len(calls) - 1, 0)))


def _mostly_go_elsewhere(lab: Laboratory, others: Sequence[Calls], outcome: Outcome) -> bool:
    paths = [lab.runtime.run(calls, observe=False).edges[len(calls) - 1 :] for calls in others]
    return 2 * paths.count(outcome.edges[-1:]) < len(paths)


def _is_newly_refused(lab: Laboratory, calls: Calls) -> bool:
    return _is_accepted_by_the_base(lab, calls) and is_refused(lab, calls, lab.runtime.run(calls, observe=False).seen)


def _is_accepted_by_the_base(lab: Laboratory, calls: Calls) -> bool:
    seen = lab.runtime.run(calls, BASE, observe=False).seen
    return call_key(len(calls) - 1, 0) in seen and not is_refused(lab, calls, seen)


def _with_other_makers(lab: Laboratory, calls: Calls, slot: int) -> Iterator[Calls]:
    for maker in lab.shrinker.bare_makers_like(calls[slot].operation)[:_OTHERS_TRIED]:
        yield (*calls[:slot], Call(maker, ()), *calls[slot + 1 :])


def _with_numbers(lab: Laboratory, calls: Calls) -> Iterator[Calls]:
    """Only for a call that takes nothing else but a new object, since most numbers are wrong beside some content."""
    last, parts = len(calls) - 1, lab.catalog.operations[calls[-1].operation].domain.parts
    if last > 1 or any(call.arguments for call in calls[:-1]):
        return
    if all(part.core.kind in (Kind.INTEGER, Kind.NOTHING, Kind.OBJECT) for part in parts):
        numbers = (
            (place, one) for place, part in enumerate(parts) if part.kind == Kind.INTEGER for one in part.preferred
        )
        varied = (with_argument(calls, last, (place,), number) for place, number in numbers)
        yield from (one for one in varied if not last or _is_accepted_by_the_base(lab, one))


def _with_texts(lab: Laboratory, calls: Calls, texts: Sequence[bytes]) -> Iterator[Calls]:
    for place, domain in enumerate(lab.catalog.operations[calls[-1].operation].domain.parts):
        if domain.core.kind in (Kind.TEXT, Kind.BYTES) and not domain.core.low:
            yield from (with_argument(calls, len(calls) - 1, (place,), text) for text in texts)
