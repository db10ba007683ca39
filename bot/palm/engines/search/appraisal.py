"""Find out by experiment how a test will strike its reader, and what in it matters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from palm.engines.search import roles
from palm.engines.search.accidents import is_accident
from palm.engines.search.aliases import passes_an_alias
from palm.engines.search.causes import Causes, find_causes
from palm.engines.search.codec import Codec
from palm.engines.search.examples import Examples
from palm.engines.search.incidents import CRASHES
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.lengths import overstates_a_length
from palm.engines.search.observations import follows_links
from palm.engines.search.old_values import show_old_value
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Fault, Outcome, call_key, differs, probe_path, same
from palm.engines.search.padding import has_a_stray_character, has_an_idle_item, is_padded
from palm.engines.search.plainness import is_legible
from palm.engines.search.refusals import is_refused, reports_an_error
from palm.engines.search.room import Room
from palm.engines.search.runtime import BASE, HEAD
from palm.engines.search.sequence import Calls, Datum, Kind, with_argument
from palm.engines.search.settings_made import has_an_idle_setting
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.slots import alone, one_call_earlier, without
from palm.engines.search.words import has_word, vocabulary, words_of

_STARTS_AFRESH = roles.PARSES | roles.FINISHES | vocabulary("reset")
_ASKS_WHY = vocabulary("error status message")


@dataclass(frozen=True)
class Appraisal:
    oddness: int
    """What a reviewer would stop at, unless every test of the function has it."""
    misuse: int
    """What is odd in any company."""
    is_unfit: bool
    """Whether it pins an accident, or cannot check its call's result."""
    checks_illegible_bytes: bool
    is_contrived: bool
    """Whether a flag, a second null or part of a structured text is there, though the test sees the same without."""
    has_an_idle_setting: bool
    """Whether a parser is given a setting that changes nothing in what the test sees of it."""
    encodes_after_idle_steps: bool
    makes_an_idle_object: bool
    changes: tuple[str, ...]
    """The states that it asserts on which were otherwise, or not there, before its last call."""
    causes: Causes
    differing: str
    """The first observation that it asserts on and that the base gives otherwise."""
    keeps_differing: bool
    """Whether that observation is of a state that its last call leaves as it was."""
    on_base: str
    """Says what the base gives in place of the first value that differs, if that is short."""
    old_value: Datum
    """What the base gives for that observation."""
    leaves_out_a_change: bool
    """Whether the base leaves something else in an argument of the last call, which the test does not check."""
    room: Room
    appended: tuple[bytes, bytes] | None
    """An object's text before the last call, and what that call added to its end."""
    base_fault: Fault

    @property
    def shows_a_change(self) -> bool:
        return bool(self.changes)


