"""End what a test has begun in a writer, so that it checks a whole document and not how far the writer has got."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from palm.engines.search.catalog import Catalog
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.observations import reads_a_message
from palm.engines.search.old_values import show_old_value
from palm.engines.search.outcome import Outcome, call_key, probe_path
from palm.engines.search.runtime import BASE
from palm.engines.search.sequence import Call, Calls
from palm.engines.search.spoken_calls import command_of, short_name

_ENDS = {"begin": "end", "start": "end", "open": "close"}
_ENDS_BY_ITSELF = ("doc", "document", "stream", "file")


@dataclass(frozen=True)
class Closing:
    calls: Calls
    """They follow the test's last call."""
    outcome: Outcome
    """With the texts as they are after those."""
    on_base: str


def find_closing(
    lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str], differing: str
) -> Closing | None:
    """The texts that the test checks may only grow, and nothing else that it checks may change."""
    writer = lab.catalog.operations[calls[-1].operation].acts_on(calls[-1])
    probes = [key for key in keys if key.startswith("p")]
    texts = [key for key in probes if probe_path(key)[0] == writer and isinstance(outcome.seen[key], bytes)]
    if lab.covers_whole_files or writer is None or not texts or any(reads_a_message(lab.catalog, key) for key in texts):
        return None
    closers = _closers(lab.catalog, calls, writer)
    closed = lab.runtime.run((*calls, *closers)) if closers else None
    if closed is None or not closed.is_clean or lab.broken_assertion((*calls, *closers)):
        return None
    if not closed.shows({call_key(len(calls) + len(closers) - 1, "x"): None}):
        return None
    messages = [key for key in outcome.seen if key.startswith("p") and reads_a_message(lab.catalog, key)]
    others = {key: outcome.seen[key] for key in (*probes, *messages) if key not in texts}
    grown = {key: text for key in texts if (text := closed.seen.get(key)) and text.startswith(outcome.seen[key])}
    if len(grown) < len(texts) or not closed.shows(others) or closed.releases != outcome.releases:
        return None
    base = lab.runtime.run((*calls, *closers), BASE).seen if lab.has_base else grown
    changed = [key for key in texts if base.get(key) != grown[key]]
    if changed[:1] != ([differing] if differing else []) or any(key not in base for key in changed):
        return None
    on_base = show_old_value(lab.catalog, calls, differing, base[differing], grown[differing]) if differing else ""
    return Closing(closers, replace(outcome, seen=outcome.seen | grown), on_base)


def _closers(catalog: Catalog, calls: Calls, writer: int) -> Calls:
    """None unless there is one for everything that is open."""
    wanted: list[tuple[list[str], Call]] = []
    for index, call in enumerate(calls):
        if catalog.operations[call.operation].acts_on(call) != writer:
            continue
        verb, *noun = words = _words(catalog, calls, index)
        if verb in _ENDS and noun and noun[-1] not in _ENDS_BY_ITSELF:
            wanted.append(([_ENDS[verb], *noun], call))
        elif wanted and words == wanted[-1][0]:
            wanted.pop()
    found = [
        next(
            (one for one in _bare_calls(catalog, calls, opener) if _words(catalog, (*calls, one), len(calls)) == words),
            None,
        )
        for words, opener in reversed(wanted)
    ]
    closers = tuple(filter(None, found))
    return closers if len(closers) == len(found) else ()


def _words(catalog: Catalog, calls: Calls, index: int) -> list[str]:
    return (command_of(catalog, calls, index) or short_name(catalog.operations[calls[index].operation])).split() or [""]


def _bare_calls(catalog: Catalog, calls: Calls, opener: Call) -> Iterator[Call]:
    """The opener with each other command, and what takes nothing but its object."""
    writer, parts = opener.arguments[0], catalog.operations[opener.operation].domain.parts
    yield from (Call(opener.operation, (writer, value)) for value in (parts[1].named if len(parts) == 2 else ()))
    for index, operation in enumerate(catalog.operations):
        is_bare = operation.changes_first and len(operation.domain.parts) == 1 and operation.releases < 0
        if is_bare and catalog.gives(catalog.operations[calls[writer].operation], operation.domain.parts[0].core.low):
            yield Call(index, (writer,))
