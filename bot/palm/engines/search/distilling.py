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
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome
from palm.engines.search.restoring import find_restorers, without_restorers
from palm.engines.search.room import find_room
from palm.engines.search.runtime import Entry, EntryKind
from palm.engines.search.sequence import Calls
from palm.engines.search.words import unqualified
from palm.workbench import Deadline

_MOST_MUTANTS_HELD = 6
"""While shrinking. Each costs a run at every step, and the others are mostly caught all the same."""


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
        self._asked_for = {
            mutant.number
            for mutant in faults.mutants
            if (function := functions.get(mutant.function)) is None
            or not function.changed_lines
            or mutant.line in function.changed_lines
        }
        self._edges: set[int] = set()
        self._caught: set[int] = set()

    def distil(self, entries: Sequence[Entry], deadline: Deadline) -> list[Specimen]:
        """Takes the plainest entries first. Past the deadline, those that are left are shrunk in a hurry."""
        lab = self._lab
        ordinary = [entry for entry in entries if entry.kind == EntryKind.ORDINARY and entry.in_focus]
        ordinary.sort(key=lambda entry: lab.plainness.cost(entry.calls))
        specimens: list[Specimen] = []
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
        return _with_relative_oddness(_without_redundant(specimens))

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
            specimen = self._examine(calls, edges, mutants)
            if specimen:
                specimens.append(specimen)
                self._edges |= specimen.edges
                self._caught |= specimen.caught
            # What this entry cannot give steadily is left to the others.
            taken = [own - edges for own in taken]
            catchable -= mutants

    def _of_one_function(self, numbers: set[int]) -> set[int]:
        ordered = [self._mutants[number] for number in sorted(numbers)]
        return {mutant.number for mutant in ordered[:_MOST_MUTANTS_HELD] if mutant.function == ordered[0].function}

    def _examine(self, calls: Calls, edges: set[int], mutants: set[int]) -> Specimen | None:
        lab = self._lab
        restorers = find_restorers(lab, calls)
        outcome = lab.runtime.run((*calls, *restorers))
        if not outcome.is_clean or outcome.calls < len(calls) + len(restorers):
            return None
        outcome = without_restorers(outcome, len(calls))
        if not restorers and _may_leave_a_callback_installed(outcome):
            return None
        if _looks_elsewhere(lab.catalog, calls, outcome):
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
        keys = choose_assertions(lab, calls, outcome.acting_call, steady, witnesses, self._asked_for)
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
        return Specimen(
            calls,
            outcome,
            keys,
            function,
            taken,
            caught,
            appraisal.oddness + appraisal.misuse + 2 * is_detour,
            is_direct,
            appraisal,
            restorers,
        )


def _may_leave_a_callback_installed(outcome: Outcome) -> bool:
    """One that the library has put in a global would still be there for the next test."""
    return outcome.changed_globals and any(key.startswith("r") for key in outcome.seen)


def _looks_elsewhere(catalog: Catalog, calls: Calls, outcome: Outcome) -> bool:
    """Whether it ends on an object that has nothing to do with the code in scope, and so sees that by a stray read."""
    act, last = outcome.acting_call, len(calls) - 1
    links = [{index, *(slot for _, _, slot in catalog.objects_in(calls, index))} for index in range(len(calls))]
    if outcome.changed_globals or len(links[last]) == 1 or len(links[act]) == 1:
        return False
    related = {act}
    for _ in calls:
        related.update(*(link for link in links if link & related))
    return last not in related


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
