"""A text that prints back as it was parsed is surely well-formed, whatever its format."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from palm.engines.search.catalog import Catalog
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome
from palm.engines.search.parsed_objects import is_parser, printed_forms
from palm.engines.search.runtime import HEAD
from palm.engines.search.sequence import Calls, with_argument
from palm.engines.search.shrinking import Oracle

_STAND_IN = re.compile(rb'(?<![\w"\\])(?:~|null|"")(?![\w"])')
"""What a printer writes where the text had no value."""
_REMARK = re.compile(rb"(?:#|%|//|/\*|<[!?]).*")
_LONE_LETTER = re.compile(rb"(?<!\S)[a-z](?!\S)")


def with_gaps_filled(lab: Laboratory, calls: Calls, holds: Oracle, side: int = HEAD) -> Calls:
    """Shrinking leaves out every value that the parser can do without. A person would write them.

    They go where the printer of that `side` puts its stand-ins.
    """
    if not any(is_parser(lab.catalog.operations[call.operation]) for call in calls):
        return calls
    for index, text, printed in _parsed_texts(lab.catalog, calls, lab.runtime.run(calls, side)):
        if _has_gaps(text, printed):
            letters = (letter.encode() for letter in ascii_lowercase if letter.encode() not in text)
            first, *rest = _STAND_IN.split(printed)
            whole = first + b"".join(letter + part for letter, part in zip(letters, rest, strict=False))
            # A text that prints as nothing but a stand-in has only a mark, and its value comes after or before that.
            labelled = (b"%b %b" % (text, whole), b"%b\n%b" % (whole, text)) if _STAND_IN.fullmatch(printed) else ()
            options = [with_argument(calls, index, (0,), one) for one in (whole, *labelled)]
            runs = ((one, lab.runtime.run(one, side)) for one in options)
            options = [one for one, run in runs if printed not in printed_forms(lab.catalog, run, index)]
            found = holds(options) if options else None
            calls = calls if found is None else options[found]
    return calls


def loses_a_value(catalog: Catalog, calls: Calls, outcome: Outcome) -> bool:
    """Whether a parser keeps part of a text, or only a stand-in, and drops a word of it that is no remark."""
    return any(
        letter not in printed.lower()
        and (_STAND_IN.fullmatch(printed) or any(word in printed for word in text.split()))
        for _, text, printed in _parsed_texts(catalog, calls, outcome)
        for letter in _LONE_LETTER.findall(_REMARK.sub(b"", text))
    )


def stands_in_for_a_word(text: bytes, printed: bytes) -> bool:
    """A text that spells out a null, or has only a remark, is rightly printed as nothing."""
    words = set(re.findall(rb"[a-z]+", _REMARK.sub(b"", text).lower())) - {b"null"}
    return bool(words and _STAND_IN.fullmatch(printed))


def has_several_gaps(catalog: Catalog, calls: Calls, outcome: Outcome) -> bool:
    """One value that is left out is a case. With more, the text is only marks."""
    texts = _parsed_texts(catalog, calls, outcome)
    return any(_has_gaps(text, printed) and len(_STAND_IN.findall(printed)) > 1 for _, text, printed in texts)


def _has_gaps(text: bytes, printed: bytes) -> bool:
    return bool(_STAND_IN.search(printed)) and not _STAND_IN.search(text)


def _parsed_texts(catalog: Catalog, calls: Calls, outcome: Outcome) -> Iterator[tuple[int, bytes, bytes]]:
    """By call, each text and how its object prints, unless another call changes that."""
    changed = {
        slot for index in range(len(calls)) for _, domain, slot in catalog.objects_in(calls, index) if domain.high
    }
    for index, call in enumerate(calls):
        is_parsed = is_parser(catalog.operations[call.operation]) and isinstance(call.arguments[0], bytes)
        if is_parsed and index not in changed and (forms := printed_forms(catalog, outcome, index)):
            yield index, call.arguments[0], forms[0]
