"""Pick few tests that together add all that the candidates add. Nothing here knows what a gain is."""

import heapq
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

QUOTAS = (1, 9, None)
"""Every function gets one test before any gets a second, and up to nine before any gets a tenth."""


@dataclass(frozen=True, eq=False)
class Offer:
    function: str
    gains: frozenset[Hashable]
    cost: float
    """Of reading it. Equal offers are taken in the order given."""


def cover(offers: Sequence[Offer], worth: Mapping[Hashable, int], most: int | None) -> list[Offer]:
    """The most valuable first. Each has a gain that no other in the result has."""
    chosen = _without_redundant(_greedy(offers, worth, (None,)))
    chosen = _without_redundant(_with_cheaper(chosen, offers))
    return _greedy(chosen, worth, QUOTAS)[:most]


def _greedy(offers: Sequence[Offer], worth: Mapping[Hashable, int], quotas: Sequence[int | None]) -> list[Offer]:
    """What an offer adds only shrinks, so one that still leads after a recount is the best."""
    chosen: list[Offer] = []
    gained: set[Hashable] = set()
    served: Counter[str] = Counter()

    def entry(index: int) -> tuple[float, int]:
        return -sum(worth[gain] for gain in offers[index].gains - gained) / offers[index].cost, index

    for quota in quotas:
        heap = sorted(map(entry, range(len(offers))))
        while heap:
            best = entry(heapq.heappop(heap)[1])
            offer = offers[best[1]]
            if best[0] == 0 or (quota and served[offer.function] >= quota):
                continue
            if heap and best > heap[0]:
                heapq.heappush(heap, best)
            else:
                chosen.append(offer)
                gained |= offer.gains
                served[offer.function] += 1
    return chosen


def _without_redundant(chosen: Sequence[Offer]) -> list[Offer]:
    holders = Counter(gain for offer in chosen for gain in offer.gains)
    dropped = set()
    for offer in sorted(chosen, key=lambda offer: offer.cost)[::-1]:
        if all(holders[gain] > 1 for gain in offer.gains):
            holders.subtract(offer.gains)
            dropped.add(offer)
    return [offer for offer in chosen if offer not in dropped]


def _with_cheaper(chosen: Sequence[Offer], offers: Sequence[Offer]) -> list[Offer]:
    """A long test often wins early for its breadth, and ends up being needed for one thing that a short one does."""
    holders = Counter(gain for offer in chosen for gain in offer.gains)
    cheapest_first = sorted(offers, key=lambda offer: offer.cost)
    result = []
    for offer in chosen:
        needed = {gain for gain in offer.gains if holders[gain] == 1}
        if needed:
            result.append(next(other for other in cheapest_first if needed <= other.gains))
            holders.update(result[-1].gains)
        holders.subtract(offer.gains)
    return result
