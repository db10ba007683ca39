"""From the corpus to a few small sequences, each of which is the plainest way to some goal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from palm.domain.function import Function
from palm.domain.mutant import Faults
from palm.engines.search.appraisal import Appraisal, appraise
from palm.engines.search.assertions import choose_assertions
from palm.engines.search.catalog import Catalog
from palm.engines.search.incidents import Incident
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Construction
from palm.engines.search.outcome import Outcome
from palm.engines.search.presetting import with_telling_presets
from palm.engines.search.restoring import find_restorers, without_restorers
from palm.engines.search.room import find_room
from palm.engines.search.runtime import Entry, EntryKind
from palm.engines.search.sequence import Calls
from palm.engines.search.source_map import Place
from palm.engines.search.unmasking import with_one_cause
from palm.engines.search.words import has_word, unqualified, vocabulary
from palm.workbench import Deadline

_MOST_MUTANTS_HELD = 6
"""While shrinking. Each costs a run at every step, and the others are mostly caught all the same."""
_DELETES = vocabulary("delete destroy free")
_THE_BASE = 0
"""Stands among the faults for the code before the change, which a test should tell apart as well."""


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
    is_blind: bool
    """Whether it asserts on nothing that a fault in `function` would change."""
    appraisal: Appraisal
    restorers: Calls
    """They follow its last call, and put global settings back."""


class Distiller:
    def __init__(self, laboratory: Laboratory, faults: Faults) -> None:
        self._lab = laboratory
        self._mutants = {mutant.number: mutant for mutant in faults.mutants}
        self._forbidden = {condition.number for condition in faults.conditions if condition.is_forbidden}
        plain = (one for one in laboratory.catalog.operations if not one.oddness and not one.takes_objects)
        self._easily_called = {operation.callable.id for operation in plain if operation.callable}
        functions = {place.function.id: place.function for place in laboratory.places.values()}
        self._asked_for = {_THE_BASE} | {
            mutant.number
            for mutant in faults.mutants
            if (function := functions.get(mutant.function)) is None
            or not function.changed_lines
            or mutant.line in function.changed_lines
        }
        self._edges: set[int] = set()
        self._caught: set[int] = set()

    def distil(
        self, differences: Sequence[tuple[Incident, Place]], entries: Sequence[Entry], deadline: Deadline
    ) -> list[Specimen]:
        """Takes what shows the change first, and then the plainest entries. Past the deadline it shrinks in a hurry."""
        lab = self._lab
        ordinary = [entry for entry in entries if entry.kind == EntryKind.ORDINARY and entry.in_focus]
        ordinary.sort(key=lambda entry: lab.plainness.cost(entry.calls))
        specimens = [specimen for difference in differences if (specimen := self._pin(*difference))]
        for allow_suspicious in (False, True):
            postponed = []
            for entry in ordinary:
                lab.runtime.recycle_if_worn()
                outcome = lab.runtime.run(entry.calls, observe=False)
                if outcome.looks_like_misuse and not allow_suspicious:
                    postponed.append(entry)
                elif outcome.is_clean:
                    specimens += self._specimens_from(entry, outcome, deadline)
            ordinary = postponed
        specimens = _without_redundant(specimens)
        others = [one.calls for one in specimens if not one.appraisal.misuse and not one.appraisal.differing]
        return _with_relative_oddness(
            [self._unmasked(one, others) if deadline.remaining() else one for one in specimens]
        )

    def _unmasked(self, specimen: Specimen, others: Sequence[Calls]) -> Specimen:
        calls = with_one_cause(self._lab, specimen.calls, others) if specimen.is_direct else specimen.calls
        if calls == specimen.calls:
            return specimen
        self._caught -= specimen.caught
        better = self._examine(calls, set(specimen.outcome.edges[-1]), set())
        return self._claim(better if better and better.caught >= specimen.caught else specimen)

    def _pin(self, incident: Incident, place: Place) -> Specimen | None:
        edges = {edge for edge in incident.edges if self._lab.places[edge].function == place.function}
        specimen = self._examine(incident.calls, edges, set(), incident.key)
        if specimen is None or not specimen.appraisal.differing or specimen.appraisal.misuse:
            return None
        return self._claim(specimen)

    def _claim(self, specimen: Specimen) -> Specimen:
        self._edges |= specimen.edges
        self._caught |= specimen.caught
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
            holds = partial(
                lab.runtime.first_that_holds, edges=edges, mutants=mutants, suspicious=outcome.looks_like_misuse
            )
            calls = lab.shrinker.shrink(entry.calls, holds, hurried=deadline.remaining() == 0)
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
        if _deletes_a_local(lab.catalog, calls):
            return None
        calls = with_telling_presets(lab, calls)
        restorers = find_restorers(lab, calls)
        outcome = lab.runtime.run((*calls, *restorers))
        if not outcome.is_clean or outcome.calls < len(calls) + len(restorers):
            return None
        outcome = without_restorers(outcome, len(calls))
        if not restorers and _may_leave_a_callback_installed(outcome):
            return None
        if _looks_elsewhere(lab.catalog, calls, outcome) or _only_counts_allocations(lab, calls, outcome):
            return None
        if any(not self._forbidden.isdisjoint(decisions) for decisions in outcome.decisions):
            return None
        room = find_room(lab, calls, outcome)
        steady = lab.steady((*calls, *restorers), outcome)
        steady.pop(room.half_written, None)
        untried = [mutant for mutant in outcome.mutants_reached if mutant not in self._caught]
        witnesses = {
            mutant: [key for key in keys if key in steady]
            for mutant, keys in lab.runtime.catches(calls, untried).items()
            if not keys or any(key in steady for key in keys)
        }
        to_notice = witnesses | ({_THE_BASE: [differing]} if differing else {})
        keys = choose_assertions(lab, calls, outcome.acting_call, steady, to_notice, self._asked_for)
        if not keys:
            return None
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
        appraisal = appraise(lab, calls, outcome, keys, room)
        is_direct = bool(called and unqualified(called.name) == unqualified(function.name))
        is_detour = not is_direct and function.id in self._easily_called
        sees_no_effect = not appraisal.shows_a_change and all(key.startswith("p") for key in keys)
        may_be_blind = not appraisal.differing and (not is_direct or (sees_no_effect and len(calls) > 1))
        is_blind = may_be_blind and self._is_blind(calls, outcome, keys, function)
        # A test of new behaviour has to be read closely, and one shows the change.
        is_further_pin = bool(appraisal.differing and not differing)
        return Specimen(
            calls,
            outcome,
            keys,
            function,
            taken,
            caught,
            appraisal.oddness + appraisal.misuse + 2 * is_detour + 3 * is_blind + is_further_pin,
            is_direct,
            is_blind,
            appraisal,
            restorers,
        )

    def _is_blind(self, calls: Calls, outcome: Outcome, keys: Sequence[str], function: Function) -> bool:
        reached = [number for number in outcome.mutants_reached if self._mutants[number].function == function.id]
        shown = self._lab.runtime.catches(calls, reached)
        return bool(reached) and all(set(keys).isdisjoint(differing) for differing in shown.values())


def _deletes_a_local(catalog: Catalog, calls: Calls) -> bool:
    """Whether one object is asked to delete another that lives on the stack, whatever comes of it."""
    return any(
        place[0] and isinstance(catalog.operations[calls[slot].operation], Construction)
        for index, call in enumerate(calls)
        if has_word(catalog.operations[call.operation].name, _DELETES)
        for place, domain, slot in catalog.objects_in(calls, index)
        if domain.high and catalog.operations[call.operation].members.items[place[0]].shape.type.kind == "pointer"
    )


def _may_leave_a_callback_installed(outcome: Outcome) -> bool:
    """One that the library has put in a global would still be there for the next test."""
    return outcome.changed_globals and any(key.startswith("r") for key in outcome.seen)


def _looks_elsewhere(catalog: Catalog, calls: Calls, outcome: Outcome) -> bool:
    """Whether it works on an object that has nothing to do with the code in scope, and so matters by a stray read."""
    act, last = outcome.acting_call, len(calls) - 1
    links = [{index, *(slot for _, _, slot in catalog.objects_in(calls, index))} for index in range(len(calls))]
    if outcome.changed_globals or len(links[last]) == 1 or len(links[act]) == 1:
        return False
    related = {act}
    for _ in calls:
        related.update(*(link for link in links if link & related))
    strays = (index for index in range(last) if index not in related and len(links[index]) > 1)
    return last not in related or any(not outcome.edges[index] for index in strays)


def _only_counts_allocations(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """A global allocator that changes no path tells less than a leak checker does, and ties the test to every block."""
    operations = (lab.catalog.operations[call.operation] for call in calls)
    hooks = [index for index, one in enumerate(operations) if one.installs_allocator and not outcome.edges[index]]
    if not hooks or hooks[0] == len(calls) - 1:
        return False
    plain = lab.runtime.run(lab.shrinker.without(calls, hooks[0]), observe=False)
    return plain.is_clean and plain.edges[-1:] == outcome.edges[-1:]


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