def appraise(
    lab: Laboratory,
    calls: Calls,
    outcome: Outcome,
    keys: Sequence[str],
    room: Room,
    restorers: Calls,
    examples: Examples,
    ceiling: str,
) -> Appraisal:
    """`outcome` has its objects as they look after the `restorers`, so the base has to run those too.

    `ceiling` is a key that is checked only against a limit, which the base stays under as well.
    """
    on_base = lab.runtime.run((*calls, *restorers), BASE) if lab.has_base else Outcome(Fault.NONE)
    base = on_base.seen
    differing = [key for key in keys if key in base and key != ceiling and differs(key, base[key], outcome.seen[key])]
    afterwards = (lab.catalog.operations[call.operation] for call in calls[outcome.acting_call + 1 :])
    changes = _changes(lab, calls, outcome, keys)
    causes = find_causes(lab, calls, outcome, keys, {key: base[key] for key in differing[:1]}, examples)
    by_accident = is_accident(lab, calls, outcome)
    oddness = (
        lab.plainness.oddness(calls)
        + 2 * any(follows_links(lab.catalog, key) for key in keys)
        + 2 * (on_base.fault in CRASHES)  # It is misuse, unless the change is there to allow it.
        + lab.plainness.is_variant(calls[-1].operation)
        + 2 * any(lab.plainness.is_variant(call.operation) for call in calls[:-1])
        + 2 * any(not _only_looks(operation) for operation in afterwards)
        + 2 * has_a_stray_character(lab, calls, outcome, keys)
        + _unnamed_flags(lab, calls)
        + 2 * _takes_a_computed_object(lab, calls)
        + 2 * bool(room.tighter)
        + 2 * _follows_a_refused_change(lab, calls, outcome)
        + 2 * by_accident
        + 2 * (causes.is_refused_anyway and not differing and _sets_on_the_way(lab, calls))
        + 2 * any(map(lab.plainness.makes_up_a_descriptor, calls))
        + 2 * (_asks_again(calls, outcome) and not changes)
        + 2 * _ends_what_was_not_begun(lab, calls)
    )
    misuse = (
        outcome.looks_like_misuse
        + lab.plainness.misfits(calls)
        + passes_an_alias(lab.catalog, calls, outcome)
        + _passes_a_hidden_null(lab, calls, outcome)
        + _carries_on_after_an_error(lab, calls, outcome)
        + any(overstates_a_length(lab.catalog.operations[call.operation], call) for call in calls)
    )
    result = call_key(len(calls) - 1, 0)
    effects = (call_key(len(calls) - 1, place) for place in range(1, len(calls[-1].arguments) + 1))
    effects = (key for key in effects if key in outcome.seen and key != room.half_written)
    return Appraisal(
        oddness,
        3 * misuse,
        (misuse > 0 and not _refuses_the_wrong_kind(lab, calls, outcome))
        or ((by_accident or _takes_a_computed_object(lab, calls)) and not differing)
        or _fails_twice(lab, calls, outcome)
        or _looks_past_a_comparison(lab, calls, outcome)
        or _offers_what_another_holds(lab, calls, outcome)
        or (result in base and result not in outcome.seen and not outcome.seen.get(call_key(len(calls) - 1, "x"))),
        any(isinstance(value := outcome.seen[key], bytes) and not is_legible(value) for key in keys),
        is_padded(lab, calls, outcome)
        or has_an_idle_item(lab, calls, outcome)
        or _sets_an_idle_flag(lab, calls, outcome, keys, {key: base[key] for key in differing})
        or _has_two_reasons_to_refuse(lab, calls, outcome),
        not differing and has_an_idle_setting(lab, calls, outcome, keys),
        not differing and _encodes_after_idle_steps(lab, calls, outcome),
        not differing and _makes_an_idle_object(lab, calls, outcome, keys),
        changes,
        causes,
        next(iter(differing), ""),
        any(key.startswith("p") and key not in changes for key in differing[:1]),
        next(
            filter(None, (show_old_value(lab.catalog, calls, key, base[key], outcome.seen[key]) for key in differing)),
            "",
        ),
        base[differing[0]] if differing else None,
        not differing and any(differs(key, base[key], outcome.seen[key]) for key in effects if key in base),
        room,
        _appended(lab, calls, outcome, keys),
        on_base.fault,
    )


def _only_looks(operation: Operation) -> bool:
    """A person checks a call's effect with a getter or by printing, and not with one more action."""
    changes = any(part.core.kind == Kind.OBJECT and part.core.high for part in operation.domain.parts)
    return not changes or has_word(operation.name, roles.LOOKS_UP)


def _sets_on_the_way(lab: Laboratory, calls: Calls) -> bool:
    """For a lookup, whose reader cannot see what the setter has to do with it."""
    *steps, last = (lab.catalog.operations[call.operation].name for call in calls)
    return has_word(last, roles.FINDS - {"get"}) and any("set" in words_of(name) for name in steps)


def _takes_a_computed_object(lab: Laboratory, calls: Calls) -> bool:
    """What several objects give cannot be pictured, unless it goes back to one of them."""
    sources = [{slot for _, _, slot in lab.catalog.objects_in(calls, index)} for index in range(len(calls))]
    return any(len(sources[slot]) > 1 and sources[slot].isdisjoint(sources[-1]) for slot in sources[-1])


