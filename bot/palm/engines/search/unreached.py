"""Say why the search has no test for a function."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mode

from palm.domain.function import Function, Unreached
from palm.domain.mutant import Assertion
from palm.engines.search.catalog import Catalog
from palm.engines.search.harness import Harness
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Operation
from palm.engines.search.runtime import Entry, EntryKind

Executed = Mapping[str, Sequence[Assertion | None]]
"""By a function's id, for each sequence that ran it, the assertion that it broke."""


def find_executed(lab: Laboratory, entries: Sequence[Entry]) -> Executed:
    executed = defaultdict(list)
    for calls in (entry.calls for entry in entries if entry.in_focus and entry.kind == EntryKind.ORDINARY):
        taken, broken = lab.runtime.run(calls, observe=False).edges, lab.broken_assertion(calls)
        for function in {lab.places[edge].function.id for edges in taken for edge in edges}:
            executed[function].append(broken)
    return executed


def explain_unreached(
    catalog: Catalog, harness: Harness | None, functions: Sequence[Function], executed: Executed
) -> list[Unreached]:
    return [Unreached(function=f.id, reason=_reason(catalog, harness, f, executed.get(f.id, ()))) for f in functions]


def _reason(catalog: Catalog, harness: Harness | None, function: Function, runs: Sequence[Assertion | None]) -> str:
    bodies = (catalog.graph.bodies.get(id) for id in catalog.graph.below([function.id]))
    if not runs and any(body and body.touches_hardware for body in bodies):
        return "needs hardware: it reads or writes a fixed address"
    if runs and all(runs) and (broken := mode(runs)):
        return f"each input that ran it breaks an assertion, such as `{broken.text}` at {broken.path}:{broken.line}"
    if runs:
        return "it ran, but only through misuse, with a leak or a misaligned access, or with no steady effect to check"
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
