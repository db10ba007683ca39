"""Put what a test's last call did into a few words."""

import re

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.circumstances import all_texts
from palm.engines.search.observations import is_printed_form, reads_truth
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import call_key, same
from palm.engines.search.results import UNNAMED
from palm.engines.search.sequence import Call, Datum, Kind, real_of
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.scalars import Integer, Truth
from palm.engines.search.shapes.spoken_json import describe_json
from palm.engines.search.shapes.spoken_outputs import describe_output, describe_placing
from palm.engines.search.shapes.spoken_samples import describe_sample
from palm.engines.search.shapes.spoken_texts import EMPTY_FORMS, describe_amendment, describe_reordering
from palm.engines.search.shapes.texts import Text
from palm.engines.search.specimen import Specimen
from palm.engines.search.spoken_calls import (
    ACTIONS,
    as_value,
    command_of,
    short_name,
    texts_given,
)
from palm.engines.search.spoken_effects import (
    speak_amended_record,
    speak_output,
    speak_passed_on,
    speak_unpassed,
    speak_written,
    texts_flushed,
)
from palm.engines.search.spoken_results import speak_consumed, speak_notation, speak_printed, speak_result
from palm.engines.search.spoken_states import (
    new_form,
    noun_of,
    reads_a_number,
    speak_complaint,
    speak_state,
    speak_texts_checked,
    speak_verdict,
)
from palm.engines.search.variable_names import product_noun
from palm.engines.search.words import has_word, unqualified, words_of

_REFUSES = re.compile(
    r"returns (?:false|null|minus|eof)|throws|fails|(?<!no )error|wrong|invalid|can not|unchanged", re.IGNORECASE
)


def speak_subject(operation: Operation, command: str, *, is_direct: bool) -> str:
    """Empty for a direct call, which the suite names already."""
    if is_direct:
        return ""
    return f"writing {command}" if command else short_name(operation)


