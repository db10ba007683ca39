"""What holds one thing or another: optionals, pointers to one value, variants and `std::expected`."""

from dataclasses import dataclass

from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, item
from palm.engines.search.shapes.containers import member, postfix


@dataclass
class Pointee(Shape):
    """One value behind a `*`, or none. It is wrapped in a tuple, as it may itself be absent."""

    inner: Shape

    def __post_init__(self) -> None:
        self.readable = self.inner.readable

    def emit(self, expression: str) -> str:
        return f"if ({expression}) {{ {self._emit_present(expression)} }} else {{ palm_emit_null(); }}"

    def _emit_present(self, expression: str) -> str:
        return f"palm_open(); {self.inner.emit(f'*{postfix(expression)}')} palm_close();"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        self._check_presence(expression, script, is_present=seen is not None)
        if seen is not None:
            self.inner.check(f"*{postfix(expression)}", seen[0], script)

    def _check_presence(self, expression: str, script: Script, *, is_present: bool) -> None:
        if is_present:
            script.require_not_null(expression)
        else:
            script.expect(script.framework.equal, expression, "nullptr")

    def show(self, seen: Datum) -> str:
        if seen is None:
            return "null" if self.type.kind == "pointer" else "nothing"
        return self.inner.show(seen[0])


@dataclass
class Found(Pointee):
    """A result that points at one value, or is null."""

    def _emit_present(self, expression: str) -> str:
        is_readable = f"palm_is_readable({expression}, sizeof *{expression})"
        return f"if ({is_readable}) {{ {super()._emit_present(expression)} }} else {{ palm_emit_unusable(); }}"

    def expected(self, seen: Datum, script: Script) -> str | None:
        return "nullptr" if seen is None else None

    def describe(self, value: Datum) -> str:
        return "is null" if value is None else "is match"


@dataclass
class Maybe(Pointee):
    """An optional or a smart pointer."""

    @property
    def _is_optional(self) -> bool:
        return self.type.template == "std::optional"

    def build(self, source: str) -> str:
        inner = self.inner.build(item(source, 0))
        present = inner if self._is_optional else f"new {self.inner.type.spelling}({inner})"
        return f"(palm_is_null({source}) ? {self.type.spelling}() : {self.type.spelling}({present}))"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        if value is None:
            return f"{self.type.spelling}()" if typed else "std::nullopt" if self._is_optional else "nullptr"
        inner = self.inner.literal(value[0], script, name, typed=typed or not self.inner.inline)
        if self._is_optional:
            return f"{self.type.spelling}({inner})" if typed else inner
        maker = "make_unique" if "unique" in self.type.template else "make_shared"
        return f"std::{maker}<{self.inner.type.spelling}>({inner})"

    def _check_presence(self, expression: str, script: Script, *, is_present: bool) -> None:
        if self._is_optional:
            framework = script.framework
            script.expect(framework.require_true if is_present else framework.false, member(expression, "has_value()"))
        else:
            super()._check_presence(expression, script, is_present=is_present)

    def describe(self, value: Datum) -> str:
        return "is absent" if value is None else self.inner.describe(value[0])


@dataclass
class Variant(Shape):
    alternatives: tuple[Shape, ...]

    def __post_init__(self) -> None:
        self.readable = all(alternative.readable for alternative in self.alternatives)

    def build(self, source: str) -> str:
        cases = " ".join(
            f"case {index}: return {self.type.spelling}(std::in_place_index<{index}>, {shape.build(item(source, 1))});"
            for index, shape in enumerate(self.alternatives)
        )
        return f"[&] {{ switch (palm_integer({item(source, 0)})) {{ default: {cases} }} }}()"

    def emit(self, expression: str) -> str:
        index = member(expression, "index()")
        cases = " ".join(
            f"if ({index} == {number}) {{ {shape.emit(f'std::get<{number}>({expression})')} }}"
            for number, shape in enumerate(self.alternatives)
        )
        return f"palm_open(); palm_emit_integer({index}); {cases} palm_close();"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"{self.type.spelling}({self.alternatives[value[0]].literal(value[1], script, name, typed=True)})"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        shape = self.alternatives[seen[0]]
        script.expect(script.framework.require_true, f"std::holds_alternative<{shape.type.spelling}>({expression})")
        shape.check(f"std::get<{shape.type.spelling}>({expression})", seen[1], script)

    def show(self, seen: Datum) -> str:
        return self.alternatives[int(seen[0])].show(seen[1])

    def describe(self, value: Datum) -> str:
        return self.alternatives[int(value[0])].describe(value[1])


@dataclass
class Expected(Shape):
    """A `std::expected` that a test reads. `value` is None for `void`."""

    value: Shape | None
    error: Shape

    def __post_init__(self) -> None:
        self.readable = self.error.readable and (self.value is None or self.value.readable)

    def emit(self, expression: str) -> str:
        value = self.value.emit(f"*{postfix(expression)}") if self.value else "palm_emit_null();"
        error = self.error.emit(member(expression, "error()"))
        held = f"if ({expression}) {{ palm_emit_integer(1); {value} }} else {{ palm_emit_integer(0); {error} }}"
        return f"palm_open(); {held} palm_close();"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        has_value = member(expression, "has_value()")
        script.expect(script.framework.require_true, has_value if seen[0] else f"!{has_value}")
        if not seen[0]:
            self.error.check(member(expression, "error()"), seen[1], script)
        elif self.value:
            self.value.check(f"*{postfix(expression)}", seen[1], script)

    def show(self, seen: Datum) -> str:
        if not seen[0]:
            return f"the error {self.error.show(seen[1])}"
        return self.value.show(seen[1]) if self.value else "success"

    def describe(self, value: Datum) -> str:
        if not value[0]:
            return f"is error {self.error.describe(value[1]).removeprefix('is ')}"
        return self.value.describe(value[1]) if self.value else "is success"
