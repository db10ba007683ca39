"""From the corpus to a few small sequences, each of which is the plainest way to some goal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from palm.domain.function import Function
from palm.domain.mutant import Faults
from palm.engines.search import roles
from palm.engines.search.accepted_paths import AcceptedPaths
from palm.engines.search.accidents import is_accident, without_accidents
from palm.engines.search.appraisal import Appraisal, appraise
from palm.engines.search.assertions import choose_assertions
from palm.engines.search.bystanders import Bystanders
from palm.engines.search.closings import Closing, find_closing
from palm.engines.search.encoded_inputs import (
    EncodedInput,
    find_encoded_input,
    needs_an_encoded_input,
    with_an_encoded_input,
)
from palm.engines.search.error_codes import ErrorCode, find_error_code
from palm.engines.search.faithful_texts import with_gaps_filled
from palm.engines.search.incidents import Incident
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operation_builder import is_marked_internal
from palm.engines.search.outcome import Outcome, call_key, same
from palm.engines.search.plainness import is_legible
from palm.engines.search.preconditions import Preconditions, find_preconditions
from palm.engines.search.presetting import with_a_flag_to_set, with_telling_presets
from palm.engines.search.refusals import is_refused, reports_an_error
from palm.engines.search.rejections import (
    deletes_a_local,
    looks_elsewhere,
    may_leave_a_callback_installed,
    only_counts_allocations,
)
from palm.engines.search.restoring import find_restorers, without_restorers
from palm.engines.search.room import find_room, without_needless_room
from palm.engines.search.round_trips import RoundTrip, find_round_trip
from palm.engines.search.runtime import BASE, Entry, EntryKind
from palm.engines.search.sequence import Calls
from palm.engines.search.shrinking import Oracle
from palm.engines.search.sinks import with_an_ending, with_something_heard
from palm.engines.search.source_map import Place
from palm.engines.search.stale_storage import without_stale_values
from palm.engines.search.unmasking import with_a_length_for_null, with_one_cause
from palm.engines.search.words import has_word, unqualified
from palm.workbench import Deadline

_MOST_MUTANTS_HELD = 6
"""While shrinking. Each costs a run at every step, and the others are mostly caught all the same."""
_MOST_SETBACKS = 3


@dataclass(frozen=True)
class Specimen:
    """A sequence that is ready to be written as a test. `keys` are the observations to assert on."""

    calls: Calls
    outcome: Outcome
    keys: tuple[str, ...]
    function: Function
    edges: frozenset[int]
    caught: frozenset[int]
    oddness: int
    is_direct: bool
    """Whether its last call is of `function` itself."""
    is_unfit: bool
    """Whether a maintainer would rather leave a line untested than merge it."""
    appraisal: Appraisal
    restorers: Calls
    """They follow its last call, and put global settings back."""
    closing: Closing | None
    round_trip: RoundTrip | None
    """It stands in for the checks of its last call's result and output."""
    encoded_input: EncodedInput | None
    """It stands in for the bytes that its last call decodes."""
    error_code: ErrorCode | None
    """It stands in for the check of its last call's result."""
    preconditions: Preconditions
    shows_the_change: bool
    """Whether it is a finding's reproducer."""


