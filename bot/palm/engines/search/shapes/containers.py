"""Standard containers, pairs and tuples."""

from dataclasses import dataclass

from palm.engines.search.literals import byte_list, string_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Kind
from palm.engines.search.shapes.base import Shape, item, unique_name
from palm.engines.search.shapes.texts import LONGEST_INPUT, held_text

MOST_ELEMENTS = 24
_CHECKED_ELEMENTS = 4
_LONGEST_LISTED = 16


def count_words(count: int, noun: str = "element") -> str:
    return "is empty" if count == 0 else f"has one {noun}" if count == 1 else f"has {count} {noun}s"


def postfix(expression: str) -> str:
    """The expression in a form that a member access or subscript can follow."""
    return f"({expression})" if expression.startswith("*") else expression


def member(expression: str, name: str) -> str:
    return f"{expression[1:]}->{name}" if expression.startswith("*") else f"{expression}.{name}"


@dataclass
class Elements(Shape):
    """Anything that holds a row of values. A row of bytes is a byte string in the sequence."""

    element: Shape

    def __post_init__(self) -> None:
        self.readable = self.element.readable
        self.uncertain = self.element.uncertain

    @property
    def holds_bytes(self) -> bool:
        return self.domain is not None and self.domain.kind == Kind.BYTES

    def _each(self, source: str, action: str) -> str:
        """A thunk's loop. `action` has places for the index and the element."""
        index = unique_name("i", source)
        built = (
            f"static_cast<{self.element.type.spelling}>(bytes[{index}])"
            if self.holds_bytes
            else self.element.build(item(source, index))
        )
        setup = f"const char* bytes = palm_bytes({source}, 1); " if self.holds_bytes else ""
        body = action.replace("@index", index).replace("@element", built)
        return f"{setup}for (std::size_t {index} = 0; {index} < palm_size({source}); ++{index}) {body}"

    def _assign_rows(self, target: str, source: str) -> str:
        """An element that is an array can be neither returned nor assigned whole."""
        index = unique_name("i", source)
        row = self.element.assign(f"{target}[{index}]", item(source, index))
        return f"for (std::size_t {index} = 0; {index} < palm_size({source}); ++{index}) {{ {row} }}"

    @property
    def _vector(self) -> str:
        return f"std::vector<{self.element.type.spelling}>"

    def _build_view(self, source: str, maker: str) -> str:
        """`maker` takes the address and count of the elements, which a vector keeps until the sequence ends."""
        made = unique_name("made", source)
        fill = self._each(source, f"{made}.push_back(@element);")
        view = f"{maker}({made}.data(), {made}.size())"
        return f"[&] {{ auto& {made} = palm_thunk::keep(new {self._vector}); {fill} return {view}; }}()"

    def _declare_one_by_one(self, value: Datum, script: Script, name: str, adder: str) -> str:
        variable = script.fresh(name, "values")
        script.add(f"{self.type.spelling} {variable};")
        for one in value:
            script.add(f"{variable}.{adder}({self.element.literal(one, script, name.removesuffix('s'))});")
        return variable

    def braces(self, value: Datum, script: Script, name: str) -> str:
        if isinstance(value, bytes) and self.element.type.kind != "enum":
            return byte_list(value)
        return "{" + ", ".join(self.element.literal(one, script, name.removesuffix("s")) for one in value) + "}"

    def emit(self, expression: str) -> str:
        each = unique_name("each", expression)
        return f"palm_open(); for (const auto& {each} : {expression}) {{ {self.element.emit(each)} }} palm_close();"

    def check_elements(self, expression: str, seen: Datum, script: Script) -> None:
        """Of a long row, those that are not blank come first."""
        for index in sorted(sorted(range(len(seen)), key=lambda index: not seen[index])[:_CHECKED_ELEMENTS]):
            self.element.check(self._element_at(expression, index), seen[index], script)

    def check_row(self, first: str, seen: Datum, script: Script) -> None:
        """All of a C array at once, if its elements compare exactly."""
        elements = [self.element.expected(one, script) for one in seen]
        if None in elements:
            self.check_elements(first, seen, script)
        else:
            expected = f"{self._vector}{{{', '.join(map(str, elements))}}}"
            script.expect(script.framework.equal, f"{self._vector}({first}, {first} + {len(seen)})", expected)

    def _element_at(self, expression: str, index: int) -> str:
        return f"{postfix(expression)}[{index}]"

    def show(self, seen: Datum) -> str:
        return "{" + ", ".join(self.element.show(one) for one in seen) + "}"

    def describe(self, value: Datum) -> str:
        return count_words(len(value), "byte" if isinstance(value, bytes) else "element")

    def spell_out(self, value: Datum) -> str:
        parts = [self.element.describe(one) for one in value]
        if not 0 < len(parts) <= _CHECKED_ELEMENTS or not all(part.startswith("is ") for part in parts):
            return ""
        return "is " + " then ".join(part.removeprefix("is ") for part in parts)


