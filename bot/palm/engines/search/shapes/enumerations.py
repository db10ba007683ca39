"""An enumeration's value that is no enumerator, for a function that looks out for one."""

from dataclasses import dataclass, replace

from palm.domain.api import Enumeration
from palm.engines.search.sequence import Datum, Kind
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.scalars import Integer


@dataclass
class CheckedEnumeration(Integer):
    def describe(self, value: Datum) -> str:
        return super().describe(value) if self.has_a_name_for(value) else "is unknown"


def with_a_stranger(shape: Shape, enumeration: Enumeration | None) -> Shape:
    """Unchanged where the type has no such value: in C++, an unscoped one holds only the bits that it needs."""
    if enumeration is None or not isinstance(shape, Integer) or not shape.domain or shape.domain.kind != Kind.NAMED:
        return shape
    named = shape.domain.named
    end = 1 << (shape.type.bits - shape.type.signed if enumeration.scoped else max(named).bit_length())
    nearby = (max(named) + 1, *range(len(named) + 1))
    stranger = next((value for value in nearby if 0 <= value < end and value not in named), None)
    if stranger is None:
        return shape
    return CheckedEnumeration(shape.type, shape.constants, domain=replace(shape.domain, named=(*named, stranger)))
