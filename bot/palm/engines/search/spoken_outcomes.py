"""Put what a test's last call did into a few words."""

import re

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.distilling import Specimen
from palm.engines.search.operations import Construction, Operation
from palm.engines.search.outcome import call_key, probe_path, same
from palm.engines.search.parsed_objects import is_parser
from palm.engines.search.printing import product_noun
from palm.engines.search.results import UNNAMED
from palm.engines.search.sequence import Call, Calls, Datum, Kind, real_of
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.buffers import InputBytes, Length, OutputBytes
from palm.engines.search.shapes.files import OpenFile, Path
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.records import Composite, Struct
from palm.engines.search.shapes.scalars import Character, Integer, Truth, spoken_character, spoken_number
from palm.engines.search.shapes.spoken_outputs import Inputs, describe_message, describe_notation, describe_output
from palm.engines.search.shapes.spoken_pieces import describe_pieces
from palm.engines.search.shapes.spoken_samples import describe_sample
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS, describe_removal, describe_reordering, describe_text
from palm.engines.search.shapes.texts import Text
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_LONGEST_VALUE = 44
_LONGEST_FORM = 8
_EMPTY_FORMS = (b"[]", b"{}")
_EMPTY_PAIRS = {b'""': "empty quotes", b"[]": "empty brackets", b"{}": "empty braces"}
_REFUSES = re.compile(
    r"returns (?:false|null|minus)|throws|fails|(?<!no )error|wrong|invalid|can not|unchanged", re.IGNORECASE
)
_ADVANCES = vocabulary("parse skip scan consume")
_ENDS_INPUT = roles.FINISHES | vocabulary("finish flush end final finalize")
_QUALITIES = vocabulary("empty full valid")
_DEFAULTS = vocabulary("default fallback")
_ACTIONS = vocabulary(
    """add append apply assign attach clear clone close compress convert copy create decode decompress delete duplicate
    emit encode erase flush generate insert link load merge move open parse pop prepend print push put remove rename
    replace reset resize reverse save set sort split store swap trim unlink update write"""
)
_OPERATORS = dict(
    pair.split(":", 1)
    for pair in """+:plus -:minus *:times /:divide %:modulo ==:equals !=:differs <:less >:greater <=:lessOrEqual
    >=:greaterOrEqual +=:add -=:subtract *=:multiply /=:divideBy []:subscript ():call <<:insert >>:extract =:assign
    ++:increment --:decrement !:not ->:arrow &:and |:or ^:xor ~:complement <=>:compare""".split()  # noqa: SIM905
)


def spoken_name(name: str) -> str:
    symbol = name.removeprefix("operator").strip()
    return (
        f"{_OPERATORS.get(symbol, symbol)} operator"
        if name.startswith("operator") and not name.isidentifier()
        else name
    )


def short_name(operation: Operation) -> str:
    """Leaves out the library's prefix, which the suite's name or the file has already."""
    if isinstance(operation, Construction):
        return "constructor"
    prefix, _, rest = operation.name.strip("_").partition("_")
    has_prefix = operation.callable and operation.callable.c_linkage and rest and prefix not in _ACTIONS | roles.FINDS
    return " ".join(words_of(rest if has_prefix else spoken_name(operation.name)))


