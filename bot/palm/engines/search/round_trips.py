"""Check encoded bytes by decoding them again. They cannot be read, and a better encoder would write others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from palm.engines.search import roles, slots
from palm.engines.search.codec import Codec
from palm.engines.search.dictionaries import context_makers
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.outcome import Outcome, call_key
from palm.engines.search.plainness import is_legible
from palm.engines.search.runtime import BASE
from palm.engines.search.script import Script
from palm.engines.search.sequence import Call, Calls, Kind
from palm.engines.search.shapes.ambient import Unpassed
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
    decoding: Calls
    """The decoder's call, after any that makes its context."""
    decoded: Outcome
    is_smaller: bool
    """Whether the base needs more bytes, or fails."""
    has_idle_steps: bool
    """Whether the bytes are the same without the earlier steps, such as loading a dictionary."""
    history: bytes
    consumed: int | None
    """How much of its input the encoder says it has taken, where that is not all."""
    room: int

    def write_encoding(self, call: str, arguments: list[Written], script: Script) -> Written:
        """The size is only a ceiling, so that better compression does not fail the test."""
        size, type = script.fresh("size"), self.encoder.operation.result.type
        script.add(f"const {type.spelling} {size} = {call};")
        taken, suffix = self._taken(arguments), "u" * (not type.signed)
        if taken or self.size == self.room:
            script.require_a_size(size, type)
            script.expect(script.framework.require_at_most, size, f"{self.room}{suffix}")
        else:
            script.add("// A ceiling, so that only a worse encoding fails.")
            script.expect(script.framework.require_at_most, size, f"{self.size}{suffix}")
        if taken:
            script.add("// A floor, so that only a worse encoding fails.")
            script.expect(script.framework.require_at_most, f"{self.consumed}{suffix}", taken)
        return Written(arguments[self.encoder.target].variable, length=size, length_type=type.canonical)

    def _taken(self, arguments: list[Written]) -> str:
        """The variable that says how much of the input fitted, where that is not all."""
        return "" if self._place_of_taken is None else arguments[self._place_of_taken].variable

    @property
    def _place_of_taken(self) -> int | None:
        return None if self.consumed is None else self.encoder.length_of(self.encoder.source)

    def keys_kept(self, last: int, keys: Sequence[str]) -> tuple[str, ...]:
        """The size, and what else the encoder's call leaves in its arguments."""
        effects = (
            call_key(last, place + 1)
            for place, member in enumerate(self.encoder.operation.members.items)
            if place not in (self.encoder.target, self._place_of_taken) and not isinstance(member.shape, Unpassed)
        )
        return (call_key(last, 0), *(key for key in effects if key in keys))

    def write_decoding(self, encoded: Written, given: list[Written], script: Script) -> None:
        """`given` are the encoder's arguments."""
        decoder, framework, original = self.decoder, script.framework, given[self.encoder.source].variable
        arguments = decoder.write_arguments(self.decoding[-1].arguments, script, ("encoded", "restored"), encoded)
        call, result = decoder.operation.written_call(arguments), decoder.operation.result
        size = f"{original}.size()"
        expected = f"static_cast<{result.type.spelling}>({size})" if result.type.signed else size
        if taken := self._taken(given):
            expected = taken
            size = f"static_cast<std::size_t>({taken})" if result.type.signed else taken
            original = f"{original}.substr(0, {size})"
        if decoder.size_out is not None:
            assert result.shape is not None
            expected = result.shape.expected(self.decoded.seen[call_key(len(self.decoding) - 1, 0)], script) or ""
            size = arguments[decoder.size_out].variable
        script.expect(framework.require_equal, call, expected)
        script.expect(framework.equal, f"std::string({arguments[decoder.target].variable}, {size})", original)


def find_round_trip(lab: Laboratory, calls: Calls, outcome: Outcome, differing: str) -> RoundTrip | None:
    """None where something else than the size or the bytes is `differing` from the base."""
    last = len(calls) - 1
    encoder = Codec.encoder_of(lab.catalog.operations[calls[last].operation])
    if encoder is None or not encoder.holds_text:
        return None
    if differing not in ("", call_key(last, 0), call_key(last, encoder.target + 1)):
        return None
    original, encoded = calls[last].arguments[encoder.source], encoder.output(last, outcome.seen)
    if (
        not (original and encoded)
        or encoder.size_out is not None
        or (is_legible(encoded.rstrip(b"\0")) and not has_word(encoder.operation.name, roles.COMPRESSES))
        or len(encoded) > calls[last].arguments[encoder.target]
        or not _is_written_as_a_string(encoder, original)
    ):
        return None
    room = -(-len(original) // _ROOM_STEP) * _ROOM_STEP
    history, consumed = _history(lab, calls), encoder.consumed(last, outcome.seen)
    consumed = consumed if consumed != len(original) else None
    for decoder, decoding in _decodings(lab, encoded, room, history):
        run = lab.runtime.run(decoding, observe=False)
        if run.is_clean and decoder.output(len(decoding) - 1, run.seen) == original[:consumed] != b"":
            base = lab.runtime.run(calls, BASE, observe=False).seen if lab.has_base else {}
            is_smaller = not 0 < (base.get(call_key(last, 0), len(encoded)) or 0) <= len(encoded)
            alone = slots.alone(lab.catalog, calls, last)
            is_idle = (
                alone != calls and encoder.output(len(alone) - 1, lab.runtime.run(alone, observe=False).seen) == encoded
            )
            given = calls[last].arguments[encoder.target]
            return RoundTrip(
                encoder, decoder, len(encoded), decoding, run, is_smaller, is_idle, history, consumed, given
            )
    return None


def _history(lab: Laboratory, calls: Calls) -> bytes:
    """What an encoder's context was given last, and a better encoding might refer to."""
    if not lab.catalog.operations[calls[-1].operation].takes_objects:
        return b""
    given = (value for _, _, domain, value in lab.catalog.values_in(calls[:-1]) if domain.kind == Kind.BYTES and value)
    return [b"", *given][-1]


def _decodings(lab: Laboratory, encoded: bytes, room: int, history: bytes) -> Iterator[tuple[Codec, Calls]]:
    """The plainest first. With a `history`, those that can be told of it come before all."""
    catalog = lab.catalog
    ordered = sorted(
        enumerate(catalog.operations), key=lambda one: (one[1].takes_objects, one[1].oddness, len(one[1].name))
    )
    codecs = ((index, Codec.of(operation, beside_others=bool(history))) for index, operation in ordered)
    decoders = [(at, one) for at, one in codecs if one and one.needs_only_buffers and one.holds_text]
    for index, decoder in sorted(decoders, key=lambda pair: pair[1].dictionary is None):
        operation = decoder.operation
        if operation.uncertain:
            continue
        call = Call(index, decoder.arguments(encoded, room, history))
        if not decoder.has_a_context:
            yield decoder, (call,)
        elif has_word(operation.name, roles.DECODES):
            yield from ((decoder, (maker, call)) for maker in context_makers(catalog, decoder))


def _is_written_as_a_string(encoder: Codec, original: bytes) -> bool:
    shape = without_null(encoder.operation.members.items[encoder.source].shape)
    return isinstance(shape, InputBytes) and shape.is_string(original)
