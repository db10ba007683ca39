"""Tell a refusal that the code in scope brings about from one that only passes through it."""

from collections.abc import Sequence
from functools import cache

from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome
from palm.engines.search.refusals import is_refused, reports_an_error
from palm.engines.search.sequence import Calls


class AcceptedPaths:
    """What the code in scope does in those calls of the corpus that are not refused."""

    def __init__(self, lab: Laboratory, corpus: Sequence[Calls]) -> None:
        self._lab = lab
        self._corpus = corpus
        self._steps_through = cache(self._collect)

    def fails_elsewhere(self, calls: Calls, outcome: Outcome) -> bool:
        """Whether its last call gives an error code, though the code in scope does only what it does on success.

        A plain null or `false` needs no such test: a fault can change it only by letting the call succeed.
        """
        if not reports_an_error(self._lab, calls, outcome.seen) or not outcome.edges[-1]:
            return False
        return _steps(outcome) <= self._steps_through(self._name_of(calls))

    def _collect(self, name: str) -> frozenset[tuple[str, int]]:
        lab = self._lab
        runs = ((one, lab.runtime.run(one, observe=False)) for one in self._corpus if self._name_of(one) == name)
        accepted = (outcome for one, outcome in runs if outcome.is_clean and not is_refused(lab, one, outcome.seen))
        return frozenset(step for outcome in accepted for step in _steps(outcome))

    def _name_of(self, calls: Calls) -> str:
        return self._lab.catalog.operations[calls[-1].operation].name


def _steps(outcome: Outcome) -> set[tuple[str, int]]:
    """A comparison whose value is only returned has no edge of its own."""
    edges = (("edge", edge) for own in outcome.edges[-1:] for edge in own)
    return {*edges, *(("decision", decision) for own in outcome.decisions[-1:] for decision in own)}
