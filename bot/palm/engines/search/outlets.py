"""A writer keeps the stream, file or buffer that it is given, so what later calls do shows there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from palm.engines.search import roles
from palm.engines.search.operations import ARGUMENTS, Operation
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.buffers import OutputBytes
from palm.engines.search.shapes.files import NO_CONTENT, Descriptor, OpenFile, Stream
from palm.engines.search.shapes.indirect import Nullable, without_null
from palm.engines.search.shapes.members import Members
from palm.engines.search.shapes.objects import MEMORY_TYPE, TEXT_TYPE
from palm.engines.search.words import has_word, vocabulary

_WRITERS = vocabulary("writer printer emitter logger log out output sink dumper encoder serializer formatter reporter")
_READERS = vocabulary("reader parser scanner")
_ATTACHES = roles.SETS | vocabulary("attach open redirect")


@dataclass
class OutletRead(Operation):
    """All that its object has written. Only the test knows the variable that holds it."""

    def thunk(self) -> str:
        statements, _ = self.members.build(ARGUMENTS, "a")
        return f"{statements} palm_part(0); palm_emit_outlet(palm_thunk::address(a0));"


def with_an_outlet(operation: Operation) -> Operation:
    """The same operation, marked where it makes or sets up a writer. A writer's file starts empty."""
    if not (has_word(operation.name, _ATTACHES) if operation.changes_first else _makes_an_object(operation)):
        return operation
    for place, member in enumerate(operation.members.items):
        shape = without_null(member.shape)
        is_named_so = has_word(member.name, _WRITERS) or has_word(operation.name, _WRITERS)
        is_named_so &= not (
            operation.parses or has_word(member.name, roles.INPUT) or has_word(operation.name, _READERS)
        )
        if isinstance(shape, Stream) and shape.stream == "ostringstream":
            return replace(operation, outlet=place)
        if isinstance(shape, OutputBytes) and is_named_so and not shape.uncertain:
            return replace(operation, outlet=place)
        if isinstance(shape, OpenFile) and not isinstance(shape, Descriptor) and is_named_so:
            members = [*operation.members.items]
            members[place] = replace(member, shape=_starting_empty(member.shape))
            return replace(operation, members=Members(tuple(members)), outlet=place)
    return operation


def _makes_an_object(operation: Operation) -> bool:
    is_memory = operation.product is None or operation.product.name in (TEXT_TYPE, MEMORY_TYPE)
    return not is_memory and operation.result.form != "reference"


def _starting_empty(file: Shape) -> Shape:
    if isinstance(file, Nullable) and file.domain:
        return replace(file, inner=_starting_empty(file.inner), domain=replace(file.domain, parts=(NO_CONTENT,)))
    return replace(file, domain=NO_CONTENT)


def writers_among(operations: Sequence[Operation]) -> Iterator[str]:
    """The names of the types that keep an outlet."""
    for operation in (one for one in operations if one.outlet is not None):
        if not operation.changes_first and operation.product:
            yield operation.product.name
        elif first := operation.members.items[0].shape.type.element:
            yield first.canonical
