"""Behaviour that is more likely an accident than a promise. Nobody wants a test that holds them to it."""

from collections.abc import Sequence

from palm.engines.search import roles
from palm.engines.search.assertions import is_refused
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.sequence import Calls
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.spoken_texts import BROKEN_ESCAPE
from palm.engines.search.shrinking import Oracle
from palm.engines.search.words import has_word


def is_accident(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    return _accepts_a_flawed_text(lab, calls, outcome) or _ignores_its_key(lab, calls, outcome)


def without_accidents(lab: Laboratory, oracle: Oracle) -> Oracle:
    """The plainest way to a goal is often one that only happens to work."""

    def first_that_holds(options: Sequence[Calls]) -> int | None:
        start = 0
        while start < len(options) and (found := oracle(options[start:])) is not None:
            calls = options[start + found]
            if not is_accident(lab, calls, lab.runtime.run(calls, observe=False)):
                return start + found
            start += found + 1
        return None

    return first_that_holds


def _accepts_a_flawed_text(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    accepted = (
        text
        for index, call in enumerate(calls)
        if has_word(lab.catalog.operations[call.operation].name, roles.PARSES)
        and not is_refused(lab, calls[: index + 1], outcome.seen)
        and not outcome.seen.get(call_key(index, "x"))
        for text in call.arguments
        if isinstance(text, bytes)
    )
    return any(
        BROKEN_ESCAPE.search(text) or ((markup := Markup(text)).has_whole_tag and markup.flaws) for text in accepted
    )


def _ignores_its_key(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A lookup by a text that gives back the very object that it was to search."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    has_key = any(isinstance(value, bytes) and value for value in calls[last].arguments)
    if (
        not has_key
        or operation.result.shape is not None
        or operation.result.form != "pointer"
        or not has_word(operation.name, roles.FINDS)
    ):
        return False
    return outcome.seen.get(call_key(last, 0)) in (slot for _, _, slot in lab.catalog.objects_in(calls, last))
