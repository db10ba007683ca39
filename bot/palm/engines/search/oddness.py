"""How odd a candidate is, which decides what it has to add before the gate keeps it."""

import re
from collections.abc import Sequence

from palm.domain.candidate import TOO_ODD, Candidate
from palm.domain.mutant import Faults
from palm.engines.search import dictionaries, roles
from palm.engines.search.circumstances import all_texts
from palm.engines.search.faithful_texts import has_several_gaps, loses_a_value, stands_in_for_a_word
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.naming import Naming
from palm.engines.search.operation_builder import is_deprecated
from palm.engines.search.operations import Construction
from palm.engines.search.outcome import call_key
from palm.engines.search.plainness import count_files, is_legible
from palm.engines.search.purposes import Purpose
from palm.engines.search.refusals import is_refused
from palm.engines.search.sequence import Calls, Kind
from palm.engines.search.shapes.scalars import Character, Real, Truth
from palm.engines.search.shapes.spoken_json import describe_json
from palm.engines.search.shapes.spoken_samples import is_mixed
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.specimen import Specimen
from palm.engines.search.vagueness import says_little
from palm.engines.search.words import has_word, vocabulary

_MOST_VARIATIONS = 3
_MOST_PIECES = 2
_SAYS_NOTHING = re.compile(r" updates text$|bound returns +\d+$")
_LONGEST_SEQUEL = 13
_SPELLED_OUT_REAL = re.compile(r"point \d{5}| digits$")
_MOST_CALLS_THROUGH_A_CALLER = 3
_NEIGHBOURS = vocabulary("sibling parent")
_LARGEST_PLAIN_NUMBER = 1000
_LONGEST_MIXED_SAMPLE = 24
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x07\x0e-\x1f\x7f]")
_SPOKEN_CONTROLS = vocabulary("byte bytes control utf utf8 utf16 utf32 malformed")


def rate_oddness(
    lab: Laboratory, specimen: Specimen, naming: Naming, number: int, variation: int, *, is_avoidable: bool
) -> int:
    """`number` is its place among its namesakes, and `variation` among those with the same calls and outcome."""
    oddness = _by_its_name(specimen, naming, number)
    if specimen.function.cause == "requested" or specimen.shows_the_change:
        return oddness
    return max(oddness, (TOO_ODD + 1) * is_avoidable, _on_a_pull_request(lab, specimen, naming, number, variation))


def with_spare_ones_put_back(written: Sequence[tuple[Specimen, Candidate]], faults: Faults) -> list[Candidate]:
    """Reviewers refuse most odd tests that go through a caller or pin a change again.

    Where the function has a better one, only a changed line or its limit is worth that, and no other seeded fault.
    """
    limits = {mutant.number for mutant in faults.mutants if mutant.operator == "boundary"}
    has_a_plain_one = {test.function for _, test in written if test.oddness < TOO_ODD}
    has_a_pin = {test.function for specimen, test in written if specimen.shows_the_change}

    def is_spare(specimen: Specimen, test: Candidate) -> bool:
        if test.oddness != TOO_ODD or specimen.function.cause == "requested" or specimen.shows_the_change:
            return False
        # The number just past a limit shows only in a moved constant.
        if specimen.caught & limits or not (all_texts(specimen) or specimen.calls[1:]):
            return False
        if specimen.appraisal.differing:
            return test.function in has_a_pin
        return not specimen.is_direct and test.function in has_a_plain_one

    return [test.model_copy(update={"oddness": TOO_ODD + 1}) if is_spare(one, test) else test for one, test in written]


def find_avoidable(lab: Laboratory, specimens: Sequence[Specimen]) -> set[Calls]:
    """Those with a blemish that another test of the same function does without."""
    blemishes = [_blemishes(lab, specimen) for specimen in specimens]
    shared: dict[str, set[str]] = {}
    for specimen, own in zip(specimens, blemishes, strict=True):
        # A call that is turned away at once shows nothing of what the others could do without.
        if not _has_a_null(lab, specimen):
            shared[specimen.function.id] = shared.get(specimen.function.id, own) & own
    pairs = zip(specimens, blemishes, strict=True)
    return {specimen.calls for specimen, own in pairs if own - shared.get(specimen.function.id, own)}


