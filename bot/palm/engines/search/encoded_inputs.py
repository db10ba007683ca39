"""Give a decoder what the library's own encoder makes of a legible text, in place of bytes that happen to decode."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from palm.engines.search import roles
from palm.engines.search.codec import Codec
from palm.engines.search.dictionaries import DICTIONARY, SHARED_PHRASE, context_makers, loadings
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.refusals import reports_an_error
from palm.engines.search.runtime import HEAD
from palm.engines.search.script import Script
from palm.engines.search.sequence import Call, Calls, Kind, with_argument
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.shrinking import Oracle
from palm.engines.search.words import has_word

_ROOM = 128
_SAMPLES = (b"abc", b"abcdefghijklmnopqrst", b"abcd" * 6, b"a" * 30, b"abcdefghijklmnopqrst" * 2 + b"uvwxyz" * 9)

Fate = Literal["restored", "cut", "refused"]
"""Only too little room is a reason to cut or refuse it."""


@dataclass(frozen=True)
class Encoding:
    encoder: Codec
    calls: Calls
    """The encoder's call, after any that make its context and give it the `history`."""
    outcome: Outcome
    original: bytes
    encoded: bytes
    history: bytes = b""

    def write(self, script: Script) -> None:
        """The last call. Whatever writes these bytes later in the test gets the encoder's buffer."""
        encoder = self.encoder
        arguments = encoder.write_arguments(self.calls[-1].arguments, script, ("original", "encoded"))
        size, type = script.fresh("encoded size"), encoder.operation.result.type
        script.add(f"const {type.spelling} {size} = {encoder.operation.written_call(arguments)};")
        script.require_a_size(size, type)
        buffer, script.originals[self.original] = arguments[encoder.target].variable, arguments[encoder.source].variable
        script.prepared[self.encoded] = Written(buffer, buffer, size, type.canonical)
        if self.history in script.inputs:
            script.prepared[self.history] = script.inputs[self.history]


@dataclass(frozen=True)
class EncodedInput:
    encoding: Encoding
    fate: Fate


def with_an_encoded_input(lab: Laboratory, calls: Calls, holds: Oracle) -> Calls:
    for decoder, encoding, option in with_each_encoding(lab, calls):
        outcome = lab.runtime.run(option, observe=False)
        if _fate(lab, decoder, option, outcome, encoding.original) and holds([option]) == 0:
            return option
    return calls


def with_each_encoding(lab: Laboratory, calls: Calls, side: int = HEAD) -> Iterator[tuple[Codec, Encoding, Calls]]:
    """What that side's encoder writes, each with several amounts of room."""
    last, decoder = len(calls) - 1, _decoder(lab, calls)
    if decoder is None:
        return
    is_sized = decoder.operation.domain.parts[decoder.target].core.kind == Kind.INTEGER
    for encoding in _encodings(lab, decoder, side):
        changed, size = _given(decoder, calls, encoding), len(encoding.original)
        whole = [size] if decoder.trusts_its_source else [changed[last].arguments[decoder.target], _ROOM]
        rooms = [*whole, size - 1, size // 2] if is_sized else []
        for option in [with_argument(changed, last, (decoder.target,), room) for room in rooms] or [changed]:
            yield decoder, encoding, option


def find_encoded_input(lab: Laboratory, calls: Calls, outcome: Outcome) -> EncodedInput | None:
    decoder = _decoder(lab, calls)
    for encoding in _encodings(lab, decoder) if decoder else ():
        is_given_once = [value for call in calls for value in call.arguments].count(encoding.encoded) == 1
        if decoder and is_given_once and calls[-1].arguments[decoder.source] == encoding.encoded:
            fate = _fate(lab, decoder, calls, outcome, encoding.original)
            return EncodedInput(encoding, fate) if fate else None
    return None


def needs_an_encoded_input(lab: Laboratory, calls: Calls) -> bool:
    """With no length to stop at, a decoder takes the zero that ends any other text for data, and may read on."""
    decoder = _decoder(lab, calls)
    if decoder is None or not decoder.trusts_its_source or calls[-1].arguments[decoder.source] is None:
        return False
    return any(
        not is_legible(one.encoded) and _is_restorable(lab, decoder, _given(decoder, calls, one), one.original)
        for one in _encodings(lab, decoder)
    )


def _given(decoder: Codec, calls: Calls, encoding: Encoding) -> Calls:
    """A dictionary that equals the original would pass for it, were it copied by mistake."""
    last = len(calls) - 1
    calls = with_argument(calls, last, (decoder.source,), encoding.encoded)
    if decoder.dictionary is not None and (encoding.history or encoding.original in calls[last].arguments):
        return with_argument(calls, last, (decoder.dictionary,), encoding.history or PLAIN_WORDS[-1])
    return calls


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


def _encodings(lab: Laboratory, decoder: Codec, side: int = HEAD) -> Iterator[Encoding]:
    """By the plainest encoder from the decoder's header. One that refers to a dictionary comes first."""

    def remoteness(codec: Codec) -> tuple[bool, int]:
        own, other = codec.operation.callable, decoder.operation.callable
        return not (own and other and own.header == other.header), len(codec.operation.name)

    def encode(encoder: Codec, calls: Calls, original: bytes, history: bytes = b"") -> Iterator[Encoding]:
        run = lab.runtime.run(calls, side, observe=False)
        if run.is_clean and 0 < len(encoded := encoder.output(len(calls) - 1, run.seen)) <= _ROOM:
            yield Encoding(encoder, calls, run, original, encoded, history)

    operations = enumerate(lab.catalog.operations)
    codecs = ((index, Codec.of(one)) for index, one in operations if has_word(one.name, roles.ENCODES))
    encoders = [
        (index, one)
        for index, one in codecs
        if one and one.needs_only_buffers_and_levels and one.holds_text and one.size_out is None
        if not one.operation.oddness and not one.operation.uncertain
    ]
    encoders.sort(key=lambda pair: remoteness(pair[1]))
    primed = (
        encoding
        for index, one in encoders
        if one.has_a_context and decoder.dictionary is not None
        for maker in islice(context_makers(lab.catalog, one), 1)
        for loading in loadings(lab.catalog, one, 0)
        for encoding in encode(
            one, (maker, loading, Call(index, one.arguments(SHARED_PHRASE, _ROOM))), SHARED_PHRASE, DICTIONARY
        )
    )
    yield from islice(primed, 1)
    for index, one in [pair for pair in encoders if pair[1].needs_only_buffers and not pair[1].has_a_context][:1]:
        for original in _SAMPLES:
            yield from encode(one, (Call(index, one.arguments(original, _ROOM)),), original)
