"""Parts of a text that are there only for a seeded fault, and that change nothing which the test's reader sees."""

import re
from collections.abc import Sequence
from itertools import islice

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key, same
from palm.engines.search.refusals import reports_an_error
from palm.engines.search.sequence import Calls, Kind, with_argument
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.shapes.spoken_json import without_each_item

_MOST_CUTS = 8
_STRUCTURE = re.compile(rb"[<\[{]")
_STRAYS = (re.compile(rb"^[a-z ](?=[<\[{])"), re.compile(rb"(?<=[>\]}])[a-z ]$"))
_STRAYS_IN_A_SETUP = (*_STRAYS, re.compile(rb"(?<=\d)[a-z ]$"))
_PADDING = re.compile(rb"\s+|\A\w+|(?<=[>\]}])\w+\Z")


def has_a_stray_character(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> bool:
    """Whether a text with some structure has a letter or space at one end that changes nothing but a seeded fault."""
    last, result = len(calls) - 1, call_key(len(calls) - 1, 0)
    shorter = (
        (index, with_argument(calls, index, position, cut))
        for index, position, domain, value in lab.catalog.values_in(calls)
        if domain.kind in (Kind.TEXT, Kind.BYTES) and value and len(value) > domain.low
        for cut in (stray.sub(b"", value) for stray in (_STRAYS if index == last else _STRAYS_IN_A_SETUP))
        if cut != value
    )
    runs = (([result] if index == last else keys, lab.runtime.run(one).seen) for index, one in shorter)
    return any(all(same(seen.get(key, False), outcome.seen.get(key)) for key in own) for own, seen in runs)


def is_padded(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    result = call_key(len(calls) - 1, 0)
    is_refused = reports_an_error(lab, calls, outcome.seen)
    shorter = (
        with_argument(calls, index, position, text[: piece.start()] + text[piece.end() :])
        for index, position, domain, text in lab.catalog.values_in(calls)
        if domain.kind in (Kind.TEXT, Kind.BYTES)
        and text
        and not domain.low
        and (is_refused or _STRUCTURE.search(text))
        for piece in _PADDING.finditer(text)
        if _STRUCTURE.search(text) or piece[0].isspace()
    )
    runs = (lab.runtime.run(one, observe=False) for one in islice(shorter, _MOST_CUTS))
    return any(
        run.is_clean and run.edges == outcome.edges and same(run.seen.get(result), outcome.seen.get(result))
        for run in runs
    )


def has_an_idle_item(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A status that one item of a list brings about would be put down to another."""
    last = len(calls) - 1
    operation, result = lab.catalog.operations[calls[last].operation], call_key(last, 0)
    if not (operation.changes_first and isinstance(operation.result.shape, Integer) and outcome.seen.get(result)):
        return False
    shorter = (
        with_argument(calls, index, position, cut)
        for index, position, domain, text in lab.catalog.values_in(calls[:last])
        if domain.kind == Kind.TEXT and text and index != operation.acts_on(calls[last])
        for cut in without_each_item(text)
    )
    runs = (lab.runtime.run(one, observe=False) for one in islice(shorter, _MOST_CUTS))
    return any(run.shows({result: outcome.seen[result]}) for run in runs)
