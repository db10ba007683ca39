"""Give a decoder what the library's own encoder makes of a legible text, in place of bytes that happen to decode."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from palm.engines.search import roles
from palm.engines.search.codec import Codec
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.refusals import reports_an_error
from palm.engines.search.script import Script
from palm.engines.search.sequence import Call, Calls, Kind, with_argument
from palm.engines.search.shapes.base import Written
from palm.engines.search.shrinking import Oracle
from palm.engines.search.words import has_word

_ROOM = 128
_SAMPLES = (b"abc", b"abcdefghijklmnopqrst", b"abcd" * 6, b"a" * 30, b"abcdefghijklmnopqrst" * 2 + b"uvwxyz" * 9)

Fate = Literal["restored", "cut", "refused"]
"""Only too little room is a reason to cut or refuse it."""


@dataclass(frozen=True)
class EncodedInput:
    encoder: Codec
    original: bytes
    encoded: bytes
    fate: Fate

    def write(self, script: Script) -> None:
        """Whatever writes these bytes later in the test gets the encoder's buffer."""
        encoder = self.encoder
        arguments = encoder.write_arguments(encoder.arguments(self.original, _ROOM), script, ("original", "encoded"))
        size, type = script.fresh("encoded size"), encoder.operation.result.type
        script.add(f"const {type.spelling} {size} = {encoder.operation.written_call(arguments)};")
        script.require_a_size(size, type)
        buffer, script.originals[self.original] = arguments[encoder.target].variable, arguments[encoder.source].variable
        script.prepared[self.encoded] = Written(buffer, buffer, size, type.canonical)


def with_an_encoded_input(lab: Laboratory, calls: Calls, holds: Oracle) -> Calls:
    last, decoder = len(calls) - 1, _decoder(lab, calls)
    if decoder is None:
        return calls
    is_sized = decoder.operation.domain.parts[decoder.target].core.kind == Kind.INTEGER
    for _, original, encoded in _encodings(lab, decoder):
        changed = with_argument(calls, last, (decoder.source,), encoded)
        whole = [len(original)] if decoder.trusts_its_source else [changed[last].arguments[decoder.target], _ROOM]
        rooms = [*whole, len(original) - 1, len(original) // 2] if is_sized else []
        for option in [with_argument(changed, last, (decoder.target,), room) for room in rooms] or [changed]:
            if _fate(lab, decoder, option, lab.runtime.run(option, observe=False), original) and holds([option]) == 0:
                return option
    return calls


def find_encoded_input(lab: Laboratory, calls: Calls, outcome: Outcome) -> EncodedInput | None:
    decoder = _decoder(lab, calls)
    for encoder, original, encoded in _encodings(lab, decoder) if decoder else ():
        is_given_once = [value for call in calls for value in call.arguments].count(encoded) == 1
        if decoder and is_given_once and calls[-1].arguments[decoder.source] == encoded:
            fate = _fate(lab, decoder, calls, outcome, original)
            return EncodedInput(encoder, original, encoded, fate) if fate else None
    return None


def needs_an_encoded_input(lab: Laboratory, calls: Calls) -> bool:
    """With no length to stop at, a decoder takes the zero that ends any other text for data, and may read on."""
    decoder = _decoder(lab, calls)
    if decoder is None or not decoder.trusts_its_source or calls[-1].arguments[decoder.source] is None:
        return False
    return any(
        not is_legible(encoded)
        and _is_restorable(lab, decoder, with_argument(calls, len(calls) - 1, (decoder.source,), encoded), original)
        for _, original, encoded in _encodings(lab, decoder)
    )


def _decoder(lab: Laboratory, calls: Calls) -> Codec | None:
    decoder = Codec.of(lab.catalog.operations[calls[-1].operation], beside_others=True)
    return decoder if decoder and has_word(decoder.operation.name, roles.DECODES) and decoder.holds_text else None


def _fate(lab: Laboratory, decoder: Codec, calls: Calls, outcome: Outcome, original: bytes) -> Fate | None:
    last, room = len(calls) - 1, calls[-1].arguments[decoder.target]
    if reports_an_error(lab, calls, outcome.seen):
        is_for_room = room is not None and room < len(original) and _is_restorable(lab, decoder, calls, original)
        return "refused" if is_for_room else None
    written = outcome.seen.get(call_key(last, decoder.target + 1))
    is_counted = decoder.trusts_its_source or decoder.output(last, outcome.seen) == written
    if not (is_counted and written and original.startswith(written)):
        return None
    return "restored" if written == original else "cut"


def _is_restorable(lab: Laboratory, decoder: Codec, calls: Calls, original: bytes) -> bool:
    """With the room that it needs."""
    last, room = len(calls) - 1, len(original) if decoder.trusts_its_source else _ROOM
    roomy = with_argument(calls, last, (decoder.target,), room)
    seen = lab.runtime.run(roomy, observe=False).seen
    return not reports_an_error(lab, roomy, seen) and seen.get(call_key(last, decoder.target + 1)) == original


def _encodings(lab: Laboratory, decoder: Codec) -> Iterator[tuple[Codec, bytes, bytes]]:
    """The plainest encoder from the decoder's header, and each sample before and after that."""

    def remoteness(codec: Codec) -> tuple[bool, int]:
        own, other = codec.operation.callable, decoder.operation.callable
        return not (own and other and own.header == other.header), len(codec.operation.name)

    operations = enumerate(lab.catalog.operations)
    codecs = ((index, Codec.of(one)) for index, one in operations if has_word(one.name, roles.ENCODES))
    encoders = [
        (index, one)
        for index, one in codecs
        if one and one.needs_only_buffers and one.holds_text and one.size_out is None and not one.has_a_context
        if not one.operation.oddness and not one.operation.uncertain
    ]
    for index, encoder in sorted(encoders, key=lambda pair: remoteness(pair[1]))[:1]:
        for original in _SAMPLES:
            run = lab.runtime.run((Call(index, encoder.arguments(original, _ROOM)),), observe=False)
            if 0 < len(encoded := encoder.output(0, run.seen)) <= _ROOM:
                yield encoder, original, encoded
