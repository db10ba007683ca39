"""From the corpus to a few small sequences, each of which is the plainest way to some goal."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from palm.domain.function import Function
from palm.domain.mutant import Mutant
from palm.engines.search.assertions import LOOKS_UP, choose_assertions, follows_links
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import Outcome, call_key, same
from palm.engines.search.plainness import is_legible
from palm.engines.search.runtime import BASE, Entry, EntryKind
from palm.engines.search.sequence import Call, Calls, Kind
from palm.engines.search.words import has_word, unqualified
from palm.workbench import Deadline

_MOST_MUTANTS_HELD = 6
"""While shrinking. Each costs a run at every step, and the others are mostly caught all the same."""
_OTHER_KINDS_TRIED = 4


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
    shows_a_change: bool
    """Whether some state that it asserts on was otherwise, or not there, before its last call."""
    telling_makers: frozenset[int]
    """The calls that make an object of a kind that matters: another kind would take the last call elsewhere."""
    misuse: int
    """The part of its oddness that is odd in any company."""


class Distiller:
    def __init__(self, laboratory: Laboratory, mutants: Sequence[Mutant]) -> None:
        self._lab = laboratory
        self._mutants = {mutant.number: mutant for mutant in mutants}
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
        outcome = lab.runtime.run(calls)
        if not outcome.is_clean or outcome.calls < len(calls) or _may_leave_a_callback_installed(outcome):
            return None
        steady = lab.steady(calls, outcome)
        untried = [mutant for mutant in outcome.mutants_reached if mutant not in self._caught]
        witnesses = {
            mutant: [key for key in keys if key in steady]
            for mutant, keys in lab.runtime.catches(calls, untried).items()
            if not keys or any(key in steady for key in keys)
        }
        keys = choose_assertions(lab, calls, outcome.acting_call, steady, witnesses)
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
        oddness, misuse = _oddness(lab, calls, outcome, keys)
        return Specimen(
            calls,
            outcome,
            keys,
            function,
            taken,
            caught,
            oddness,
            bool(called and unqualified(called.name) == unqualified(function.name)),
            _shows_a_change(lab, calls, outcome, keys),
            _telling_makers(lab, calls, outcome),
            misuse,
        )


def _oddness(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> tuple[int, int]:
    """All that a reviewer would stop at, and the part of it that is misuse."""
    misuse = 3 * (outcome.looks_like_misuse + lab.plainness.misfits(calls)) + 2 * _passes_an_alias(lab, calls, outcome)
    afterwards = (lab.catalog.operations[call.operation] for call in calls[outcome.acting_call + 1 :])
    expected = [outcome.seen[key] for key in keys]
    # A test that writes new behaviour down has to be read closely, so it can afford less.
    before = lab.runtime.run(calls, BASE).seen if lab.has_base else {}
    oddness = (
        lab.plainness.oddness(calls)
        + any(follows_links(lab, key) for key in keys)
        + any(isinstance(value, bytes) and not is_legible(value) for value in expected)
        + any(key in before and not same(before[key], outcome.seen[key]) for key in keys)
        + 2 * any(not _only_looks(operation) for operation in afterwards)
    )
    return oddness + misuse, misuse


def _shows_a_change(lab: Laboratory, calls: Calls, outcome: Outcome, keys: Sequence[str]) -> bool:
    probes = [key for key in keys if key.startswith("p")]
    before = lab.runtime.run(calls[:-1]).seen if probes and len(calls) > 1 else {}
    return any(key not in before or not same(before[key], outcome.seen[key]) for key in probes)


def _telling_makers(lab: Laboratory, calls: Calls, outcome: Outcome) -> frozenset[int]:
    def matters(slot: int) -> bool:
        others = lab.shrinker.bare_makers_like(calls[slot].operation)[:_OTHER_KINDS_TRIED]
        runs = [lab.runtime.run((*calls[:slot], Call(one, ()), *calls[slot + 1 :]), observe=False) for one in others]
        return 2 * sum(run.edges[len(calls) - 1 :] == outcome.edges[-1:] for run in runs) < len(runs)

    return frozenset(slot for _, _, slot in lab.catalog.objects_in(calls, len(calls) - 1) if matters(slot))


def _passes_an_alias(lab: Laboratory, calls: Calls, outcome: Outcome) -> bool:
    """Whether the last call gets one object under two names."""
    slots = {slot for _, _, slot in lab.catalog.objects_in(calls, len(calls) - 1)}
    return any(
        outcome.seen.get(call_key(slot, 0)) in slots - {slot}
        for slot in slots
        if lab.catalog.operations[calls[slot].operation].result.shape is None
    )


def _only_looks(operation: Operation) -> bool:
    """A person checks a call's effect with a getter or by printing, and not with one more action."""
    changes = any(part.core.kind == Kind.OBJECT and part.core.high for part in operation.domain.parts)
    return not changes or has_word(operation.name, LOOKS_UP)


def _may_leave_a_callback_installed(outcome: Outcome) -> bool:
    """One that the library has put in a global would still be there for the next test."""
    return outcome.changed_globals and any(key.startswith("r") for key in outcome.seen)


def _with_relative_oddness(specimens: list[Specimen]) -> list[Specimen]:
    """What every test of a function has to do, such as including an internal header, is not odd there."""
    least: dict[str, int] = {}
    for specimen in specimens:
        own = specimen.oddness - specimen.misuse
        least[specimen.function.id] = min(own, least.get(specimen.function.id, own))
    return [replace(specimen, oddness=specimen.oddness - least[specimen.function.id]) for specimen in specimens]


def _without_redundant(specimens: list[Specimen]) -> list[Specimen]:
    """Each catches faults that none before it did, so only those that catch none can have become needless."""
    takers = Counter(edge for specimen in specimens for edge in specimen.edges)
    kept = []
    for specimen in specimens:
        if specimen.caught or any(takers[edge] == 1 for edge in specimen.edges):
            kept.append(specimen)
        else:
            takers.subtract(specimen.edges)
    return kept
