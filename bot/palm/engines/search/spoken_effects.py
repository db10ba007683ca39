"""Put into a few words what a call wrote to its arguments or passed to its callbacks."""

import re

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.circumstances import all_texts
from palm.engines.search.outcome import call_key
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.addressed import Rebinding
from palm.engines.search.shapes.ambient import ErrorNumber, ErrorOutput, Unpassed
from palm.engines.search.shapes.buffers import Length, OutputBytes
from palm.engines.search.shapes.cursors import Cursor
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.scalars import Truth, spoken_character, spoken_number
from palm.engines.search.shapes.spoken_outputs import describe_output
from palm.engines.search.shapes.spoken_pieces import describe_pieces
from palm.engines.search.shapes.spoken_texts import describe_amendment, describe_removal
from palm.engines.search.shapes.texts import Text
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import as_value, given_as, named_part, texts_given
from palm.engines.search.words import has_word

_EMPTY_PAIRS = {b'""': "empty quotes", b"[]": "empty brackets", b"{}": "empty braces"}
_MOST_PRINTED_WORDS = 3


def speak_written(catalog: Catalog, specimen: Specimen) -> str:
    """What the last call left in the first of its arguments that it changed."""
    last, seen = len(specimen.calls) - 1, specimen.outcome.seen
    operation = catalog.operations[specimen.calls[last].operation]
    answers_a_value = call_key(last, 0) in specimen.keys and not isinstance(operation.result.shape, Truth)
    for position, (member, given) in enumerate(
        zip(operation.members.items, specimen.calls[last].arguments, strict=False)
    ):
        key = call_key(last, position + 1)
        if isinstance(member.shape, Unpassed) or (isinstance(member.shape, Rebinding) and seen.get(key)):
            continue
        if key == specimen.appraisal.room.cut_text and not seen[key]:
            return "writes nothing"
        if key == specimen.appraisal.differing and seen[key] == given:
            is_file = isinstance(without_null(member.shape), OpenFile | Path)
            return "writes nothing" if is_file else f"leaves {member.name} as it is"
        if key not in specimen.keys or seen[key] == given or (answers_a_value and isinstance(member.shape, Length)):
            continue
        if isinstance(without_null(member.shape), Cursor):
            return f"consumes {({len(given): 'all input', 0: 'nothing'}).get(seen[key], 'part of input')}"
        if isinstance(without_null(member.shape), OpenFile | Path):
            texts = [one for one in texts_given(operation, specimen.calls[last]) if one[0] != member.name]
            edit = describe_output(seen[key], texts) if isinstance(seen[key], bytes) else ""
            return edit or f"writes {named_part(seen[key]) or _EMPTY_PAIRS.get(seen[key], 'file')}"
        if isinstance(without_null(member.shape), Text) and (removed := describe_removal(given, seen[key])):
            return f"removes {removed}"
        if isinstance(without_null(member.shape), OutputBytes) and isinstance(seen[key], bytes):
            if not seen[key]:
                is_counted = answers_a_value and seen[call_key(last, 0)] == 1
                return "writes one zero byte" if is_counted else f"leaves {member.name} empty"
            if specimen.appraisal.room.words.endswith(("short", "small")):
                return "keeps only end of input" if _is_the_end_of_an_input(specimen, seen[key]) else "truncates output"
            if edit := describe_output(seen[key], texts_given(operation, specimen.calls[last])):
                return edit
            if source := given_as(catalog, specimen.calls[:-1], seen[key]):
                return f"copies {source if len(source) > 2 else 'text'} to {member.name}"
            if seen[key] in _EMPTY_PAIRS:
                return f"writes {_EMPTY_PAIRS[seen[key]]}"
        is_length = isinstance(member.shape, Length)
        value = f"to {spoken_number(seen[key])}" if is_length else as_value(member.shape, seen[key], "to")
        return f"{'sets' if value else 'writes'} {member.name} {value}"
    return ""


def _is_the_end_of_an_input(specimen: Specimen, kept: bytes) -> bool:
    return kept.isalnum() and any(text.endswith(kept) and not text.startswith(kept) for text in all_texts(specimen))


