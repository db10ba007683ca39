"""Who calls whom among the project's functions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from palm.domain.api import Api


class CallGraph:
    def __init__(self, api: Api) -> None:
        self.bodies = {body.id: body for body in api.bodies}
        self._callees = {body.id: body.callees for body in api.bodies}
        self._callers: dict[str, list[str]] = defaultdict(list)
        self._below: dict[tuple[str, ...], dict[str, int]] = {}
        for body in api.bodies:
            for callee in body.callees:
                self._callers[callee].append(body.id)

    def below(self, ids: Iterable[str]) -> dict[str, int]:
        """These functions and all that they call, nearest first, each with its distance."""
        key = tuple(ids)
        if key not in self._below:
            self._below[key] = _distances(key, self._callees)
        return self._below[key]

    def above(self, ids: Iterable[str]) -> dict[str, int]:
        """These functions and all that call them."""
        return _distances(ids, self._callers)


def _distances(start: Iterable[str], edges: Mapping[str, Sequence[str]]) -> dict[str, int]:
    distances = dict.fromkeys(start, 0)
    queue = list(distances)
    for current in queue:
        for neighbour in edges.get(current, ()):
            if neighbour not in distances:
                distances[neighbour] = distances[current] + 1
                queue.append(neighbour)
    return distances
