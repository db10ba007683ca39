"""Give a test of a refusal one bad argument among good ones, so that nothing else can be why it is refused."""

from collections.abc import Sequence

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import call_key, same
from palm.engines.search.refusals import is_refused
from palm.engines.search.sequence import Calls, Kind, with_argument
from palm.engines.search.shapes.buffers import LENGTHS_OF_NULL, Length


def with_one_cause(lab: Laboratory, calls: Calls, others: Sequence[Calls]) -> Calls:
    """Index -1 is refused by an empty list whatever the code does, so it moves into one of the `others` that works."""
    last, outcome = len(calls) - 1, lab.runtime.run(calls, observe=False)
    if not is_refused(lab, calls, outcome.seen):
        return calls
    alike = (one for one in others if one[-1].operation == calls[-1].operation)
    working = next((one for one in alike if not _is_refused(lab, one)), None)
    for place, domain in enumerate(lab.catalog.operations[calls[-1].operation].domain.parts if working else ()):
        assert working is not None
        bad, good = calls[-1].arguments[place], working[-1].arguments[place]
        if domain.kind != Kind.INTEGER or bad == good:
            continue
        control = with_argument(calls, last, (place,), good)
        moved = with_argument(working, len(working) - 1, (place,), bad)
        tried = lab.runtime.run(moved, observe=False)
        results = tried.seen.get(call_key(len(moved) - 1, 0)), outcome.seen.get(call_key(last, 0))
        if _is_refused(lab, control) and tried.is_clean and tried.edges[-1:] == outcome.edges[-1:] and same(*results):
            return moved
    return calls


def with_a_length_for_null(lab: Laboratory, calls: Calls) -> Calls:
    """A length of zero would be refused with any buffer."""
    last, members = len(calls) - 1, lab.catalog.operations[calls[-1].operation].members.items
    for place, shape in enumerate(member.shape for member in members):
        if isinstance(shape, Length) and shape.domain == LENGTHS_OF_NULL and calls[-1].arguments[shape.sibling] is None:
            claiming = with_argument(calls, last, (place,), max(LENGTHS_OF_NULL.named))
            plain, tried = (lab.runtime.run(one, observe=False) for one in (calls, claiming))
            is_alike = tried.is_clean and (tried.edges, tried.seen) == (plain.edges, plain.seen)
            # A null with no room is how a caller asks for the size of an output.
            is_query = shape.buffer.has_effect and not is_refused(lab, calls, plain.seen)
            calls = claiming if is_alike and not is_query else calls
    return calls


def _is_refused(lab: Laboratory, calls: Calls) -> bool:
    return is_refused(lab, calls, lab.runtime.run(calls, observe=False).seen)
