"""Put a text that a call gives into a few words, by how it stands to what the call was given."""

import errno
import math
import os
import re
from collections.abc import Sequence
from decimal import Decimal

from palm.engines.search.shapes.scalars import spoken_character
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS, describe_text

_MOST_WORDS = 4
_MOST_IN_A_REASON = 8
_SENTENCE = re.compile(rb"[A-Za-z]{2,}(?:[ _-][A-Za-z]{2,})*\.?")
_DECIMAL = re.compile(rb"-?\d+(?:\.\d+)?(?:e[+-]?\d+)?")
_REPLACEMENT = re.compile(rb"\xef\xbf\xbd|(?i:\\ufffd)")
_FEW_DIGITS = 6
_MOST_MARKS = 8
_LOOSE_ENDS = {"a", "an", "and", "at", "by", "for", "from", "in", "is", "of", "on", "or", "the", "to", "while", "with"}
SYSTEM_MESSAGES = {os.strerror(number).encode(): number for number in errno.errorcode}
_WRAPPERS = {
    b'""': "quotes",
    b"''": "single quotes",
    b"()": "parentheses",
    b"[]": "brackets",
    b"{}": "braces",
    b"<>": "angle brackets",
}

Inputs = Sequence[tuple[str, bytes]]
"""Texts by their parameters' names, in the order in which they were given."""


def describe_message(text: bytes) -> str:
    """The opening words of a text that the code itself has, such as the message for an error."""
    if not _SENTENCE.fullmatch(text) or any(word in text.split() for word in PLAIN_WORDS):
        return ""
    words = re.findall(r"[a-z]+", text.decode().lower())[:_MOST_WORDS]
    while words and words[-1] in _LOOSE_ENDS:
        words.pop()
    return " ".join(words)


def describe_own_words(output: bytes, inputs: Inputs) -> str:
    """By the few words in an output that the code itself has put there."""
    own = [word for word in re.findall(rb"[A-Za-z]{3,}", output) if all(word not in text for _, text in inputs)]
    if not 0 < len(own) <= 2:
        return ""
    if len(inputs) == 1 and len(inputs[0][1]) > len(output):
        return (
            f"omits long {inputs[0][0] if len(inputs[0][0]) > 2 else 'input'}" if inputs[0][1][:2] not in output else ""
        )
    is_kept = any(text and output.startswith(text) for _, text in inputs)
    return f"{'keeps input in front of' if is_kept else 'adds'} {b' '.join(own).decode().lower()} text"


def without_place(message: bytes) -> bytes:
    """Also without the system's words for an error number, which differ with the platform and the locale."""
    own, _, last = message.rpartition(b": ")
    return own.rpartition(b": ")[2] if last in SYSTEM_MESSAGES else last


def describe_reason(message: bytes) -> str:
    """An exception's message in the code's own words."""
    reason = without_place(message)
    words = re.findall(r"[a-z]+", reason.decode(errors="replace").lower())
    is_sentence = _SENTENCE.fullmatch(reason) and not any(word in reason.split() for word in PLAIN_WORDS[:1])
    return (
        " ".join(word for word in words if word not in ("a", "an", "the"))
        if is_sentence and 1 < len(words) <= _MOST_IN_A_REASON
        else ""
    )


def describe_notation(text: bytes, reals: Sequence[float]) -> str:
    """How one of these numbers is written, if the text is one."""
    near = [real for real in reals if _DECIMAL.fullmatch(text) and _is_a_rounding(text, real)]
    if not near:
        return _describe_shift(text, reals)
    nearest = repr(min(near, key=lambda real: abs(real - float(text))))
    digits, given = _digits(text.decode()), _digits(nearest)
    if len(digits) < len(given):
        return f"{'cuts' if given.startswith(digits) else 'rounds'} {len(given)} digits to {len(digits)}"
    if len(digits) > len(given):
        return f"expands to {len(digits)} digits"
    if digits != given:
        is_larger = abs(Decimal(text.decode())) > abs(Decimal(nearest))
        return f"rounds last digit {'up' if is_larger else 'down'}" if digits[:-1] == given[:-1] else ""
    if float(text) not in reals:
        return ""
    if re.search(rb"\.\d*00\Z", text):
        return "pads fraction with zeros"
    if len(digits) > _FEW_DIGITS and re.fullmatch(rb"-?\d+0", text):
        return "keeps trailing zeros"
    if len(digits) > _FEW_DIGITS:
        return f"keeps all {len(digits)} digits{' with exponent' * (b'e' in text)}"
    if b"e" in text:
        return "uses exponent"
    if text.startswith(b"-"):
        return "keeps minus sign"
    return "writes plain decimal" if b"." in text else "omits decimal point"


def describe_miswriting(before: object, after: object, reals: Sequence[float]) -> str:
    """For a text that was the one number given, and is another."""
    old, new = (float(one) if isinstance(one, bytes) and _DECIMAL.fullmatch(one) else None for one in (before, after))
    if old is None or new is None or list(reals) != [old] or old == new:
        return ""
    return f"writes {'larger' if new > old else 'smaller'} number than given"