def speak_outcome(catalog: Catalog, specimen: Specimen) -> str:
    last, seen = len(specimen.calls) - 1, specimen.outcome.seen
    operation = catalog.operations[specimen.calls[last].operation]
    subject = "" if specimen.is_direct else short_name(operation)
    if thrown := seen.get(call_key(last, "x")):
        return f"{subject} throws {unqualified(thrown[0].decode())}"
    if specimen.round_trip:
        sample = specimen.calls[last].arguments[specimen.round_trip.encoder.source]
        return f"{subject} round trips {describe_sample(sample)}"
    if specimen.error_code:
        return f"{subject} {specimen.error_code.words}"
    result = seen.get(call_key(last, 0))
    has_result = call_key(last, 0) in specimen.keys
    if has_result and isinstance(operation.result.shape, Truth) and not result:
        written = _written(operation, specimen) if specimen.appraisal.differing or specimen.is_direct else ""
        return f"{subject} returns false{f' but {written}' if written and ' to ' in written else ''}"
    if has_result and _is_a_failure(operation.result.shape, result):
        return f"{subject} returns {_result(catalog, specimen, result)}"
    if specimen.appraisal.differing != call_key(last, 0) and (written := _written(operation, specimen)):
        return f"{subject} {written}"
    is_object = operation.result.shape is None and result is not None
    probes = [key for key in specimen.keys if key.startswith("p")]
    # What the call is named after may be just what it no longer does.
    changed = specimen.appraisal.differing
    if (
        changed in probes
        and seen[changed] in (None, b"")
        and catalog.operations[probe_path(changed)[1][-1]].result.shape
    ):
        reader = short_name(catalog.operations[probe_path(changed)[1][-1]])
        return f"{reader} returns {'null' if seen[changed] is None else 'empty text'} after {short_name(operation)}"
    if changed in probes and (swap := describe_reordering(specimen.appraisal.old_value, seen[changed])):
        return f"{subject} {swap}"
    if is_object and (original := _copied_argument(catalog, specimen)):
        return f"{subject} returns copy of {original}"
    if specimen.appraisal.keeps_differing and specimen.appraisal.shows_a_change:
        return f"{subject} keeps {_noun_of(catalog.operations[probe_path(changed)[1][-1]])}"
    if changed in probes and _reads_a_number(catalog, changed):
        return f"{subject} {_state(catalog, specimen, changed)}"
    if changed in probes and operation.product and (qualities := [key for key in probes if _reads_truth(catalog, key)]):
        return f"{subject} {_state(catalog, specimen, qualities[0])}"
    if is_object and operation.compares_objects and any(seen[key] in _EMPTY_FORMS for key in probes):
        return f"{subject} returns empty result"
    worked = not has_result or is_object or _means_success(operation.result.shape, result)
    if worked and probes and specimen.appraisal.shows_a_change and (action := _as_action(operation)):
        return f"{action} {_new_form(seen[changed])}" if changed in probes else action
    if (
        worked
        and probes
        and operation.handout
        and operation.handout[1].is_storage
        and not any(specimen.calls[last].arguments[1:])
    ):
        return f"{subject} starts with defaults"
    if specimen.appraisal.room.answers_needed_size and has_result:
        return f"{subject} returns needed size"
    records = [catalog.channels[int(key[1:])].name for key in specimen.keys if key.startswith("r") and seen[key]]
    if records and _flushes(catalog, specimen):
        return f"{subject} flushes pending text"
    if has_result and records and _means_success(operation.result.shape, result):
        return f"{subject} calls {' and '.join(records[:2])}"
    if passed := _passed_on(catalog, specimen):
        return f"{subject} {passed}"
    if has_result and (consumed := _consumed(operation, specimen.calls[last].arguments, result)):
        return f"{subject} {consumed}"
    if (
        has_result
        and probes
        and specimen.appraisal.shows_a_change
        and _is_echo(operation, specimen.calls[last], result)
    ):
        return f"{subject} {_state(catalog, specimen, probes[0])}"
    if has_result and operation.takes_objects and (printed := _printed(catalog, specimen, operation, result)):
        return f"{subject} {printed}"
    if has_result and (notation := _notation(operation, specimen.calls[last], result)):
        return f"{subject} {notation}"
    if has_result and not is_object:
        return f"{subject} returns {_result(catalog, specimen, result)}"
    if has_result and operation.takes_objects and has_word(operation.name, roles.FINDS):
        if given := [place[0] for place, _, slot in catalog.objects_in(specimen.calls, last) if slot == result]:
            name = operation.members.items[given[0]].name
            return f"{subject} returns {'' if name == 'this' else name} itself"
        has_key = any(isinstance(without_null(member.shape), Text) for member in operation.members.items)
        return f"{subject} returns {'match' if has_key else product_noun(operation) or 'item'}"
    if probes:
        return f"{subject} {_state(catalog, specimen, probes[0])}"
    if records:
        return f"{subject} calls {records[0]}"
    if call_key(last, "o") in specimen.keys:
        return f"{subject} prints"
    return f"{subject} returns {'new' if result == UNNAMED else 'existing'} object"


