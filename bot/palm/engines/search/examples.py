"""The other texts that the search gave to a function, for telling whether a test's own text matters."""

from collections import defaultdict
from collections.abc import Iterable

from palm.engines.search.plainness import is_legible
from palm.engines.search.sequence import Calls
from palm.engines.search.shapes.spoken_texts import describe_text

_MOST = 80


class Examples:
    def __init__(self, corpus: Iterable[Calls]) -> None:
        self._texts: dict[tuple[int, int], set[bytes]] = defaultdict(set)
        for call in (call for calls in corpus for call in calls):
            for place, value in enumerate(call.arguments):
                if isinstance(value, bytes) and value and is_legible(value):
                    self._texts[call.operation, place].add(value)

    def unlike(self, operation: int, place: int, text: bytes) -> list[bytes]:
        """Short ones first, and each of another kind."""
        ordered = sorted(self._texts.get((operation, place), ()), key=lambda one: (len(one), one), reverse=True)
        by_kind = {describe_text(one): one for one in ordered}
        by_kind.pop(describe_text(text), None)
        return sorted(by_kind.values(), key=len)[:_MOST]
