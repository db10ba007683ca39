"""Rows that give no access to their elements by place: queues, stacks and initialiser lists."""

from dataclasses import dataclass

from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import unique_name
from palm.engines.search.shapes.containers import Elements, member


@dataclass
class Queue(Elements):
    """A queue, stack or priority queue. An argument is in the order of pushing, an observation in that of popping."""

    def __post_init__(self) -> None:
        super().__post_init__()
        # It is read by emptying a copy.
        self.readable &= "std::unique_ptr" not in self.type.canonical

    @property
    def _next(self) -> str:
        return "front()" if self.type.template == "std::queue" else "top()"

    def build(self, source: str) -> str:
        made = unique_name("made", source)
        return (
            f"[&] {{ {self.type.spelling} {made}; {self._each(source, f'{made}.push(@element);')} return {made}; }}()"
        )

    def emit(self, expression: str) -> str:
        rest = unique_name("rest", expression)
        each = self.element.emit(f"{rest}.{self._next}")
        return (
            f"palm_open(); for (auto {rest} = {expression}; !{rest}.empty(); {rest}.pop()) {{ {each} }} palm_close();"
        )

    def declare(self, value: Datum, script: Script, name: str, *, const: bool) -> str:
        return self._declare_one_by_one(value, script, name, "push")

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"std::move({self.declare(value, script, name, const=False)})"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if not seen:
            script.expect(script.framework.true, member(expression, "empty()"))
            return
        script.expect(script.framework.require_equal, member(expression, "size()"), f"{len(seen)}u")
        self.element.check(member(expression, self._next), seen[0], script)
        if self.type.template == "std::queue" and len(seen) > 1:
            self.element.check(member(expression, "back()"), seen[-1], script)


@dataclass
class InitialiserList(Elements):
    def __post_init__(self) -> None:
        super().__post_init__()
        self.readable = False

    def build(self, source: str) -> str:
        return self._build_view(source, f"palm_thunk::as_list<{self.type.spelling}>")

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return (self.type.spelling if typed else "") + self.braces(value, script, name)
