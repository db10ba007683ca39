"""Put into a few words what a call made of an object."""

import re

from palm.engines.search import observations, roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import Construction, Operation
from palm.engines.search.outcome import probe_path
from palm.engines.search.sequence import Call, Datum, Kind, real_of
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.scalars import Character, Integer, Truth, integer_domain
from palm.engines.search.shapes.spoken_outputs import describe_output, describe_own_words, describe_reason
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS, describe_text
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import as_value, given_as, named_part, short_name, texts_given
from palm.engines.search.variable_names import product_noun
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_LONGEST_FORM = 8
_QUALITIES = vocabulary("empty full valid")


def reads_a_number(catalog: Catalog, probe: str) -> bool:
    return isinstance(catalog.observer(probe).result.shape, Truth | Integer)


def noun_of(observer: Operation) -> str:
    return " ".join(word for word in short_name(observer).split() if word != "get")


def _part_of(observer: Operation) -> str:
    """Empty for a cast, which gives the same object."""
    return "" if words_of(observer.name)[:1] in (["to"], ["as"]) else noun_of(observer)


def new_form(seen: Datum) -> str:
    """How the object now reads, where that is what has changed and it has a short name."""
    if isinstance(seen, bytes) and seen.isalnum() and len(seen) <= _LONGEST_FORM and seen not in PLAIN_WORDS:
        return f"that reads {seen.decode()}"
    return f"as {part}" if (part := named_part(seen)) and " " not in part else ""


def speak_complaint(catalog: Catalog, specimen: Specimen) -> str:
    """The error message that the last call left in an object."""
    for key in (key for key in specimen.keys if key.startswith("p") and specimen.appraisal.shows_a_change):
        message, observer = specimen.outcome.seen[key], catalog.observer(key)
        reason = describe_reason(message) if isinstance(message, bytes) and "error" in words_of(observer.name) else ""
        if reason and not reason.endswith(("success", "no error")):
            return f"reports {reason}"
    return ""


def speak_texts_checked(catalog: Catalog, specimen: Specimen) -> str:
    """For a call whose success is a matter of course, beside the markup that it prints or reads."""
    if specimen.appraisal.appended and (part := named_part(specimen.appraisal.appended[1])):
        return f"prints {part}"
    call, seen = specimen.calls[-1], specimen.outcome.seen
    given = texts_given(catalog.operations[call.operation], call)
    if not catalog.operations[call.operation].parses or len(given) != 1:
        return ""
    views = (key for key in specimen.keys if key.startswith("p") and not observations.is_printed_form(catalog, key))
    return Markup(given[0][1]).describe_reading([text for key in views if isinstance(text := seen[key], bytes)])


def speak_verdict(catalog: Catalog, specimen: Specimen) -> str:
    """For a parser that answers with an object which converts to `false`, and for any call that gives a status."""
    last = len(specimen.calls) - 1
    own = {key: catalog.observer(key) for key in specimen.outcome.seen if re.fullmatch(rf"p{last}\.\d+", key)}
    operation = catalog.operations[specimen.calls[last].operation]
    is_a_status = operation.product_is_local and "status" in words_of(unqualified(operation.result.type.canonical))[-1:]
    judges = ("operator bool", "ok", "is_ok", "isOk") if is_a_status else ("operator bool",) if operation.parses else ()
    verdicts = {specimen.outcome.seen[key] for key, one in own.items() if one.name in judges}
    if verdicts != {0}:
        has_no_other_news = all(key in own for key in specimen.keys)
        return "succeeds" if is_a_status and verdicts == {1} and has_no_other_news else ""
    messages = (specimen.outcome.seen[key] for key in specimen.keys if key in own)
    reason = next((describe_reason(one) for one in messages if isinstance(one, bytes)), "")
    return f"fails with {reason}" if reason else "fails"


