"""Values that might read better than a given one."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from palm.engines.search.plainness import (
    EMPTY_PAIRS,
    HOLLOW,
    PLAIN_REALS,
    STAND_IN_FOR_A_DOT,
    letter_at,
    missing_closers,
    plain_letters,
)
from palm.engines.search.sequence import Datum, Domain, Kind, real_bits, real_of
from palm.engines.search.shapes.markup import BARE_REFERENCE, CONTROL_REFERENCE, Markup, example_reference
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS

_LONGEST_SPELLED_OUT = 48
POWERS_OF_TWO = tuple(2.0**power for power in range(128))
"""From one to the largest that a `float` holds."""
_SHORT_KEY = re.compile(rb'"\w?":')
_LISTED_VALUE = re.compile(rb'(?<=[:,\[])(?:[\[{][^][{}]*[]}]|true|false|null|"\w*")(?=[],}])')
"""A number reads more plainly in its place, and one that stays is then known to matter."""


def plainest(domain: Domain, variation: int = 0) -> Datum:
    """The value that a person would start with. An object has to be filled in afterwards."""
    if domain.kind in (Kind.INTEGER, Kind.NAMED, Kind.FLAGS):
        choices = domain.preferred or domain.named or (max(domain.low, 0),)
        return choices[variation % len(choices) if domain.kind == Kind.INTEGER else 0]
    if domain.kind == Kind.REAL:
        return real_bits(PLAIN_REALS[variation % len(PLAIN_REALS)])
    if domain.kind in (Kind.TEXT, Kind.BYTES):
        return PLAIN_WORDS[variation % len(PLAIN_WORDS)].ljust(domain.low, b"a")[: domain.high]
    if domain.kind == Kind.LIST:
        return tuple(plainest(domain.parts[0], variation + i) for i in range(min(max(2, domain.low), domain.high)))
    if domain.kind == Kind.TUPLE:
        return tuple(plainest(part, variation + i) for i, part in enumerate(domain.parts))
    if domain.kind == Kind.CHOICE:
        return 0, plainest(domain.parts[0], variation)
    return plainest(domain.parts[0], variation) if domain.kind == Kind.OPTIONAL else None


def simpler_values(domain: Domain, value: Datum) -> Iterator[Datum]:
    """Boldest first. Not every one is cheaper, so the caller filters."""
    has_objects = next(domain.object_types(), None) is not None
    if domain.kind == Kind.OPTIONAL:
        if value is not None or not has_objects:
            yield None if value is not None else plainest(domain.parts[0])
    elif value is None:
        return
    elif domain.kind == Kind.NAMED:
        yield from domain.preferred
    elif domain.kind == Kind.FLAGS:
        yield from (0, *(value & ~flag for flag in domain.named))
    elif domain.kind == Kind.INTEGER:
        yield from (n for n in (*domain.preferred, *_rounder(value)) if domain.low <= n <= domain.high)
    elif domain.kind == Kind.REAL:
        yield from map(real_bits, (*PLAIN_REALS, *_rounder_reals(real_of(value))))
    elif domain.kind in (Kind.TEXT, Kind.BYTES):
        # A text that was swept past a limit is there for its length.
        texts = _simpler_texts(value) if len(value) <= domain.high else PLAIN_WORDS
        yield from (text for text in texts if domain.low <= len(text) <= domain.high)
        yield from [b"a" * len(value)] if len(value) > domain.high else []
    elif domain.kind == Kind.LIST:
        longer = [] if has_objects else [(*value, plainest(domain.parts[0], len(value))), plainest(domain)]
        yield from (row for row in (*longer, *_without_runs(value)) if domain.low <= len(row) <= domain.high)
    elif domain.kind == Kind.CHOICE and not has_objects:
        yield from ((index, plainest(domain.parts[index])) for index in range(value[0]))


def _rounder(number: int) -> Iterator[int]:
    sign, size = -1 if number < 0 else 1, abs(number)
    scales = [10**power for power in range(len(str(size)))]
    yield from (sign * scale for scale in (*scales, 10 * scales[-1]))
    for scale in reversed(scales[1:]):
        yield sign * (size // scale * scale)
        yield sign * (size // scale + 1) * scale
    yield -number
    yield from (sign * (size - (size >> shift)) for shift in range(1, min(size.bit_length(), 12)))
    yield number - sign


def _rounder_reals(real: float) -> Iterator[float]:
    if math.isfinite(real) and real:
        yield abs(real)
        yield from (math.copysign(10.0**power, real) for power in (2, 3, 6, 10, 20, -3, -6))
        yield from (float(f"{real:.{digits}g}") for digits in range(1, 8))
        yield from (float(round(real)), math.trunc(real) + math.copysign(0.5, real))
    # Infinity has the bits of a power of two, and code that does not look out for it takes it as one.
    yield from POWERS_OF_TWO if math.isinf(real) else ()


def _without_runs(row: Datum) -> Iterator[Datum]:
    size = len(row)
    while size > 0:
        step = size if size > 4 or len(row) > _LONGEST_SPELLED_OUT else 1
        yield from (row[:start] + row[start + size :] for start in range(0, len(row) - size + 1, step))
        size = size // 2 if size > 6 else size - 1


def without_an_item(text: bytes) -> Iterator[bytes]:
    """Each drops one item of a list in brackets, with its comma. Cutting at any other place would break the list."""
    open_lists: list[list[int]] = []
    for mark in re.finditer(rb'"(?:\\.|[^"\\])*"|[][{},]', text):
        if mark[0] in b"[{":
            open_lists.append([mark.start()])
        elif mark[0] == b"," and open_lists:
            open_lists[-1].append(mark.start())
        elif mark[0] in b"]}" and open_lists:
            start, *commas = open_lists.pop()
            yield from (text[:comma] + text[end:] for comma, end in pairwise([*commas, mark.start()]))
            yield from (text[: start + 1] + text[comma + 1 :] for comma in commas[:1])


def joint_changes(texts: list[bytes]) -> Iterator[list[bytes]]:
    """Each drops or replaces a letter that several of the texts have, in either case."""
    shared = Counter(letter for text in texts for letter in dict.fromkeys(re.findall(rb"[a-z]", text.lower())))
    for letter in (letter for letter, count in shared.items() if count > 1):
        for other in (b"", b"a", b"b"):
            yield [text.replace(letter, other).replace(letter.upper(), other.upper()) for text in texts]


def _with_keys_in_order(text: bytes) -> Iterator[bytes]:
    """Keys that have to differ, or to be sorted, can only change together."""
    first, *rest = _SHORT_KEY.split(text)
    letters = bytes(map(letter_at, range(len(rest))))
    for order in (letters, letters[::-1]) if len(rest) > 1 else ():
        yield first + b"".join(b'"%c":%b' % pair for pair in zip(order, rest, strict=True))


def _with_a_quoted_escape(text: bytes) -> Iterator[bytes]:
    """A zero byte can start an escape by accident, where the character for that is left unset outside quotes."""
    _, zero, rest = text.partition(b"\0")
    if zero:
        yield from (b'"\\%b"' % rest, b'"\\%b' % rest)


def _simpler_texts(text: bytes) -> Iterator[bytes]:
    yield text + missing_closers(text)
    yield from PLAIN_WORDS
    yield from [b"<a/>"] if text.startswith(b"<") else []
    yield from Markup(text).mended()
    yield from (
        b"a" * len(text),
        bytes(map(letter_at, range(len(text)))),
        text[:1] + b"a" * (len(text) - 2) + text[-1:],
    )
    yield text.lower()
    yield STAND_IN_FOR_A_DOT.sub(b".", text)
    yield BARE_REFERENCE.sub(b"&", text)
    yield CONTROL_REFERENCE.sub(example_reference, text)
    yield from _with_a_quoted_escape(text)
    yield from _with_keys_in_order(text)
    yield from without_an_item(text)
    for value in _LISTED_VALUE.finditer(text):
        yield from (text[: value.start()] + digit + text[value.end() :] for digit in (b"2", b"3", b"5"))
    yield from _without_runs(text)
    yield from (text + ending for ending in (b"5", b"b", b"a"))
    for pair in EMPTY_PAIRS:
        yield from (text.replace(pair, bytes([pair[0], letter, pair[1]]), 1) for letter in b"ab")
    for filling in (b"a", b"2", b"0") if HOLLOW.search(text) else ():
        yield from (HOLLOW.sub(filling, text, count=count) for count in (0, 1))
    for size in (16, 4) if len(text) > 16 else ():
        for start in range(0, len(text), size):
            yield text[:start] + b"a" * len(text[start : start + size]) + text[start + size :]
    letters = plain_letters(text)
    for position, byte in enumerate(text[:_LONGEST_SPELLED_OUT]):
        for other in dict.fromkeys((letters[position], *b"ab231A ", 1)):
            if other != byte:
                yield text[:position] + bytes([other]) + text[position + 1 :]
    # Names that have to match, such as a key that is set and then read, can only change together.
    for byte in dict.fromkeys(text):
        if text.count(byte) > 1:
            yield from (text.replace(bytes([byte]), b""), text.replace(bytes([byte]), b"a"))