def _written(operation: Operation, specimen: Specimen) -> str:
    """What the last call left in the first of its arguments that it changed."""
    last, seen = len(specimen.calls) - 1, specimen.outcome.seen
    answers_a_value = call_key(last, 0) in specimen.keys and not isinstance(operation.result.shape, Truth)
    for position, (member, given) in enumerate(
        zip(operation.members.items, specimen.calls[last].arguments, strict=False)
    ):
        key = call_key(last, position + 1)
        if key not in specimen.keys or seen[key] == given or (answers_a_value and isinstance(member.shape, Length)):
            continue
        if isinstance(without_null(member.shape), OpenFile | Path):
            texts = [one for one in _texts_given(operation, specimen.calls[last]) if one[0] != member.name]
            edit = describe_output(seen[key], texts) if isinstance(seen[key], bytes) else ""
            return edit or f"writes {_named_part(seen[key]) or _EMPTY_PAIRS.get(seen[key], 'file')}"
        if isinstance(member.shape, Text) and (removed := describe_removal(given, seen[key])):
            return f"removes {removed}"
        if isinstance(without_null(member.shape), OutputBytes) and isinstance(seen[key], bytes):
            if specimen.appraisal.room.words.endswith(("short", "small")):
                return "truncates output"
            if edit := describe_output(seen[key], _texts_given(operation, specimen.calls[last])):
                return edit
            if seen[key] in _EMPTY_PAIRS:
                return f"writes {_EMPTY_PAIRS[seen[key]]}"
        is_length = isinstance(member.shape, Length)
        value = f"to {spoken_number(seen[key])}" if is_length else _as_value(member.shape, seen[key], "to")
        return f"{'sets' if value else 'writes'} {member.name} {value}"
    return ""


def _texts_given(operation: Operation, call: Call) -> Inputs:
    given = zip(operation.members.items, call.arguments, strict=False)
    return [(member.name, value) for member, value in given if isinstance(value, bytes)]


def _passed_on(catalog: Catalog, specimen: Specimen) -> str:
    """The texts that a callback was given."""
    for key in (key for key in specimen.keys if key.startswith("r")):
        channel, calls = catalog.channels[int(key[1:])], specimen.outcome.seen[key]
        if not calls or len(channel.payloads) != 1 or not isinstance(calls[0][0], bytes):
            continue
        given = [text for _, text in _texts_given(catalog.operations[specimen.calls[-1].operation], specimen.calls[-1])]
        if len(given) == 1 and (words := describe_pieces(given[0], [call[0] for call in calls])):
            return words
        return f"passes {f'{len(calls)} texts' if len(calls) > 1 else _as_a_noun(calls[0][0])} to {channel.name}"
    return ""


def _flushes(catalog: Catalog, specimen: Specimen) -> bool:
    """A call that ends the input has a callback hear a text that an earlier call was given."""
    call = specimen.calls[-1]
    operation = catalog.operations[call.operation]
    if not has_word(operation.name, _ENDS_INPUT) or _texts_given(operation, call):
        return False
    records = (specimen.outcome.seen[key] for key in specimen.keys if key.startswith("r"))
    return any(isinstance(value, bytes) for record in records for heard in record for value in heard)


def _as_a_noun(text: bytes) -> str:
    marks = [spoken_character(byte) for byte in text if not bytes([byte]).isalnum()]
    if not marks:
        return "text" if text else "empty text"
    return marks[0] if len(text) == 1 else f"text with {marks[-1]}"


