"""Recognise the bytes, numbers or position that a call hands back, and the out-parameter that counts them."""

from collections.abc import Sequence

from palm.domain.api import Parameter, Type
from palm.engines.search import roles
from palm.engines.search.data_shaper import DataShaper
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.buffers import Array, Length
from palm.engines.search.shapes.counted import CountedRow, Position
from palm.engines.search.shapes.members import Members
from palm.engines.search.words import words_of


def holds_bytes(type: Type) -> bool:
    """A pointer to bytes that need not end in a zero."""
    target = type.element if type.kind == "pointer" else None
    return (
        target is not None
        and roles.is_byte(target)
        and target.kind not in ("void", "enum")
        and target.canonical != "char"
    )


def counted_row(type: Type, count: str, data: DataShaper) -> Shape | None:
    """For a pointer to numbers."""
    target = type.element if type.kind == "pointer" else None
    element = data.readable(target) if target and target.kind in ("integer", "real", "enum") else None
    return CountedRow(type, element, count) if element else None


def _counts(name: str) -> bool:
    return roles.names_a_size(name) or not roles.COUNT.isdisjoint(words_of(name)[-1:])


def count_out(parameters: Sequence[Parameter], first: int) -> str:
    """Thunk code that reads a last parameter which measures no buffer of the caller's. `first` is where they start."""
    if not parameters or (len(parameters) > 1 and holds_bytes(parameters[-2].type)):
        return ""
    last, argument = parameters[-1], f"a{first + len(parameters) - 1}"
    target = last.type.element
    if not target or target.kind != "integer" or target.const or not _counts(last.name):
        return ""
    return f"({argument} ? *{argument} : 0)" if last.type.kind == "pointer" else argument


def position_in_a_range(type: Type, members: Members) -> Shape | None:
    """For a call that is given the two ends of a row, and answers with a pointer of their type. Texts are read."""
    shapes = [member.shape for member in members.items]
    ranges = {shape.sibling for shape in shapes if isinstance(shape, Length) and shape.is_end}
    rows = [
        at for at, shape in enumerate(shapes) if isinstance(shape, Array) and shape.type.canonical == type.canonical
    ]
    outputs = [at for at in rows if at not in ranges]
    return Position(type, outputs[-1] if outputs else rows[0]) if ranges and rows else None