def speak_state(catalog: Catalog, specimen: Specimen, probe: str) -> str:
    operation = catalog.operations[specimen.calls[-1].operation]
    slot, observers = probe_path(probe)
    # A call that is made for chaining gives its own object back.
    is_given_back = operation.rebinds or (operation.result.form == "reference" and operation.changes_first)
    is_made = operation.product is not None and not is_given_back
    observer, seen = catalog.operations[observers[-1]], specimen.outcome.seen[probe]
    noun = noun_of(observer)
    if probe == specimen.appraisal.differing and len(observers) == 2 and reads_a_number(catalog, probe):
        noun = f"{_part_of(catalog.operations[observers[0]])} {noun}".strip()
    is_a_quality = isinstance(observer.result.shape, Truth) and (noun.startswith("is ") or noun in _QUALITIES)
    if is_a_quality and not is_made and (specimen.appraisal.shows_a_change or specimen.appraisal.differing):
        verb = "makes" if specimen.appraisal.shows_a_change else "leaves"
        return f"{verb} it {'' if seen else 'not'} {noun.removeprefix('is ')}"
    if not specimen.appraisal.shows_a_change:
        objects = catalog.objects_in(specimen.calls, len(specimen.calls) - 1)
        name = next((operation.members.items[place[0]].name for place, _, one in objects if one == slot), "this")
        name = noun if specimen.appraisal.differing == probe and reads_a_number(catalog, probe) else name
        return f"leaves {'it' if name == 'this' or len(name) < 2 else name} unchanged"
    is_printed_form = observations.is_printed_form(catalog, probe)
    value = as_value(observer.result.shape, seen, " ").strip() if observer.result.shape else ""
    if given_as(catalog, specimen.calls, seen) and not is_printed_form:
        return f"{'keeps' if is_made else 'updates'} {noun}"
    if is_made and probe == specimen.appraisal.differing and value and not operation.members.items:
        return f"starts with {noun} {value}"
    if is_made and isinstance(observer.result.shape, Truth) and not seen and not operation.members.items:
        return "starts with defaults"
    if is_made and observer.name == "operator bool":
        return f"gives object that converts to {value}"
    if is_made and isinstance(observer.result.shape, Truth) and noun.startswith("is "):
        quality = noun.removeprefix("is ")
        return f"returns {quality} item" if seen else f"returns item that is not {quality}"
    if is_made and has_word(operation.name, roles.COPIES) and seen:
        return "returns copy" if is_printed_form else f"copies {noun}"
    if isinstance(operation, Construction) and is_printed_form and (name := given_as(catalog, specimen.calls, seen)):
        return f"stores {name}"
    if is_made and value and not is_printed_form and not (isinstance(seen, bytes) and operation.parses):
        return f"gives {noun} {value}"
    if is_made:
        return _made(operation, seen, noun, is_printed_form=is_printed_form)
    if is_printed_form:
        operations = [catalog.operations[call.operation] for call in specimen.calls]
        texts = [one for call in specimen.calls for one in texts_given(catalog.operations[call.operation], call)]
        given = zip(operation.members.items, specimen.calls[-1].arguments, strict=False)
        texts = texts or [(one.name, bytes([value % 256])) for one, value in given if isinstance(one.shape, Character)]
        if isinstance(seen, bytes) and len(texts) <= 2 and (edit := describe_output(seen, texts)):
            return edit
        is_one_step = isinstance(seen, bytes) and sum(op.changes_first for op in operations) == 1
        added = specimen.appraisal.appended[1] if specimen.appraisal.appended else seen
        words = describe_own_words(added, texts) if is_one_step else ""
        numbers = (key for key in specimen.appraisal.changes if reads_a_number(catalog, key))
        numbers = (key for key in numbers if not observations.is_printed_form(catalog, key))
        return words or next((speak_state(catalog, specimen, key) for key in numbers), "updates text")
    if _is_clamped(operation, specimen.calls[-1], observer, seen):
        return f"clamps {noun}"
    return f"sets {noun} to {value}" if value else f"updates {noun}"


def _is_clamped(operation: Operation, call: Call, observer: Operation, seen: Datum) -> bool:
    """Whether a whole number stops at the end of its type, for a real that lies beyond."""
    if type(observer.result.shape) is not Integer or not seen:
        return False
    whole = integer_domain(observer.result.shape.type)
    given = zip(operation.domain.parts, call.arguments, strict=True)
    reals = [real_of(value) for part, value in given if part.kind == Kind.REAL]
    return seen in (whole.low, whole.high) and any(real / seen > 1 for real in reals)


def _made(operation: Operation, seen: Datum, noun: str, *, is_printed_form: bool) -> str:
    if not seen:
        return "starts empty" if isinstance(operation, Construction) else "returns empty result"
    if not is_printed_form and not (isinstance(seen, bytes) and operation.parses):
        return f"sets {noun}"
    if isinstance(operation, Construction) and isinstance(seen, bytes) and len(seen) <= 2 and not seen.isalnum():
        return f"gives {operation.name} that prints as {describe_text(seen).removeprefix('is ')}"
    return "accepts input" if operation.parses else f"returns {product_noun(operation) or 'result'}"
