"""Structs and classes that are plain values: made whole where they are needed, and read through their parts."""

from collections.abc import Iterator
from dataclasses import dataclass

from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, Written, item, unique_name
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.callbacks import Callback
from palm.engines.search.shapes.containers import member
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.shapes.scalars import Scalar

_MOST_POSITIONAL_FIELDS = 2


@dataclass
class Composite(Shape):
    """`readings` are the fields and getters, such as `level()`, that a test checks."""

    members: Members
    readings: tuple[Member, ...]

    def __post_init__(self) -> None:
        self.readable = bool(self.readings)
        self.uncertain = self.members.uncertain

    def emit(self, expression: str) -> str:
        parts = " ".join(reading.shape.emit(member(expression, reading.name)) for reading in self.readings)
        return f"palm_open(); {parts} palm_close();"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        for reading, one in zip(self.readings, seen, strict=True):
            reading.shape.check(member(expression, reading.name), one, script)

    def show(self, seen: Datum) -> str:
        parts = (f"{reading.name}: {reading.shape.show(one)}" for reading, one in zip(self.readings, seen, strict=True))
        return "{" + ", ".join(parts) + "}"


@dataclass
class Struct(Composite):
    """An aggregate. `members` are the fields that are set, and `complete` says that those are all of them."""

    complete: bool = True
    defaulted: frozenset[str] = frozenset()

    def build(self, source: str) -> str:
        made = unique_name("made", source)
        steps = []
        for index, field in self.members.in_order():
            shape, target = field.shape, f"{made}.{field.name}"
            if isinstance(shape, Length):
                buffer = f"{made}.{self.members.items[shape.sibling].name}"
                steps.append(
                    f"{target} = {shape.build_from(buffer, item(source, shape.sibling), item(source, index))};"
                )
            elif not self._needs_setting(field, 0):
                # As in the test. In a union, a zero would wipe out the member that was set.
                steps.append(f"if (palm_integer({item(source, index)})) {shape.assign(target, item(source, index))}")
            else:
                steps.append(shape.assign(target, item(source, index)))
        return f"[&] {{ {self.type.spelling} {made}{{}}; {' '.join(steps)} return {made}; }}()"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        if not self.complete:
            return self.declare(value, script, name, const=False)
        parts = ", ".join(written.text for written in self.members.write(value, script))
        return f"{self.type.spelling if typed else ''}{{{parts}}}"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        if self._is_small:
            return Written(self.literal(value, script, name, typed=True))
        return Written(self.declare(value, script, name, const=True))

    @property
    def _is_small(self) -> bool:
        fields = self.members.items
        return self.complete and len(fields) <= _MOST_POSITIONAL_FIELDS and all(f.shape.inline for f in fields)

    def declare(self, value: Datum, script: Script, name: str, *, const: bool) -> str:
        if self._is_small and any(value):
            return super().declare(value, script, name, const=const)
        early = self._write_pointees(value, script)
        variable = script.fresh(name)
        script.add(f"{self.type.spelling} {variable}{{}};")
        self._set_fields(variable, value, early, script)
        return variable

    def _write_pointees(self, value: Datum, script: Script) -> dict[int, Written]:
        return {
            index: field.shape.write(value[index], script, field.name)
            for index, field in enumerate(self.members.items)
            if value[index] is not None and self._is_pointed_at(index)
        }

    def _set_fields(self, variable: str, value: Datum, early: dict[int, Written], script: Script) -> None:
        for index, field in self.members.in_order():
            shape, target = field.shape, f"{variable}.{field.name}"
            if isinstance(shape, Length):
                if shape.sibling in early:
                    size = shape.buffer.length(value[shape.sibling])
                    length = shape.write_from(size, early[shape.sibling], script, field.name, typed=False)
                    script.add(f"{target} = {length.text};")
            elif index in early:
                script.add(f"{target} = {early[index].text};")
            elif isinstance(shape, Struct) and not shape._is_small and field.name not in self.defaulted:
                # A long row of values in braces would not say which is which.
                shape._set_fields(target, value[index], shape._write_pointees(value[index], script), script)
            elif self._needs_setting(field, value[index]):
                shape.write_assignment(target, value[index], script, field.name)

    def _is_pointed_at(self, index: int) -> bool:
        shapes = [field.shape for field in self.members.items]
        has_length = any(isinstance(shape, Length) and shape.sibling == index for shape in shapes)
        return has_length or isinstance(without_null(shapes[index]), Indirect)

    def _needs_setting(self, field: Member, value: Datum) -> bool:
        is_zero = value is None or (value == 0 and isinstance(field.shape, Scalar))
        is_empty = value in (b"", ()) and field.shape.type.kind != "pointer"
        return field.name in self.defaulted or not (is_zero or is_empty)

    def describe(self, value: Datum) -> str:
        """By the first field that is set, or else the first."""
        if len(value) != len(self.members.items):
            return ""
        fields = sorted(zip(self.members.items, value, strict=True), key=lambda pair: _is_blank(*pair))
        for field, one in fields:
            if words := field.shape.describe(one):
                return words if isinstance(field.shape, Struct) else f"{field.name} {words}"
        return ""

    def describe_set_fields(self, value: Datum) -> Iterator[str]:
        for field, one in zip(self.members.items, value, strict=False):
            if isinstance(field.shape, Struct):
                yield from field.shape.describe_set_fields(one)
            elif not _is_blank(field, one) and (words := field.shape.describe(one)):
                yield f"{field.name} {words}"


def _is_blank(field: Member, value: Datum) -> bool:
    """A callback is set even where its value is all zeros."""
    return value is None if isinstance(without_null(field.shape), Callback) else is_all_zeros(value)


def is_all_zeros(value: Datum) -> bool:
    return all(map(is_all_zeros, value)) if isinstance(value, tuple) else not value


@dataclass
class Constructed(Composite):
    """An object of a class, inside a container or struct. `members` are its constructor's parameters."""

    def build(self, source: str) -> str:
        statements, arguments = self.members.build(source, unique_name("part", source) + "_")
        return f"[&] {{ {statements} return {self.type.spelling}({', '.join(arguments)}); }}()"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"{self.type.spelling}({', '.join(written.text for written in self.members.write(value, script))})"
