"""Numbers, truth values, characters and enumerations."""

import errno
import math
import re
from dataclasses import dataclass

from palm.domain.api import Constant, Type
from palm.engines.search.literals import as_signed, as_stored, character_literal, integer_literal, real_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Domain, Kind, real_of
from palm.engines.search.shapes.base import Shape
from palm.engines.search.words import unqualified

# Unlike 0 and 1, these tell a sum from a product, and a stored value from a default.
TELLING_NUMBERS = (2, 3, 5, 7, 10, 20, 50, 100, 4, 1, 0, -1, -2, -5, 200, 500, 1000)
COUNTING_NUMBERS = (0, 1, 2, 3, 4, 5, 10, -1, 100)
LARGEST = 2**63 - 1
_SPOKEN_DIGITS = 7
_SPELLED_DIGITS = 9
_ILLEGIBLE_NUMBER = 100_000
_LAST_CODE_POINT = 0x10FFFF
_LIMITS = {2**31 - 1: "int max", -(2**31): "int min", 2**32 - 1: "uint max"}


def integer_domain(type: Type, preferred: tuple[int, ...] = TELLING_NUMBERS, named: tuple[int, ...] = ()) -> Domain:
    bits = min(type.bits or 32, 64)
    low, high = (-(1 << bits - 1), (1 << bits - 1) - 1) if type.signed else (0, min((1 << bits) - 1, LARGEST))
    within = tuple(number for number in preferred if low <= number <= high)
    return Domain(Kind.INTEGER, low, high, tuple(n for n in named if low <= n <= high), preferred=within)


def spoken_number(number: float) -> str:
    if not math.isfinite(number):
        return "nan" if math.isnan(number) else "infinite"
    for limit, name in _LIMITS.items():
        if abs(number - limit) <= 1:
            return f"{'just above ' if number > limit else 'just below ' if number < limit else ''}{name}"
    if abs(number) >= 10**7:
        return "huge" if number > 0 else "very negative"
    if number == 0:
        return "zero"
    return ("minus " if number < 0 else "") + re.sub("e-0?", " e minus ", f"{abs(number):.7g}").replace(".", " point ")


def _has_digits_of(line: str, number: int) -> bool:
    """Also where a real in the line starts with nearly the same."""
    reals = (_mantissa(float(digits)) for digits in re.findall(r"\d+\.\d+", line))
    is_rounded = any(math.isclose(real, _mantissa(abs(number)), rel_tol=1e-2) for real in reals)
    return is_rounded or str(number)[:-1] in line.replace(".", "")


def _mantissa(number: float) -> float:
    return float(f"{number:e}".partition("e")[0])


@dataclass
class Scalar(Shape):
    readable = True
    inline = True

    def build(self, source: str) -> str:
        return f"static_cast<{self.type.spelling}>(palm_integer({source}))"

    def emit(self, expression: str) -> str:
        return f"palm_emit_integer(static_cast<long long>({expression}));"


@dataclass
class Truth(Scalar):
    """`bool`, or a C library's own name for it."""

    def emit(self, expression: str) -> str:
        return f"palm_emit_integer(({expression}) ? 1 : 0);"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return self.show(value)

    def expected(self, seen: Datum, script: Script) -> str | None:
        return self.show(seen)

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        script.expect(script.framework.true if seen else script.framework.false, expression)

    def show(self, seen: Datum) -> str:
        return "true" if seen else "false"

    def describe(self, value: Datum) -> str:
        return f"is {self.show(value)}"


