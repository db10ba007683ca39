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
        return f"keeps {inner} in text" if (inner := _marks_in(piece)) else f"ends text at {_mark(text[-1:])}"
    quoted = re.fullmatch(rb"(\W)(.*)\1", body, re.DOTALL)
    if quoted and quoted[2] != piece == quoted[2].replace(2 * quoted[1], quoted[1]):
        return f"turns doubled {_mark(quoted[1])} into one"
    if around := re.fullmatch(rb"(\W*)" + re.escape(piece) + rb"(\W*)", body):
        return _describe_dropped(around[1], piece, around[2])
    return ""


def _describe_split(text: bytes, pieces: Sequence[bytes]) -> str:
    split = re.fullmatch(rb"(\W)".join(map(re.escape, pieces)) + rb"\W?", text)
    if not split or len(set(split.groups())) > 1:
        return ""
    return f"splits input at {_mark(split[1])}" + ("" if all(pieces) else " and keeps empty text")


def _describe_dropped(before: bytes, piece: bytes, after: bytes) -> str:
    if len(before) == 1 and before == after and before[0] not in _BLANKS:
        inner = f"{'unescaped ' * (before in piece)}{_marks_in(piece)}"
        return f"keeps {inner} inside {_mark(before)}s" if inner else f"strips enclosing {_mark(before)}s"
    if len(set(before + after)) == 1:
        place = "surrounding" if before and after else "leading" if before else "trailing"
        return f"drops {place} {_mark(before + after)}"
    quote, leading, trailing = before[-1:], before[:-1], after[1:]
    if not quote.strip() or after[:1] != quote or len(set(leading + trailing)) != 1:
        return ""
    place = "around {}s" if leading and trailing else "before opening {}" if leading else "after closing {}"
    return f"drops {_mark(leading + trailing)} {place.format(_mark(quote))}"


def _marks_in(piece: bytes) -> str:
    return " and ".join(map(_mark, list(dict.fromkeys(re.findall(rb"\W", piece)))[:2]))


def _mark(marks: bytes) -> str:
    return spoken_character(marks[0])
