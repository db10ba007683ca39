"""Find the changed function and line that an incident is down to."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from palm.engines.search.incidents import Incident, classify
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome
from palm.engines.search.runtime import BASE, HEAD
from palm.engines.search.sequence import Calls
from palm.engines.search.source_map import Place

_MOST_CONTROLS = 300


class Blame:
    """`controls` are ordinary sequences. A changed line that those take with no effect is an unlikely cause."""

    def __init__(self, laboratory: Laboratory, controls: Sequence[Calls]) -> None:
        self._lab = laboratory
        self._controls = controls[:_MOST_CONTROLS]

    def place(self, incident: Incident) -> Place | None:
        lab = self._lab
        if incident.kind == "crash":
            place = next(iter(self._stack(incident.head, HEAD)), None)
            body = lab.catalog.graph.bodies.get(place.function.id) if place else None
            # Changed code may also leave an object in a state that other code then trips over.
            if place or not incident.base_is_clean:
                return None if body and body.touches_hardware else place
        edges = incident.edges
        if incident.kind == "fixed_crash" and incident.base:
            for frame in self._stack(incident.base, BASE):
                if own := [edge for edge in edges if lab.places[edge].function.id == frame.function.id]:
                    edges = own
                    break
        if not edges:
            return None
        place = lab.places[min(reversed(edges), key=lambda edge: self._innocence(edge, edges))]
        changed = place.function.changed_lines
        return (
            place if place.is_changed else Place(place.function, changed[0] if changed else place.function.first_line)
        )

    def _innocence(self, edge: int, taken: Sequence[int]) -> tuple[bool, bool, int, bool, int]:
        """A new function has no behaviour of its own to differ from, and a caller only passes on its callee's."""
        place = self._lab.places[edge]
        below = self._lab.catalog.graph.below([place.function.id])
        callees = len({function for other in taken if (function := self._lab.places[other].function.id) in below})
        ran_changed_line = any(
            self._lab.places[other].function == place.function and self._lab.places[other].is_changed for other in taken
        )
        return (
            place.function.cause == "added",
            not place.is_changed and ran_changed_line,
            self._harmless_runs[edge],
            place.function.cause == "uses_change",
            callees,
        )

    @cached_property
    def _harmless_runs(self) -> Counter[int]:
        runs = (
            self._lab.runtime.run(calls, observe=False) for calls in self._controls if not classify(self._lab, calls)
        )
        return Counter(edge for outcome in runs for edges in outcome.edges[-1:] for edge in edges)

    def _stack(self, outcome: Outcome, side: int) -> list[Place]:
        # A return address lies just past its call.
        return [place for place in self._lab.maps[side].places([max(at - 1, 0) for at in outcome.stack]) if place]
