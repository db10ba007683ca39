"""What every shape can do."""

from __future__ import annotations

from dataclasses import dataclass, field

from palm.domain.api import Type
from palm.engines.search.declarations import declaration
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Domain

_START_EMPTY = {f"std::{name}" for name in ("basic_string", "vector", "list", "deque", "set", "map", "unordered_map")}


class Unsupported(Exception):
    """Names, in the user's words, what the search cannot make."""


@dataclass(frozen=True)
class Written:
    """An argument's text, and the variable that will hold what the call leaves in it."""

    text: str
    variable: str = ""
    length: str = ""
    """For a buffer that another call has filled, the variable that says how far."""
    length_type: str = ""


@dataclass
class Shape:
    """In thunk code, `source` is an expression of type `const PalmValue*`."""

    type: Type
    domain: Domain | None = field(default=None, kw_only=True)
    """None where values can only be read."""

    readable = False
    """Whether a test can check a value of it."""
    inline = False
    """Whether a literal is short enough to stand in a call, and one assertion checks all of it."""
    has_effect = False
    """Whether a call can leave something in it."""
    uncertain = False
    """Whether palm had to guess how much memory, or which state, the callee expects. A crash then proves nothing."""

    def build(self, source: str) -> str:
        raise Unsupported(self.type.spelling)

    def assign(self, target: str, source: str) -> str:
        return f"{target} = {self.build(source)};"

    def emit(self, expression: str) -> str:
        raise Unsupported(self.type.spelling)

    def emit_effect(self, argument: str, source: str) -> str:
        raise Unsupported(self.type.spelling)

    def emit_later(self, argument: str) -> str:
        """For what a writer may keep: thunk code for its address, and for a function that emits its text from that."""
        raise Unsupported(self.type.spelling)

    def text_in(self, variable: str) -> str:
        """That text in a test, as a `std::string`."""
        raise Unsupported(self.type.spelling)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        """`typed` asks for exactly this type, where overloads or deduction would go by it."""
        raise Unsupported(self.type.spelling)

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        return Written(self.literal(value, script, name, typed=typed))

    def declare(self, value: Datum, script: Script, name: str, *, const: bool) -> str:
        """Put the value in a variable, and return the variable's name."""
        literal = self.literal(value, script, name)
        variable = script.fresh(name)
        declared = declaration(self.type, variable)
        if const:
            declared = (
                declaration(self.type, f"const {variable}") if self.type.kind == "pointer" else f"const {declared}"
            )
        is_default = literal in ('""', "{}") and not const and self.type.template in _START_EMPTY
        script.add(f"{declared};" if is_default else f"{declared} = {literal};")
        return variable

    def write_assignment(self, target: str, value: Datum, script: Script, name: str) -> None:
        script.add(f"{target} = {self.literal(value, script, name)};")

    def expected(self, seen: Datum, script: Script) -> str | None:
        """A literal that compares equal to what was seen, if the type has an exact comparison."""
        return None

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if (expected := self.expected(seen, script)) is not None:
            script.expect(script.framework.equal, expression, expected)

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        raise Unsupported(self.type.spelling)

    def show(self, seen: Datum) -> str:
        """What was seen, for a reader."""
        return "…"

    def show_effect(self, seen: Datum) -> str:
        return self.show(seen)

    def describe(self, value: Datum) -> str:
        """Words for a test's name that continue a parameter's name: "is empty". Empty if there are none."""
        return ""

    def spell_out(self, value: Datum) -> str:
        """More exact words, for when `describe` gives two tests the same name."""
        return ""


def item(source: str, index: int | str) -> str:
    return f"palm_item({source}, {index})"


def kept(type: Type, expression: str) -> str:
    """Thunk code for an lvalue that lasts as long as a test's local variable would."""
    return f"palm_thunk::keep(new palm_alias<{type.spelling}>({expression}))"


def unique_name(stem: str, context: str) -> str:
    """A name for thunk code that differs from those of the code around it, whose context is shorter."""
    return f"{stem}{len(context)}"