def _blemishes(lab: Laboratory, specimen: Specimen) -> set[str]:
    operations = [lab.catalog.operations[call.operation] for call in specimen.calls]
    deprecated = [
        call.operation
        for call, one in zip(specimen.calls, operations, strict=True)
        if one.callable and is_deprecated(one.callable)
    ]
    found = {
        "a file": any(map(count_files, operations)) and not specimen.is_direct,
        "a caller's large number": not specimen.is_direct and _checks_only_a_large_number(specimen),
        "standard output": not specimen.is_direct and call_key(len(operations) - 1, "o") in specimen.keys,
        "an idle setting": specimen.appraisal.has_an_idle_setting,
        "a deprecated call": bool(deprecated),
        "a special form of a deprecated call": any(map(lab.plainness.is_variant, deprecated)),
        "an undeclared call": not specimen.is_direct
        and any(one.callable and not one.callable.header for one in operations),
        "no dictionary": bool(specimen.round_trip and not specimen.round_trip.history)
        and dictionaries.is_named_after_one(operations[-1]),
        "illegible output": specimen.appraisal.checks_illegible_bytes and _writes_text(lab, specimen),
    }
    return {name for name, is_there in found.items() if is_there}


def _checks_only_a_large_number(specimen: Specimen) -> bool:
    values = [specimen.outcome.seen[key] for key in specimen.keys]
    is_explained = specimen.round_trip or specimen.error_code or specimen.appraisal.causes.echoed
    return not is_explained and len(values) == 1 and isinstance(values[0], int) and values[0] > _LARGEST_PLAIN_NUMBER


def _writes_text(lab: Laboratory, specimen: Specimen) -> bool:
    """Bytes are what an encoder is for, even where some of its outputs happen to be legible."""
    last = lab.catalog.operations[specimen.calls[-1].operation]
    return any(isinstance(member.shape, Character) for member in last.members.items)


def _has_a_null(lab: Laboratory, specimen: Specimen) -> bool:
    nodes = lab.catalog.values_in(specimen.calls)
    return any(domain.kind == Kind.OPTIONAL and value is None for *_, domain, value in nodes)


def _by_its_name(specimen: Specimen, naming: Naming, number: int) -> int:
    """A test that is contrived, unexplained or a namesake has to earn its place on changed lines."""
    has_own_name = number <= len(naming.names)
    if number == 1 and naming.is_explained and not specimen.appraisal.is_contrived:
        return specimen.oddness
    # Where it calls the function itself, its longer name shows what sets it apart.
    is_told_apart = has_own_name and specimen.is_direct and not specimen.appraisal.is_contrived
    if specimen.function.cause == "requested" or is_told_apart:
        return max(specimen.oddness, TOO_ODD - 1)
    return max(specimen.oddness, TOO_ODD + (not (has_own_name or specimen.is_direct or specimen.appraisal.differing)))


def _on_a_pull_request(lab: Laboratory, specimen: Specimen, naming: Naming, number: int, variation: int) -> int:
    """What a reviewer would send back is worth that only where nothing else runs a changed line."""
    calls = specimen.calls
    given = (value for *_, value in lab.catalog.values_in(calls) if isinstance(value, bytes))
    given = (value for value in given if not specimen.encoded_input or value != specimen.encoded_input.encoding.encoded)
    is_opaque = any(map(_is_opaque, given)) or specimen.appraisal.checks_illegible_bytes
    is_simple = specimen.is_direct and len(calls) == 1
    if _has_a_junk_text(lab, specimen) or (not is_simple and (is_opaque or number > len(naming.names))):
        return TOO_ODD + 1
    if _is_refused_twice_over(lab, specimen) or _has_an_unexplained_input(lab, specimen):
        return TOO_ODD + 1
    if _has_an_unnamed_control_character(specimen, naming) or _is_refused_despite_idle_steps(lab, specimen):
        return TOO_ODD + 1
    if _asks_a_root_for_its_neighbour(lab, specimen) or _cannot_tell_twins_apart(lab, specimen):
        return TOO_ODD + 1
    if _has_a_needless_step(lab, specimen) or (not specimen.is_direct and _SAYS_NOTHING.search(naming.outcome)):
        return TOO_ODD + 1
    if specimen.round_trip.has_idle_steps if specimen.round_trip else specimen.appraisal.leaves_out_a_change:
        return TOO_ODD + 1
    if specimen.appraisal.encodes_after_idle_steps and not specimen.round_trip:
        return TOO_ODD + 1
    if specimen.round_trip and variation > _MOST_VARIATIONS and not specimen.is_direct:
        return TOO_ODD + 1
    # What is new is the object that the parser makes, and the name does not say how.
    if specimen.appraisal.differing.startswith("p") and naming.outcome.endswith("accepts input"):
        return TOO_ODD + (not specimen.is_direct)
    if naming.is_vague or is_opaque:
        return TOO_ODD + (not specimen.is_direct)
    is_a_mere_repeat = number > 1 and not specimen.caught
    is_a_long_way = not (specimen.is_direct or specimen.round_trip) and len(calls) > _MOST_CALLS_THROUGH_A_CALLER
    if (
        is_a_long_way
        or is_a_mere_repeat
        or _gives_a_bare_value(lab, specimen, naming)
        or _feeds_many_pieces(lab, calls)
    ):
        return TOO_ODD
    has_texts = any(isinstance(value, bytes) for call in calls for value in call.arguments)
    return TOO_ODD if variation > _MOST_VARIATIONS and not (specimen.is_direct or has_texts) else 0


