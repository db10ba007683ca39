"""A parser that reports through callbacks shows its work only once a piece of its input is complete."""

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.sequence import Calls, Datum, with_argument
from palm.engines.search.shapes.buffers import InputBytes
from palm.engines.search.shapes.callbacks import Callback
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shrinking import Oracle

_ENDINGS = (b"\n", b'"\n', b";", b",", b" ")
_LONGEST_FILLED = 16


def is_unheard(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """Whether the last call takes in all of its input, and tells its callbacks nothing, or nothing of its end."""
    if (place := _input_of(lab, calls)) is None:
        return False
    text = calls[-1].arguments[place]
    if outcome.seen.get(call_key(len(calls) - 1, 0)) != len(text):
        return False
    records = _records(lab, calls, outcome)
    if not any(records):
        return True
    if text[-1:].isspace():
        return False
    shorter = lab.runtime.run(with_argument(calls, len(calls) - 1, (place,), text[:-1]), observe=False)
    return _records(lab, calls, shorter) == records


def _records(lab: Laboratory, calls: Calls, outcome: Outcome) -> list[Datum]:
    return [outcome.seen.get(f"r{channel}") for channel in sinks_of(lab, calls)]


def _heard_texts(lab: Laboratory, calls: Calls, outcome: Outcome) -> list[bytes]:
    records = filter(None, _records(lab, calls, outcome))
    return [value for record in records for call in record for value in call if isinstance(value, bytes)]


def with_something_heard(lab: Laboratory, calls: Calls, holds: Oracle) -> Calls:
    """An empty piece would look the same if the parser had lost it, so it stays only where it is the point."""
    if (place := _input_of(lab, calls)) is None or all(_heard_texts(lab, calls, lab.runtime.run(calls, observe=False))):
        return calls
    text = calls[-1].arguments[place]
    for at in range(min(len(text), _LONGEST_FILLED)):
        filled = with_argument(calls, len(calls) - 1, (place,), text[:at] + b"a" + text[at:])
        heard = _heard_texts(lab, filled, lab.runtime.run(filled, observe=False))
        if heard and all(heard) and holds([filled]) is not None:
            return filled
    return calls


def with_an_ending(lab: Laboratory, calls: Calls) -> Calls:
    """The same calls, with whatever it takes at the end of the input for a callback to hear of it."""
    if (place := _input_of(lab, calls)) is None or not is_unheard(lab, calls, lab.runtime.run(calls, observe=False)):
        return calls
    for ending in _ENDINGS:
        ended = with_argument(calls, len(calls) - 1, (place,), calls[-1].arguments[place] + ending)
        outcome = lab.runtime.run(ended, observe=False)
        if outcome.is_clean and any(_records(lab, calls, outcome)) and not is_unheard(lab, ended, outcome):
            return ended
    return calls


def _input_of(lab: Laboratory, calls: Calls) -> int | None:
    """The place of the bytes that the last call is given beside its sinks."""
    members = lab.catalog.operations[calls[-1].operation].members.items
    places = (place for place, member in enumerate(members) if isinstance(without_null(member.shape), InputBytes))
    return next((place for place in places if calls[-1].arguments[place] and sinks_of(lab, calls)), None)


def sinks_of(lab: Laboratory, calls: Calls) -> list[int]:
    shapes = (without_null(member.shape) for member in lab.catalog.operations[calls[-1].operation].members.items)
    channels = (shape.channel for shape in shapes if isinstance(shape, Callback))
    return [channel.number for channel in channels if channel.result.kind == "void" and channel.payloads]
