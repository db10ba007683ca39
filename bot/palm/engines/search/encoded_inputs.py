"""Give a decoder what the library's own encoder makes of a legible text, in place of bytes that happen to decode."""

from collections.abc import Iterator
from dataclasses import dataclass

from palm.engines.search import roles
from palm.engines.search.codec import Codec
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.script import Script
from palm.engines.search.sequence import Call, Calls, Datum, Kind, with_argument
from palm.engines.search.shapes.base import Written
from palm.engines.search.shrinking import Oracle
from palm.engines.search.words import has_word

_ROOM = 128
_SAMPLES = (b"abc", b"abcdefghijklmnopqrst", b"abcd" * 6, b"a" * 30, b"abcdefghijklmnopqrst" * 2 + b"uvwxyz" * 9)


@dataclass(frozen=True)
class EncodedInput:
    encoder: Codec
    original: bytes
    encoded: bytes
    is_restored_whole: bool

    def write(self, script: Script) -> None:
        """Whatever writes these bytes later in the test gets the encoder's buffer."""
        encoder, items = self.encoder, self.encoder.operation.members.items
        script.needs += encoder.operation.needs
        source = items[encoder.source].shape.write(self.original, script, "original")
        target = items[encoder.target].shape.write(_ROOM, script, "encoded")
        given = {encoder.source: source, encoder.target: target}
        for buffer, length in ((encoder.source, len(self.original)), (encoder.target, _ROOM)):
            place, shape = encoder.length(buffer)
            given[place] = shape.write_from(length, given[buffer], script, "size", typed=False)
        size, type = script.fresh("encoded size"), encoder.operation.result.type
        call = encoder.operation.expression([given[place].text for place in range(len(items))])
        script.add(f"const {type.spelling} {size} = {call};")
        script.require_a_size(size, type)
        script.prepared[self.encoded] = Written(target.variable, target.variable, length=size)


def with_an_encoded_input(lab: Laboratory, calls: Calls, holds: Oracle) -> Calls:
    last = len(calls) - 1
    for decoder, _, original, encoded in _encodings(lab, calls):
        changed = with_argument(calls, last, (decoder.source,), encoded)
        is_sized = decoder.operation.domain.parts[decoder.target].core.kind == Kind.INTEGER
        options = [changed, *([with_argument(changed, last, (decoder.target,), _ROOM)] if is_sized else [])]
        for option in options:
            if _restored(decoder, option, lab.runtime.run(option, observe=False), original) and holds([option]) == 0:
                return option
    return calls


def find_encoded_input(lab: Laboratory, calls: Calls, outcome: Outcome) -> EncodedInput | None:
    for decoder, encoder, original, encoded in _encodings(lab, calls):
        is_given_once = [value for call in calls for value in call.arguments].count(encoded) == 1
        if is_given_once and calls[-1].arguments[decoder.source] == encoded:
            restored = _restored(decoder, calls, outcome, original)
            return EncodedInput(encoder, original, encoded, restored == original) if restored else None
    return None


def _restored(decoder: Codec, calls: Calls, outcome: Outcome, original: bytes) -> bytes:
    """Empty unless it is the original, or how that starts."""
    written, size = (outcome.seen.get(call_key(len(calls) - 1, part)) for part in (decoder.target + 1, 0))
    is_right = isinstance(written, bytes) and len(written) == size and original.startswith(written)
    return bytes(written or b"") if is_right else b""


def _encodings(lab: Laboratory, calls: Calls) -> Iterator[tuple[Codec, Codec, bytes, bytes]]:
    """The last call as a decoder, the plainest encoder that suits it, and each sample before and after that."""
    operations = lab.catalog.operations
    decoder = Codec.of(operations[calls[-1].operation], beside_others=True)
    if not decoder or not has_word(decoder.operation.name, roles.DECODES) or not decoder.holds_text:
        return
    if decoder.length_of(decoder.source) is None:
        return
    size_type = decoder.length(decoder.source)[1].type.canonical
    codecs = ((index, Codec.of(one)) for index, one in enumerate(operations) if has_word(one.name, roles.ENCODES))
    encoders = [
        (index, one)
        for index, one in codecs
        if one and one.takes_only_buffers and one.holds_text and one.operation.result.type.canonical == size_type
        if not one.operation.oddness and not one.operation.uncertain
    ]
    for index, encoder in sorted(encoders, key=lambda pair: len(pair[1].operation.name))[:1]:
        for original in _SAMPLES:
            given: dict[int, Datum] = {encoder.source: original, encoder.target: _ROOM}
            seen = lab.runtime.run((Call(index, tuple(map(given.get, range(4)))),), observe=False).seen
            size, written = seen.get(call_key(0, 0)) or 0, seen.get(call_key(0, encoder.target + 1)) or b""
            if written and len(written) <= size <= _ROOM:
                yield decoder, encoder, original, written.ljust(size, b"\0")