def _copied_argument(catalog: Catalog, specimen: Specimen) -> str:
    """Of two objects that a call is given, the one that its new result prints just like."""
    last, seen = len(specimen.calls) - 1, specimen.outcome.seen
    operation = catalog.operations[specimen.calls[last].operation]
    views = (key for key in specimen.keys if key.startswith(f"p{last}.") and isinstance(seen[key], bytes))
    view = next((key for key in views if has_word(catalog.operations[probe_path(key)[1][-1]].name, roles.PRINTS)), "")
    if not view or not operation.compares_objects or seen[call_key(last, 0)] != UNNAMED or seen[view] in _EMPTY_FORMS:
        return ""
    alike = [
        operation.members.items[place[0]].name
        for place, _, slot in catalog.objects_in(specimen.calls, last)
        if seen.get(f"p{slot}.{view.partition('.')[2]}") == seen[view]
    ]
    return alike[0] if len(alike) == 1 else ""


def _named_part(content: Datum) -> str:
    words = Markup(content).describe() if isinstance(content, bytes) else ""
    return words.removeprefix("has ") if words.startswith("has ") else ""


def _is_a_failure(shape: Shape | None, result: Datum) -> bool:
    """What a failed call wrote on the way is beside the point."""
    return result is None or (isinstance(shape, Integer) and is_refusal(_as_value(shape, result)))


def _is_echo(operation: Operation, call: Call, result: Datum) -> bool:
    """A setter that answers what it was given is about what it stores."""
    given = zip(operation.domain.parts, call.arguments, strict=True)
    numbers = (
        real_of(value) if one.kind == Kind.REAL else value
        for one, value in given
        if one.kind in (Kind.REAL, Kind.INTEGER)
    )
    return has_word(operation.name, roles.SETS) and any(same(number, result) for number in numbers)


def _consumed(operation: Operation, arguments: tuple[Datum, ...], result: Datum) -> str:
    """For a parser that is given a length, and answers how far it got."""
    is_size = isinstance(operation.result.shape, Integer) and "size_t" in operation.result.type.spelling
    given = zip(operation.members.items, arguments, strict=False)
    inputs = [value for member, value in given if isinstance(without_null(member.shape), InputBytes) and value]
    if not is_size or len(inputs) != 1 or not has_word(operation.name, _ADVANCES) or not 0 < result <= len(inputs[0]):
        return ""
    return "consumes all input" if result == len(inputs[0]) else "stops early"


def _reads_a_number(catalog: Catalog, probe: str) -> bool:
    return isinstance(catalog.operations[probe_path(probe)[1][-1]].result.shape, Truth | Integer)


def _reads_truth(catalog: Catalog, probe: str) -> bool:
    return isinstance(catalog.operations[probe_path(probe)[1][-1]].result.shape, Truth)


def is_refusal(outcome: str) -> bool:
    """A message about an error is an answer like any other."""
    return not outcome.endswith(" text") and bool(_REFUSES.search(" ".join(words_of(outcome))))


def _means_success(shape: Shape | None, result: Datum) -> bool:
    return bool(result) if isinstance(shape, Truth) else isinstance(shape, Integer) and result == 0


def _as_action(operation: Operation) -> str:
    """`list_insert_item` gives "inserts item". A verb alone would not make a sentence."""
    words = words_of(operation.name)
    start = next((index for index, word in enumerate(words[:-1]) if word in _ACTIONS), None)
    if start is None or words[start + 1] in ("with", "by"):
        return ""
    verb = re.sub(r"(?<=s)$|(?<=[cs]h)$", "e", re.sub(r"y$", "ie", words[start]))
    return " ".join([f"{verb}s", *words[start + 1 :]])


