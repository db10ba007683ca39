"""How a test gets to a function: the public calls that lead there, and what makes and reads the objects they take."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, zip_longest

from palm.domain.api import Api, Callable, Type
from palm.domain.function import Function

_MOST_NAMES = 3
_MOST_OVERLOADS = 3
_MOST_MAKERS = 6
_RELEASES = ("delete", "free", "destroy", "close")


class WayIn:
    def __init__(self, api: Api, function: Function) -> None:
        self._function = function
        self._records = {record.name: record for record in api.records}
        self._public_headers = {header.path for header in api.headers if header.public}
        self._callables = [each for each in api.callables if each.access == "public" and not each.deprecated]
        self._callee_of = _towards(api, function.id)
        self.entries = self._entries()
        """The function itself where users can call it, and otherwise its nearest and its simplest public callers."""

    def route(self) -> list[str]:
        """The ids from the first entry down to the function."""
        steps = [entry.id for entry in self.entries[:1]]
        while steps and steps[-1] != self._function.id:
            steps.append(self._callee_of[steps[-1]])
        return steps

    def helpers(self) -> list[Callable]:
        """Most useful first: makers and releasers of the entries' objects, then their other functions in turn."""
        wanted = list(dict.fromkeys(name for entry in self.entries for name in self._objects_of(entry)))
        makers = [maker for name in wanted for maker in islice(self._makers(name), _MOST_MAKERS)]
        needed = (name for maker in makers for name in self._objects_of(maker))
        wanted = list(dict.fromkeys([*wanted, *needed]))
        makers += [maker for name in wanted for maker in islice(self._makers(name), 2)]
        users = [sorted(self._users(name), key=self._usefulness) for name in wanted]
        releasers = [user for own in users for user in own[:2] if _releases(user)]
        ranked = [*releasers, *makers, *(user for rank in zip_longest(*users) for user in rank if user)]
        # A twin that differs only in `const`, or an override, tells nothing new.
        distinct: dict[object, Callable] = {}
        for each in (*self.entries, *ranked):
            if each in self.entries or (self._is_for_users(each) and "operator=" not in each.name):
                distinct.setdefault((_own_name(each.name), each.parameters), each)
        return [each for each in distinct.values() if each not in self.entries]

    def _entries(self) -> tuple[Callable, ...]:
        by_id = {each.id: each for each in reversed(self._callables)}
        reaching = [by_id[id] for id in self._callee_of if id in by_id]
        reaching = [each for each in reaching if self._is_for_users(each)] or reaching
        if reaching and reaching[0].id == self._function.id:
            return (reaching[0],)
        simplest = sorted(reaching, key=self._effort)[:1]
        names = list(dict.fromkeys(each.name for each in (*reaching[: _MOST_NAMES - 1], *simplest, *reaching)))
        del names[_MOST_NAMES:]
        overloads = (sorted((each for each in reaching if each.name == name), key=self._effort) for name in names)
        return tuple(each for own in overloads for each in own[:_MOST_OVERLOADS])

    def _is_for_users(self, callable: Callable) -> bool:
        return callable.header in self._public_headers

    def _effort(self, callable: Callable) -> int:
        """Roughly how many objects a test has to build before it can make this call."""
        taken = [self._record_in(each.type) for each in callable.parameters if not each.has_default]
        owner = callable.owner if callable.kind == "method" else ""
        has_constructor = any(each.kind == "constructor" and each.owner == owner for each in self._callables)
        return 2 * sum(map(bool, taken)) + (0 if not owner else 1 if has_constructor else 2)

    def _record_in(self, type: Type) -> str:
        name = (type.element or type).canonical
        return name if name in self._records and self._records[name].header else ""

    def _objects_of(self, callable: Callable) -> Iterator[str]:
        types = (*(parameter.type for parameter in callable.parameters), callable.result)
        return filter(None, (callable.owner, *map(self._record_in, types)))

    def _makers(self, name: str) -> Iterator[Callable]:
        kinds = {name, *(record.name for record in self._records.values() if name in record.bases)}
        makers = (
            each
            for each in self._callables
            if (each.owner if each.kind == "constructor" else self._record_in(each.result)) in kinds
            and not (each.kind == "method" and (each.owner in kinds or not each.parameters))
            and all(self._record_in(parameter.type) != name for parameter in each.parameters)
        )
        ranked = sorted(makers, key=lambda each: (self._effort(each), not _takes_one_text(each), len(each.name)))
        return iter(ranked)

    def _users(self, name: str) -> Iterator[Callable]:
        kinds = (name, *(self._records[name].bases if name in self._records else ()))
        for each in self._callables:
            first = each.owner or next((self._record_in(parameter.type) for parameter in each.parameters), "")
            if first in kinds and each.kind in ("method", "function"):
                yield each

    def _usefulness(self, callable: Callable) -> tuple[bool, bool, int]:
        """One that shares a word with the function is likely its counterpart, and a short name the everyday one."""
        is_related = not _words(callable.name).isdisjoint(_words(self._function.name))
        return not _releases(callable), not (is_related or _takes_one_text(callable)), len(_own_name(callable.name))


def _own_name(name: str) -> str:
    return name.rpartition("::")[2]


def _words(name: str) -> set[str]:
    """Without the first, which is a verb or the library's prefix."""
    return {word.lower() for word in re.findall(r"[A-Za-z][a-z]{3,}", _own_name(name))[1:]}


def _towards(api: Api, target: str) -> dict[str, str]:
    """For each function that leads to the target, nearest first, the next one on the way."""
    callers: defaultdict[str, list[str]] = defaultdict(list)
    for body in api.bodies:
        for callee in body.callees:
            callers[callee].append(body.id)
    steps, queue = {target: target}, [target]
    for reached in queue:
        fresh = [caller for caller in callers[reached] if caller not in steps]
        steps |= dict.fromkeys(fresh, reached)
        queue += fresh
    return steps


def _takes_one_text(callable: Callable) -> bool:
    """Such as a parser, which can make an object of any shape in one line."""
    required = [each.type for each in callable.parameters if not each.has_default]
    return len(required) == 1 and "char" in required[0].canonical


def _releases(callable: Callable) -> bool:
    return callable.kind == "function" and len(callable.parameters) == 1 and callable.name.lower().endswith(_RELEASES)
