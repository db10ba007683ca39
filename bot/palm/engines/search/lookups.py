"""Results that point at one value which the call has looked up."""

from collections.abc import Sequence
from dataclasses import replace

from palm.domain.api import Callable
from palm.engines.search import roles
from palm.engines.search.parameter_shaper import ParameterShaper
from palm.engines.search.results import Result
from palm.engines.search.shapes.alternatives import Found
from palm.engines.search.shapes.files import HeldFile
from palm.engines.search.words import unqualified, vocabulary, words_of

_FINDS_ONE = vocabulary("find lookup search get at first last front back top peek min max")
_ROWS = vocabulary("data buffer array row begin end")


def read_through(result: Result, callable: Callable, shaper: ParameterShaper, siblings: Sequence[Callable]) -> Result:
    """Any other pointer to a number may be the start or the end of a row. `siblings` have the same owner."""
    type, target = callable.result, callable.result.element
    if type.kind != "pointer" or target is None or roles.is_byte(target):
        return result
    if target.canonical == "FILE":
        return replace(result, shape=HeldFile(type)) if callable.const else result
    words = words_of(unqualified(callable.name))
    names_one = not _FINDS_ONE.isdisjoint(words) and words[-1] not in _ROWS and not words[-1].endswith("s")
    ends = (one for one in siblings if one.name.endswith("::end") and one.result.kind == "pointer")
    is_an_iterator = callable.kind == "method" and any(ends)
    if shaper.objects.record_of(target) or is_an_iterator or not (names_one or target.kind == "record"):
        return result
    shape = shaper.data.readable(target)
    if shape is None or not shape.inline:
        return result
    holders = (one.type.element for one in callable.parameters if one.type.element)
    looks_inside = callable.kind == "method" or any(holder.kind == "record" for holder in holders)
    is_borrowed = target.const or (names_one and looks_inside and "get" not in words)
    return Result(type, Found(type, shape)) if is_borrowed else replace(result, shape=Found(type, shape))