def speak_outcome(catalog: Catalog, specimen: Specimen) -> str:
    last, seen = len(specimen.calls) - 1, specimen.outcome.seen
    operation = catalog.operations[specimen.calls[last].operation]
    command = command_of(catalog, specimen.calls, last)
    subject = speak_subject(operation, command, is_direct=specimen.is_direct)
    if thrown := seen.get(call_key(last, "x")):
        return f"{subject} throws {unqualified(thrown[0].decode())}"
    if specimen.appraisal.differing == call_key(last, "x") and call_key(last, 0) not in specimen.keys:
        return f"{subject} does not throw"
    if specimen.round_trip:
        sample = specimen.calls[last].arguments[specimen.round_trip.encoder.source]
        size = f"in at most {specimen.round_trip.size} bytes" if specimen.round_trip.is_smaller else ""
        if specimen.round_trip.consumed is not None:
            return f"{subject} round trips only what fits {size}"
        return f"{subject} round trips {describe_sample(sample, specimen.round_trip.history)} {size}"
    if (encoded := specimen.encoded_input) and encoded.fate != "refused":
        sample = "text from dictionary" if encoded.encoding.history else describe_sample(encoded.encoding.original)
        return f"{subject} restores {'start of' * (encoded.fate == 'cut')} {sample}"
    if specimen.error_code:
        return f"{subject} {specimen.error_code.words}"
    result = seen.get(call_key(last, 0))
    has_result = call_key(last, 0) in specimen.keys
    has_failed = has_result and is_refusal(f"returns {as_value(operation.result.shape, result)}")
    if aside := speak_unpassed(catalog, specimen, has_failed=has_failed):
        return f"{subject} {aside}"
    if verdict := speak_verdict(catalog, specimen):
        return f"{subject} {verdict}"
    if has_result and isinstance(operation.result.shape, Truth) and not result:
        written = speak_written(catalog, specimen) if specimen.appraisal.differing or specimen.is_direct else ""
        return f"{subject} returns false{f' but {written}' if written and ' to ' in written else ''}"
    if has_result and _is_a_failure(operation.result.shape, result):
        if (news := specimen.appraisal.differing).startswith("p") and reads_a_number(catalog, news):
            observer = catalog.observer(news)
            return f"{subject} fails with {noun_of(observer)} {as_value(observer.result.shape, seen[news])}"
        return f"{subject} returns {speak_result(catalog, specimen, result)}"
    if (
        has_result
        and specimen.appraisal.differing
        and (notation := speak_notation(operation, specimen.calls[last], result, specimen.appraisal.old_value))
    ):
        return f"{subject} {notation}"
    # What the call is named after may be just what it no longer does.
    changed = specimen.appraisal.differing
    complaint = "" if has_result else speak_complaint(catalog, specimen)
    if news := (changed.startswith("p") and complaint) or describe_amendment(
        specimen.appraisal.old_value, seen.get(changed)
    ):
        return f"{speak_subject(operation, command, is_direct=specimen.is_direct and not command)} {news}"
    if news := speak_amended_record(catalog, specimen) or _newly_accepted(catalog, specimen):
        return f"{subject} {news}"
    if specimen.appraisal.differing != call_key(last, 0) and (written := speak_written(catalog, specimen)):
        is_bland = roles.prints(operation.name) and re.fullmatch(r"writes \w+ ", written)
        return (is_bland and _as_action(operation)) or f"{subject} {written}"
    is_object = operation.result.shape is None and result is not None
    probes = [key for key in specimen.keys if key.startswith("p")]
    probes.sort(key=lambda key: key not in specimen.appraisal.changes)
    if changed.startswith("r") and not seen[changed]:
        return f"{subject} never calls {catalog.channels[int(changed[1:])].name}"
    if changed in probes and seen[changed] in (None, b"") and catalog.observer(changed).result.shape:
        reader = short_name(catalog.observer(changed))
        return f"{reader} returns {'null' if seen[changed] is None else 'empty text'} after {short_name(operation)}"
    if changed in probes and (swap := describe_reordering(specimen.appraisal.old_value, seen[changed])):
        return f"{subject} {swap}"
    if is_object and (original := _copied_argument(catalog, specimen)):
        return f"{subject} returns copy of {original}"
    if specimen.appraisal.keeps_differing and specimen.appraisal.shows_a_change:
        return f"{subject} keeps {noun_of(catalog.observer(changed))}"
    if changed in probes and (reads_a_number(catalog, changed) or specimen.appraisal.keeps_differing):
        return f"{subject} {speak_state(catalog, specimen, changed)}"
    is_made = operation.product is not None and not operation.changes_first
    if changed in probes and is_made and (qualities := [key for key in probes if reads_truth(catalog, key)]):
        return f"{subject} {speak_state(catalog, specimen, qualities[0])}"
    if is_object and operation.compares_objects and any(seen[key] in EMPTY_FORMS for key in probes):
        return f"{subject} returns empty result"
    if complaint:
        return f"{subject} {complaint}"
    worked = not has_result or is_object or _means_success(operation.result.shape, result)
    appended = specimen.appraisal.appended
    if worked and appended and not describe_placing(*appended):
        edit = describe_output(appended[1], texts_given(operation, specimen.calls[last]))
        if edit.startswith("escapes") or (command and edit and not edit.endswith(" as it is")):
            return f"{subject} {edit}"
    action = f"writes {command}" if command and appended else _as_action(operation)
    if worked and probes and specimen.appraisal.shows_a_change and action:
        form = new_form(seen[changed]) if changed in probes else ""
        return f"{action} {form or (describe_placing(*appended) if appended else '')}".strip()
    if worked and has_result and (shown := speak_texts_checked(catalog, specimen)):
        return f"{subject} {shown}"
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
    if records and (flushed := texts_flushed(catalog, specimen)):
        return f"{subject} flushes {'pending' if any(flushed) else 'empty'} text"
    if has_result and records and _means_success(operation.result.shape, result):
        return f"{subject} calls {' and '.join(records[:2])}"
    if has_result and worked and not records and sum(key.startswith("r") for key in specimen.keys) > 1:
        is_unfed = not all_texts(specimen) and has_word(operation.name, roles.ENDS_INPUT | roles.PARSES)
        return f"{subject} calls no callback{' without input' * is_unfed}"
    if passed := speak_passed_on(catalog, specimen):
        return f"{subject} {passed}"
    if has_result and (consumed := speak_consumed(operation, specimen.calls[last].arguments, result)):
        return f"{subject} {consumed}"
    if (
        has_result
        and probes
        and specimen.appraisal.shows_a_change
        and _is_echo(operation, specimen.calls[last], result)
    ):
        return f"{subject} {speak_state(catalog, specimen, probes[0])}"
    if has_result and operation.takes_objects and (printed := speak_printed(catalog, specimen, operation, result)):
        return f"{subject} {printed}"
    if has_result and (notation := speak_notation(operation, specimen.calls[last], result)):
        return f"{subject} {notation}"
    if has_result and not is_object:
        return f"{subject} returns {speak_result(catalog, specimen, result)}"
    if has_result and operation.takes_objects and has_word(operation.name, roles.FINDS):
        if given := [place[0] for place, _, slot in catalog.objects_in(specimen.calls, last) if slot == result]:
            name = operation.members.items[given[0]].name
            return f"{subject} returns {'' if name == 'this' else name} itself"
        has_key = any(isinstance(without_null(member.shape), Text) for member in operation.members.items)
        return f"{subject} returns {'match' if has_key else product_noun(operation) or 'item'}"
    if probes:
        return f"{subject} {speak_state(catalog, specimen, probes[0])}"
    if records:
        return f"{subject} calls {records[0]}"
    if unheard := [catalog.channels[int(key[1:])].name for key in specimen.keys if key.startswith("r")]:
        return f"{subject} never calls {unheard[0]}"
    if call_key(last, "o") in specimen.keys:
        return f"{subject} {speak_output(catalog, specimen, seen[call_key(last, 'o')])}"
    effects = (
        one.name for place, one in enumerate(operation.members.items, 1) if call_key(last, place) in specimen.keys
    )
    if not has_result and (unchanged := next(effects, "")):
        return f"{subject} leaves {unchanged} unchanged"
    return f"{subject} returns {'new' if result == UNNAMED else 'existing'} object"


