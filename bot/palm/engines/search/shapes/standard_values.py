"""Small classes of the standard library that stand for one value."""

import errno
from dataclasses import dataclass

from palm.engines.search.literals import text_literal
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum, Domain, Kind
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.containers import member
from palm.engines.search.shapes.scalars import TELLING_NUMBERS, Real, Scalar, spoken_number

_WORD = 1 << 64
_UNITS = {"seconds": 10**9, "milliseconds": 10**6, "microseconds": 10**3, "nanoseconds": 1}
EARLY_SECONDS = Domain(Kind.INTEGER, 0, 10**7, preferred=tuple(one for one in TELLING_NUMBERS if one >= 0))
"""All long past, so that no test starts to fail on some day."""
_CONDITIONS = {
    errno.EACCES: "permission_denied",
    errno.EAGAIN: "resource_unavailable_try_again",
    errno.EBADF: "bad_file_descriptor",
    errno.EBADMSG: "bad_message",
    errno.EBUSY: "device_or_resource_busy",
    errno.ECANCELED: "operation_canceled",
    errno.EDOM: "argument_out_of_domain",
    errno.EEXIST: "file_exists",
    errno.EILSEQ: "illegal_byte_sequence",
    errno.EINVAL: "invalid_argument",
    errno.EIO: "io_error",
    errno.EMSGSIZE: "message_size",
    errno.ENOBUFS: "no_buffer_space",
    errno.ENOENT: "no_such_file_or_directory",
    errno.ENOMEM: "not_enough_memory",
    errno.ENOSYS: "function_not_supported",
    errno.ENOTSUP: "not_supported",
    errno.EOVERFLOW: "value_too_large",
    errno.EPERM: "operation_not_permitted",
    errno.EPROTO: "protocol_error",
    errno.ERANGE: "result_out_of_range",
    errno.ETIMEDOUT: "timed_out",
}
SOME_ERRORS = Domain(Kind.NAMED, named=(0, *_CONDITIONS), preferred=(0, errno.EINVAL, errno.ENOENT))


@dataclass
class Bits(Scalar):
    """A `std::bitset` of up to 64 bits."""

    def build(self, source: str) -> str:
        return f"{self.type.spelling}(palm_integer({source}))"

    def emit(self, expression: str) -> str:
        return super().emit(f"({expression}).to_ullong()")

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f'{self.type.spelling}("{value % _WORD:b}")'

    def expected(self, seen: Datum, script: Script) -> str | None:
        return self.literal(seen, script, "")

    def show(self, seen: Datum) -> str:
        return f"0b{seen % _WORD:b}"

    def describe(self, value: Datum) -> str:
        count = (value % _WORD).bit_count()
        return f"has bit {value.bit_length() - 1} set" if count == 1 else f"has {count or 'no'} bits set"


@dataclass
class RealDuration(Scalar):
    """A `std::chrono::duration` that counts in fractions."""

    def __post_init__(self) -> None:
        self._count = Real(self.type.arguments[0])

    def build(self, source: str) -> str:
        return f"{self.type.spelling}({self._count.build(source)})"

    def emit(self, expression: str) -> str:
        return self._count.emit(f"({expression}).count()")

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"{self.type.spelling}({self._count.literal(value, script, name)})"

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        self._count.check(member(expression, "count()"), seen, script)

    def show(self, seen: Datum) -> str:
        return self._count.show(seen)

    def describe(self, value: Datum) -> str:
        return self._count.describe(value)


@dataclass
class TimePoint(Scalar):
    """An argument is the seconds since the clock's epoch, and an observation a tuple with the nanoseconds."""

    def build(self, source: str) -> str:
        return f"{self.type.spelling}(std::chrono::seconds(palm_integer({source})))"

    def emit(self, expression: str) -> str:
        span = f"std::chrono::duration_cast<std::chrono::nanoseconds>(({expression}).time_since_epoch())"
        return f"palm_open(); {super().emit(f'{span}.count()')} palm_close();"

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"{self.type.spelling}(std::chrono::seconds({value}))"

    def declare(self, value: Datum, script: Script, name: str, *, const: bool) -> str:
        variable = script.fresh(name, "time")
        script.add(f"{'const ' * const}{self.type.spelling} {variable}(std::chrono::seconds({value}));")
        return variable

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        return Written(self.declare(value, script, name, const=True))

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        unit, count = _in_largest_unit(seen[0])
        span = f"std::chrono::{unit}{'::min()' if count == -_WORD // 2 else f'({count})'}"
        script.expect(script.framework.equal, member(expression, "time_since_epoch()"), span)

    def show(self, seen: Datum) -> str:
        unit, count = _in_largest_unit(seen[0])
        return f"{count} {unit} after the epoch"

    def describe(self, value: Datum) -> str:
        unit, count = _in_largest_unit(value[0]) if isinstance(value, tuple) else ("seconds", value)
        return f"is at {spoken_number(count)} {unit}" if count else "is epoch"


def _in_largest_unit(nanoseconds: int) -> tuple[str, int]:
    return next((unit, nanoseconds // size) for unit, size in _UNITS.items() if nanoseconds % size == 0)


@dataclass
class StandardError(Scalar):
    """A `std::error_code`, as its error number. One of another category is observed with that category's name."""

    def build(self, source: str) -> str:
        return f"std::error_code(static_cast<int>(palm_integer({source})), std::generic_category())"

    def emit(self, expression: str) -> str:
        number = "palm_emit_integer(code.value());"
        is_standard = "!code || code.category() == std::generic_category() || code.category() == std::system_category()"
        foreign = f"palm_open(); {number} palm_emit_text(code.category().name()); palm_close();"
        return (
            f"{{ const std::error_code code = {expression}; if ({is_standard}) {{ {number} }} else {{ {foreign} }} }}"
        )

    def literal(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> str:
        return f"std::make_error_code(std::errc::{_CONDITIONS[value]})" if value else "std::error_code()"

    def declare(self, value: Datum, script: Script, name: str, *, const: bool) -> str:
        if value or const:
            return super().declare(value, script, name, const=const)
        variable = script.fresh(name, "error")
        script.add(f"std::error_code {variable};")
        return variable

    def check(self, expression: str, seen: Datum, script: Script) -> None:
        framework = script.framework
        if not seen:
            script.expect(framework.false, expression)
        elif seen in _CONDITIONS:
            script.expect(framework.equal, expression, f"std::errc::{_CONDITIONS[seen]}")
        elif isinstance(seen, tuple):
            script.expect(framework.equal_text, member(expression, "category().name()"), text_literal(seen[1]))
            script.expect(framework.equal, member(expression, "value()"), str(seen[0]))
        else:
            script.expect(framework.equal, member(expression, "value()"), errno.errorcode.get(seen, str(seen)))

    def show(self, seen: Datum) -> str:
        if isinstance(seen, tuple):
            return f"{seen[1].decode(errors='replace')} error {seen[0]}"
        return _CONDITIONS.get(seen, errno.errorcode.get(seen, f"error {seen}")) if seen else "no error"

    def describe(self, value: Datum) -> str:
        return f"is {self.show(value) if value else 'success'}"
