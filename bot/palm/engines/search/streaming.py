"""Calls that find their input and output in fields of their struct, such as `next_in` and `avail_out`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from palm.domain.api import Field, Record
from palm.engines.search import roles
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.operations import FunctionCall, Operation
from palm.engines.search.script import Script
from palm.engines.search.sequence import NOTHING, Datum
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.buffers import CAPACITY, InputBytes, Length, OutputBytes
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.shapes.texts import BYTES
from palm.engines.search.words import has_word, vocabulary, words_of

_OUTPUT = vocabulary("out output dst dest")
_EXTENTS = vocabulary("avail available left remaining")
"""A mere length may be that of a buffer which the struct owns."""
_PUMPS = roles.ENCODES | roles.DECODES | vocabulary("code process run")


@dataclass
class StreamCall(FunctionCall):
    fields: tuple[tuple[int, str], ...] = ()
    """The members that are no arguments, by their place, each with the field of the first that it goes into."""

    @property
    def may_answer_a_size(self) -> bool:
        """What it wrote shows in its struct, and its result is a status."""
        return False

    def expression(self, arguments: list[str]) -> str:
        return super().expression([one for place, one in enumerate(arguments) if place not in dict(self.fields)])

    def preparation(self, arguments: list[str]) -> str:
        return " ".join(f"a0->{field} = {arguments[place]};" for place, field in self.fields)

    def write_arguments(self, values: tuple[Datum, ...], script: Script) -> list[Written]:
        written = super().write_arguments(values, script)
        for place, field in self.fields:
            script.add(f"{script.objects[values[0]].member_prefix}{field} = {written[place].text};")
        return written


def with_buffers_in_fields(call: Operation, objects: ObjectModel) -> Iterator[Operation]:
    if not call.changes_first or _PUMPS.isdisjoint(words_of(call.name)[-1:]):
        return
    first, *rest = call.members.items
    record = objects.record_of(first.shape.type.element) if first.shape.type.kind == "pointer" else None
    source, target = (record and _buffer_fields(record, side) for side in (roles.INPUT, _OUTPUT))
    if not source or not target:
        return
    at = len(call.members.items)
    given, room = InputBytes(source[0].type, domain=BYTES), OutputBytes(target[0].type, domain=CAPACITY)
    members = (
        replace(first, shape=without_null(first.shape)),
        *rest,
        Member("input", given),
        Member(source[1].name, Length(source[1].type, given, at, domain=NOTHING)),
        Member("output", room),
        Member(target[1].name, Length(target[1].type, room, at + 2, domain=NOTHING)),
    )
    yield StreamCall(
        call.name,
        Members(members),
        call.result,
        fields=tuple(enumerate((field.name for field in (*source, *target)), at)),
        needs=call.needs,
        callable=call.callable,
        oddness=call.oddness,
    )


def _buffer_fields(record: Record, side: frozenset[str]) -> tuple[Field, Field] | None:
    """A pointer to bytes, and the number after it."""
    for row, extent in pairwise(one for one in record.fields if one.is_for_callers):
        holds_bytes = row.type.kind == "pointer" and row.type.element is not None and roles.is_byte(row.type.element)
        is_measured = extent.type.kind == "integer" and has_word(extent.name, _EXTENTS)
        if holds_bytes and is_measured and has_word(row.name, side) and has_word(extent.name, side):
            return row, extent
    return None