def _newly_accepted(catalog: Catalog, specimen: Specimen) -> str:
    """For a parser that now makes a document of a text which is none."""
    call, appraisal = specimen.calls[-1], specimen.appraisal
    texts = [text for _, text in texts_given(catalog.operations[call.operation], call)]
    was_refused = appraisal.differing == call_key(len(specimen.calls) - 1, 0) and appraisal.old_value is None
    if not was_refused or len(texts) != 1 or describe_json(texts[0]) or not texts[0].startswith((b"{", b"[")):
        return ""
    views = (specimen.outcome.seen[key] for key in specimen.keys if key[0] == "p" and is_printed_form(catalog, key))
    printed = next((text for text in views if isinstance(text, bytes) and describe_json(text)), None)
    if printed in EMPTY_FORMS:
        return f"takes malformed input as {describe_json(printed).removeprefix('is ')}"
    return "accepts malformed input" if printed else ""


def _copied_argument(catalog: Catalog, specimen: Specimen) -> str:
    """Of two objects that a call is given, the one that its new result prints just like."""
    last, seen = len(specimen.calls) - 1, specimen.outcome.seen
    operation = catalog.operations[specimen.calls[last].operation]
    views = (key for key in specimen.keys if key.startswith(f"p{last}.") and isinstance(seen[key], bytes))
    view = next((key for key in views if is_printed_form(catalog, key)), "")
    if not view or not operation.compares_objects or seen[call_key(last, 0)] != UNNAMED or seen[view] in EMPTY_FORMS:
        return ""
    alike = [
        operation.members.items[place[0]].name
        for place, _, slot in catalog.objects_in(specimen.calls, last)
        if seen.get(f"p{slot}.{view.partition('.')[2]}") == seen[view]
    ]
    return alike[0] if len(alike) == 1 else ""


def _is_a_failure(shape: Shape | None, result: Datum) -> bool:
    """What a failed call wrote on the way is beside the point."""
    return result is None or (isinstance(shape, Integer) and is_refusal(as_value(shape, result)))


def _is_echo(operation: Operation, call: Call, result: Datum) -> bool:
    """A setter that answers what it was given is about what it stores."""
    given = zip(operation.domain.parts, call.arguments, strict=True)
    numbers = (
        real_of(value) if one.kind == Kind.REAL else value
        for one, value in given
        if one.kind in (Kind.REAL, Kind.INTEGER)
    )
    return has_word(operation.name, roles.SETS) and any(same(number, result) for number in numbers)


def is_refusal(outcome: str) -> bool:
    """A message about an error is an answer like any other."""
    return not outcome.endswith(" text") and bool(_REFUSES.search(" ".join(words_of(outcome))))


def _means_success(shape: Shape | None, result: Datum) -> bool:
    return bool(result) if isinstance(shape, Truth) else isinstance(shape, Integer) and result == 0


def _as_action(operation: Operation) -> str:
    """`list_insert_item` gives "inserts item". A verb alone would not make a sentence."""
    # The suite has the variant's name already, and a change may be just what makes it untrue.
    words = re.sub(r" case (?:in)?sensitive$", "", " ".join(words_of(operation.name))).split()
    start = next((index for index, word in enumerate(words[:-1]) if word in ACTIONS), None)
    if start is None or words[start + 1] in ("with", "by"):
        return ""
    verb = re.sub(r"(?<=s)$|(?<=[cs]h)$", "e", re.sub(r"y$", "ie", words[start]))
    return " ".join([f"{verb}s", *words[start + 1 :]])
