"""Pointers to rows of memory, and the lengths that go with them."""

import codecs
from dataclasses import dataclass

from palm.engines.search.declarations import declaration
from palm.engines.search.literals import byte_list, integer_literal, string_literal, text_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Domain, Kind
from palm.engines.search.shapes.base import Shape, Written, kept, unique_name
from palm.engines.search.shapes.containers import Elements, count_words
from palm.engines.search.shapes.spoken_texts import describe_text, spell_out_text
from palm.engines.search.shapes.texts import LONGEST_INPUT

_LONGEST_BYTE_LIST = 16
_SPARE_BYTES = 8
CAPACITY = Domain(
    Kind.INTEGER, 0, 2048, (16, 64, 256, 1024, 2048), preferred=(64, 32, 16, 128, 256, 1024, 8, 4, 2, 1, 0)
)
LENGTHS_OF_NULL = Domain(Kind.NAMED, named=(0, 3), preferred=(0, 3))


def _is_text(data: bytes) -> bool:
    return all(32 <= byte < 127 or byte in b"\t\n\r" for byte in data)


@dataclass
class Buffer(Shape):
    """A row whose length the sequence fixes, so that a `Length` can be derived from it."""

    def length_in_thunk(self, source: str) -> str:
        return f"palm_size({source})"

    def length(self, value: Datum) -> int:
        return 0 if value is None else len(value)

    def start(self, argument: str) -> str:
        """The address of its first element."""
        return argument

    def start_in_thunk(self, argument: str) -> str:
        return argument

    def spelled_length(self, size: int, variable: str, script: Script) -> str:
        """Empty where only the number says it."""
        return ""

    def _write_legibly(self, value: Datum, script: Script, declared: str, variable: str) -> Written | None:
        """A literal has a zero after it, which would hide a read past the end."""
        if script.keeps_exact_lengths or not isinstance(value, bytes) or len(value) < 2 or not _is_text(value):
            return None
        script.add(f"{declared} {variable}[] = {text_literal(value)};")
        return Written(variable, variable, f"sizeof({variable}) - 1")

    def _write_stretched(self, value: bytes, script: Script, variable: str) -> Written:
        """A string spells a long run of one byte in a few characters, where an array would list it."""
        script.add(f"std::string {variable} = {string_literal(value)};")
        return Written(f"reinterpret_cast<{declaration(self.type)}>(&{variable}[0])", variable)


@dataclass
class InputBytes(Buffer):
    """Exactly as long as the input, so that reading one byte past it is seen."""

    def build(self, source: str) -> str:
        return f"static_cast<{self.type.spelling}>(static_cast<void*>(palm_bytes({source}, 0)))"

    def is_string(self, value: bytes) -> bool:
        """Whether a test holds it in a `std::string`, and not in an array."""
        element = self.type.element
        assert element is not None
        return element.canonical in ("char", "void") and element.const and (element.kind == "char" or _is_text(value))

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        assert self.type.element is not None
        if value in script.prepared:
            return script.prepared[value]
        element, variable = self.type.element, script.fresh(name, "input")
        if self.is_string(value) and value and script.shows_overreads:
            return _write_unterminated(value, script, variable)
        if self.is_string(value):
            script.add(f"const std::string {variable} = {string_literal(value)};")
            written = Written(f"{variable}.data()", variable)
            script.inputs.setdefault(value, written)
            return written
        if len(value) > LONGEST_INPUT:
            return self._write_stretched(value, script, variable)
        stored = "unsigned char" if element.kind == "void" else element.spelling
        stored = f"const {stored}" if element.const else stored
        if legible := self._write_legibly(value, script, stored, variable):
            return legible
        script.add(f"{stored} {variable}[] = {byte_list(value) if value else '{0}'};")
        return Written(variable, variable if value else "")

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.write(value, script, name).text

    def describe(self, value: Datum) -> str:
        if value == b"\0":
            return "is zero byte"
        if value.count(0) == 1 and _is_text(value.replace(b"\0", b"")):
            return "ends in zero byte" if value[-1] == 0 else "has zero byte inside"
        return (
            describe_text(value) if _is_text(value.removeprefix(codecs.BOM_UTF8)) else count_words(len(value), "byte")
        )

    def spell_out(self, value: Datum) -> str:
        return spell_out_text(value) if _is_text(value) else ""


