"""Values that are passed by pointer or reference, and pointers that may be null."""

from dataclasses import dataclass

from palm.engines.search.declarations import declaration
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, Written, kept


@dataclass
class Null(Shape):
    """A pointer for which there is nothing better, such as a callback's context."""

    inline = True

    def build(self, source: str) -> str:
        return f"static_cast<{self.type.spelling}>(nullptr)"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"static_cast<{declaration(self.type)}>(nullptr)" if typed else "nullptr"


@dataclass
class Verbatim(Shape):
    """An argument that always stays as a call site wrote it."""

    text: str
    inline = True

    def build(self, source: str) -> str:
        return self.text

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.text


@dataclass
class Nullable(Shape):
    """A pointer that the callee checks."""

    inner: Shape

    def __post_init__(self) -> None:
        self.readable, self.inline = self.inner.readable, self.inner.inline
        self.has_effect, self.uncertain = self.inner.has_effect, self.inner.uncertain

    def build(self, source: str) -> str:
        return f"(palm_is_null({source}) ? nullptr : static_cast<{self.type.spelling}>({self.inner.build(source)}))"

    def emit(self, expression: str) -> str:
        return self.inner.emit(expression)

    def emit_effect(self, argument: str, source: str) -> str:
        effect = self.inner.emit_effect(argument, source)
        return f"if ({argument}) {{ {effect} }} else {{ palm_emit_unusable(); }}"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return (Null(self.type) if value is None else self.inner).literal(value, script, name, typed=typed)

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        return (Null(self.type) if value is None else self.inner).write(value, script, name, typed=typed)

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        self.inner.check(expression, seen, script)

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        self.inner.check_effect(variable, value, seen, script)

    def show(self, seen: Datum) -> str:
        return self.inner.show(seen)

    def show_effect(self, seen: Datum) -> str:
        return self.inner.show_effect(seen)

    def describe(self, value: Datum) -> str:
        return "is null" if value is None else self.inner.describe(value)

    def spell_out(self, value: Datum) -> str:
        return "" if value is None else self.inner.spell_out(value)


def without_null(shape: Shape) -> Shape:
    return shape.inner if isinstance(shape, Nullable) else shape


@dataclass
class Indirect(Shape):
    """A pointer or reference to one value. Where that is not constant, the callee may leave a result in it."""

    target: Shape
    outlives_call: bool = False
    """The callee may hold on to it, so a temporary will not do."""

    def __post_init__(self) -> None:
        self.is_const = self.type.element is not None and self.type.element.const
        self.has_effect = not self.is_const and self.target.readable
        self.uncertain = self.target.uncertain

    def build(self, source: str) -> str:
        stored = kept(self.target.type, self.target.build(source))
        return f"palm_thunk::address({stored})" if self.type.kind == "pointer" else stored

    def emit_effect(self, argument: str, source: str) -> str:
        return self.target.emit(f"*{argument}" if self.type.kind == "pointer" else argument)

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        if self.type.kind != "pointer" and self.is_const and self.target.inline and not self.outlives_call:
            return self.target.write(value, script, name, typed=typed)
        variable = self.target.declare(value, script, name, const=self.is_const)
        return Written(f"&{variable}" if self.type.kind == "pointer" else variable, variable)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.write(value, script, name, typed=typed).text

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        self.target.check(variable, seen, script)

    def show(self, seen: Datum) -> str:
        return self.target.show(seen)

    def describe(self, value: Datum) -> str:
        return self.target.describe(value)

    def spell_out(self, value: Datum) -> str:
        return self.target.spell_out(value)


@dataclass
class Unset(Shape):
    """A pointer variable that starts out null, for the callee to fill in."""

    reader: Shape

    def __post_init__(self) -> None:
        self.readable = self.reader.readable

    def build(self, source: str) -> str:
        return "nullptr"

    def emit(self, expression: str) -> str:
        return self.reader.emit(expression)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return "nullptr"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        self.reader.check(expression, seen, script)

    def show(self, seen: Datum) -> str:
        return self.reader.show(seen)
