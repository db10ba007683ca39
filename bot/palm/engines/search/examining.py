"""From one shrunk sequence to a specimen: what it asserts on, whose test it is, and how fit to be merged."""

import re
from collections import Counter
from collections.abc import Sequence, Set

from palm.domain.function import Function
from palm.domain.mutant import Condition, Faults, Mutant
from palm.engines.search import roles
from palm.engines.search.accepted_paths import AcceptedPaths
from palm.engines.search.appraisal import Appraisal, appraise
from palm.engines.search.assertions import choose_assertions
from palm.engines.search.bystanders import Bystanders
from palm.engines.search.closings import find_closing
from palm.engines.search.encoded_inputs import find_encoded_input, needs_an_encoded_input
from palm.engines.search.error_codes import ErrorCode, find_error_code
from palm.engines.search.examples import Examples
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.observations import reads_an_open_variable
from palm.engines.search.opaque_sizes import pins_a_count_for_opaque_bytes, pins_another_size
from palm.engines.search.operation_builder import is_marked_internal
from palm.engines.search.outcome import Outcome, call_key, probe_path
from palm.engines.search.preconditions import find_preconditions
from palm.engines.search.presetting import with_a_flag_to_set, with_marked_outputs, with_telling_presets
from palm.engines.search.refusals import reports_an_error
from palm.engines.search.rejections import (
    deletes_a_local,
    looks_elsewhere,
    may_leave_a_callback_installed,
    only_counts_allocations,
    only_counts_unread_bytes,
    only_hears_a_setter_agree,
)
from palm.engines.search.restoring import find_restorers, without_restorers
from palm.engines.search.room import find_room, without_needless_room
from palm.engines.search.round_trips import find_round_trip
from palm.engines.search.sequence import Calls
from palm.engines.search.specimen import Specimen
from palm.engines.search.stale_objects import stale_slots, uses_a_stale_object
from palm.engines.search.stale_storage import without_stale_values
from palm.engines.search.words import has_word, unqualified

_BARE_RETURN = re.compile(r"\s*return \w+;.*")