def _write_unterminated(value: bytes, script: Script, variable: str) -> Written:
    text = script.fresh("content" if variable.endswith("text") else f"{variable}_text")
    script.add(f"const std::string {text} = {string_literal(value)};")
    script.add("// No zero follows, so that a sanitizer sees a read past the end.")
    script.add(f"const std::vector<char> {variable}({text}.begin(), {text}.end());")
    return Written(f"{variable}.data()", variable)


@dataclass
class OutputBytes(Buffer):
    """Zeroed room for the callee to write to. Its value is its capacity."""

    has_effect = True

    def build(self, source: str) -> str:
        return f"static_cast<{self.type.spelling}>(palm_block(palm_integer({source})))"

    def length_in_thunk(self, source: str) -> str:
        return f"palm_integer({source})"

    def length(self, value: Datum) -> int:
        return value or 0

    def emit_effect(self, argument: str, source: str) -> str:
        return f"palm_emit_buffer({argument}, palm_integer({source}));"

    def emit_later(self, argument: str) -> str:
        return f"{argument}, [](void* text) {{ palm_emit_text(text); }}"

    def text_in(self, variable: str) -> str:
        text = variable if self._stored == "char" else f"reinterpret_cast<const char*>({variable})"
        return f"std::string({text})"

    @property
    def _stored(self) -> str:
        assert self.type.element is not None
        return "char" if self.type.element.kind == "void" else self.type.element.spelling

    def _size(self, claimed: int, script: Script) -> int:
        return claimed + _SPARE_BYTES if script.shows_overruns and self._stored == "char" else claimed

    def spelled_length(self, size: int, variable: str, script: Script) -> str:
        return f"sizeof({variable})" if variable and size == self._size(size, script) > 0 else ""

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        variable = script.fresh(name, "output")
        script.add(f"{self._stored} {variable}[{max(self._size(value, script), 1)}] = {{}};")
        return Written(variable, variable)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.write(value, script, name).text

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        framework = script.framework
        if self._stored == "char" and (original := script.originals.get(seen)):
            script.expect(framework.equal, f"std::string({variable}, {original}.size())", original)
        elif self._stored == "char" and _is_text(seen) and len(seen) < self._size(value, script):
            script.expect(framework.equal_text, variable, text_literal(seen))
        elif self._stored == "char" and seen:
            script.expect(framework.equal, f"std::string({variable}, {len(seen)})", string_literal(seen))
        elif len(seen) > 2 and _is_text(seen) and self.type.element and self.type.element.kind != "enum":
            script.expect(framework.equal, f"std::string({variable}, {variable} + {len(seen)})", string_literal(seen))
        elif seen:
            vector = f"std::vector<{self._stored}>"
            script.expect(framework.equal, f"{vector}({variable}, {variable} + {len(seen)})", vector + byte_list(seen))

    def show(self, seen: Datum) -> str:
        return text_literal(seen) if _is_text(seen) or len(seen) > _LONGEST_BYTE_LIST else byte_list(seen)

    def describe(self, value: Datum) -> str:
        return f"holds {value} bytes" if value else "has no room"


@dataclass
class CountedBytes(Shape):
    """Bytes that a call hands back, with their number in an out-parameter. `count` reads that in the thunk."""

    count: str
    readable = True

    def emit(self, expression: str) -> str:
        return f"if ({expression}) {{ palm_emit_bytes({expression}, {self.count}); }} else {{ palm_emit_null(); }}"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if seen is None:
            script.expect(script.framework.equal, expression, "nullptr")
            return
        script.require_not_null(expression)
        assert self.type.element is not None
        if not seen:
            script.assertions += 1
        elif _is_text(seen) or self.type.element.kind != "integer":
            text = f"std::string(reinterpret_cast<const char*>({expression}), {len(seen)})"
            script.expect(script.framework.equal, text, string_literal(seen))
        else:
            vector = "std::vector<unsigned char>"
            row = f"{vector}({expression}, {expression} + {len(seen)})"
            script.expect(script.framework.equal, row, vector + byte_list(seen))

    def show(self, seen: Datum) -> str:
        return "null" if seen is None else text_literal(seen) if _is_text(seen) else byte_list(seen)