def _result(catalog: Catalog, specimen: Specimen, result: Datum) -> str:
    operation = catalog.operations[specimen.calls[-1].operation]
    given = zip(operation.members.items, operation.domain.parts, specimen.calls[-1].arguments, strict=False)
    for member, domain, value in given:
        if has_word(member.name, _DEFAULTS) and same(real_of(value) if domain.kind == Kind.REAL else value, result):
            return "default"
    if isinstance(result, bytes) and result and has_word(operation.name, roles.PRINTS) and operation.takes_objects:
        return "text"
    if name := _given_as(catalog, specimen.calls, result):
        return f"the {name if len(name) > 2 else 'input'}"
    texts = [one for one in specimen.calls[-1].arguments if isinstance(one, bytes)]
    if result == b"" and any(texts) and has_word(operation.name, _ADVANCES):
        return "end of input"
    if isinstance(result, bytes) and result and any(result in text for text in texts):
        return "rest of input" if any(text.endswith(result) for text in texts) else "part of input"
    earlier = (one for call in specimen.calls[:-1] for one in call.arguments if one in PLAIN_WORDS)
    if isinstance(result, bytes) and any(word in result for word in earlier):
        return "text"
    given = zip(operation.members.items, operation.domain.parts, specimen.calls[-1].arguments, strict=False)
    reals = [(one.name, real_of(value)) for one, domain, value in given if domain.kind == Kind.REAL]
    if isinstance(result, bytes) and b" " in result and (message := describe_message(result)):
        return f"{message} text"
    echoes = (f"the {name}" for name, real in reals if same(real, result))
    shape = operation.result.shape
    return _as_value(shape, result) or next(echoes, "") or _by_a_field(shape, result) or "expected value"


def _printed(catalog: Catalog, specimen: Specimen, printer: Operation, form: Datum) -> str:
    """How an object's printed form stands to the one text that the object was made from."""
    texts = [
        (catalog.operations[call.operation], text)
        for call in specimen.calls
        for _, text in _texts_given(catalog.operations[call.operation], call)
    ]
    if not isinstance(form, bytes) or len(texts) != 1 or not has_word(printer.name, roles.PRINTS):
        return ""
    maker, text = texts[0]
    if is_parser(maker):
        return "reproduces input" if form == text else ""
    return describe_output(form, [("text", text)])


def _notation(operation: Operation, call: Call, result: Datum) -> str:
    given = zip(operation.domain.parts, call.arguments, strict=True)
    reals = [real_of(value) for domain, value in given if domain.kind == Kind.REAL]
    return describe_notation(result, reals) if isinstance(result, bytes) else ""


def _by_a_field(shape: Shape | None, result: Datum) -> str:
    if not isinstance(shape, Composite) or not result:
        return ""
    values = ((one.name, _as_value(one.shape, seen).strip()) for one, seen in zip(shape.readings, result, strict=True))
    return " and ".join([f"{name.removesuffix('()')} {value}" for name, value in values if value][:2])


def _given_as(catalog: Catalog, calls: Calls, seen: Datum) -> str:
    """The parameter that a text came in by. Such a text is only an example, and no part of the outcome."""
    given = (
        pair
        for call in calls
        for pair in zip(catalog.operations[call.operation].members.items, call.arguments, strict=False)
    )
    return next((member.name for member, value in given if isinstance(seen, bytes) and seen and value == seen), "")


def _noun_of(observer: Operation) -> str:
    return " ".join(word for word in short_name(observer).split() if word != "get")


def _new_form(seen: Datum) -> str:
    """How the object now reads, where that is what has changed and it has a short name."""
    if isinstance(seen, bytes) and seen.isalnum() and len(seen) <= _LONGEST_FORM and seen not in PLAIN_WORDS:
        return f"that reads {seen.decode()}"
    return f"as {part}" if (part := _named_part(seen)) and " " not in part else ""