def _describe_shift(text: bytes, reals: Sequence[float]) -> str:
    digits = _DECIMAL.fullmatch(text) and _digits(text.decode())
    real = next((real for real in reals if digits and _digits(repr(real)) == digits), None)
    if real is None:
        return ""
    if abs(real) == abs(float(text)):
        return "drops minus sign" if real < 0 else "adds minus sign"
    return f"moves decimal point {'left' if abs(float(text)) < abs(real) else 'right'}"


def _is_a_rounding(text: bytes, real: float) -> bool:
    """To the last place of the text, or to the precision of a `float`."""
    if not math.isclose(float(text), real, rel_tol=0.1):
        return False
    mantissa, _, exponent = text.partition(b"e")
    last_place = float(f"1e{int(exponent or 0) - len(mantissa.partition(b'.')[2])}")
    return math.isclose(float(text), real, rel_tol=1e-6) or abs(float(text) - real) < last_place


def _digits(decimal: str) -> str:
    return decimal.partition("e")[0].replace(".", "").strip("-0")


def describe_output(output: bytes, inputs: Inputs) -> str:
    """A verb phrase that is true of the whole output, or nothing."""
    if output in (b'""', b"''") and [text for _, text in inputs] == [b""]:
        return "writes empty text as quotes"
    inputs = [(name if len(name) > 2 else "input", text) for name, text in inputs if text]
    if len(inputs) == 2 and (gap := re.fullmatch(b"(\\W+)".join(re.escape(text) for _, text in inputs), output)):
        return f"separates texts with {_marks(gap[1])}"
    return next(filter(None, (_describe_edit(output, *one) for one in reversed(inputs))), "")


def describe_placing(before: bytes, added: bytes) -> str:
    """Where a printer has put the next piece."""
    if not before or before.endswith(b"\n"):
        return ""
    if re.match(rb"\n([^\w\s])\1{2,}\n", added):
        return "below separator line"
    line_break = re.match(rb"\W?\n([ \t]*)\S", added)
    if line_break:
        return "on indented line" if line_break[1] else "on new line"
    if separator := re.match(rb"([:,;=]) ?\S", added):
        return f"with {spoken_character(separator[1][0])} before it"
    return "" if b"\n" in added.rstrip() else "on same line"


def _describe_edit(output: bytes, name: str, text: bytes) -> str:
    if output == text:
        return f"writes {name} as it is"
    if _REPLACEMENT.search(output) and not _REPLACEMENT.search(text):
        return "writes replacement character"
    wrapper = _WRAPPERS.get(output[:1] + output[-1:], "") if len(output) > 2 else ""
    if wrapper and output[1:-1] == text:
        # The character is what the test is there for, and mostly not why the text is wrapped.
        special = describe_text(text).removeprefix("has ") if not text.isascii() else ""
        return f"keeps {special} in {wrapper}" if special.endswith("character") else f"wraps {name} in {wrapper}"
    inner = output[1:-1] if wrapper else output
    for mark in dict.fromkeys(re.findall(rb"\W", text)):
        if inner == text.replace(mark, 2 * mark):
            return f"doubles {spoken_character(mark[0])}"
    if escaped_marks := _escaped_marks(text, inner):
        return f"escapes {' and '.join(escaped_marks)}" if len(escaped_marks) <= 2 else "escapes several characters"
    if before := re.fullmatch(rb"(\W+)" + re.escape(text), output):
        if b"\n" in before[1].lstrip():
            return f"puts {name} on line below {_marks(before[1].strip()[:1])}"
        return f"prefixes {name} with {_marks(before[1])}"
    if after := re.fullmatch(re.escape(text) + rb"(\W+)", output):
        return f"appends {_marks(after[1])} to {name}"
    return ""


def _escaped_marks(text: bytes, output: bytes) -> list[str]:
    """Those that it writes with a backslash or as an entity, where it differs from the text in nothing else."""
    pieces = re.split(rb"(\W)", text)
    marks = pieces[1::2]
    if len(marks) > _MOST_MARKS:
        return []
    pieces[1::2] = [rb"(?:(\\\W|\\\w{1,9}?|&#?\w{2,6};)|%b)" % re.escape(mark) for mark in marks]
    found = re.fullmatch(b"".join(pieces), output)
    escapes = zip(marks, found.groups(), strict=True) if found else ()
    return list(dict.fromkeys(spoken_character(mark[0]) for mark, escape in escapes if escape))


def _marks(text: bytes) -> str:
    """White space counts only where there is nothing else."""
    marks = b"".join(text.split()) or text
    first = spoken_character(marks[0])
    if len(marks) == 1:
        return first
    return f"{len(marks)} {first} signs" if len(set(marks)) == 1 and not marks.isspace() else "marker"