class Distiller:
    def __init__(self, laboratory: Laboratory, faults: Faults, entries: Sequence[Entry]) -> None:
        self._lab = laboratory
        ordinary = (entry for entry in entries if entry.kind == EntryKind.ORDINARY and entry.in_focus)
        self._entries = [entry._replace(calls=with_an_ending(laboratory, entry.calls)) for entry in ordinary]
        self._accepted = AcceptedPaths(laboratory, [entry.calls for entry in self._entries])
        self._mutants = {mutant.number: mutant for mutant in faults.mutants}
        plain = (one for one in laboratory.catalog.operations if not one.oddness and not one.takes_objects)
        self._easily_called = {operation.callable.id for operation in plain if operation.callable}
        functions = {place.function.id: place.function for place in laboratory.places.values()}
        self._asked_for = {
            mutant.number
            for mutant in faults.mutants
            if (function := functions.get(mutant.function)) is None
            or not function.changed_lines
            or mutant.line in function.changed_lines
        }
        self._bystanders = Bystanders(laboratory)
        hidden = self._bystanders.hidden
        self._edges = {edge for edge, place in laboratory.places.items() if place.function.id in hidden}
        self._caught = {mutant.number for mutant in faults.mutants if mutant.function in hidden}
        self._setbacks: Counter[int] = Counter()
        """By edge, and by a fault's number made negative."""

    def distil(self, differences: Sequence[tuple[Incident, Place]], deadline: Deadline) -> list[Specimen]:
        """Takes what shows the change first, and then the plainest entries. Past the deadline it shrinks in a hurry."""
        lab = self._lab
        ordinary = sorted(self._entries, key=lambda entry: lab.plainness.cost(entry.calls))
        specimens = [specimen for difference in differences if (specimen := self._pin(*difference))]
        for is_last_resort in (False, True):
            postponed = []
            for entry in ordinary:
                lab.runtime.recycle_if_worn()
                outcome = lab.runtime.run(entry.calls, observe=False)
                if not is_last_resort and not self._is_ordinary_use(entry.calls, outcome):
                    postponed.append(entry)
                elif outcome.is_clean:
                    specimens += self._specimens_from(entry, outcome, deadline)
            ordinary = postponed
        specimens = _without_redundant([one for one in specimens if _is_wanted(one)])
        specimens = _with_checks_told_apart(lab, specimens)
        others = [one.calls for one in specimens if not one.appraisal.misuse and not one.appraisal.differing]
        return _with_relative_oddness(
            [self._unmasked(one, others) if deadline.remaining() else one for one in specimens]
        )

    def _is_ordinary_use(self, calls: Calls, outcome: Outcome) -> bool:
        """What the base does too comes first, so that only the change itself is left to tests of new behaviour."""
        lab, result = self._lab, call_key(len(calls) - 1, 0)
        base = lab.runtime.run(calls, BASE, observe=False).seen if lab.has_base else {}
        is_as_before = result not in base or same(base[result], outcome.seen.get(result))
        is_misuse = outcome.looks_like_misuse or lab.broken_assertion(calls)
        return is_as_before and not is_misuse and not is_accident(lab, calls, outcome)

    def _unmasked(self, specimen: Specimen, others: Sequence[Calls]) -> Specimen:
        calls = with_one_cause(self._lab, specimen.calls, others) if specimen.is_direct else specimen.calls
        calls = with_a_length_for_null(self._lab, calls)
        if calls == specimen.calls:
            return specimen
        self._caught -= specimen.caught
        better = self._examine(calls, set(specimen.outcome.edges[-1]), set(), specimen.appraisal.differing)
        if better is None or not _is_wanted(better) or better.appraisal.differing != specimen.appraisal.differing:
            return self._claim(specimen)
        return self._claim(better if better.caught >= specimen.caught else specimen)

    def _pin(self, incident: Incident, place: Place) -> Specimen | None:
        edges = {edge for edge in incident.edges if self._lab.places[edge].function == place.function}
        specimen = self._examine(incident.calls, edges, set(), incident.key)
        if specimen is None or not specimen.appraisal.differing or specimen.appraisal.misuse:
            return None
        return self._claim(specimen)

    def _claim(self, specimen: Specimen) -> Specimen:
        """The goals of an unwanted one stay open to a few more entries."""
        edges, caught = specimen.edges - self._edges, specimen.caught - self._caught
        if not _is_wanted(specimen):
            self._setbacks.update([*edges, *(-number for number in caught)])
            edges = frozenset(edge for edge in edges if self._setbacks[edge] >= _MOST_SETBACKS)
            caught = frozenset(number for number in caught if self._setbacks[-number] >= _MOST_SETBACKS)
        self._edges |= edges
        self._caught |= caught
        return specimen

    def _specimens_from(self, entry: Entry, outcome: Outcome, deadline: Deadline) -> list[Specimen]:
        """One entry may hold several ideas, and each gets a test of its own."""
        lab = self._lab
        specimens: list[Specimen] = []
        taken = [set(edges) for edges in outcome.edges]
        known = [mutant for mutant in entry.caught if mutant not in self._caught]
        catchable = set(lab.runtime.catches(entry.calls, known))
        while True:
            edges = next((fresh for edges in taken if (fresh := edges - self._edges)), set())
            mutants = set() if edges else self._of_one_function(catchable - self._caught)
            if not edges and not mutants:
                return specimens
            holds: Oracle = partial(
                lab.runtime.first_that_holds, edges=edges, mutants=mutants, suspicious=outcome.looks_like_misuse
            )
            holds = holds if is_accident(lab, entry.calls, outcome) else without_accidents(lab, holds)
            calls = lab.shrinker.shrink(entry.calls, holds, hurried=deadline.remaining() == 0)
            calls = with_gaps_filled(lab, with_something_heard(lab, calls, holds), holds)
            calls = with_an_encoded_input(lab, calls, holds)
            if specimen := self._examine(calls, edges, mutants):
                specimens.append(self._claim(specimen))
            # What this entry cannot give steadily is left to the others.
            taken = [own - edges for own in taken]
            catchable -= mutants

    def _of_one_function(self, numbers: set[int]) -> set[int]:
        ordered = [self._mutants[number] for number in sorted(numbers)]
        return {mutant.number for mutant in ordered[:_MOST_MUTANTS_HELD] if mutant.function == ordered[0].function}

    def _examine(self, calls: Calls, edges: set[int], mutants: set[int], differing: str = "") -> Specimen | None:
        lab = self._lab
        if deletes_a_local(lab.catalog, calls):
            return None
        calls = with_telling_presets(
            lab, calls if differing else with_a_flag_to_set(lab, without_needless_room(lab, calls))
        )
        restorers = find_restorers(lab, calls)
        outcome = lab.runtime.run((*calls, *restorers))
        if not outcome.is_clean or outcome.calls < len(calls) + len(restorers):
            return None
        outcome = without_restorers(outcome, len(calls))
        if not restorers and may_leave_a_callback_installed(outcome):
            return None
        if looks_elsewhere(lab, calls, outcome) or only_counts_allocations(lab, calls, outcome):
            return None
        if lab.broken_assertion(calls):
            return None
        room = find_room(lab, calls, outcome)
        steady = without_stale_values(lab, calls, lab.steady((*calls, *restorers), outcome))
        steady = lab.without_broken_assertions(calls, steady)
        steady.pop(room.half_written, None)
        untried = [mutant for mutant in outcome.mutants_reached if mutant not in self._caught]
        witnesses = {
            mutant: [key for key in keys if key in steady]
            for mutant, keys in lab.runtime.catches(calls, untried).items()
            if not keys or any(key in steady for key in keys)
        }
        keys = choose_assertions(lab, calls, outcome.acting_call, steady, witnesses, self._asked_for, differing)
        if not keys:
            return None
        # Only the buffer shows that a call with no room wrote nothing.
        if room.cut_text in steady and room.cut_text not in keys:
            keys = (*keys, room.cut_text)
        caught = frozenset(mutant for mutant, own in witnesses.items() if not own or not set(own).isdisjoint(keys))
        taken = frozenset(edge for own in outcome.edges for edge in own)
        votes = Counter(lab.places[edge].function for edge in sorted(edges or taken))
        functions = {function.id: function for function in votes}
        aimed = [functions[id] for number in sorted(mutants) if (id := self._mutants[number].function) in functions]
        if not votes:
            return None
        function = aimed[0] if aimed else votes.most_common(1)[0][0]
        # Where whole files are in scope, a test belongs to the function that it calls, whatever lies behind that.
        called = lab.catalog.operations[calls[-1].operation].callable
        if function.cause == "requested" and called:
            entered = (lab.places[edge].function for edge in outcome.edges[-1])
            function = next((one for one in entered if one.id == called.id), function)
        # Other bytes that decode to the same are a finding, and nothing that a test should hold the code to.
        round_trip = find_round_trip(lab, calls, outcome, differing)
        keys = round_trip.keys_kept(len(calls) - 1, keys) if round_trip else keys
        appraisal = appraise(lab, calls, outcome, keys, room)
        is_direct = bool(called and unqualified(called.name) == unqualified(function.name))
        is_detour = not is_direct and function.id in self._easily_called
        sees_no_effect = not appraisal.shows_a_change and all(key.startswith("p") for key in keys)
        may_be_blind = not appraisal.differing and (not is_direct or (sees_no_effect and len(calls) > 1))
        is_blind = may_be_blind and self._is_blind(calls, outcome, keys, function)
        # A test of new behaviour has to be read closely, and one shows the change.
        is_further_pin = bool(appraisal.differing and not differing)
        is_intrusion = function.cause == "uses_change" and called is not None and is_marked_internal(called)
        is_beside_the_point = not (is_direct or appraisal.differing) and self._accepted.fails_elsewhere(calls, outcome)
        is_beside_the_point |= not appraisal.differing and self._bystanders.misses_the_edit(function.id, taken)
        # Nobody can review such bytes, and they may not even decode.
        news = outcome.seen.get(appraisal.differing)
        is_compressor = called is not None and has_word(called.name, roles.COMPRESSES)
        is_beside_the_point |= is_compressor and isinstance(news, bytes) and not is_legible(news)
        encoded_input = find_encoded_input(lab, calls, outcome)
        is_beside_the_point |= not (encoded_input or appraisal.differing) and needs_an_encoded_input(lab, calls)
        preconditions = find_preconditions(lab, calls, outcome, keys)
        is_still_in_error = preconditions.is_in_error and not preconditions.clears_the_error
        # How a parser goes on from the middle of a failed input is no promise.
        is_beside_the_point |= is_still_in_error and lab.catalog.operations[calls[-1].operation].parses
        return Specimen(
            calls,
            outcome,
            keys,
            function,
            taken,
            caught,
            appraisal.oddness
            + appraisal.misuse
            + 2 * is_detour
            + 3 * is_blind
            + is_further_pin * min(len(calls), 2)
            + appraisal.checks_illegible_bytes,
            is_direct,
            is_blind or is_intrusion or is_beside_the_point or appraisal.is_unfit,
            appraisal,
            restorers,
            None if restorers or preconditions.checks else find_closing(lab, calls, outcome, keys, appraisal.differing),
            round_trip,
            encoded_input,
            _error_code(lab, calls, outcome, appraisal),
            preconditions,
            bool(differing),
        )

    def _is_blind(self, calls: Calls, outcome: Outcome, keys: Sequence[str], function: Function) -> bool:
        """Whether it asserts on nothing that a fault in `function` would change."""
        reached = [number for number in outcome.mutants_reached if self._mutants[number].function == function.id]
        shown = self._lab.runtime.catches(calls, reached)
        return bool(reached) and all(set(keys).isdisjoint(differing) for differing in shown.values())


