"""Check encoded bytes by decoding them again. They cannot be read, and a better encoder would write others."""

from dataclasses import dataclass

from palm.engines.search import roles
from palm.engines.search.codec import Codec
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.script import Script
from palm.engines.search.sequence import Call, Calls, Datum
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.buffers import InputBytes
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.words import has_word

_ROOM_STEP = 64


@dataclass(frozen=True)
class RoundTrip:
    encoder: Codec
    decoder: Codec
    size: int
    """Of the encoded bytes."""
    room: int
    """For the decoded ones."""
    pins_the_size: bool
    """Whether the size is what the pull request changes."""

    def write(self, call: str, arguments: list[Written], script: Script) -> None:
        """The size is mostly just a ceiling, so that better compression does not fail the test."""
        framework, decoder, items = script.framework, self.decoder, self.decoder.operation.members.items
        original, unsigned = arguments[self.encoder.source].variable, not self.encoder.operation.result.type.signed
        size = script.fresh("size")
        script.add(f"const {self.encoder.operation.result.type.spelling} {size} = {call};")
        if not self.pins_the_size:
            script.add("// A ceiling, so that only a worse encoding fails.")
        check = framework.require_equal if self.pins_the_size else framework.require_at_most
        script.expect(check, size, f"{self.size}{'u' * unsigned}")

        script.needs += decoder.operation.needs
        restored = items[decoder.target].shape.write(self.room, script, "restored")
        given = {decoder.source: Written(arguments[self.encoder.target].variable), decoder.target: restored}
        for buffer, length in ((decoder.source, size), (decoder.target, f"sizeof({restored.variable})")):
            place, shape = decoder.length(buffer)
            wanted = shape.type
            is_alike = length != size or wanted.canonical == self.encoder.operation.result.type.canonical
            given[place] = Written(length if is_alike else f"static_cast<{wanted.spelling}>({length})")
        decoding, result = [given[place] for place in range(len(items))], decoder.operation.result.type
        expected = f"static_cast<{result.spelling}>({original}.size())" if result.signed else f"{original}.size()"
        script.expect(framework.require_equal, decoder.operation.expression([one.text for one in decoding]), expected)
        script.expect(framework.equal, f"std::string({restored.variable}, {original}.size())", original)


def find_round_trip(lab: Laboratory, calls: Calls, outcome: Outcome, differing: str) -> RoundTrip | None:
    """Where only the bytes are `differing` from the base, nothing else would show that."""
    last, operations = len(calls) - 1, lab.catalog.operations
    encoder = Codec.of(operations[calls[last].operation]) if differing in ("", call_key(last, 0)) else None
    if encoder is None or not has_word(encoder.operation.name, roles.ENCODES) or not encoder.holds_text:
        return None
    original, size = calls[last].arguments[encoder.source], outcome.seen.get(call_key(last, 0))
    written = outcome.seen.get(call_key(last, encoder.target + 1))
    if (
        not (original and written and size)
        or (is_legible(written) and not has_word(encoder.operation.name, roles.COMPRESSES))
        or not len(written) <= size <= calls[last].arguments[encoder.target]
    ):
        return None
    if not _is_written_as_a_string(encoder, original):
        return None
    room = -(-len(original) // _ROOM_STEP) * _ROOM_STEP
    for index in sorted(
        range(len(operations)), key=lambda index: (operations[index].oddness, len(operations[index].name))
    ):
        decoder = Codec.of(operations[index])
        if not decoder or not decoder.takes_only_buffers or not decoder.holds_text or operations[index].uncertain:
            continue
        given: dict[int, Datum] = {decoder.source: written.ljust(size, b"\0"), decoder.target: room}
        run = lab.runtime.run((Call(index, tuple(map(given.get, range(4)))),), observe=False)
        # A fast decoder may use the rest of its buffer as scratch space.
        decoded = (run.seen.get(call_key(0, decoder.target + 1)) or b"").ljust(room, b"\0")
        if run.is_clean and run.seen.get(call_key(0, 0)) == len(original) and decoded.startswith(original):
            return RoundTrip(encoder, decoder, size, room, pins_the_size=bool(differing))
    return None


def _is_written_as_a_string(encoder: Codec, original: bytes) -> bool:
    shape = without_null(encoder.operation.members.items[encoder.source].shape)
    return isinstance(shape, InputBytes) and shape.is_string(original)