@dataclass
class Integer(Scalar):
    """Also an enumeration, whose `constants` are its enumerators."""

    constants: tuple[Constant, ...] = ()
    limits: tuple[Constant, ...] = ()
    """Those that it is compared with."""

    def _large_limit_beside(self, value: int) -> Constant | None:
        """A small limit is written as its number, so that the test notices when it moves. A large one is illegible."""
        is_standard = any(abs(value - limit) <= 1 for limit in _LIMITS)
        near = (one for one in self.limits if abs(one.value) >= _ILLEGIBLE_NUMBER and abs(one.value - value) <= 1)
        return None if is_standard else next((one for one in near if one.header), None)

    def has_a_name_for(self, value: int) -> bool:
        return any(one.value == value for one in self.constants) or self._large_limit_beside(value) is not None

    def _named(self, value: int) -> list[Constant]:
        exact = [constant for constant in self.constants if constant.value == value]
        if exact or self.domain is None or self.domain.kind != Kind.FLAGS:
            return exact[:1]
        flags: list[Constant] = []
        for constant in self.constants:
            if constant.value and value & constant.value == constant.value:
                flags.append(constant)
                value &= ~constant.value
        return flags if value == 0 else []

    @property
    def _takes_codes(self) -> bool:
        values = sorted({one.value for one in self.constants})
        is_a_number = self.domain is not None and self.domain.kind == Kind.INTEGER
        return is_a_number and len(values) > 2 and values == list(range(values[0], values[-1] + 1))

    def _text(self, value: int, script: Script, *, typed: bool = False, compared: bool = False) -> str:
        if named := self._named(value):
            script.needs += [constant.header for constant in named if constant.header]
            text = " | ".join(constant.name for constant in named)
            exact = self.type.kind == "enum" and len(named) == 1
            needs_cast = (
                typed or self.type.kind == "enum" or (compared and not self.type.signed and self.type.bits > 16)
            )
            return f"static_cast<{self.type.spelling}>({text})" if needs_cast and not exact else text
        if self.type.canonical == "std::byte":
            return f"std::byte{{0x{value:02x}}}"
        if self.type.kind == "enum":
            return f"static_cast<{self.type.spelling}>({value})"
        if not (typed or compared) and (limit := self._large_limit_beside(value)) and limit.header:
            script.needs.append(limit.header)
            return limit.name + ("", " + 1", " - 1")[value - limit.value]
        # The first number past a family of codes moves when one is added.
        last = max(self.constants, key=lambda one: one.value, default=None)
        if last and last.header and value == last.value + 1 and self._takes_codes and not (typed or compared):
            script.needs.append(last.header)
            return f"{last.name} + 1"
        # Digits that come from the test's own input can only be checked by eye in decimal.
        is_echo = compared and any(_has_digits_of(line, value) for line in script.lines)
        return integer_literal(value, self.type, typed=typed, compared=compared, decimal=is_echo)

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        if value in script.error_numbers and "err" in name.lower() and self.type.canonical == "int":
            return errno.errorcode[value]
        return self._text(value, script, typed=typed)

    def expected(self, seen: Datum, script: Script) -> str | None:
        return self._text(seen, script, compared=True)

    def show(self, seen: Datum) -> str:
        named = " | ".join(constant.name for constant in self._named(seen))
        return named or str(as_signed(seen, self.type))

    def describe(self, value: Datum) -> str:
        named = " and ".join(unqualified(one.name).replace("-", "minus ") for one in self._named(value))
        if not named and (limit := self._large_limit_beside(value)):
            named = ("", "just above ", "just below ")[value - limit.value] + unqualified(limit.name)
        return f"is {named or spoken_number(as_signed(value, self.type))}"


@dataclass
class CodePoint(Integer):
    """People know these by their hexadecimal numbers."""

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        text = super().literal(value, script, name, typed=typed)
        return (
            re.sub(rf"(?<!\w)(?:{value}|{value:#x})(?=[uUL]*[)}}]?$)", f"0x{value:04X}", text)
            if 0 <= value <= _LAST_CODE_POINT
            else text
        )

    def describe(self, value: Datum) -> str:
        return f"is u {value:04x}" if 0 <= value <= _LAST_CODE_POINT else "is outside unicode"


@dataclass
class Character(Scalar):
    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return character_literal(value)

    def expected(self, seen: Datum, script: Script) -> str | None:
        return character_literal(seen)

    def show(self, seen: Datum) -> str:
        return character_literal(seen)

    def describe(self, value: Datum) -> str:
        return f"is {spoken_character(value % 256)}"


