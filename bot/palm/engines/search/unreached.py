"""Say why the search has no test for a function."""

from collections.abc import Sequence, Set

from palm.domain.function import Function, Unreached
from palm.engines.search.catalog import Catalog
from palm.engines.search.harness import Harness
from palm.engines.search.operations import Operation


def explain_unreached(
    catalog: Catalog, harness: Harness | None, functions: Sequence[Function], executed: Set[str]
) -> list[Unreached]:
    """`executed` holds the ids of the functions that some sequence ran, though none made a test."""
    return [Unreached(function=f.id, reason=_reason(catalog, harness, f, f.id in executed)) for f in functions]


def _reason(catalog: Catalog, harness: Harness | None, function: Function, was_executed: bool) -> str:
    bodies = (catalog.graph.bodies.get(id) for id in catalog.graph.below([function.id]))
    if not was_executed and any(body and body.touches_hardware for body in bodies):
        return "needs hardware: it reads or writes a fixed address"
    if was_executed:
        return "it ran, but only through misuse, with a leak, or with no steady effect to check"
    callers = catalog.graph.above([function.id])
    ways_in = {index: op for index, op in enumerate(catalog.operations) if op.callable and op.callable.id in callers}
    if not ways_in:
        obstacle = next((catalog.obstacles[id] for id in callers if id in catalog.obstacles), None)
        return obstacle or "no public function calls it"
    usable = [operation for index, operation in ways_in.items() if harness is None or index in harness.usable]
    if harness and not usable:
        index, operation = next(iter(ways_in.items()))
        return (
            f"a call of `{operation.name}` does not compile: {harness.errors.get(index, 'its types are out of reach')}"
        )
    missing = [_missing_type(catalog, operation) for operation in usable]
    if all(missing):
        return f"palm found no way to make a `{missing[0]}`"
    return "no input that palm tried gets there and returns"


def _missing_type(catalog: Catalog, operation: Operation) -> str:
    for wanted in operation.domain.object_types():
        if not any(catalog.gives(other, wanted) and other is not operation for other in catalog.operations):
            return catalog.types[wanted].name
    return ""
