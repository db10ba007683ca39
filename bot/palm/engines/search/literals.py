"""C++ literals, as a person would write them."""

import math
import re
from ctypes import c_float

from palm.domain.api import Type

_ESCAPES = {7: r"\a", 8: r"\b", 9: r"\t", 10: r"\n", 12: r"\f", 13: r"\r", 0x5C: "\\\\"}
_SUFFIXES = {"int": "", "unsigned int": "u", "long": "L", "unsigned long": "UL", "long long": "LL"}
_SHORTEST_RUN = 12
MOST_ERROR_CODES = 255
_SIZE_OR_CODE = re.compile(r"size_t|err|code", re.IGNORECASE)
_NEARLY_ROUND = re.compile(r"000$|0000|9999")
_NUMBER = re.compile(rb"[-+]?(?:\d*\.\d{1,24}|[1-9]0{1,23})(?:[eE][-+]?\d+)?")


def integer_literal(
    value: int, type: Type, *, typed: bool = False, compared: bool = False, decimal: bool = False
) -> str:
    """`typed` gives it exactly this type, and `compared` at least its signedness."""
    if not type.signed:
        value %= 1 << (type.bits or 64)
    if type.bits >= 32 and value in _limits(type):
        return f"std::numeric_limits<{type.spelling}>::{'min' if value < 0 else 'max'}()"
    if (code := as_signed(value, type)) != value:
        return f"static_cast<{type.spelling}>({code})"
    looks_like_bits = not type.signed and value > 0xFFFFF and not _NEARLY_ROUND.search(str(value))
    digits = hex(value) if looks_like_bits and not decimal else str(value)
    if typed:
        suffix = _SUFFIXES.get(type.canonical) if type.spelling == type.canonical or type.bits == 32 else None
        if suffix is not None:
            return digits + suffix
        return f"static_cast<{type.spelling}>({digits})" if " " in type.spelling else f"{type.spelling}{{{digits}}}"
    unsigned = not type.signed and type.bits >= 32 and (compared or value >= 1 << 31)
    return digits + ("u" if unsigned else "")


def as_signed(value: int, type: Type) -> int:
    """A size just below the largest is a negative error code, and is the same only as such on another platform."""
    whole = 1 << (type.bits or 64)
    unsigned = value if type.signed else value % whole
    return unsigned - whole if is_wide_code(type) and whole - MOST_ERROR_CODES <= unsigned < whole - 1 else unsigned


def is_wide_code(type: Type) -> bool:
    """An unsigned type whose largest values may stand for errors."""
    return not type.signed and type.bits == 64 and bool(_SIZE_OR_CODE.search(type.spelling))


def _limits(type: Type) -> tuple[int, ...]:
    half = 1 << (type.bits - 1)
    return (-half, half - 1) if type.signed else (2 * half - 1,)


def character_literal(value: int) -> str:
    byte = value % 256
    if byte == ord("'"):
        return r"'\''"
    if byte == 0:
        return r"'\0'"
    return f"'{_ESCAPES.get(byte) or (chr(byte) if 32 <= byte < 127 else _hex_escape(byte))}'"


def real_literal(value: float, type: Type, *, typed: bool = False) -> str:
    if not math.isfinite(value):
        limit = "quiet_NaN" if math.isnan(value) else "infinity"
        return f"{'-' if value < 0 else ''}std::numeric_limits<{type.spelling}>::{limit}()"
    return repr(as_stored(value, type)) + ("f" if type.bits == 32 else "L" if typed and type.bits > 64 else "")


def as_stored(value: float, type: Type) -> float:
    """For a `float`, the number with the fewest digits that gives the same one."""
    stored = c_float(value).value
    if type.bits != 32 or not math.isfinite(stored):
        return value
    return next(short for digits in range(1, 10) if c_float(short := float(f"{stored:.{digits}g}")).value == stored)


def text_literal(text: bytes) -> str:
    if text.count(b'"') + text.count(b"\\") > 1 and b')"' not in text and all(32 <= byte < 127 for byte in text):
        return f'R"({text.decode()})"'
    literal = ""
    for byte in text:
        character = chr(byte)
        # A hexadecimal escape would swallow the next digit, and two question marks may start a trigraph.
        if re.search(r"\\x[0-9a-f]{2}$", literal[-4:]) and character in "0123456789abcdefABCDEF":
            literal += '" "'
        if character == '"' or (character == "?" and literal.endswith("?")):
            literal += "\\" + character
        else:
            literal += _ESCAPES.get(byte) or (character if 32 <= byte < 127 else _hex_escape(byte))
    return f'"{literal}"'


def string_literal(text: bytes, *, typed: bool = False) -> str:
    """An expression that gives a `std::string` all of the text, zeros included."""
    run = re.search(rb"(.)\1{%d,}" % (_SHORTEST_RUN - 1), text, re.DOTALL)
    if run and not _NUMBER.fullmatch(text):
        before, after = text[: run.start()], text[run.end() :]
        middle = f"std::string({len(run[0])}, {character_literal(run[0][0])})"
        return " + ".join(
            [*([string_literal(before)] if before else []), middle, *([string_literal(after)] if after else [])]
        )
    if b"\0" in text:
        return f"std::string({text_literal(text)}, {len(text)})"
    return f"std::string({text_literal(text)})" if typed else text_literal(text)


def byte_list(data: bytes) -> str:
    is_word = len(data) > 2 and data.isalpha()
    return "{" + ", ".join(character_literal(byte) if is_word else f"0x{byte:02x}" for byte in data) + "}"


def _hex_escape(byte: int) -> str:
    return f"\\x{byte:02x}"
