"""Start an out-parameter at another value than the call gives it, so that a check of it can fail."""

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import call_key
from palm.engines.search.sequence import Calls, Kind, with_argument
from palm.engines.search.shapes.buffers import Length


def with_telling_presets(lab: Laboratory, calls: Calls) -> Calls:
    last = len(calls) - 1
    operation = lab.catalog.operations[calls[last].operation]
    given = zip(operation.members.items, operation.domain.parts, calls[last].arguments, strict=False)
    for place, (member, domain, value) in enumerate(given):
        is_number = domain.core.kind == Kind.INTEGER and value is not None
        if not is_number or not member.shape.has_effect or isinstance(member.shape, Length):
            continue
        outcome = lab.runtime.run(calls)
        if outcome.seen.get(call_key(last, place + 1)) != value:
            continue
        other = with_argument(calls, last, (place,), value + 1 if value < domain.core.high else value - 1)
        tried = lab.runtime.run(other)
        if tried.is_clean and (tried.edges, tried.seen) == (outcome.edges, outcome.seen):
            calls = other
    return calls
