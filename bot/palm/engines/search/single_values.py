"""Choose the shape of a class of the standard library that holds no values of another shape."""

import re

from palm.domain.api import Type
from palm.engines.search.sequence import Domain, Kind
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.members import Members
from palm.engines.search.shapes.records import Struct
from palm.engines.search.shapes.scalars import TELLING_NUMBERS, Duration, integer_domain
from palm.engines.search.shapes.standard_values import (
    EARLY_SECONDS,
    SOME_ERRORS,
    Bits,
    RealDuration,
    StandardError,
    TimePoint,
)
from palm.engines.search.shapes.texts import TEXT, String
from palm.engines.search.shapes.wide_texts import PREFIXES, WideString

_COARSER_THAN_SECONDS = re.compile(r"ratio<\d\d")
_MOST_BITS = 64


def shape_single_value(type: Type) -> Shape | None:
    unit = type.arguments[0].canonical if type.template in ("std::basic_string", "std::basic_string_view") else ""
    if unit == "char" or (type.canonical.startswith("std::filesystem") and type.canonical.endswith("path")):
        return String(type, domain=TEXT)
    if unit in PREFIXES:
        return WideString(type, domain=TEXT)
    if type.template == "std::chrono::duration" and type.arguments[0].kind == "real":
        return RealDuration(type, domain=Domain(Kind.REAL))
    if type.template == "std::chrono::duration":
        return Duration(type, domain=Domain(Kind.INTEGER, -(2**31), 2**31 - 1, preferred=TELLING_NUMBERS))
    if type.template == "std::chrono::time_point" and not _COARSER_THAN_SECONDS.search(type.canonical):
        return TimePoint(type, domain=EARLY_SECONDS)
    if type.template == "std::bitset" and type.length and type.length <= _MOST_BITS:
        return Bits(type, domain=integer_domain(type.model_copy(update={"bits": type.length})))
    if type.canonical == "std::error_code":
        return StandardError(type, domain=SOME_ERRORS)
    return Struct(type, Members(), (), domain=Members().domain) if type.canonical == "std::monostate" else None
