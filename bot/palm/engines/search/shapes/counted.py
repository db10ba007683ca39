"""Rows that a call gives back, and whose length is kept beside them."""

from dataclasses import dataclass

from palm.engines.search.literals import string_literal, text_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.containers import MOST_ELEMENTS, Elements, count_words


@dataclass
class CountedRow(Elements):
    """`count` reads their number in the thunk."""

    count: str

    def emit(self, expression: str) -> str:
        size = f"static_cast<std::size_t>({self.count})"
        is_readable = f"{size} <= {MOST_ELEMENTS} && palm_is_readable({expression}, {size} * sizeof *{expression})"
        each = f"for (std::size_t at = 0; at < {size}; ++at) {{ {self.element.emit(f'{expression}[at]')} }}"
        row = f"if ({is_readable}) {{ palm_open(); {each} palm_close(); }} else {{ palm_emit_unusable(); }}"
        return f"if (!{expression}) {{ palm_emit_null(); }} else {row}"

    def expected(self, seen: Datum, script: Script) -> str | None:
        return "nullptr" if seen is None else None

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if seen is None:
            super().check(expression, seen, script)
            return
        script.require_not_null(expression)
        script.assertions += 1
        (self.check_row if len(seen) > 2 else self.check_elements)(expression, seen, script)

    def show(self, seen: Datum) -> str:
        return "null" if seen is None else super().show(seen)

    def describe(self, value: Datum) -> str:
        return "is null" if value is None else count_words(len(value))


@dataclass
class SlicedText(Shape):
    """A struct's field named `own`, whose text need not end where the field named `length` says."""

    own: str
    length: str
    readable = True

    def _length_beside(self, expression: str) -> str:
        return expression.removesuffix(self.own) + self.length

    def emit(self, expression: str) -> str:
        emitted = f"palm_emit_bytes({expression}, {self._length_beside(expression)});"
        return f"if ({expression}) {emitted} else palm_emit_null();"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if seen is None:
            script.expect(script.framework.equal, expression, "nullptr")
        else:
            text = f"std::string({expression}, {self._length_beside(expression)})"
            script.expect(script.framework.equal, text, string_literal(seen))

    def show(self, seen: Datum) -> str:
        return "null" if seen is None else text_literal(seen)


@dataclass
class Position(Shape):
    """A result that points into the row which is the call's argument at `place`, or to its end."""

    place: int
    readable = inline = True

    def emit(self, expression: str) -> str:
        offset = f"(reinterpret_cast<std::uintptr_t>({expression}) - reinterpret_cast<std::uintptr_t>(a{self.place}))"
        index = f"{offset} / sizeof *{expression}"
        inside = f"if ({index} <= {MOST_ELEMENTS} && palm_is_readable(a{self.place}, {offset}))"
        return (
            f"if (!{expression}) palm_emit_null(); else {inside} palm_emit_integer({index}); else palm_emit_unusable();"
        )

    def expected(self, seen: Datum, script: Script) -> str | None:
        row = script.arguments[self.place].text
        return "nullptr" if seen is None else f"{row} + {seen}" if seen else row

    def show(self, seen: Datum) -> str:
        return "null" if seen is None else f"position {seen}"

    def describe(self, value: Datum) -> str:
        return f"is {self.show(value)}"
