"""Everything needed to run and study sequences for one subject."""

from dataclasses import dataclass
from functools import cached_property

from palm.domain.mutant import Assertion
from palm.engines.search.catalog import Catalog
from palm.engines.search.outcome import Fault, Outcome
from palm.engines.search.plainness import Plainness
from palm.engines.search.runtime import HEAD, Runtime
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.shrinking import Shrinker
from palm.engines.search.source_map import Place, SourceMap

_EPOCHS = 2
_EPOCHS_WITH_CHANCE = 24
"""Enough that a coin does not fall the same way in all."""


@dataclass(frozen=True)
class Laboratory:
    """`places` has an entry for each edge in scope, on either side. `maps` has the head's, then any base's."""

    catalog: Catalog
    runtime: Runtime
    plainness: Plainness
    shrinker: Shrinker
    places: dict[int, Place]
    maps: tuple[SourceMap, ...]
    releasers: list[int]
    assertions: dict[int, Assertion]

    @property
    def has_base(self) -> bool:
        return len(self.maps) > 1

    @cached_property
    def covers_whole_files(self) -> bool:
        return any(place.function.cause == "requested" for place in self.places.values())

    def seen_before(self, calls: Calls) -> dict[str, Datum]:
        """What the last call starts from."""
        seen = self.runtime.run(calls[:-1]).seen if len(calls) > 1 else {}
        if not self.catalog.operations[calls[-1].operation].rebinds:
            return seen
        old, new = f"p{calls[-1].arguments[0]}.", f"p{len(calls) - 1}."
        return {new + key.removeprefix(old) if key.startswith(old) else key: value for key, value in seen.items()}

    def broken_assertion(self, calls: Calls) -> Assertion | None:
        """One that the project's build leaves out, and on which its debug build would stop."""
        outcome = self.runtime.run(calls, observe=False, asserting=True) if self.assertions else None
        return self.assertions.get(outcome.failed_assertion) if outcome and outcome.fault == Fault.ASSERTION else None

    def without_broken_assertions(self, calls: Calls, seen: dict[str, Datum]) -> dict[str, Datum]:
        """Leaves out the getters that a debug build would stop in."""
        checked = self.runtime.run(calls, asserting=True) if self.assertions else None
        if checked is None or not checked.failed_assertion:
            return seen
        return {key: value for key, value in seen.items() if key in checked.seen}

    def steady(self, calls: Calls, first: Outcome, side: int = HEAD) -> dict[str, Datum]:
        """What `first` saw that is the same at another time, at other addresses, and straight after a first run."""
        self.runtime.run(calls, side, observe=False)
        epochs = range(1, 1 + (_EPOCHS_WITH_CHANCE if first.used_chance else _EPOCHS))
        again = [self.runtime.run(calls, side, epoch=epoch, keep_globals=True) for epoch in epochs]
        if any(outcome.fault != Fault.NONE and not first.fault_in_teardown for outcome in again):
            return {}
        return {
            key: value for key, value in first.seen.items() if all(outcome.shows({key: value}) for outcome in again)
        }
