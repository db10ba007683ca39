"""Put into a few words how the pieces that a parser passes on stand to its input."""

import re
from collections.abc import Sequence

from palm.engines.search.shapes.scalars import spoken_character

_BLANKS = b" \t"


def describe_pieces(text: bytes, pieces: Sequence[bytes]) -> str:
    """A verb phrase that is true of all of them, or nothing."""
    if len(pieces) > 1:
        return _describe_split(text, pieces)
    (piece,) = pieces
    # The last mark only ends the piece.
    body = text[:-1] if text and not text[-1:].isalnum() else text
    if not piece:
        return "" if body else f"passes empty text for lone {_mark(text)}" if text else ""
    if text == piece:
        return ""
    if body == piece:
        inner = re.findall(rb"\W", piece)
        return f"keeps {_mark(inner[0])} in text" if inner else f"ends text at {_mark(text[-1:])}"
    if around := re.fullmatch(rb"(\W*)" + re.escape(piece) + rb"(\W*)", body):
        return _describe_dropped(around[1], piece, around[2])
    quoted = re.fullmatch(rb"(\W)(.*)\1", body, re.DOTALL)
    if quoted and quoted[2].replace(2 * quoted[1], quoted[1]) == piece:
        return f"turns doubled {_mark(quoted[1])} into one"
    return ""


def _describe_split(text: bytes, pieces: Sequence[bytes]) -> str:
    split = re.fullmatch(rb"(\W)".join(map(re.escape, pieces)) + rb"\W?", text)
    if not split or len(set(split.groups())) > 1:
        return ""
    return f"splits input at {_mark(split[1])}" + ("" if all(pieces) else " and keeps empty text")


def _describe_dropped(before: bytes, piece: bytes, after: bytes) -> str:
    if len(before) == 1 and before == after and before[0] not in _BLANKS:
        inner = re.findall(rb"\W", piece)
        return f"keeps {_mark(inner[0])} inside {_mark(before)}s" if inner else f"strips enclosing {_mark(before)}s"
    if len(set(before + after)) == 1:
        place = "surrounding" if before and after else "leading" if before else "trailing"
        return f"drops {place} {_mark(before + after)}"
    quote = (before + after).strip()[:1]
    if quote and before.strip() == after.strip() == quote:
        return f"drops {_mark((before + after).replace(quote, b''))} around {_mark(quote)}s"
    return ""


def _mark(marks: bytes) -> str:
    return spoken_character(marks[0])
