"""The other texts that the search gave to a function, for telling whether a test's own text matters."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from palm.engines.search.plainness import is_legible
from palm.engines.search.sequence import Calls
from palm.engines.search.shapes.spoken_texts import describe_text

_MOST = 80


class Examples:
    def __init__(self, corpus: Iterable[Calls]) -> None:
        self._texts: dict[tuple[int, int], set[bytes]] = defaultdict(set)
        self._by_kind = cache(self._shortest_of_each_kind)
        for call in (call for calls in corpus for call in calls):
            for place, value in enumerate(call.arguments):
                if isinstance(value, bytes) and value and is_legible(value):
                    self._texts[call.operation, place].add(value)

    def unlike(self, operation: int, place: int, text: bytes) -> list[bytes]:
        """Short ones first, and each of another kind."""
        own = describe_text(text)
        return sorted((one for kind, one in self._by_kind(operation, place).items() if kind != own), key=len)[:_MOST]

    def _shortest_of_each_kind(self, operation: int, place: int) -> dict[str, bytes]:
        ordered = sorted(self._texts.get((operation, place), ()), key=lambda one: (len(one), one), reverse=True)
        return {describe_text(one): one for one in ordered}