def _state(catalog: Catalog, specimen: Specimen, probe: str) -> str:
    operation = catalog.operations[specimen.calls[-1].operation]
    slot, observers = probe_path(probe)
    # A call that is made for chaining gives its own object back.
    is_made = operation.product is not None and not (operation.result.form == "reference" and operation.changes_first)
    observer, seen = catalog.operations[observers[-1]], specimen.outcome.seen[probe]
    noun = _noun_of(observer)
    is_a_quality = isinstance(observer.result.shape, Truth) and (noun.startswith("is ") or noun in _QUALITIES)
    if is_a_quality and not is_made and (specimen.appraisal.shows_a_change or specimen.appraisal.differing):
        verb = "makes" if specimen.appraisal.shows_a_change else "leaves"
        return f"{verb} it {'' if seen else 'not'} {noun.removeprefix('is ')}"
    if not specimen.appraisal.shows_a_change:
        objects = catalog.objects_in(specimen.calls, len(specimen.calls) - 1)
        name = next((operation.members.items[place[0]].name for place, _, one in objects if one == slot), "this")
        name = noun if specimen.appraisal.differing == probe and _reads_a_number(catalog, probe) else name
        return f"leaves {'it' if name == 'this' or len(name) < 2 else name} unchanged"
    is_printed_form = has_word(observer.name, roles.PRINTS)
    value = _as_value(observer.result.shape, seen, " ").strip() if observer.result.shape else ""
    if _given_as(catalog, specimen.calls, seen) and not is_printed_form:
        return f"{'keeps' if is_made else 'updates'} {noun}"
    if is_made and isinstance(observer.result.shape, Truth) and not seen and not operation.members.items:
        return "starts with defaults"
    if is_made and isinstance(observer.result.shape, Truth) and seen and noun.startswith("is "):
        return f"returns {noun.removeprefix('is ')} item"
    if is_made and has_word(operation.name, roles.COPIES) and seen:
        return "returns copy" if is_printed_form else f"copies {noun}"
    if isinstance(operation, Construction) and is_printed_form and (name := _given_as(catalog, specimen.calls, seen)):
        return f"stores {name}"
    if is_made and value and not is_printed_form:
        return f"gives {noun} {value}"
    if is_made:
        return _made(operation, seen, noun, is_printed_form=is_printed_form)
    if is_printed_form:
        texts = [one for call in specimen.calls for one in _texts_given(catalog.operations[call.operation], call)]
        given = zip(operation.members.items, specimen.calls[-1].arguments, strict=False)
        texts = texts or [(one.name, bytes([value % 256])) for one, value in given if isinstance(one.shape, Character)]
        return (isinstance(seen, bytes) and len(texts) <= 2 and describe_output(seen, texts)) or "updates text"
    return f"sets {noun} to {value}" if value else f"updates {noun}"


def _made(operation: Operation, seen: Datum, noun: str, *, is_printed_form: bool) -> str:
    if not seen:
        return "starts empty" if isinstance(operation, Construction) else "returns empty result"
    if not is_printed_form:
        return f"sets {noun}"
    if isinstance(operation, Construction) and isinstance(seen, bytes) and len(seen) <= 2 and not seen.isalnum():
        return f"gives {operation.name} that prints as {describe_text(seen).removeprefix('is ')}"
    return (
        "accepts input" if has_word(operation.name, roles.PARSES) else f"returns {product_noun(operation) or 'result'}"
    )


def _as_value(shape: Shape | None, seen: Datum, lead: str = "") -> str:
    """Words for an observed value, if it has short ones."""
    if seen is None:
        return f"{lead} {'null' if shape is None or shape.type.kind == 'pointer' else 'nothing'}"
    plain = without_null(shape) if shape else None
    plain = plain.target if isinstance(plain, Indirect) else plain
    if plain is None or not plain.readable or isinstance(plain, Struct):
        return ""
    described = plain.describe(seen)
    if isinstance(plain, Text) and not described.startswith("is "):
        return "" if lead else "text"
    words = described.removeprefix("is ").removeprefix("has ")
    is_short = 0 < len(words) <= _LONGEST_VALUE and not re.search(r"point \d{3}|\d{6}|huge|very", words)
    return f"{lead} {words}" if is_short else ""
