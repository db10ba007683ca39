"""A parser that reports through callbacks shows its work only once a piece of its input is complete."""

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.sequence import Calls, with_argument
from palm.engines.search.shapes.buffers import InputBytes
from palm.engines.search.shapes.callbacks import Callback
from palm.engines.search.shapes.indirect import without_null

_ENDINGS = (b"\n", b'"\n', b";", b",", b" ")


def is_unheard(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """Whether the last call takes in all of its input, and tells its callbacks nothing."""
    if (place := _input_of(lab, calls)) is None:
        return False
    is_consumed = outcome.seen.get(call_key(len(calls) - 1, 0)) == len(calls[-1].arguments[place])
    return is_consumed and not any(outcome.seen.get(f"r{channel}") for channel in _sinks_of(lab, calls))


def with_an_ending(lab: Laboratory, calls: Calls) -> Calls:
    """The same calls, with whatever it takes at the end of the input for a callback to hear of it."""
    if (place := _input_of(lab, calls)) is None or not is_unheard(lab, calls, lab.runtime.run(calls, observe=False)):
        return calls
    for ending in _ENDINGS:
        ended = with_argument(calls, len(calls) - 1, (place,), calls[-1].arguments[place] + ending)
        outcome = lab.runtime.run(ended, observe=False)
        if outcome.is_clean and any(outcome.seen.get(f"r{channel}") for channel in _sinks_of(lab, calls)):
            return ended
    return calls


def _input_of(lab: Laboratory, calls: Calls) -> int | None:
    """The place of the bytes that the last call is given beside its sinks."""
    members = lab.catalog.operations[calls[-1].operation].members.items
    places = (place for place, member in enumerate(members) if isinstance(without_null(member.shape), InputBytes))
    return next((place for place in places if calls[-1].arguments[place] and _sinks_of(lab, calls)), None)


def _sinks_of(lab: Laboratory, calls: Calls) -> list[int]:
    shapes = (without_null(member.shape) for member in lab.catalog.operations[calls[-1].operation].members.items)
    channels = (shape.channel for shape in shapes if isinstance(shape, Callback))
    return [channel.number for channel in channels if channel.result.kind == "void" and channel.payloads]
