"""Find out by experiment whether the size of an output buffer is what a test is about."""

from dataclasses import dataclass

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Fault, Outcome, call_key, same
from palm.engines.search.plainness import is_legible
from palm.engines.search.refusals import reports_an_error
from palm.engines.search.runtime import BASE
from palm.engines.search.sequence import Calls, Datum, Kind, walk, with_argument
from palm.engines.search.shapes.buffers import OutputBytes
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.scalars import Truth


@dataclass(frozen=True)
class Room:
    words: str = ""
    """They continue "when", and are empty where every buffer has room to spare."""
    half_written: str = ""
    """The key of a buffer that the call failed to fill. What it holds then is no promise."""
    tighter: Calls = ()
    """The calls with a buffer that is really too small, where the code refuses one that its text would fit in."""
    answers_needed_size: bool = False
    """Whether the call gives the length of its whole output, though the buffer is null or too small for that."""
    cut_text: str = ""
    """The key of a buffer that holds as much of a text as fits, which may be nothing."""


def find_room(lab: Laboratory, calls: Calls, outcome: Outcome) -> Room:
    last = len(calls) - 1
    operation = lab.catalog.operations[calls[last].operation]
    result = call_key(last, 0)

    def is_alike(first: Outcome, second: Outcome, keys: tuple[str, ...]) -> bool:
        return first.fault == second.fault and all(same(first.seen.get(key), second.seen.get(key)) for key in keys)

    def refuses(run: Outcome) -> bool:
        return reports_an_error(lab, calls, run.seen) or _says_no(operation, run.seen.get(result))

    for position, domain, size in walk(operation.domain, calls[last].arguments):
        if domain.core.kind != Kind.INTEGER or position[0] >= len(operation.members.items):
            continue
        member, content = operation.members.items[position[0]], call_key(last, position[0] + 1)
        if not isinstance(without_null(member.shape), OutputBytes):
            continue
        if size is None:
            roomy = lab.runtime.run(with_argument(calls, last, position, domain.core.high), observe=False)
            if outcome.seen.get(result) == len(roomy.seen.get(content) or b"") > 0:
                return Room(answers_needed_size=True)
        if size is None or domain.kind != Kind.INTEGER:
            continue
        ample = domain.high if size <= domain.high else 2 * size
        sizes = (ample, min(size + 1, ample), max(size - 1, domain.low))
        roomy, larger, smaller = (_run_whole(lab, with_argument(calls, last, position, other)) for other in sizes)
        # More room is no help, or the size is part of the input.
        if roomy.fault != Fault.NONE or refuses(roomy):
            if not refuses(outcome):
                continue
            if not size and b"" in calls[last].arguments and outcome.edges != roomy.edges:
                return Room(f"{member.name} has no room", content)
            # The change may refuse everything, where the base still shows what the case is.
            tried = (calls, with_argument(calls, last, position, ample)) if lab.has_base else ()
            verdicts = [refuses(lab.runtime.run(one, BASE, observe=False)) for one in tried]
            return Room(f"{member.name} is too small" * (verdicts == [True, False]), content)
        if is_alike(outcome, roomy, (result, content)):
            if not is_alike(smaller, roomy, (result, content)):
                return Room(f"{member.name} is just large enough")
            continue
        fails = not is_alike(outcome, roomy, (result,)) and _is_failure(outcome.seen.get(result))
        shortfall = "one byte short" if is_alike(larger, roomy, (result, content)) else "too small"
        if fails and lab.has_base and is_alike(lab.runtime.run(calls, BASE, observe=False), roomy, (result, content)):
            spare = "is just large enough" if shortfall == "one byte short" else "has little room to spare"
            return Room(f"{member.name} {spare}", content)
        text = roomy.seen.get(content)
        fits = isinstance(text, bytes) and is_legible(text) and 0 < len(text) < size
        tighter = with_argument(calls, last, position, len(text or b"")) if fails and fits else ()
        is_needed = isinstance(text, bytes) and outcome.seen.get(result) == len(text) > size
        is_cut = not fails and isinstance(text, bytes) and is_legible(text) and bool(text)
        is_cut = is_cut and (bool(outcome.seen.get(content)) or (size == 0 and is_needed))
        words = f"{member.name} is {shortfall}" if size else f"{member.name} has no room"
        return Room(words, content * fails, tighter, is_needed, content * is_cut)
    return Room()


def without_needless_room(lab: Laboratory, calls: Calls) -> Calls:
    """A test of a buffer that is too small should go on passing when the code learns to need less."""
    outcome = lab.runtime.run(calls, observe=False)
    if not outcome.is_clean or not (tighter := find_room(lab, calls, outcome).tighter):
        return calls
    tried = lab.runtime.run(tighter, observe=False)
    return tighter if tried.is_clean and tried.edges == outcome.edges else calls


def _run_whole(lab: Laboratory, calls: Calls) -> Outcome:
    """Where the change makes them crash, the base still shows what the calls are meant to give."""
    outcome = lab.runtime.run(calls, observe=False)
    return lab.runtime.run(calls, BASE, observe=False) if outcome.fault != Fault.NONE and lab.has_base else outcome


def _says_no(operation: Operation, result: Datum) -> bool:
    return isinstance(operation.result.shape, Truth) and not result


def _is_failure(result: Datum) -> bool:
    return result is None or (isinstance(result, int) and not 0 < result < 2**31)
