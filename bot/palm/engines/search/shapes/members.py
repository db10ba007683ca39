"""A function's parameters or a struct's fields, taken together, since a length depends on its buffer."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from palm.engines.search.script import Script
from palm.engines.search.sequence import NOTHING, Datum, Domain, Kind
from palm.engines.search.shapes.base import Shape, Written, item
from palm.engines.search.shapes.buffers import Array, InputBytes, Length, OutputBytes
from palm.engines.search.shapes.indirect import without_null

_ONE_END = re.compile(r"_*(?:first|begin|start)\d?")
_WHOLE_ROWS: dict[type, str] = {Array: "values", InputBytes: "input", OutputBytes: "output"}


@dataclass(frozen=True)
class Member:
    name: str
    shape: Shape


@dataclass(frozen=True)
class Members:
    items: tuple[Member, ...] = ()

    @property
    def domain(self) -> Domain:
        return Domain(Kind.TUPLE, parts=tuple(member.shape.domain or NOTHING for member in self.items))

    @property
    def uncertain(self) -> bool:
        return any(member.shape.uncertain for member in self.items)

    def after(self, first: list[Member]) -> Members:
        shifted = (
            Member(m.name, replace(m.shape, sibling=m.shape.sibling + len(first))) if isinstance(m.shape, Length) else m
            for m in self.items
        )
        return Members((*first, *shifted))

    def in_order(self) -> list[tuple[int, Member]]:
        """With their indices, and each length after its buffer."""
        return sorted(enumerate(self.items), key=lambda entry: isinstance(entry[1].shape, Length))

    def build(self, source: str, prefix: str) -> tuple[str, list[str]]:
        """Thunk statements that make each value, and the expressions that pass them on."""
        statements = []
        for index, member in self.in_order():
            shape = member.shape
            if isinstance(shape, Length):
                built = shape.build_from(f"{prefix}{shape.sibling}", item(source, shape.sibling), item(source, index))
            else:
                built = shape.build(item(source, index))
            statements.append(f"auto&& {prefix}{index} = {built};")
        names = [f"{prefix}{index}" for index in range(len(self.items))]
        return " ".join(statements), [f"static_cast<decltype({name})>({name})" for name in names]

    def write(
        self,
        values: tuple[Datum, ...],
        script: Script,
        *,
        typed: bool = False,
        names: Mapping[int, str] | None = None,
        given: Mapping[int, Written] | None = None,
    ) -> list[Written]:
        """By index, `names` are for variables in place of the members' own, and `given` are written already."""
        written = dict(given or {})
        for index, member in self.in_order():
            shape, name = member.shape, (names or {}).get(index, member.name)
            if isinstance(shape, Length):
                content = values[shape.sibling]
                size = values[index] or 0 if content is None else shape.buffer.length(content)
                written[index] = shape.write_from(size, written[shape.sibling], script, name, typed=typed)
            elif index not in written:
                written[index] = shape.write(values[index], script, name, typed=typed)
        return [written[index] for index in range(len(self.items))]


def with_named_ranges(members: Members) -> Members:
    """`first` and `begin` name one end of a row, and would be odd names for all of it."""
    starts = {one.shape.sibling for one in members.items if isinstance(one.shape, Length) and one.shape.is_end}

    def renamed(member: Member) -> Member:
        name = _WHOLE_ROWS.get(type(without_null(member.shape)))
        return replace(member, name=name) if name and _ONE_END.fullmatch(member.name) else member

    return Members(tuple(renamed(one) if at in starts else one for at, one in enumerate(members.items)))
