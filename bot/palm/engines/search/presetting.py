"""Choose what a call's outputs hold before it: a number that the call must change, and a file with nothing in it."""

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import call_key
from palm.engines.search.runtime import BASE
from palm.engines.search.sequence import Calls, Kind, with_argument
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.scalars import Truth


def with_telling_presets(lab: Laboratory, calls: Calls) -> Calls:
    return _with_other_numbers(lab, _with_empty_files(lab, calls))


def _with_empty_files(lab: Laboratory, calls: Calls) -> Calls:
    last = len(calls) - 1
    for place, member in enumerate(lab.catalog.operations[calls[last].operation].members.items):
        shape, value = without_null(member.shape), calls[last].arguments[place]
        if not isinstance(shape, OpenFile | Path) or value is None or (isinstance(shape, Path) and value[0]):
            continue
        position, content = ((place, 1), value[1]) if isinstance(shape, Path) else ((place,), value)
        emptied = with_argument(calls, last, position, b"")
        outcome, tried = (lab.runtime.run(one, observe=False) for one in (calls, emptied))
        is_written = outcome.seen.get(call_key(last, place + 1), content) != content
        is_alike = tried.is_clean and tried.edges == outcome.edges and _differs(lab, emptied) == _differs(lab, calls)
        calls = emptied if is_written and is_alike else calls
    return calls


def _differs(lab: Laboratory, calls: Calls) -> bool:
    """From the base. Appending and overwriting are alike on an empty file."""
    return (
        lab.has_base and lab.runtime.run(calls, observe=False).seen != lab.runtime.run(calls, BASE, observe=False).seen
    )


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