class Examiner:
    def __init__(self, laboratory: Laboratory, faults: Faults, bystanders: Bystanders, corpus: Sequence[Calls]) -> None:
        self._lab = laboratory
        self._bystanders = bystanders
        self._accepted = AcceptedPaths(laboratory, corpus)
        self._examples = Examples(corpus)
        self.mutants = {mutant.number: mutant for mutant in faults.mutants}
        self._conditions = {condition.number: condition for condition in faults.conditions}
        plain = (one for one in laboratory.catalog.operations if not one.oddness and not one.takes_objects)
        self._easily_called = {operation.callable.id for operation in plain if operation.callable}
        functions = {place.function.id: place.function for place in laboratory.places.values()}
        self.asked_for = {
            mutant.number
            for mutant in faults.mutants
            if (function := functions.get(mutant.function)) is None
            or not function.changed_lines
            or mutant.line in function.changed_lines
        }

    def examine(
        self, calls: Calls, edges: set[int], mutants: set[int], caught_before: Set[int], differing: str = ""
    ) -> Specimen | None:
        """`edges` and `mutants` are its goals. None where it would make no sound test."""
        lab = self._lab
        if deletes_a_local(lab.catalog, calls) or lab.plainness.variables_left_open(calls):
            return None
        calls = with_telling_presets(
            lab, calls if differing else with_a_flag_to_set(lab, without_needless_room(lab, calls))
        )
        restorers = find_restorers(lab, calls)
        outcome = lab.runtime.run((*calls, *restorers))
        if not outcome.is_clean or outcome.calls < len(calls) + len(restorers):
            return None
        outcome = without_restorers(outcome, len(calls))
        if not restorers and may_leave_a_callback_installed(lab, calls, outcome):
            return None
        if looks_elsewhere(lab, calls, outcome) or only_counts_allocations(lab, calls, outcome):
            return None
        stale = stale_slots(lab.catalog, calls, outcome)
        if outcome.misaligned or lab.broken_assertion(calls) or uses_a_stale_object(lab.catalog, calls, stale):
            return None
        room = find_room(lab, calls, outcome)
        steady = without_stale_values(lab, calls, lab.steady((*calls, *restorers), outcome))
        steady = lab.without_broken_assertions(calls, steady)
        steady.pop(room.half_written, None)
        steady = {key: one for key, one in steady.items() if not reads_an_open_variable(lab.catalog, calls, key)}
        steady = {key: one for key, one in steady.items() if key[0] != "p" or probe_path(key)[0] not in stale}
        # What a callback hears at the end of an input that has failed is no promise.
        is_the_end = has_word(lab.catalog.operations[calls[-1].operation].name, roles.ENDS_INPUT)
        if (
            is_the_end
            and any(key.startswith("r") for key in steady)
            and find_preconditions(lab, calls, outcome, ()).is_in_error
        ):
            steady = {key: one for key, one in steady.items() if not key.startswith("r") or key == differing}
        untried = [mutant for mutant in outcome.mutants_reached if mutant not in caught_before]
        witnesses = {
            mutant: [key for key in keys if key in steady]
            for mutant, keys in lab.runtime.catches(calls, untried).items()
            if not keys or any(key in steady for key in keys)
        }
        keys = choose_assertions(lab, calls, outcome.acting_call, steady, witnesses, self.asked_for, differing)
        if not keys:
            return None
        if (marked := with_marked_outputs(lab, calls, keys)) != calls:
            return self.examine(marked, edges, mutants, caught_before, differing)
        # Only the buffer shows that a call with no room wrote nothing.
        if room.cut_text in steady and room.cut_text not in keys:
            keys = (*keys, room.cut_text)
        caught = frozenset(mutant for mutant, own in witnesses.items() if not own or not set(own).isdisjoint(keys))
        taken = frozenset(edge for own in outcome.edges for edge in own)
        votes = Counter(lab.places[edge].function for edge in sorted(edges or taken))
        functions = {function.id: function for function in votes}
        aimed = [functions[id] for number in sorted(mutants) if (id := self.mutants[number].function) in functions]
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
        ceiling = call_key(len(calls) - 1, 0) if round_trip and not round_trip.is_smaller else ""
        appraisal = appraise(lab, calls, outcome, keys, room, restorers, self._examples, ceiling)
        is_direct = bool(
            called and (unqualified(called.name) == unqualified(function.name) or called.id == function.id)
        )
        is_detour = not is_direct and function.id in self._easily_called
        sees_no_effect = not appraisal.shows_a_change and all(key.startswith("p") for key in keys)
        is_about_a_status = only_hears_a_setter_agree(lab, calls, outcome, keys)
        may_be_blind = not appraisal.differing and (
            not is_direct or is_about_a_status or (sees_no_effect and len(calls) > 1)
        )
        is_blind = may_be_blind and self._is_blind(calls, outcome, keys, function, beside_returns=is_about_a_status)
        # A test of new behaviour has to be read closely, and one shows the change.
        is_further_pin = bool(appraisal.differing and not differing)
        is_intrusion = function.cause == "uses_change" and called is not None and is_marked_internal(called)
        is_beside_the_point = not (is_direct or appraisal.differing) and self._accepted.fails_elsewhere(calls, outcome)
        is_beside_the_point |= not appraisal.differing and self._bystanders.misses_the_edit(function.id, taken)
        # Nobody can review such bytes, and they may not even decode.
        is_compressor = called is not None and has_word(called.name, roles.COMPRESSES)
        is_beside_the_point |= is_compressor and bool(appraisal.differing) and appraisal.checks_illegible_bytes
        is_beside_the_point |= is_compressor and not round_trip and pins_another_size(lab, calls, outcome, appraisal)
        is_beside_the_point |= not is_direct and only_counts_unread_bytes(lab, calls, outcome, keys)
        is_beside_the_point |= (
            bool(round_trip) and not (is_direct or appraisal.differing) and self._does_nothing(function, outcome)
        )
        encoded_input = find_encoded_input(lab, calls, outcome)
        is_beside_the_point |= not encoded_input and needs_an_encoded_input(lab, calls)
        is_beside_the_point |= not encoded_input and pins_a_count_for_opaque_bytes(lab, calls, outcome, appraisal)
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
            frozenset() if lab.covers_whole_files else self._unheeded(calls, outcome, keys, function),
        )

    def _unheeded(self, calls: Calls, outcome: Outcome, keys: Sequence[str], function: Function) -> frozenset[int]:
        met = {abs(one) for decisions in outcome.decisions for one in decisions}
        own = [one for number, one in self._conditions.items() if number in met and one.function == function.id]
        reached = [self.mutants[number] for number in outcome.mutants_reached]
        faults = {condition.number: [one.number for one in reached if _alters(one, condition)] for condition in own}
        shown = self._lab.runtime.catches(calls, sorted({number for some in faults.values() for number in some}))
        noticed = {number for number, differing in shown.items() if not differing or set(keys) & set(differing)}
        return frozenset(number for number, some in faults.items() if some and noticed.isdisjoint(some))

    def _does_nothing(self, function: Function, outcome: Outcome) -> bool:
        """Whether it has checks, and leaves at the first of them every time."""
        own = {number for number, one in self._conditions.items() if one.function == function.id}
        taken = {one for decisions in outcome.decisions for one in decisions if abs(one) in own}
        return len(own) > 1 and taken == {min(own)} and self._conditions[min(own)].exits

    def _is_blind(
        self, calls: Calls, outcome: Outcome, keys: Sequence[str], function: Function, *, beside_returns: bool
    ) -> bool:
        """Whether it asserts on nothing that a fault in `function` would change."""
        reached = [number for number in outcome.mutants_reached if self.mutants[number].function == function.id]
        reached = [one for one in reached if not (beside_returns and _BARE_RETURN.fullmatch(self.mutants[one].before))]
        shown = self._lab.runtime.catches(calls, reached)
        return bool(reached) and all(set(keys).isdisjoint(differing) for differing in shown.values())


def _alters(mutant: Mutant, condition: Condition) -> bool:
    """Also by leaving it out of a longer condition."""
    is_beside = (mutant.function, mutant.line) == (condition.function, condition.line)
    return (
        is_beside
        and condition.text in mutant.original
        and (mutant.original == condition.text or condition.text not in mutant.replacement)
    )


def _error_code(lab: Laboratory, calls: Calls, outcome: Outcome, appraisal: Appraisal) -> ErrorCode | None:
    """A sign alone would not show that one error has given way to another."""
    code = find_error_code(lab, calls, outcome)
    was_an_error = appraisal.differing == call_key(len(calls) - 1, 0) and reports_an_error(
        lab, calls, {appraisal.differing: appraisal.old_value}
    )
    return None if code and code.namer is None and was_an_error else code
