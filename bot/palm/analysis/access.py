"""Whether a public caller reaches each function, and white-box access for those that none does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from palm.analysis.declarations import Declared
from palm.domain.api import Body, Callable, Type
from palm.domain.function import Function, Shim, Unreached

NO_ACCESS_CONTROL = "-fno-access-control"
WRAPPER_PREFIX = "exposed_"


class CallGraph:
    def __init__(self, bodies: Iterable[Body]) -> None:
        self._callees = {body.id: body.callees for body in bodies}
        self._callers: dict[str, list[str]] = defaultdict(list)
        for caller, callees in self._callees.items():
            for callee in callees:
                self._callers[callee].append(caller)

    def below(self, functions: Iterable[str]) -> list[str]:
        return _closure(functions, self._callees)

    def above(self, functions: Iterable[str]) -> list[str]:
        """The functions and all that lead to them, nearest first."""
        return _closure(functions, self._callers)


def _closure(start: Iterable[str], edges: Mapping[str, Sequence[str]]) -> list[str]:
    found = list(dict.fromkeys(start))
    seen = set(found)
    for node in found:
        found += [other for other in edges.get(node, ()) if other not in seen]
        seen.update(edges.get(node, ()))
    return found


def is_public(declared: Declared) -> bool:
    return declared.wrapper is None and declared.callable.access == "public"


@dataclass
class Access:
    """The callables that a test may use, with what it takes to use them."""

    callables: list[Callable]
    bodies: list[Body] = field(default_factory=list)
    shims: list[Shim] = field(default_factory=list)
    flags: tuple[str, ...] = ()

    @classmethod
    def to_public(cls, declared: Iterable[Declared]) -> "Access":
        """A fake must override private virtual methods too, and may call a protected constructor."""
        return cls(
            [
                each.callable
                for each in declared
                if is_public(each)
                or each.callable.virtual
                or (each.callable.kind, each.callable.access) == ("constructor", "protected")
            ]
        )

    def expose(self, declared: Declared) -> None:
        hidden = declared.callable
        if not declared.wrapper:
            self.callables = [each for each in self.callables if each != hidden]
            self.callables.append(hidden.model_copy(update={"access": "public"}))
            self.flags = (NO_ACCESS_CONTROL,)
            return
        stem = WRAPPER_PREFIX + re.sub(r"\W", "", hidden.name.rpartition("::")[2])
        taken = {each.name for each in self.callables}
        name = next(name for name in chain([stem], (f"{stem}_{number}" for number in count(2))) if name not in taken)
        self.shims.append(
            Shim(unit=declared.unit.id, text=declared.wrapper.replace("$(", f"{name}("), function=hidden.id)
        )
        self.bodies.append(Body(id=name, callees=(hidden.id,)))
        self.callables.append(
            Callable(
                id=name,
                name=name,
                kind="function",
                parameters=tuple(each.model_copy(update={"has_default": False}) for each in hidden.parameters),
                result=hidden.result,
                c_linkage=True,
                symbol=name,
                comment=hidden.comment,
            )
        )


def plan_access(
    functions: Sequence[Function], declared: Sequence[Declared], graph: CallGraph, entries: Iterable[str], mode: str
) -> tuple[list[Declared], list[Unreached]]:
    """What to expose, given the functions that a test can enter by, and which functions have no way in even so."""
    exposable: dict[str, Declared] = {}
    for each in declared:
        if not is_public(each) and each.wrapper != "" and all(map(_is_passable, _types_of(each.callable))):
            exposable.setdefault(each.callable.id, each)
    reached = set(graph.below(entries))
    exposed: dict[str, Declared] = {}
    unreached = []
    for function in functions:
        if mode == "always" and function.id in exposable:
            way_in: str | None = function.id
        elif function.id in reached:
            continue
        else:
            way_in = next((caller for caller in graph.above([function.id]) if caller in exposable), None)
        if way_in and mode != "never":
            exposed[way_in] = exposable[way_in]
        else:
            why = "white-box access is switched off" if way_in else "a test cannot name it or its types"
            unreached.append(Unreached(function=function.id, reason=f"no public function calls it, and {why}"))
    return list(exposed.values()), unreached


def _types_of(function: Callable) -> list[Type]:
    return [function.result, *(parameter.type for parameter in function.parameters)]


def _is_passable(passed: Type) -> bool:
    return passed.kind != "other" and (passed.element is None or _is_passable(passed.element))