@dataclass
class Real(Scalar):
    """An argument holds a double's bits, and an observation the number itself, rounded as `palm_emit_real` does."""

    @property
    def digits(self) -> int:
        return 6 if self.type.bits == 32 else 9

    def build(self, source: str) -> str:
        return f"static_cast<{self.type.spelling}>(palm_real({source}))"

    def emit(self, expression: str) -> str:
        return f"palm_emit_real(static_cast<double>({expression}), {self.digits});"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return real_literal(real_of(value), self.type, typed=typed)

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        if math.isnan(seen):
            script.expect(script.framework.true, f"std::isnan({expression})")
        elif math.isinf(seen):
            script.expect(script.framework.equal, expression, real_literal(seen, self.type))
        else:
            magnitude = math.floor(math.log10(abs(seen))) if seen else 0
            digits = max(self.digits, magnitude + 4) if self.type.bits > 32 and abs(seen) < 1e12 else self.digits
            tolerance = f"1e{magnitude + 2 - digits}"
            script.expect(script.framework.near, expression, repr(seen), tolerance=tolerance)

    def show(self, seen: Datum) -> str:
        return repr(seen)

    def spell_out(self, value: Datum) -> str:
        text = repr(as_stored(real_of(value), self.type)).removesuffix(".0").replace("e+", "e")
        is_short = sum(map(str.isdigit, text.partition("e")[0])) in range(1, _SPELLED_DIGITS + 1)
        is_vague = self.describe(value).endswith((" digits", "huge", "very negative"))
        spoken = text.replace("e-0", "e-").replace("-", " minus ").replace(".", " point ").replace("e", " e ")
        return f"is {' '.join(spoken.split())}" if is_short and is_vague else ""

    def describe(self, value: Datum) -> str:
        if isinstance(value, float):
            return f"is {spoken_number(value)}"
        # An argument keeps many digits only where they matter, so its name must not round them away.
        number = as_stored(real_of(value), self.type)
        digits = len(repr(abs(number)).partition("e")[0].replace(".", "").strip("0"))
        is_at_a_limit = any(abs(number - limit) <= 1 for limit in _LIMITS)
        # Shrinking would have left one digit if only the size mattered.
        if 2 < digits <= _SPOKEN_DIGITS and 10**7 <= abs(number) < 10**20:
            zeros = len(f"{abs(number):.0f}") - digits
            return f"ends in {zeros} zeros" if zeros > 1 else "ends in one zero"
        if digits <= _SPOKEN_DIGITS or is_at_a_limit:
            return f"is {spoken_number(number)}"
        fraction, power = math.frexp(number)
        return f"is 2 to the {spoken_number(power - 1)}" if fraction == 0.5 else f"has {digits} digits"


@dataclass
class Duration(Scalar):
    """A `std::chrono::duration`, by its count."""

    def build(self, source: str) -> str:
        return f"{self.type.spelling}(palm_integer({source}))"

    def emit(self, expression: str) -> str:
        return super().emit(f"({expression}).count()")

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"{self.type.spelling}({value})"

    def expected(self, seen: Datum, script: Script) -> str | None:
        return self.literal(seen, script, "")

    def show(self, seen: Datum) -> str:
        return str(seen)

    def describe(self, value: Datum) -> str:
        return f"is {spoken_number(value)}"


_CHARACTER_NAMES = {
    " ": "space", "\t": "tab", "\n": "newline", "\r": "carriage return", "\0": "zero byte", "!": "exclamation mark",
    '"': "quote", "#": "hash", "$": "dollar", "%": "percent", "&": "ampersand", "'": "apostrophe", "*": "asterisk",
    "(": "opening parenthesis", ")": "closing parenthesis", "[": "opening bracket", "]": "closing bracket",
    "{": "opening brace", "}": "closing brace", "<": "less than", ">": "greater than", "+": "plus", ",": "comma",
    "-": "minus", ".": "dot", "/": "slash", ":": "colon", ";": "semicolon", "=": "equals sign", "?": "question mark",
    "@": "at sign", "\\": "backslash", "^": "caret", "_": "underscore", "`": "backtick", "|": "bar", "~": "tilde",
    "\b": "backspace", "\f": "form feed",
}  # fmt: skip


def spoken_character(byte: int) -> str:
    character = chr(byte)
    if byte < 127 and character.isalnum():
        return f"capital {character}" if character.isupper() else character
    return _CHARACTER_NAMES.get(character, "control character" if byte < 128 else "non ascii")