def _gives_a_bare_value(lab: Laboratory, specimen: Specimen, naming: Naming) -> bool:
    """It does not say what the function made of a caller's objects, unless it is worked out from numbers alone."""
    if specimen.is_direct or len(specimen.calls) == 1 or naming.has_a_cause or not says_little(naming.outcome):
        return False
    kinds = {part.kind for part in lab.catalog.operations[specimen.calls[-1].operation].domain.parts}
    has_texts = any(isinstance(value, bytes) for *_, value in lab.catalog.values_in(specimen.calls))
    return has_texts or kinds.isdisjoint((Kind.INTEGER, Kind.REAL))


def _has_a_needless_step(lab: Laboratory, specimen: Specimen) -> bool:
    """One that no header declares, or that makes an object which nothing uses and no check sees."""
    steps = (lab.catalog.operations[call.operation].callable for call in specimen.calls[:-1])
    is_undeclared = any(one and not one.header and one.id != specimen.function.id for one in steps)
    last = lab.catalog.operations[specimen.calls[-1].operation].callable
    return (is_undeclared and bool(last and last.header)) or specimen.appraisal.makes_an_idle_object


def _asks_a_root_for_its_neighbour(lab: Laboratory, specimen: Specimen) -> bool:
    """An object on the stack has none, whatever it holds."""
    calls, operations = specimen.calls, lab.catalog.operations
    asked = [operations[calls[slot].operation] for _, _, slot in lab.catalog.objects_in(calls, len(calls) - 1)][:1]
    is_a_lookup = has_word(operations[calls[-1].operation].name, _NEIGHBOURS)
    is_a_lookup &= specimen.outcome.seen.get(call_key(len(calls) - 1, 0), b"no result") is None
    return is_a_lookup and not specimen.appraisal.differing and any(isinstance(one, Construction) for one in asked)


def _cannot_tell_twins_apart(lab: Laboratory, specimen: Specimen) -> bool:
    """Two objects that differ are found unequal, but so are two that do not."""
    operation = lab.catalog.operations[specimen.calls[-1].operation]
    is_unequal = isinstance(operation.result.shape, Truth) and is_refused(lab, specimen.calls, specimen.outcome.seen)
    is_blind = specimen.appraisal.causes.is_alike_for_twins and not specimen.appraisal.differing
    return is_blind and is_unequal and has_word(operation.name, roles.COMPARES) and len({*specimen.calls[:-1]}) > 1


def is_thrown_elsewhere(specimen: Specimen, purpose: Purpose) -> bool:
    """Through a caller, an exception that its function has no part in says nothing of that function."""
    is_thrown = bool(specimen.outcome.seen.get(call_key(len(specimen.calls) - 1, "x")))
    is_on_a_pull_request = specimen.function.cause != "requested" and not specimen.appraisal.differing
    return is_thrown and is_on_a_pull_request and not specimen.is_direct and purpose.leaves_early is False


def _feeds_many_pieces(lab: Laboratory, calls: Calls) -> bool:
    feeds = sum(call.operation == calls[-1].operation for call in calls)
    return feeds > _MOST_PIECES and lab.catalog.operations[calls[-1].operation].parses


