"""Functions that are in scope only because they call an edited one. Their own cases are beside the point."""

from collections.abc import Iterable

from palm.analysis.paths import is_header
from palm.engines.search.laboratory import Laboratory


class Bystanders:
    def __init__(self, lab: Laboratory) -> None:
        functions = {place.function.id: place.function for place in lab.places.values()}
        edited = [id for id, function in functions.items() if function.cause in ("edited", "added")]
        # A function in a source file brings no caller into scope, so that caller uses something else that changed.
        callers = lab.catalog.graph.above(id for id in edited if is_header(functions[id].path))
        public = {one.callable.id for one in lab.catalog.operations if one.callable and not one.oddness}
        self.ids = {id for id, function in functions.items() if function.cause == "uses_change" and id in callers}
        self.edited_edges = {edge for edge, place in lab.places.items() if place.function.id in edited}
        self.hidden = self.ids - public
        """No test is about these. The edited function's own tests pass through them."""

    def misses_the_edit(self, function: str, edges: Iterable[int]) -> bool:
        return function in self.ids and self.edited_edges.isdisjoint(edges)
