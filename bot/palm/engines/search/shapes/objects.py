"""Objects that live from one call of a sequence to the next."""

from dataclasses import dataclass
from typing import Literal

from palm.engines.search.declarations import declaration
from palm.engines.search.script import Script, Variable
from palm.engines.search.sequence import Datum, Domain, Kind
from palm.engines.search.shapes.base import Shape, Written
from palm.engines.search.words import words_of

# "any" is what a parameter asks for. "storage" is a struct of the caller's whose content may have to be released.
Holder = Literal["any", "pointer", "value", "storage", "unique", "shared", "optional"]
TEXT_TYPE = "char"
MEMORY_TYPE = "void"
PAYLOAD_TYPE = "int"
"""What a test puts into a container of `void*`."""
SELDOM_STALE = Domain(Kind.NAMED, named=(0, 0, 0, 0, 0, 0, 0, 1), preferred=(0,))
_STALE_BYTE = "0x55"


@dataclass(frozen=True)
class ObjectType:
    name: str
    holder: Holder
    const: bool = False

    @property
    def is_smart(self) -> bool:
        return self.holder in ("unique", "shared", "optional")

    @property
    def stored_as(self) -> str:
        template = "optional" if self.holder == "optional" else f"{self.holder}_ptr"
        return f"std::{template}<{self.name}>" if self.is_smart else self.name


@dataclass
class ObjectArgument(Shape):
    """An earlier call's product, passed by pointer, by reference, as a copy, or moved."""

    wanted: ObjectType
    moved: bool = False
    inline = True

    def _pointer(self, source: str) -> str:
        assert self.domain is not None
        const = "const " if self.wanted.const else ""
        return f"static_cast<{const}{self.wanted.stored_as}*>(palm_object({source}, {self.domain.low}))"

    def build(self, source: str) -> str:
        pointer = self._pointer(source)
        if self.moved:
            return f"(palm_consume({source}), std::move(*{pointer}))"
        return pointer if self.type.kind == "pointer" else f"*{pointer}"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.passed(script.objects[value])

    def passed(self, variable: Variable) -> str:
        if self.type.kind == "pointer":
            return variable.pointer
        text = variable.name if self.wanted.is_smart else variable.object
        return f"std::move({text})" if self.moved else text


@dataclass
class Handout(Shape):
    """A parameter through which a call hands out an object: a struct to set up, or a pointer to fill in.

    A struct starts zeroed, or with stale bytes in it if the value is 1.
    """

    @property
    def is_storage(self) -> bool:
        return self.type.element is not None and self.type.element.kind != "pointer"

    @property
    def _noun(self) -> str:
        return [word for word in ("object", *words_of(self.type.spelling)) if len(word) > 2][-1]

    def build(self, source: str) -> str:
        assert self.type.element is not None
        stored = f"palm_alias<{self.type.element.spelling}>"
        made = f"palm_thunk::keep(new {stored}())"
        if self.domain == SELDOM_STALE:
            filled = (
                f"std::memset(palm_thunk::address({made}), palm_integer({source}) * {_STALE_BYTE}, sizeof({stored}))"
            )
            made = f"*static_cast<{stored}*>({filled})"
        return f"palm_thunk::address({made})" if self.type.kind == "pointer" else made

    def address(self, argument: str) -> str:
        held = f"*{argument}" if self.type.kind == "pointer" else argument
        return f"palm_thunk::address({held})" if self.is_storage else held

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        assert self.type.element is not None
        variable = script.fresh(name, self._noun)
        script.add(
            declaration(self.type.element, variable) + (";" if value else "{};" if self.is_storage else " = nullptr;")
        )
        if value:
            script.add(f"std::memset(&{variable}, {_STALE_BYTE}, sizeof {variable});")
        return Written(f"&{variable}" if self.type.kind == "pointer" else variable, variable)

    def describe(self, value: Datum) -> str:
        return "holds stale bytes" if value else ""

    def variable(self, written: Written) -> Variable:
        return Variable(written.variable, is_pointer=not self.is_storage)


@dataclass
class ContentHandout(Handout):
    """A pointer through which a call hands out a text or bytes, which may be the caller's to release."""

    content: Shape
    has_effect = True

    def emit_effect(self, argument: str, source: str) -> str:
        return self.content.emit(self.address(argument))

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        self.content.check(variable, seen, script)

    def show(self, seen: Datum) -> str:
        return self.content.show(seen)

    def describe(self, value: Datum) -> str:
        return ""
