"""Calls that turn one buffer into another, and say how much they wrote."""

from collections.abc import Mapping
from dataclasses import dataclass

from palm.engines.search import roles
from palm.engines.search.operations import Operation
from palm.engines.search.outcome import call_key
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Domain, Kind
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.buffers import InputBytes, Length, OutputBytes
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.texts import CString
from palm.engines.search.words import has_word

_LEVEL = 1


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
        # What a decompressor reads is no text, even where it is given no length.
        is_binary = has_word(operation.name, roles.DECOMPRESSES) and not operation.uncertain
        inputs = InputBytes | CString if is_binary else InputBytes
        sources = [place for place, shape in enumerate(shapes) if isinstance(shape, inputs)]
        targets = [place for place, shape in enumerate(shapes) if isinstance(shape, OutputBytes)]
        sources = sources[:1] if beside_others else sources
        is_codec = len(sources) == len(targets) == 1 and operation.may_answer_a_size
        return cls(operation, sources[0], targets[0]) if is_codec else None

    @classmethod
    def encoder_of(cls, operation: Operation) -> "Codec | None":
        return cls.of(operation) if has_word(operation.name, roles.ENCODES) else None

    def length_of(self, buffer: int) -> int | None:
        shapes = (member.shape for member in self.operation.members.items)
        return next((at for at, one in enumerate(shapes) if isinstance(one, Length) and one.sibling == buffer), None)

    @property
    def trusts_its_source(self) -> bool:
        """It is not told where its input ends, so it may be given nothing but a whole encoding."""
        return self.length_of(self.source) is None

    @property
    def has_a_context(self) -> bool:
        return self.operation.changes_first

    @property
    def dictionary(self) -> int | None:
        """A further input, which holds what came before its source."""
        shapes = enumerate(without_null(member.shape) for member in self.operation.members.items)
        return next((place for place, shape in shapes if place != self.source and isinstance(shape, InputBytes)), None)

    @property
    def needs_only_buffers(self) -> bool:
        """Apart from a context. Whatever else it takes may be null."""
        return self.needs_only_buffers_and_levels and not self._levels

    @property
    def needs_only_buffers_and_levels(self) -> bool:
        are_measured = None not in map(self.length_of, self._buffers)
        kinds = (part.kind for place, part in self._others.items() if place not in self._levels)
        return are_measured and all(kind in (Kind.OPTIONAL, Kind.NOTHING) for kind in kinds)

    @property
    def _buffers(self) -> list[int]:
        return [place for place in (self.source, self.target, self.dictionary) if place is not None]

    @property
    def _others(self) -> dict[int, Domain]:
        known = (*self._buffers, *map(self.length_of, self._buffers))
        parts = list(enumerate(self.operation.domain.parts))[self.has_a_context :]
        return {place: part for place, part in parts if place not in known}

    @property
    def _levels(self) -> list[int]:
        return [place for place, part in self._others.items() if part.kind == Kind.INTEGER and part.holds(_LEVEL)]

    @property
    def holds_text(self) -> bool:
        elements = (self.operation.members.items[place].shape.type.element for place in (self.source, self.target))
        return all(element is not None and element.canonical in ("char", "void") for element in elements)

    @property
    def size_out(self) -> int | None:
        """The parameter in which it leaves the size of its output, where that is not its result."""
        place = self.length_of(self.target)
        return place if place is not None and self.operation.members.items[place].shape.has_effect else None

    def arguments(self, source: bytes, room: int, history: bytes = b"") -> tuple[Datum, ...]:
        """For one that needs only buffers and levels. A context is the first call's product."""
        given: dict[int, Datum] = {0: 0} if self.has_a_context else {}
        given |= dict.fromkeys(self._levels, _LEVEL) | {self.source: source, self.target: room}
        given |= {} if self.dictionary is None else {self.dictionary: history}
        return tuple(map(given.get, range(len(self.operation.domain.parts))))

    def output(self, call: int, seen: Mapping[str, Datum]) -> bytes:
        """As much as it says it wrote. A fast decoder may use the rest of its buffer as scratch space."""
        size = seen.get(call_key(call, 0 if self.size_out is None else self.size_out + 1))
        written = seen.get(call_key(call, self.target + 1))
        if not written or not isinstance(size, int) or not 0 < size < 2**16:
            return b""
        return bytes(written.ljust(size, b"\0")[:size])

    def consumed(self, call: int, seen: Mapping[str, Datum]) -> int | None:
        """As much of its input as it says it took, if it says so."""
        place = self.length_of(self.source)
        count = None if place is None else seen.get(call_key(call, place + 1))
        return count if isinstance(count, int) else None

    def write_arguments(
        self, values: tuple[Datum, ...], script: Script, names: tuple[str, str], source: Written | None = None
    ) -> list[Written]:
        """`names` are for the two buffers, and `source` stands for one that the test has already."""
        script.needs += self.operation.needs
        labels = dict(zip((self.source, self.target), names, strict=True))
        labels |= {at: f"{name} size" for buffer, name in labels.items() if (at := self.length_of(buffer)) is not None}
        given = {self.source: source} if source else {}
        if self.dictionary is not None and values[self.dictionary] in script.inputs:
            given[self.dictionary] = script.inputs[values[self.dictionary]]
        return self.operation.members.write(values, script, names=labels, given=given)
