"""The argument lists with which a variadic function is called. Its declaration does not say, so call sites have to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from palm.domain.api import Callable, ExampleCall, Parameter, Type
from palm.engines.search.words import has_word, vocabulary

_MOST_FORMS = 6
_MOST_EXTRA_ARGUMENTS = 6
_FORMATS = vocabulary("format fmt")
_PLAIN_FORMATS = (('"%d"', "2"), ('"%s"', '"abc"'))
_CHAR = Type(kind="char", spelling="char", canonical="char", const=True, bits=8, signed=True)
_TEXT = Type(kind="pointer", spelling="const char *", canonical="const char *", element=_CHAR)
_INT = Type(kind="integer", spelling="int", canonical="int", bits=32, signed=True)
_REAL = Type(kind="real", spelling="double", canonical="double", bits=64, signed=True)
_LITERALS = ((re.compile(r'".*"'), _TEXT), (re.compile(r"-?\d{1,9}"), _INT), (re.compile(r"-?\d+\.\d*"), _REAL))
_CONVERSIONS = {"d": _INT, "i": _INT, "s": _TEXT, "f": _REAL, "g": _REAL}
_CONVERSION = re.compile(r"%[-+ #0-9.]*(.)")
_CONSTANT = re.compile(r"""".*"|'.+'|-?\d[\w.]*|nullptr|[A-Z][A-Z\d_]+""")
_SENTINELS = {"NULL": "nullptr", "nullptr": "nullptr", "0": "0", "-1": "-1"}


@dataclass(frozen=True)
class Form:
    """`verbatim` holds, by place, the arguments that say what the others are: a format, a count, a sentinel."""

    parameters: tuple[Parameter, ...]
    verbatim: tuple[tuple[int, str], ...]


def find_forms(callable: Callable, examples: Sequence[ExampleCall]) -> list[Form]:
    """The shortest first."""
    if not callable.variadic or not callable.parameters:
        return []
    calls = [example.arguments for example in examples if example.callable == callable.id]
    if has_word(callable.parameters[-1].name, _FORMATS) and callable.parameters[-1].type.canonical == _TEXT.canonical:
        calls += [(*[""] * (len(callable.parameters) - 1), *tail) for tail in _PLAIN_FORMATS]
    forms = (
        _form(callable.parameters, arguments)
        for arguments in sorted(calls, key=lambda one: (len(one), len("".join(one))))
    )
    return list(dict.fromkeys(filter(None, forms)))[:_MOST_FORMS]


def _form(fixed: tuple[Parameter, ...], arguments: tuple[str, ...]) -> Form | None:
    if not 0 <= len(arguments) - len(fixed) <= _MOST_EXTRA_ARGUMENTS:
        return None
    lead, extras = arguments[len(fixed) - 1], arguments[len(fixed) :]
    converted = [letter for letter in _CONVERSION.findall(lead) if letter != "%"] if lead.startswith('"') else []
    has_sentinel = bool(extras) and extras[-1] in _SENTINELS and not converted
    is_described = bool(_CONSTANT.fullmatch(lead))
    if not has_sentinel and not is_described and fixed[-1].type.kind in ("integer", "enum"):
        return None
    verbatim = {len(fixed) - 1: lead} if is_described and not (has_sentinel and lead.startswith('"')) else {}
    types = list(_types(extras, converted))
    if has_sentinel:
        verbatim[len(arguments) - 1], types[-1] = _SENTINELS[extras[-1]], _INT
    if None in types:
        return None
    added = (Parameter(name="value", type=type) for type in types if type)
    return Form((*fixed, *added), tuple(verbatim.items()))


def _types(extras: Sequence[str], converted: Sequence[str]) -> Iterator[Type | None]:
    if converted and len(converted) == len(extras):
        return map(_CONVERSIONS.get, converted)
    return (next((type for literal, type in _LITERALS if literal.fullmatch(one)), None) for one in extras)
