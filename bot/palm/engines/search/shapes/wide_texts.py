"""Texts of `wchar_t`, `char16_t` and `char32_t`."""

from array import array
from dataclasses import dataclass

from palm.engines.search.literals import string_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, unique_name
from palm.engines.search.shapes.spoken_texts import describe_text
from palm.engines.search.shapes.texts import LONGEST_INPUT, held_text

PREFIXES = {"wchar_t": "L", "char16_t": "u", "char32_t": "U"}
_ESCAPES = {ord("\t"): r"\t", ord("\n"): r"\n", ord("\r"): r"\r", ord('"'): r"\"", ord("\\"): r"\\"}
_SURROGATES = range(0xD800, 0xE000)


@dataclass
class WideString(Shape):
    """An argument is a text with one byte for each character, and an observation a tuple of code units."""

    readable = True
    inline = True

    @property
    def _unit(self) -> str:
        return self.type.arguments[0].canonical

    @property
    def _owner(self) -> str:
        return f"std::basic_string<{self._unit}>"

    def build(self, source: str) -> str:
        return self._from_owner(source, f"{self.type.spelling}({{}})")

    def _from_owner(self, source: str, form: str) -> str:
        first = f"reinterpret_cast<const unsigned char*>(palm_bytes({source}, 1))"
        owner = f"palm_thunk::keep(new {self._owner}(units, units + palm_size({source})))"
        return f"[&] {{ const auto* units = {first}; return {form.format(owner)}; }}()"

    def emit(self, expression: str) -> str:
        each = unique_name("unit", expression)
        emitted = f"palm_emit_integer(static_cast<char32_t>({each}));"
        return f"palm_open(); for (const auto {each} : {expression}) {{ {emitted} }} palm_close();"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        if len(value) > LONGEST_INPUT and isinstance(value, bytes):
            narrow, variable = held_text(string_literal(value), script, f"narrow {name}"), script.fresh(name, "text")
            script.add(f"const {self._owner} {variable}({narrow}.begin(), {narrow}.end());")
            return f"{self.type.spelling}({variable})" if typed else variable
        if 0 in value:
            return f"{self.type.spelling}({self.show(value)}, {len(value)})"
        return f"{self.type.spelling}({self.show(value)})" if typed else self.show(value)

    def expected(self, seen: Datum, script: Script) -> str | None:
        return self.literal(seen, script, "")

    def show(self, seen: Datum) -> str:
        prefix = PREFIXES[self._unit]
        if prefix == "u":
            seen = map(ord, array("H", list(seen)).tobytes().decode("utf-16-le", "surrogatepass"))
        # Two question marks may start a trigraph.
        text = "".join(_escaped(unit, prefix) for unit in seen).replace("??", r"?\?")
        return f'{prefix}"{text}"'.removesuffix(f' {prefix}""')

    def describe(self, value: Datum) -> str:
        if isinstance(value, tuple):
            return "is text" if value else "is empty text"
        return describe_text(value.decode("latin-1").encode())


@dataclass
class WideCString(WideString):
    """A pointer to constant wide characters that end in a zero."""

    readable = False

    @property
    def _unit(self) -> str:
        assert self.type.element is not None
        return self.type.element.canonical

    def build(self, source: str) -> str:
        return self._from_owner(source, "{}.c_str()")

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        text = super().literal(value, script, name)
        return f"{text}.c_str()" if len(value) > LONGEST_INPUT else text


def _escaped(unit: int, prefix: str) -> str:
    if unit in _ESCAPES or ord(" ") <= unit <= ord("~"):
        return _ESCAPES.get(unit, chr(unit))
    if unit < 0xA0:
        return f"\\{unit:03o}"
    if unit in _SURROGATES or unit > 0x10FFFF:
        # A hexadecimal escape takes every digit that follows, so the literal ends after it.
        return f'\\x{unit:x}" {prefix}"'
    return f"\\u{unit:04x}" if unit <= 0xFFFF else f"\\U{unit:08x}"
