"""A struct that a caller hands to an init function may hold anything. Zeros would hide a field that it forgets."""

from palm.engines.search.catalog import Catalog
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import same
from palm.engines.search.runtime import HEAD
from palm.engines.search.sequence import Calls, Datum, with_argument


def with_zeroed_storage(catalog: Catalog, calls: Calls) -> Calls:
    for index, call in enumerate(calls):
        handout = catalog.operations[call.operation].handout
        if handout and handout[1].is_storage and call.arguments[handout[0]]:
            calls = with_argument(calls, index, (handout[0],), 0)
    return calls


def without_stale_values(lab: Laboratory, calls: Calls, seen: dict[str, Datum], side: int = HEAD) -> dict[str, Datum]:
    """What depends on the struct's earlier content is nothing to assert on."""
    if (zeroed := with_zeroed_storage(lab.catalog, calls)) == calls:
        return seen
    plain = lab.runtime.run(zeroed, side).seen
    return {key: value for key, value in seen.items() if key in plain and same(value, plain[key])}