def _has_an_unexplained_input(lab: Laboratory, specimen: Specimen) -> bool:
    """Nobody could tell why it has this value, or choose another when the code changes."""
    calls, operations = specimen.calls, lab.catalog.operations
    given = zip(operations[calls[-1].operation].members.items, calls[-1].arguments, strict=False)
    for place, (member, value) in enumerate(given):
        is_idle = (len(calls) - 1, place) in specimen.appraisal.causes.indifferent
        if is_idle and isinstance(member.shape, Character) and not chr(value % 256).isprintable():
            return True
        is_a_long_real = isinstance(member.shape, Real) and _SPELLED_OUT_REAL.search(member.shape.describe(value))
        if is_a_long_real and not (specimen.is_direct or specimen.appraisal.differing):
            return True
    sample = calls[-1].arguments[specimen.round_trip.encoder.source] if specimen.round_trip else b""
    # What it shares with an earlier text cannot be seen at a glance.
    is_a_jumble = len(sample) > _LONGEST_SEQUEL and len(set(sample)) > 1 and sample != dictionaries.SHARED_PHRASE
    if specimen.round_trip and specimen.round_trip.history and is_a_jumble and not specimen.is_direct:
        return True
    return not specimen.is_direct and (len(sample) > _LONGEST_MIXED_SAMPLE or len(calls) > 1) and is_mixed(sample)


def _has_an_unnamed_control_character(specimen: Specimen, naming: Naming) -> bool:
    """Through a caller, it is there for a fault that neither the name nor the checks tell of."""
    if specimen.is_direct or specimen.round_trip or specimen.encoded_input or specimen.appraisal.differing:
        return False
    has_one = any(_CONTROL_CHARACTER.search(text) for text in all_texts(specimen))
    # That a parser lets one pass is no promise.
    return has_one and (naming.outcome.endswith("accepts input") or not has_word(naming.names[0], _SPOKEN_CONTROLS))


def _is_refused_despite_idle_steps(lab: Laboratory, specimen: Specimen) -> bool:
    """For a parser, where the test does not look at what has become of the earlier content."""
    is_alike_alone = specimen.appraisal.causes.is_refused_anyway and not specimen.appraisal.differing
    parses = lab.catalog.operations[specimen.calls[-1].operation].parses
    return is_alike_alone and parses and not any(key.startswith("p") for key in specimen.keys)


def _is_refused_twice_over(lab: Laboratory, specimen: Specimen) -> bool:
    """With two nulls, the test passes if either check is gone."""
    call = specimen.calls[-1]
    given = zip(lab.catalog.operations[call.operation].domain.parts, call.arguments, strict=True)
    nulls = sum(part.kind == Kind.OPTIONAL and value is None and not part.absence_is_plain for part, value in given)
    return nulls > 1 and len(specimen.calls) == 1


def _has_a_junk_text(lab: Laboratory, specimen: Specimen) -> bool:
    """Where any text is refused, a plain one shows that."""
    calls, outcome = specimen.calls, specimen.outcome
    if specimen.appraisal.causes.now_refuses_any_text and not any(one in PLAIN_WORDS for one in calls[-1].arguments):
        return True
    if not specimen.is_direct and any(isinstance(one, bytes) and _is_only_marks(one) for one in calls[-1].arguments):
        return True
    if not specimen.appraisal.differing and _passes_on_a_broken_text(lab, specimen):
        return True
    if _checks_only_a_stand_in(specimen):
        return True
    return loses_a_value(lab.catalog, calls, outcome) or has_several_gaps(lab.catalog, calls, outcome)


def _checks_only_a_stand_in(specimen: Specimen) -> bool:
    """It would pass just as well if the parser threw the text's words away."""
    given = [text for text in specimen.calls[-1].arguments if isinstance(text, bytes)]
    shown = [seen for key in specimen.keys if isinstance(seen := specimen.outcome.seen[key], bytes)]
    return len(given) == 1 and bool(shown) and all(stands_in_for_a_word(given[0], one) for one in shown)


def _passes_on_a_broken_text(lab: Laboratory, specimen: Specimen) -> bool:
    """That a parser does not notice invalid UTF-8 is no promise."""
    call = specimen.calls[-1]
    texts = [text for text in call.arguments if isinstance(text, bytes)]
    shown = [text for key in specimen.keys if isinstance(text := specimen.outcome.seen[key], bytes)]
    is_parser = has_word(lab.catalog.operations[call.operation].name, roles.PARSES - roles.DECODES)
    return is_parser and all(
        any(text.decode(errors="ignore").encode() != text for text in own) for own in (texts, shown)
    )


def _is_only_marks(text: bytes) -> bool:
    return len(set(text)) > 2 and not re.search(rb"[\w\x80-\xff]", text) and not describe_json(text)


def _is_opaque(data: bytes) -> bool:
    """One character that cannot be printed is a case."""
    return sum(not is_legible(character.encode()) for character in data.decode(errors="replace")) > 1
