"""Among one item, a lookup would find the right one by any rule, and shrinking leaves no more than that."""

import re

from palm.engines.search import roles
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import call_key
from palm.engines.search.sequence import Calls, with_argument
from palm.engines.search.shrinking import Oracle
from palm.engines.search.words import has_word

_SECOND_ITEMS = (
    (re.compile(rb"<a/>"), (b"<a/><b/>",)),
    (re.compile(rb'\{("\w":\d)\}'), (rb'{"z":9,\1}', rb'{\1,"z":9}')),
)


def with_a_second_item(lab: Laboratory, calls: Calls, holds: Oracle) -> Calls:
    operations = lab.catalog.operations
    *earlier, last = (operations[call.operation] for call in calls)
    if not has_word(last.name, roles.FINDS) or last.result.shape or not _finds_something(lab, calls):
        return calls
    options = [
        with_argument(calls, index, (place,), found.expand(form))
        for index, parser in enumerate(earlier)
        for place, text in enumerate(calls[index].arguments)
        if parser.parses and isinstance(text, bytes)
        for pattern, forms in _SECOND_ITEMS
        if (found := pattern.fullmatch(text))
        for form in forms
    ]
    options = [one for one in options if _finds_something(lab, one)]
    chosen = holds(options) if options else None
    return calls if chosen is None else options[chosen]


def _finds_something(lab: Laboratory, calls: Calls) -> bool:
    return lab.runtime.run(calls, observe=False).seen.get(call_key(len(calls) - 1, 0)) is not None
