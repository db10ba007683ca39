"""Behaviour that is more likely an accident than a promise. Nobody wants a test that holds them to it."""

import re
from collections.abc import Sequence

from palm.engines.search import roles
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.sequence import Calls, Datum, with_argument
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.scalars import Integer, Truth
from palm.engines.search.shapes.spoken_texts import has_broken_escape
from palm.engines.search.shrinking import Oracle
from palm.engines.search.sinks import is_unheard
from palm.engines.search.words import has_word, vocabulary

_MEANT_AS_MARKUP = re.compile(rb"\A\s*<|\A[^\"]*(?:</|/>|<[!?])")
_SUCCESS = vocabulary("success ok")
_OTHER_KEY = b"other"


def is_accident(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    return (
        _accepts_a_flawed_text(lab, calls, outcome)
        or _ignores_its_key(lab, calls, outcome)
        or is_unheard(lab, calls, outcome)
    )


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
    return any(
        _is_flawed(text) and _is_success(operation, outcome.seen.get(call_key(index, 0)))
        for index, call in enumerate(calls)
        if (operation := lab.catalog.operations[call.operation]).parses
        for text in call.arguments
        if isinstance(text, bytes)
    )


def _is_flawed(text: bytes) -> bool:
    """`vector<int>` and `{"a":"<b>"}` are not meant as markup."""
    markup = Markup(text)
    is_markup = markup.has_whole_tag and bool(_MEANT_AS_MARKUP.search(text))
    return has_broken_escape(text) or (is_markup and markup.flaws > 0)


def _is_success(operation: Operation, result: Datum) -> bool:
    """A bare number could mean either."""
    shape = operation.result.shape
    if isinstance(shape, Integer):
        return result is not None and has_word(shape.show(result), _SUCCESS)
    return bool(result) if isinstance(shape, Truth) else shape is None and result is not None


def _ignores_its_key(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A lookup that gives back the very object that it was to search, and does so for another key too."""
    last, operation = len(calls) - 1, lab.catalog.operations[calls[-1].operation]
    found = outcome.seen.get(call_key(last, 0))
    if operation.result.shape is not None or not has_word(operation.name, roles.FINDS):
        return False
    if found not in (slot for _, _, slot in lab.catalog.objects_in(calls, last)):
        return False
    others = (
        with_argument(calls, last, (place,), _OTHER_KEY)
        for place, key in enumerate(calls[last].arguments)
        if isinstance(key, bytes) and key
    )
    return any(lab.runtime.run(one, observe=False).seen.get(call_key(last, 0)) == found for one in others)