@dataclass
class Array(Buffer, Elements):
    """A pointer to the first of several values, which the callee may change unless they are constant."""

    def __post_init__(self) -> None:
        self.has_effect = self.element.readable and self.type.element is not None and not self.type.element.const
        self.readable, self.uncertain = False, self.element.uncertain

    def build(self, source: str) -> str:
        made, element = unique_name("made", source), f"palm_writable<{self.element.type.spelling}>"
        block = f"static_cast<{element}*>(palm_block(sizeof({element}) * palm_size({source})))"
        if self.element.type.kind == "array":
            fill = self._assign_rows(made, source)
        else:
            fill = self._each(source, f"new ({made} + @index) {element}(@element);")
        return f"[&] {{ auto* {made} = {block}; {fill} return {made}; }}()"

    def emit_effect(self, argument: str, source: str) -> str:
        each = self.element.emit(f"{argument}[at]")
        return f"palm_open(); for (std::size_t at = 0; at < palm_size({source}); ++at) {{ {each} }} palm_close();"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        if len(value) > LONGEST_INPUT and not self.has_effect:
            return self._write_stretched(value, script, script.fresh(name, "input"))
        braces, variable = self.braces(value, script, name), script.fresh(name, "values")
        is_said = self.element.type.kind == "pointer" or self.element.type.spelling.startswith("const ")
        const = "const " if self.type.element and self.type.element.const and not is_said else ""
        is_input = self.element.type.canonical == "unsigned char" and bool(const)
        is_input &= self.type.kind == "pointer" and not self.type.length
        if is_input and (legible := self._write_legibly(value, script, const + self.element.type.spelling, variable)):
            return legible
        declared = declaration(self.element.type, f"{variable}[{'' if value else 1}]")
        script.add(f"{const}{declared} = {braces};")
        return Written(variable, variable)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.write(value, script, name).text

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        (self.check_row if len(seen) > 2 else self.check_elements)(variable, seen, script)

    def spell_out(self, value: Datum) -> str:
        return spell_out_text(value) if isinstance(value, bytes) and _is_text(value) else super().spell_out(value)


@dataclass
class ArrayReference(Array):
    """A parameter such as `const int (&values)[3]`."""

    def build(self, source: str) -> str:
        assert self.type.element is not None
        return f"*reinterpret_cast<palm_writable<{self.type.element.spelling}>*>({super().build(source)})"


@dataclass
class Length(Shape):
    """The length of a sibling, as a number, a number behind a pointer, or a pointer to its end.

    Its own value, if it has one, is the length to claim for a null.
    """

    buffer: Buffer
    sibling: int
    is_end: bool = False

    def __post_init__(self) -> None:
        element = self.type.element
        self.has_effect = element is not None and not self.is_end and not element.const

    def build_from(self, buffer: str, source: str, claimed: str) -> str:
        length = f"(palm_is_null({source}) ? palm_integer({claimed}) : {self.buffer.length_in_thunk(source)})"
        if self.is_end:
            return f"{self.buffer.start_in_thunk(buffer)} + {length}"
        if self.type.element is None:
            return f"static_cast<{self.type.spelling}>({length})"
        stored = kept(self.type.element, length)
        return f"&{stored}" if self.type.kind == "pointer" else stored

    def emit_effect(self, argument: str, source: str) -> str:
        return f"palm_emit_integer({'*' if self.type.kind == 'pointer' else ''}{argument});"

    def write_from(self, size: int, buffer: Written, script: Script, name: str, *, typed: bool) -> Written:
        stored = self.type.element or self.type
        is_string = buffer.text.endswith(".data()")
        length = f"{buffer.variable}.size()" if is_string else str(size)
        # A constant that fits needs no cast, but it could pick another overload.
        whole = "" if typed else self.buffer.spelled_length(size, buffer.variable, script)
        length = buffer.length or whole or length
        if self.is_end:
            start = self.buffer.start(buffer.text)
            return Written(start if length == "0" else f"{start} + {length}")
        is_of_another_type = buffer.length_type not in ("", stored.canonical)
        may_mislead = typed and bool(buffer.length) and not buffer.length_type
        if (is_string and stored.bits != 64) or is_of_another_type or may_mislead:
            length = f"static_cast<{stored.spelling}>({length})"
        if self.type.element is None:
            return Written(integer_literal(int(length), self.type, typed=typed) if length.isdigit() else length)
        variable = script.fresh(name, "size")
        script.add(f"{self.type.element.spelling} {variable} = {length};")
        return Written(f"&{variable}" if self.type.kind == "pointer" else variable, variable)

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        assert self.type.element is not None
        whole = script.size_of_prepared(seen, self.type.element) if isinstance(self.buffer, InputBytes) else ""
        script.expect(
            script.framework.equal, variable, whole or integer_literal(seen, self.type.element, compared=True)
        )

    def show(self, seen: Datum) -> str:
        return str(seen)