def _error_code(lab: Laboratory, calls: Calls, outcome: Outcome, appraisal: Appraisal) -> ErrorCode | None:
    """A sign alone would not show that one error has given way to another."""
    code = find_error_code(lab, calls, outcome)
    was_an_error = appraisal.differing == call_key(len(calls) - 1, 0) and reports_an_error(
        lab, calls, {appraisal.differing: appraisal.old_value}
    )
    return None if code and code.namer is None and was_an_error else code


def _is_wanted(specimen: Specimen) -> bool:
    """Whoever asks for whole files wants them covered, so there an unfit test is only the last choice."""
    return not specimen.is_unfit or specimen.function.cause == "requested"


def _with_checks_told_apart(lab: Laboratory, specimens: list[Specimen]) -> list[Specimen]:
    """A new check for a format refuses every plain text too, but it accepts some other."""
    accepting = {
        one.calls[-1].operation
        for one in specimens
        if any(isinstance(value, bytes) and value for value in one.calls[-1].arguments)
        if not is_refused(lab, one.calls, one.outcome.seen)
    }

    def told_apart(specimen: Specimen) -> Specimen:
        causes = replace(specimen.appraisal.causes, now_refuses_any_text=False)
        return replace(specimen, appraisal=replace(specimen.appraisal, causes=causes))

    return [told_apart(one) if one.calls[-1].operation in accepting else one for one in specimens]


def _with_relative_oddness(specimens: list[Specimen]) -> list[Specimen]:
    """What every test of a function has to do, such as including an internal header, is not odd there."""
    least: dict[str, int] = {}
    for specimen in specimens:
        own = specimen.appraisal.oddness
        least[specimen.function.id] = min(own, least.get(specimen.function.id, own))
    return [replace(specimen, oddness=specimen.oddness - least[specimen.function.id]) for specimen in specimens]


def _without_redundant(specimens: list[Specimen]) -> list[Specimen]:
    """Each catches faults that none before it did, so only those that catch none can have become needless.

    Misuse makes nothing needless.
    """
    takers = Counter(edge for specimen in specimens if not specimen.appraisal.misuse for edge in specimen.edges)
    kept = []
    for specimen in specimens:
        if specimen.caught or specimen.appraisal.misuse or any(takers[edge] == 1 for edge in specimen.edges):
            kept.append(specimen)
        else:
            takers.subtract(specimen.edges)
    return kept
