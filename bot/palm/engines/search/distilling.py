"""From the corpus to a few small sequences, each of which is the plainest way to some goal."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from palm.domain.mutant import Faults
from palm.engines.search.accidents import is_accident, without_accidents
from palm.engines.search.bugs import Bugs
from palm.engines.search.bystanders import Bystanders
from palm.engines.search.codec_options import with_honest_options
from palm.engines.search.dictionaries import with_a_dictionary
from palm.engines.search.encoded_inputs import with_an_encoded_input
from palm.engines.search.examining import Examiner
from palm.engines.search.faithful_texts import with_gaps_filled
from palm.engines.search.incidents import Incident
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key, same
from palm.engines.search.pins import as_a_direct_call, without_echoes
from palm.engines.search.refusals import is_refused
from palm.engines.search.runtime import BASE, Entry, EntryKind
from palm.engines.search.second_items import with_a_second_item
from palm.engines.search.sequence import Calls
from palm.engines.search.shrinking import Oracle
from palm.engines.search.sinks import with_an_ending, with_something_heard
from palm.engines.search.source_map import Place
from palm.engines.search.specimen import Specimen
from palm.engines.search.unmasking import with_a_length_for_null, with_one_cause
from palm.workbench import Deadline

_MOST_MUTANTS_HELD = 6
"""While shrinking. Each costs a run at every step, and the others are mostly caught all the same."""
_MOST_SETBACKS = 3
_LEAST_OVERTIME_SECONDS = 20


class Distiller:
    def __init__(self, laboratory: Laboratory, faults: Faults, entries: Sequence[Entry], bugs: Bugs) -> None:
        self._lab = laboratory
        self._bugs = bugs
        ordinary = (entry for entry in entries if entry.kind == EntryKind.ORDINARY and entry.in_focus)
        self._entries = [entry._replace(calls=with_an_ending(laboratory, entry.calls)) for entry in ordinary]
        bystanders = self._bystanders = Bystanders(laboratory)
        self._examiner = Examiner(laboratory, faults, bystanders, [entry.calls for entry in self._entries])
        hidden = bystanders.hidden
        self._edges = {edge for edge, place in laboratory.places.items() if place.function.id in hidden}
        self._caught = {mutant.number for mutant in faults.mutants if mutant.function in hidden}
        self._setbacks: Counter[int] = Counter()
        """By edge, and by a fault's number made negative."""

    def distil(self, differences: Sequence[tuple[Incident, Place]], deadline: Deadline) -> list[Specimen]:
        """Takes what shows the change first, and then the plainest entries.

        Past the deadline it shrinks in a hurry, then leaves out the faults, and then the entries that remain.
        """
        lab = self._lab
        overtime = max(deadline.remaining(), _LEAST_OVERTIME_SECONDS)
        for_faults, for_edges = (Deadline(deadline.remaining() + share * overtime) for share in (0.5, 1))
        ordinary = sorted(self._entries, key=lambda entry: lab.plainness.cost(entry.calls))
        attempt = self._bugs.result_of
        specimens = [specimen for difference in differences if (specimen := attempt(partial(self._pin, *difference)))]
        for is_last_resort in (False, True):
            postponed = []
            for entry in takewhile(lambda _: for_edges.remaining(), ordinary):
                lab.runtime.recycle_if_worn()
                outcome = lab.runtime.run(entry.calls, observe=False)
                if not is_last_resort and not self._is_ordinary_use(entry.calls, outcome):
                    postponed.append(entry)
                elif outcome.is_clean:
                    wanted = entry if for_faults.remaining() else entry._replace(caught=())
                    specimens += attempt(partial(self._specimens_from, wanted, outcome, deadline)) or []
            ordinary = postponed
        specimens = _without_redundant(without_echoes(self._bystanders, [one for one in specimens if _is_wanted(one)]))
        specimens = _with_checks_told_apart(lab, specimens)
        others = [one.calls for one in specimens if not one.appraisal.misuse and not one.appraisal.differing]
        for number, specimen in takewhile(lambda _: deadline.remaining(), enumerate(specimens)):
            specimens[number] = attempt(partial(self._unmasked, specimen, others)) or specimen
        return _with_relative_oddness(specimens)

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
        better = self._examiner.examine(
            calls, set(specimen.outcome.edges[-1]), set(), self._caught, specimen.appraisal.differing
        )
        if better is None or not _is_wanted(better) or better.appraisal.differing != specimen.appraisal.differing:
            return self._claim(specimen)
        return self._claim(better if better.caught >= specimen.caught else specimen)

    def _pin(self, incident: Incident, place: Place) -> Specimen | None:
        incident = as_a_direct_call(self._lab, incident, place.function)
        edges = {edge for edge in incident.edges if self._lab.places[edge].function == place.function}
        specimen = self._examiner.examine(incident.calls, edges, set(), self._caught, incident.key)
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
            asked_for = mutants & self._examiner.asked_for
            enough = partial(lab.runtime.first_that_holds, edges=edges, mutants=asked_for, suspicious=False)
            calls = with_a_second_item(lab, with_honest_options(lab, calls, enough), holds)
            calls = with_an_encoded_input(lab, with_a_dictionary(lab, calls, holds), holds)
            if specimen := self._examiner.examine(calls, edges, mutants, self._caught):
                specimens.append(self._claim(specimen))
            # What this entry cannot give steadily is left to the others.
            taken = [own - edges for own in taken]
            catchable -= mutants

    def _of_one_function(self, numbers: set[int]) -> set[int]:
        ordered = [self._examiner.mutants[number] for number in sorted(numbers)]
        return {mutant.number for mutant in ordered[:_MOST_MUTANTS_HELD] if mutant.function == ordered[0].function}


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

    Misuse makes nothing needless, and neither does a test that is odder.
    """
    rivals: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for number, specimen in enumerate(specimens):
        for edge in () if specimen.appraisal.misuse else specimen.edges:
            rivals[edge][number] = specimen.oddness

    def has_a_rival(number: int, edge: int) -> bool:
        return any(other != number and oddness <= rivals[edge][number] for other, oddness in rivals[edge].items())

    kept = []
    for number, specimen in enumerate(specimens):
        if specimen.caught or specimen.appraisal.misuse or not all(has_a_rival(number, one) for one in specimen.edges):
            kept.append(specimen)
            continue
        for edge in specimen.edges:
            del rivals[edge][number]
    return kept
