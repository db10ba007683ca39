"""Call sequences, and the domains that their arguments are drawn from."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple

# None, an int, bytes or a tuple of these; its domain says which. A real is an int that holds a double's bits, and an
# object is the index of the call that produced it.
Datum = Any
Position = tuple[int, ...]


class Kind(IntEnum):
    """In the order of `Domain::Kind` in the runtime's catalog.h."""

    NOTHING = 0
    INTEGER = 1
    NAMED = 2
    FLAGS = 3
    REAL = 4
    TEXT = 5
    BYTES = 6
    LIST = 7
    TUPLE = 8
    OPTIONAL = 9
    CHOICE = 10
    OBJECT = 11


@dataclass(frozen=True)
class Domain:
    """`low` and `high` bound a number or a length.

    An optional is absent once in `low` times. An object has the type `low`, and may be changed if `high` is set.
    """

    kind: Kind
    low: int = 0
    high: int = 0
    named: tuple[int, ...] = ()
    parts: tuple[Domain, ...] = ()
    preferred: tuple[int, ...] = ()
    """The numbers that read best here, best first."""
    absence_is_plain: bool = False

    @property
    def core(self) -> Domain:
        """Without the option of being absent."""
        return self.parts[0] if self.kind == Kind.OPTIONAL else self

    def without_preferences(self) -> Domain:
        return replace(self, preferred=())

    def holds(self, value: Datum) -> bool:
        """For a number or a text."""
        size = len(value) if isinstance(value, bytes) else value
        return self.kind == Kind.REAL or bool(self.low <= size <= self.high)

    def wire(self) -> list[Any]:
        return [self.kind, self.low, self.high, self.named, [part.wire() for part in self.parts]]

    def object_types(self) -> Iterator[int]:
        if self.kind == Kind.OBJECT:
            yield self.low
        for part in self.parts:
            yield from part.object_types()


NOTHING = Domain(Kind.NOTHING)


class Call(NamedTuple):
    operation: int
    arguments: tuple[Datum, ...]


Calls = tuple[Call, ...]


def walk(domain: Domain, value: Datum, position: Position = ()) -> Iterator[tuple[Position, Domain, Datum]]:
    """A value and everything inside it, outermost first."""
    yield position, domain, value
    if value is None:
        return
    if domain.kind == Kind.OPTIONAL:
        yield from walk(domain.parts[0], value, position)
    elif domain.kind == Kind.CHOICE:
        yield from walk(domain.parts[value[0]], value[1], (*position, 1))
    elif domain.kind in (Kind.LIST, Kind.TUPLE):
        for index, item in enumerate(value):
            yield from walk(domain.parts[0 if domain.kind == Kind.LIST else index], item, (*position, index))


def replaced(value: Datum, position: Position, new: Datum) -> Datum:
    if not position:
        return new
    index = position[0]
    return (*value[:index], replaced(value[index], position[1:], new), *value[index + 1 :])


def with_argument(calls: Calls, index: int, position: Position, new: Datum) -> Calls:
    changed = Call(calls[index].operation, replaced(calls[index].arguments, position, new))
    return (*calls[:index], changed, *calls[index + 1 :])


def real_bits(real: float) -> int:
    return int(struct.unpack("<q", struct.pack("<d", real))[0])


def real_of(bits: int) -> float:
    return float(struct.unpack("<d", struct.pack("<q", bits))[0])


def from_json(value: Any) -> Datum:
    if isinstance(value, str):
        return bytes.fromhex(value)
    return tuple(map(from_json, value)) if isinstance(value, list) else value