def _refuses_the_wrong_kind(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """Misuse that the last call is there to turn away."""
    before = calls[:-1]
    if not before or outcome.suspicious or not is_refused(lab, calls, outcome.seen):
        return False
    is_wrong_kind = outcome.misfit or lab.plainness.misfits(calls) > 0
    return is_wrong_kind and not lab.runtime.run(before, observe=False).misfit and not lab.plainness.misfits(before)


def _passes_a_hidden_null(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A person writes `nullptr`, and not a call that fails to give an object."""
    slots = (slot for index in range(len(calls)) for _, _, slot in lab.catalog.objects_in(calls, index))
    made = (slot for slot in slots if lab.catalog.operations[calls[slot].operation].result.form == "pointer")
    return any(outcome.seen.get(call_key(slot, 0), True) is None for slot in made)


def _asks_again(calls: Calls, outcome: Outcome) -> bool:
    """The same answer a second time shows only how the code caches."""
    last = len(calls) - 1
    answers = [outcome.seen.get(call_key(index, 0)) for index in (last - 1, last)]
    return last > 0 and calls[-1].operation == calls[-2].operation and answers[0] is not None and same(*answers)


def _ends_what_was_not_begun(lab: Laboratory, calls: Calls) -> bool:
    """For `frame_end` on an object that has seen no `frame_begin`. Which error that gives is seldom a promise."""
    operations = lab.catalog.operations
    words = words_of(operations[calls[-1].operation].name)
    if words[1:][-1:] != ["end"] or not operations[calls[-1].operation].changes_first:
        return False
    begins = {at for at, one in enumerate(operations) if words_of(one.name)[: len(words)] == [*words[:-1], "begin"]}
    return bool(begins) and begins.isdisjoint(call.operation for call in calls)


def _unnamed_flags(lab: Laboratory, calls: Calls) -> int:
    """A bare number says nothing of what is switched on, and a negative one switches on nearly everything."""
    given = (
        triple
        for call in calls
        for operation in [lab.catalog.operations[call.operation]]
        for triple in zip(operation.members.items, operation.domain.parts, call.arguments, strict=False)
    )
    return sum(
        3 if value < 0 else 1
        for member, domain, value in given
        if domain.kind == Kind.INTEGER and value and has_word(member.name, roles.FLAGS)
        if not (isinstance(member.shape, Integer) and member.shape.constants)
    )


def _carries_on_after_an_error(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """What a failed call leaves half done is no promise, unless the next call is there to start afresh."""
    last = lab.catalog.operations[calls[-1].operation]
    if has_word(last.name, _STARTS_AFRESH | _ASKS_WHY):
        return False
    return any(reports_an_error(lab, calls[:length], outcome.seen) for length in range(1, len(calls)))


def _follows_a_refused_change(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A step that fails can only matter by a side effect, which the reader does not see."""
    steps = (length for length in range(1, len(calls)) if not outcome.edges[length - 1])
    changes = (length for length in steps if not _only_looks(lab.catalog.operations[calls[length - 1].operation]))
    last = lab.catalog.operations[calls[-1].operation]
    shows_the_effect = _only_looks(last) or has_word(last.name, _ASKS_WHY)
    return not shows_the_effect and any(is_refused(lab, calls[:length], outcome.seen) for length in changes)


def _fails_twice(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A reader cannot tell which of two errors the test is about."""
    errors = [reports_an_error(lab, calls[:length], outcome.seen) for length in range(1, len(calls) + 1)]
    last = lab.catalog.operations[calls[-1].operation]
    return errors[-1] and any(errors[:-1]) and not has_word(last.name, _ASKS_WHY)


def _looks_past_a_comparison(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """Its point is its answer, and not what it did to one side on the way."""
    act, last = outcome.acting_call, len(calls) - 1
    operation = lab.catalog.operations[calls[act].operation]
    gives_an_answer = operation.product is not None or has_word(operation.name, roles.COMPARES)
    if act == last or not (operation.compares_objects and gives_an_answer):
        return False
    return all(slot != act for _, _, slot in lab.catalog.objects_in(calls, last))


def _offers_what_another_holds(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """It would have had two owners, had the call not been refused."""
    operations, last = lab.catalog.operations, len(calls) - 1
    if not has_word(operations[calls[last].operation].name, roles.PUTS_IN) or not is_refused(lab, calls, outcome.seen):
        return False
    released = {slot for slot, _ in outcome.releases}
    offered = [slot for place, domain, slot in lab.catalog.objects_in(calls, last) if place[0] and domain.high][-1:]
    products = (operations[calls[slot].operation].product for slot in offered if slot not in released)
    return any(
        one and one.holder == "pointer" and lab.releasers[lab.catalog.objects.number(one)] >= 0 for one in products
    )


def _sets_an_idle_flag(
    lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str], old: Mapping[str, Datum]
) -> bool:
    """One that only the base heeds is the point of a test of new behaviour. `old` is what the base gives otherwise."""
    cleared = (
        with_argument(calls, index, position, 0)
        for index, position, domain, value in lab.catalog.values_in(calls)
        if domain.kind == Kind.FLAGS and value
    )
    new = {key: outcome.seen[key] for key in keys}
    run = lab.runtime.run
    return any(run(one, HEAD).shows(new) and (not old or run(one, BASE).shows(old)) for one in cleared)


def _encodes_after_idle_steps(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """An encoder that has no room or no input answers the same whatever it was given before."""
    last, encoder = len(calls) - 1, Codec.encoder_of(lab.catalog.operations[calls[-1].operation])
    if encoder is None:
        return False
    bare = alone(lab.catalog, calls, last)
    # One step sets up a plain case, such as a second block that does not fit.
    if len(calls) - len(bare) <= bool(calls[last].arguments[encoder.source]):
        return False
    answer = lab.runtime.run(bare, observe=False).seen.get(call_key(len(bare) - 1, 0))
    return same(answer, outcome.seen.get(call_key(last, 0)))


def _makes_an_idle_object(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> bool:
    """One that no later call is given, and without which the test sees the same, before and after its last call."""
    used = {slot for index in range(len(calls)) for _, _, slot in lab.catalog.objects_in(calls, index)}
    used |= {probe_path(key)[0] for key in keys if key.startswith("p")}
    for index, call in enumerate(calls[:-1]):
        is_a_maker = has_word(lab.catalog.operations[call.operation].name, roles.CREATES)
        if (
            not is_a_maker
            or index in used
            or outcome.edges[index]
            or not lab.catalog.operations[call.operation].product
        ):
            continue
        shorter = without(lab.catalog, calls, index)
        checked = {one_call_earlier(key, index): outcome.seen[key] for key in keys}
        before = {key: value for key, value in lab.seen_before(calls).items() if key in keys}
        is_alike_before = lab.runtime.run(shorter[:-1]).shows(
            {one_call_earlier(k, index): v for k, v in before.items()}
        )
        if is_alike_before and lab.runtime.run(shorter).shows(checked):
            return True
    return False


def _has_two_reasons_to_refuse(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """Either null check could go, and the test would still pass."""
    operation = lab.catalog.operations[calls[-1].operation]
    given = zip(operation.members.items, operation.domain.parts, calls[-1].arguments, strict=False)
    nulls = [
        member
        for member, domain, value in given
        if domain.kind == Kind.OPTIONAL and value is None and not (domain.absence_is_plain or member.shape.has_effect)
    ]
    return len(nulls) > 1 and is_refused(lab, calls, outcome.seen)


def _changes(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> tuple[str, ...]:
    probes = [key for key in keys if key.startswith("p")]
    before = lab.seen_before(calls) if probes else {}
    return tuple(key for key in probes if key not in before or not same(before[key], outcome.seen[key]))


def _appended(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> tuple[bytes, bytes] | None:
    texts = {key: text for key in keys if key.startswith("p") and isinstance(text := outcome.seen[key], bytes)}
    views = [key for key in texts if "str" in words_of(lab.catalog.observer(key).name)]
    before = lab.seen_before(calls).get(views[0]) if views else None
    if not isinstance(before, bytes) or not texts[views[0]].startswith(before) or texts[views[0]] == before:
        return None
    return before, texts[views[0]].removeprefix(before)