@dataclass
class Container(Elements):
    """A vector, list, deque, set or map. A map's element is a pair."""

    @property
    def _is_filled_one_by_one(self) -> bool:
        """What is in braces is copied, and a `unique_ptr` cannot be."""
        can_grow = self.type.template in ("std::vector", "std::list", "std::deque")
        return can_grow and self.element.type.template == "std::unique_ptr"

    def build(self, source: str) -> str:
        made = unique_name("made", source)
        fill = self._each(source, f"{made}.insert({made}.end(), @element);")
        return f"[&] {{ {self.type.spelling} {made}; {fill} return {made}; }}()"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        if self._is_filled_one_by_one and value:
            return f"std::move({self.declare(value, script, name, const=False)})"
        copies_characters = "span" not in self.type.template and self.element.type.kind != "enum"
        if len(value) > LONGEST_INPUT and copies_characters:
            text = held_text(string_literal(value), script, f"{name} bytes")
            return f"{self.type.spelling if typed else ''}{{{text}.begin(), {text}.end()}}"
        return (self.type.spelling if typed else "") + self.braces(value, script, name)

    def declare(self, value: Datum, script: Script, name: str, *, const: bool) -> str:
        if not self._is_filled_one_by_one or not value:
            return super().declare(value, script, name, const=const)
        return self._declare_one_by_one(value, script, name, "push_back")

    def expected(self, seen: Datum, script: Script) -> str | None:
        elements = [self.element.expected(one, script) for one in seen]
        if None in elements or "span" in self.type.template:
            return None
        return f"{self.type.spelling}{{{', '.join(map(str, elements))}}}"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if not seen:
            script.expect(script.framework.true, member(expression, "empty()"))
        elif (expected := self.expected(seen, script)) is not None:
            script.expect(script.framework.equal, expression, expected)
        else:
            script.expect(script.framework.require_equal, member(expression, "size()"), f"{len(seen)}u")
            if self.type.template.endswith(("::map", "_map")) and isinstance(self.element, Product):
                self._check_entries(self.element, expression, seen, script)
            elif "unordered" not in self.type.template:
                self.check_elements(expression, seen, script)

    def _check_entries(self, entry: "Product", expression: str, seen: Datum, script: Script) -> None:
        key_shape, value_shape = entry.parts
        for key, value in seen[:_CHECKED_ELEMENTS]:
            if (literal := key_shape.expected(key, script)) is not None:
                value_shape.check(member(expression, f"at({literal})"), value, script)

    def _element_at(self, expression: str, index: int) -> str:
        if self.type.kind == "array" or any(
            name in self.type.template for name in ("vector", "deque", "array", "span")
        ):
            return super()._element_at(expression, index)
        first = member(expression, "begin()")
        return f"*std::next({first}, {index})" if index else f"*{first}"


@dataclass
class FixedArray(Container):
    """A `std::array`, or an array that is a field."""

    def assign(self, target: str, source: str) -> str:
        if self.element.type.kind == "array":
            return self._assign_rows(target, source)
        return "{ " + self._each(source, f"{target}[@index] = @element;") + " }"

    def build(self, source: str) -> str:
        made = unique_name("made", source)
        return f"[&] {{ {self.type.spelling} {made}{{}}; {self.assign(made, source)} return {made}; }}()"

    def write_assignment(self, target: str, value: Datum, script: Script, name: str) -> None:
        for index, one in enumerate(value):
            if one:
                self.element.write_assignment(f"{target}[{index}]", one, script, name)

    def expected(self, seen: Datum, script: Script) -> str | None:
        return None if self.type.kind == "array" else super().expected(seen, script)

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if self.expected(seen, script) is not None:
            super().check(expression, seen, script)
        elif len(seen) > _LONGEST_LISTED or len(seen) <= _CHECKED_ELEMENTS:
            self.check_elements(expression, seen, script)
        else:
            self.check_row(expression, seen, script)


@dataclass
class Span(Container):
    """A view of a vector that the test owns."""

    def build(self, source: str) -> str:
        return self._build_view(source, self.type.spelling)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        braces, variable = self.braces(value, script, name), script.fresh(name, "values")
        script.add(f"{'const ' if self.element.type.const else ''}{self._vector} {variable} = {braces};")
        return f"{self.type.spelling}({variable})" if typed else variable

    def declare(self, value: Datum, script: Script, name: str, *, const: bool) -> str:
        return self.literal(value, script, name)


@dataclass
class Product(Shape):
    """A pair or tuple."""

    parts: tuple[Shape, ...]

    def __post_init__(self) -> None:
        self.readable = all(part.readable for part in self.parts)

    def _part(self, expression: str, index: int) -> str:
        if len(self.parts) == 2 and self.type.template != "std::tuple":
            return member(expression, ("first", "second")[index])
        return f"std::get<{index}>({expression})"

    def build(self, source: str) -> str:
        parts = ", ".join(part.build(item(source, index)) for index, part in enumerate(self.parts))
        return f"{self.type.spelling}({parts})"

    def emit(self, expression: str) -> str:
        parts = " ".join(part.emit(self._part(expression, index)) for index, part in enumerate(self.parts))
        return f"palm_open(); {parts} palm_close();"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        parts = ", ".join(part.literal(one, script, name) for part, one in zip(self.parts, value, strict=True))
        return f"{self.type.spelling if typed else ''}{{{parts}}}"

    def expected(self, seen: Datum, script: Script) -> str | None:
        parts = [part.expected(one, script) for part, one in zip(self.parts, seen, strict=True)]
        return None if None in parts else "{" + ", ".join(map(str, parts)) + "}"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        for index, (part, one) in enumerate(zip(self.parts, seen, strict=True)):
            part.check(self._part(expression, index), one, script)

    def show(self, seen: Datum) -> str:
        return "{" + ", ".join(part.show(one) for part, one in zip(self.parts, seen, strict=True)) + "}"
