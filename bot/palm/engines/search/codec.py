"""Calls that turn one buffer into another, and answer the size."""

from dataclasses import dataclass

from palm.engines.search.operations import Operation
from palm.engines.search.shapes.buffers import InputBytes, Length, OutputBytes
from palm.engines.search.shapes.indirect import without_null


@dataclass(frozen=True)
class Codec:
    """The numbers are its parameters' places."""

    operation: Operation
    source: int
    target: int

    @classmethod
    def of(cls, operation: Operation, *, beside_others: bool = False) -> "Codec | None":
        """With `beside_others`, further inputs such as a dictionary may follow."""
        shapes = [without_null(member.shape) for member in operation.members.items]
        sources = [place for place, shape in enumerate(shapes) if isinstance(shape, InputBytes)]
        targets = [place for place, shape in enumerate(shapes) if isinstance(shape, OutputBytes)]
        sources = sources[:1] if beside_others else sources
        is_codec = len(sources) == len(targets) == 1 and operation.result.type.kind == "integer"
        return cls(operation, sources[0], targets[0]) if is_codec else None

    def length_of(self, buffer: int) -> int | None:
        shapes = (member.shape for member in self.operation.members.items)
        return next((at for at, one in enumerate(shapes) if isinstance(one, Length) and one.sibling == buffer), None)

    def length(self, buffer: int) -> tuple[int, Length]:
        """Its place and shape, for a buffer that is known to have one."""
        place = self.length_of(buffer)
        assert place is not None
        shape = self.operation.members.items[place].shape
        assert isinstance(shape, Length)
        return place, shape

    @property
    def takes_only_buffers(self) -> bool:
        lengths = {self.length_of(self.source), self.length_of(self.target)}
        items = self.operation.members.items
        return len(items) == 4 and all(at is not None and items[at].shape.type.kind == "integer" for at in lengths)

    @property
    def holds_text(self) -> bool:
        elements = (self.operation.members.items[place].shape.type.element for place in (self.source, self.target))
        return all(element is not None and element.canonical in ("char", "void") for element in elements)
