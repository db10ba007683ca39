"""C strings, standard strings and fixed character arrays."""

from dataclasses import dataclass

from palm.domain.api import Type
from palm.engines.search.declarations import declaration
from palm.engines.search.literals import string_literal, text_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Domain, Kind
from palm.engines.search.shapes.base import Shape, Written
from palm.engines.search.shapes.spoken_texts import describe_text, spell_out_text

LONGEST_INPUT = 600
TEXT = Domain(Kind.TEXT, 0, LONGEST_INPUT)
BYTES = Domain(Kind.BYTES, 0, LONGEST_INPUT)


def held_text(text: str, script: Script, name: str) -> str:
    variable = script.fresh(name, "text")
    script.add(f"const std::string {variable} = {text};")
    return variable


@dataclass
class Text(Shape):
    readable = True
    inline = True

    def show(self, seen: Datum) -> str:
        return "null" if seen is None else text_literal(seen)

    def describe(self, value: Datum) -> str:
        return "is null" if value is None else describe_text(value)

    def spell_out(self, value: Datum) -> str:
        return spell_out_text(value)


@dataclass
class CString(Text):
    """A pointer to constant characters that end in a zero."""

    @property
    def is_plain_char(self) -> bool:
        return self.type.element is not None and self.type.element.canonical == "char"

    def build(self, source: str) -> str:
        return f"reinterpret_cast<{self.type.spelling}>(palm_bytes({source}, 1))"

    def emit(self, expression: str) -> str:
        return f"palm_emit_text({expression});"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        text = script.prepared[value].text if value in script.prepared else string_literal(value)
        if text.startswith("std::") or " + std::" in text:
            text = f"{held_text(text, script, name)}.c_str()"
        return text if self.is_plain_char else f"reinterpret_cast<{declaration(self.type)}>({text})"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if seen is None:
            script.expect(script.framework.equal, expression, "nullptr")
        else:
            text = expression if self.is_plain_char else f"reinterpret_cast<const char*>({expression})"
            script.expect(script.framework.equal_text, text, text_literal(seen))


@dataclass
class MutableText(Text):
    """A C string that the callee may edit in place, with `room` for it to grow."""

    room: int = 0
    has_effect = True

    def __post_init__(self) -> None:
        self.uncertain = True

    def build(self, source: str) -> str:
        return f"palm_bytes({source}, {self.room} + 1)"

    def emit_effect(self, argument: str, source: str) -> str:
        return f"palm_emit_text({argument});"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        variable = script.fresh(name, "text")
        if len(value) > LONGEST_INPUT:
            script.add(f"std::string {variable} = {string_literal(value + bytes(self.room))};")
            return Written(f"&{variable}[0]", f"{variable}.c_str()")
        size = len(value) + self.room + 1 if self.room else ""
        script.add(f"char {variable}[{size}] = {text_literal(value)};")
        return Written(variable, variable)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.write(value, script, name).text

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        script.expect(script.framework.equal_text, variable, text_literal(seen))


@dataclass
class String(Text):
    """`std::string`, `std::string_view` or `std::filesystem::path`."""

    def build(self, source: str) -> str:
        view = f"palm_bytes({source}, 1), palm_size({source})"
        return f"{self.type.spelling}({view})" if self.type.template else f"{self.type.spelling}(std::string({view}))"

    def emit(self, expression: str) -> str:
        text = expression if self.type.template else f"({expression}).native()"
        return f"{{ const auto& text = {text}; palm_emit_bytes(text.data(), text.size()); }}"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        if self.type.template == "std::basic_string":
            return string_literal(value, typed=typed)
        text = text_literal(value) if len(value) <= LONGEST_INPUT else held_text(string_literal(value), script, name)
        return f"{self.type.spelling}({text})" if typed else text

    def expected(self, seen: Datum, script: Script) -> str | None:
        return string_literal(seen)


@dataclass
class ViewedText(CString):
    """A library's own view of a text, to which a C string converts. `type` is that string's."""

    view: Type

    def build(self, source: str) -> str:
        return f"{self.view.spelling}({super().build(source)})"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        text = super().literal(value, script, name)
        return f"{self.view.spelling}({text})" if typed else text


@dataclass
class TextLiteral(Text):
    """A parameter such as `const char (&text)[5]`, which a template deduces from a literal."""

    def build(self, source: str) -> str:
        return f"*reinterpret_cast<const char (*)[{self.type.length}]>(palm_bytes({source}, 1))"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return text_literal(value)


@dataclass
class CharacterArray(Text):
    """A field such as `char name[16]`."""

    inline = False

    def assign(self, target: str, source: str) -> str:
        return f"std::strcpy({target}, palm_bytes({source}, 1));"

    def emit(self, expression: str) -> str:
        return f"palm_emit_text({expression});"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return text_literal(value)

    def write_assignment(self, target: str, value: Datum, script: Script, name: str) -> None:
        script.add(f"std::strcpy({target}, {text_literal(value)});")

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        script.expect(script.framework.equal_text, expression, text_literal(seen))
