"""Try on both commits what the search has no reason to: a text in another case, one far longer than its inputs,
what the library's encoder writes, and each power of two and each number of one digit for a real.

None takes a new path on the way, so coverage would never lead there.
"""

import re
from collections.abc import Iterator, Sequence, Set

from palm.engines.search.encoded_inputs import with_each_encoding
from palm.engines.search.incidents import classify
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.runtime import BASE, Entry, EntryKind
from palm.engines.search.sequence import Calls, Kind, Position, real_bits, with_argument
from palm.engines.search.shapes.buffers import OutputBytes
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.texts import LONGEST_INPUT
from palm.engines.search.simpler_values import POWERS_OF_TWO
from palm.workbench import Deadline

LONGEST_SWEPT = 300_000
_COMMON_LIMITS = (1 << 10, 1 << 12, 1 << 16)
_MOST_OWN_LIMITS = 3
_MOST_RECASED = 300
_MOST_STRETCHED = 16
_MOST_LEADS = 12
_ROUND_DECIMALS = tuple(float(f"{digit}e{power}") for power in range(-10, 38) for digit in range(1, 10))
_LETTER = re.compile(rb"[A-Za-z]|\Z")


def sweep(lab: Laboratory, entries: Sequence[Entry], functions: Set[str], deadline: Deadline) -> list[Calls]:
    """Variations of the entries that run these functions, on which the base runs cleanly and the head differs."""
    ordinary = [entry.calls for entry in entries if entry.kind == EntryKind.ORDINARY and entry.in_focus]
    plainest = sorted((calls for calls in ordinary if any(_texts(lab, calls))), key=lab.plainness.cost)
    paths = {calls: _path(lab, calls, functions) for calls in plainest[:_MOST_RECASED]}
    relevant = [calls for calls, path in paths.items() if path]
    # One entry for each path, since those of one path would mostly end alike.
    distinct = sorted({paths[calls]: calls for calls in reversed(relevant)}.values(), key=lab.plainness.cost)
    lengths = _telling_lengths(lab, functions)
    with_reals = sorted((calls for calls in ordinary if _reals(lab, calls)), key=lab.plainness.cost)[:_MOST_RECASED]
    # The plainest for each function that is called last.
    numeric = {calls[-1].operation: calls for calls in reversed(with_reals) if _path(lab, calls, functions)}
    rows = [
        *(_in_another_case(lab, calls) for calls in relevant),
        *((one for *_, one in with_each_encoding(lab, calls, BASE)) for calls in distinct[:_MOST_STRETCHED]),
        *(_stretched(lab, calls, lengths) for calls in distinct[:_MOST_STRETCHED]),
        *(_with_round_reals(lab, calls) for calls in list(numeric.values())[-_MOST_STRETCHED:]),
    ]
    leads: list[Calls] = []
    for row in rows:
        if len(leads) == _MOST_LEADS or deadline.remaining() == 0:
            break
        incidents = filter(None, (classify(lab, calls) for calls in row))
        if incident := next((one for one in incidents if one.base_is_clean), None):
            leads.append(incident.calls)
    return leads


def _path(lab: Laboratory, calls: Calls, functions: Set[str]) -> tuple[int, ...]:
    """The last operation, and then the edges in those functions. Empty if it takes none."""
    edges = (edge for own in lab.runtime.run(calls, observe=False).edges for edge in own)
    taken = sorted({edge for edge in edges if lab.places[edge].function.id in functions})
    return (calls[-1].operation, *taken) if taken else ()


def _texts(lab: Laboratory, calls: Calls) -> Iterator[tuple[int, int, bytes]]:
    """By call and place, the last call's first. Those whose type limits their length are left out."""
    for index in reversed(range(len(calls))):
        given = zip(lab.catalog.operations[calls[index].operation].domain.parts, calls[index].arguments, strict=True)
        for place, (domain, value) in enumerate(given):
            if domain.core.kind in (Kind.TEXT, Kind.BYTES) and domain.core.high == LONGEST_INPUT and value is not None:
                yield index, place, value


def _reals(lab: Laboratory, calls: Calls) -> list[tuple[int, Position]]:
    return [
        (index, position) for index, position, domain, _ in lab.catalog.values_in(calls) if domain.kind == Kind.REAL
    ]


def _with_round_reals(lab: Laboratory, calls: Calls) -> Iterator[Calls]:
    index, position = _reals(lab, calls)[-1]
    yield from (with_argument(calls, index, position, real_bits(power)) for power in (*POWERS_OF_TWO, *_ROUND_DECIMALS))


def _in_another_case(lab: Laboratory, calls: Calls) -> Iterator[Calls]:
    for index, place, text in _texts(lab, calls):
        if text.swapcase() != text:
            yield with_argument(calls, index, (place,), text.swapcase())


def _telling_lengths(lab: Laboratory, functions: Set[str]) -> list[int]:
    graph = lab.catalog.graph
    bodies = (graph.bodies[id] for id in graph.below(sorted(functions)) if id in graph.bodies)
    limits = dict.fromkeys(n for body in bodies for n in body.integers if LONGEST_INPUT <= n < LONGEST_SWEPT)
    own = (limit + step for limit in list(limits)[:_MOST_OWN_LIMITS] for step in (-1, 0, 1))
    return sorted({*own, *(limit + 1 for limit in _COMMON_LIMITS)})


def _stretched(lab: Laboratory, calls: Calls, lengths: Sequence[int]) -> Iterator[Calls]:
    """One letter is repeated, which keeps most formats whole and is short to write. It ends where the base gives up."""
    act = lab.runtime.run(calls, observe=False).acting_call
    index, place, text = min(_texts(lab, calls), key=lambda one: one[0] > act)
    letter = _LETTER.search(text)
    assert letter is not None
    for length in lengths:
        longer = text[: letter.start()] + (letter[0] or b"a") * (length - len(text)) + text[letter.start() :]
        stretched = _with_room_for(lab, with_argument(calls, index, (place,), longer), length)
        if not lab.runtime.run(stretched, BASE, observe=False).is_clean:
            return
        yield stretched


def _with_room_for(lab: Laboratory, calls: Calls, length: int) -> Calls:
    room = round(length * 1.1 + 3000, -3)
    for index, call in enumerate(calls):
        operation = lab.catalog.operations[call.operation]
        for place, (member, domain) in enumerate(zip(operation.members.items, operation.domain.parts, strict=False)):
            is_buffer = isinstance(without_null(member.shape), OutputBytes) and domain.core.kind == Kind.INTEGER
            if is_buffer and call.arguments[place] is not None:
                calls = with_argument(calls, index, (place,), int(room))
    return calls
