"""Find the calls that put back the global settings which a test has changed."""

from collections.abc import Iterator
from dataclasses import replace

from palm.engines.search import roles, slots
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import FunctionCall, Operation
from palm.engines.search.outcome import Outcome
from palm.engines.search.sequence import Call, Calls, Kind
from palm.engines.search.setups import Setup
from palm.engines.search.words import has_word

_USUAL_DEFAULTS = (0, 1, -1)


def find_restorers(lab: Laboratory, calls: Calls) -> Calls:
    """Each is a setter's call once more, with arguments that leave every global as it was at the start."""
    operations = lab.catalog.operations
    restorers: dict[int, Call] = {}
    for index, call in enumerate(calls):
        operation = operations[call.operation]
        if not isinstance(operation, FunctionCall) or operation.product or not has_word(operation.name, roles.SETS):
            continue
        alone = slots.alone(lab.catalog, calls, index)
        if not all(isinstance(operations[one.operation], Setup) for one in alone[:-1]):
            continue
        if lab.runtime.run(alone, observe=False).changed_globals:
            options = (Call(call.operation, arguments) for arguments in _defaults(operation))
            undoing = (one for one in options if _leaves_no_trace(lab.runtime.run((*alone, one), observe=False)))
            if restorer := next(undoing, None):
                restorers[call.operation] = restorer
    return tuple(reversed(restorers.values()))


def without_restorers(outcome: Outcome, count: int) -> Outcome:
    """What the first `count` calls did, and what their objects looked like once the settings were back."""
    seen = {key: one for key, one in outcome.seen.items() if key[0] != "c" or int(key[1:].partition(".")[0]) < count}
    edges, decisions = outcome.edges[:count], outcome.decisions[:count]
    return replace(outcome, calls=min(outcome.calls, count), seen=seen, edges=edges, decisions=decisions)


def _leaves_no_trace(outcome: Outcome) -> bool:
    return outcome.is_clean and not outcome.changed_globals


def _defaults(operation: Operation) -> Iterator[tuple[int | None, ...]]:
    parts = operation.domain.parts
    if parts and all(part.kind == Kind.OPTIONAL for part in parts):
        yield (None,) * len(parts)
    elif len(parts) == 1 and parts[0].kind in (Kind.INTEGER, Kind.NAMED, Kind.FLAGS):
        (domain,) = parts
        numbers = [number for number in _USUAL_DEFAULTS if domain.kind != Kind.NAMED and domain.low <= number]
        yield from ((number,) for number in dict.fromkeys((*numbers, *domain.named, *domain.preferred)))