def speak_unpassed(catalog: Catalog, specimen: Specimen, *, has_failed: bool) -> str:
    """What became of `errno`, or else of standard error where the result says less."""
    last = len(specimen.calls) - 1
    for place, member in enumerate(catalog.operations[specimen.calls[last].operation].members.items, 1):
        if (key := call_key(last, place)) not in specimen.keys:
            continue
        seen = specimen.outcome.seen[key]
        if isinstance(member.shape, ErrorNumber):
            verb = "fails with" if has_failed else "sets errno to"
            return f"{verb} {member.shape.show(seen)}" if seen else "leaves errno unset"
        if isinstance(member.shape, ErrorOutput) and (key == specimen.appraisal.differing or len(specimen.keys) == 1):
            return f"{speak_output(catalog, specimen, seen)} to stderr"
    return ""


def speak_output(catalog: Catalog, specimen: Specimen, printed: bytes) -> str:
    """By the code's own words in it, or else by its number of lines."""
    given = [value for *_, value in catalog.values_in(specimen.calls) if isinstance(value, bytes)]
    own = [word for word in re.findall(rb"[A-Za-z]{2,}", printed) if not any(word in text for text in given)]
    if own:
        return f"prints {b' '.join(list(dict.fromkeys(own))[:_MOST_PRINTED_WORDS]).decode()}"
    if not printed:
        return "prints nothing"
    lines = len(printed.splitlines())
    return f"prints {lines} lines" if lines > 1 else "prints one line" if printed.endswith(b"\n") else "prints"


def speak_passed_on(catalog: Catalog, specimen: Specimen) -> str:
    """The texts that a callback was given."""
    for key in (key for key in specimen.keys if key.startswith("r")):
        channel, calls = catalog.channels[int(key[1:])], specimen.outcome.seen[key]
        if not calls or len(channel.payloads) != 1 or not isinstance(calls[0][0], bytes):
            continue
        given = [text for _, text in texts_given(catalog.operations[specimen.calls[-1].operation], specimen.calls[-1])]
        if len(given) == 1 and (words := describe_pieces(given[0], [call[0] for call in calls])):
            return words
        return f"passes {f'{len(calls)} texts' if len(calls) > 1 else _as_a_noun(calls[0][0])} to {channel.name}"
    return _passed_mark(catalog, specimen)


def speak_amended_record(catalog: Catalog, specimen: Specimen) -> str:
    """Where a callback is given one text, and the base gave it another."""
    key, old = specimen.appraisal.differing, specimen.appraisal.old_value
    new: Datum = specimen.outcome.seen.get(key)
    if not key.startswith("r") or any(len(record) != 1 or len(record[0]) != 1 for record in (old, new)):
        return ""
    name = catalog.channels[int(key[1:])].name
    verb, _, what = describe_amendment(old[0][0], new[0][0]).partition(" ")
    return {"writes": f"passes {what} to {name}", "omits": f"omits {what} from text for {name}"}.get(verb, "")


def _passed_mark(catalog: Catalog, specimen: Specimen) -> str:
    """One character of the input, such as that which ends a row."""
    call = specimen.calls[-1]
    given = b"".join(text for _, text in texts_given(catalog.operations[call.operation], call))
    for key in (key for key in specimen.keys if key.startswith("r")):
        channel, calls = catalog.channels[int(key[1:])], specimen.outcome.seen[key]
        mark = calls[0][0] if len(calls) == 1 == len(channel.payloads) else None
        if isinstance(mark, int) and mark in list(given) and not chr(mark).isalnum():
            return f"passes {spoken_character(mark)} to {channel.name}"
    return ""


def texts_flushed(catalog: Catalog, specimen: Specimen) -> list[bytes]:
    """Those that a call which ends the input has a callback hear, and that an earlier call was given."""
    call = specimen.calls[-1]
    operation = catalog.operations[call.operation]
    if not has_word(operation.name, roles.ENDS_INPUT) or texts_given(operation, call):
        return []
    records = (specimen.outcome.seen[key] for key in specimen.keys if key.startswith("r"))
    return [value for record in records for heard in record for value in heard if isinstance(value, bytes)]


def _as_a_noun(text: bytes) -> str:
    marks = [spoken_character(byte) for byte in text if not bytes([byte]).isalnum()]
    if not marks:
        return "text" if text else "empty text"
    return marks[0] if len(text) == 1 else f"text with {marks[-1]}"
