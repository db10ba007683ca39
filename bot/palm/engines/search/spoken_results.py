"""Put a call's result into a few words."""

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.data_shaper import referent
from palm.engines.search.literals import as_stored
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import call_key, same
from palm.engines.search.parsed_objects import is_parser
from palm.engines.search.sequence import Call, Calls, Datum, Kind, real_of
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.buffers import InputBytes
from palm.engines.search.shapes.counted import Position
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.records import Composite
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.shapes.spoken_outputs import (
    describe_message,
    describe_miswriting,
    describe_notation,
    describe_output,
)
from palm.engines.search.shapes.spoken_texts import EMPTY_FORMS, PLAIN_WORDS, describe_text
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import as_value, given_as, texts_given
from palm.engines.search.words import has_word, vocabulary, words_of

_ADVANCES = vocabulary("parse skip scan consume")
_MEASURES = vocabulary("size length count bound capacity offset")
_LAST_DIGITS = 3
_DEFAULTS = vocabulary("default fallback")


def speak_consumed(operation: Operation, arguments: tuple[Datum, ...], result: Datum) -> str:
    """For a parser that is given a length, and answers how far it got."""
    is_size = isinstance(operation.result.shape, Integer) and "size_t" in operation.result.type.spelling
    given = zip(operation.members.items, arguments, strict=False)
    inputs = [value for member, value in given if isinstance(without_null(member.shape), InputBytes) and value]
    if not is_size or len(inputs) != 1 or not has_word(operation.name, _ADVANCES) or not 0 < result <= len(inputs[0]):
        return ""
    return "consumes all input" if result == len(inputs[0]) else "stops early"


def speak_result(catalog: Catalog, specimen: Specimen, result: Datum) -> str:
    operation = catalog.operations[specimen.calls[-1].operation]
    given = zip(operation.members.items, operation.domain.parts, specimen.calls[-1].arguments, strict=False)
    for member, domain, value in given:
        if has_word(member.name, _DEFAULTS) and same(real_of(value) if domain.kind == Kind.REAL else value, result):
            return "default"
    if isinstance(shape := operation.result.shape, Position) and result is not None:
        is_end = result == len(specimen.calls[-1].arguments[shape.place])
        return "end" if is_end else shape.show(result) if result else "start"
    if length := specimen.appraisal.causes.echoed:
        return length if len(length) > 2 else "input length"
    if isinstance(result, bytes) and result and roles.prints(operation.name) and operation.takes_objects:
        return describe_text(result).removeprefix("is ") if len(result) == 1 or result in EMPTY_FORMS else "text"
    if result and has_word(operation.name, roles.OPTIONS) and result in _options_given(catalog, specimen.calls[:-1]):
        return "the options"
    if name := given_as(catalog, specimen.calls, result):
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
    is_new = specimen.appraisal.differing == call_key(len(specimen.calls) - 1, 0)
    moved = _moved_field(shape, specimen.appraisal.old_value, result) if is_new else ""
    measure = next((word for word in words_of(operation.name)[-1:] if word in _MEASURES), "expected value")
    return as_value(shape, result) or next(echoes, "") or moved or _by_a_field(shape, result) or measure


def _options_given(catalog: Catalog, calls: Calls) -> list[Datum]:
    return [value for name, value in catalog.named_arguments(calls) if has_word(name, roles.OPTIONS)]


def speak_printed(catalog: Catalog, specimen: Specimen, printer: Operation, form: Datum) -> str:
    """How an object's printed form stands to the one text that the object was made from."""
    texts = [
        (catalog.operations[call.operation], text)
        for call in specimen.calls
        for _, text in texts_given(catalog.operations[call.operation], call)
    ]
    if not isinstance(form, bytes) or len(texts) != 1 or not roles.prints(printer.name):
        return ""
    maker, text = texts[0]
    if is_parser(maker):
        return "reproduces input" if form == text else ""
    return describe_output(form, [("text", text)])


def speak_notation(operation: Operation, call: Call, result: Datum, old_value: Datum = None) -> str:
    given = zip(operation.members.items, operation.domain.parts, call.arguments, strict=False)
    reals = [
        as_stored(real_of(value), referent(member.shape.type))
        for member, domain, value in given
        if domain.kind == Kind.REAL
    ]
    if not isinstance(result, bytes):
        return ""
    return describe_notation(result, reals) or describe_miswriting(old_value, result, reals)


def _moved_field(shape: Shape | None, before: Datum, after: Datum) -> str:
    """The first number that is not what it was on the base. The others are no news."""
    if not isinstance(shape, Composite) or not before or not after:
        return ""
    for member, old, new in zip(shape.readings, before, after, strict=True):
        if isinstance(member.shape, Integer) and old != new:
            name, value = member.name.removesuffix("()"), as_value(member.shape, new).strip()
            return f"{name} {value}" if value else _by_its_digits(name, abs(old), abs(new))
    return ""


def _by_its_digits(name: str, old: int, new: int) -> str:
    """The old code is gone by the time that the name is read, so "larger" would mean nothing."""
    if len(digits := str(new)) != len(str(old)):
        return f"{name} of {len(digits)} digits"
    if abs(new - old) == 1:
        return f"{name} with last digit {'raised' if new > old else 'lowered'}"
    return f"{name} ending in {digits[-_LAST_DIGITS:]}"


def _by_a_field(shape: Shape | None, result: Datum) -> str:
    if not isinstance(shape, Composite) or not result:
        return ""
    values = ((one.name, as_value(one.shape, seen).strip()) for one, seen in zip(shape.readings, result, strict=True))
    return " and ".join([f"{name.removesuffix('()')} {value}" for name, value in values if value][:2])
