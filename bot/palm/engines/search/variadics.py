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
_LITERAL = re.compile(r"""".*"|'.+'|-?\d[\w.]*""")
_NULLS = ("NULL", "nullptr")
_FILLS_ITS_ARGUMENTS = vocabulary("scan scanf sscanf fscanf unpack")


@dataclass(frozen=True)
class Form:
    """`verbatim` holds, by place, the arguments that say what the others are: a format, a count, a sentinel."""

    parameters: tuple[Parameter, ...]
    verbatim: tuple[tuple[int, str], ...]
    headers: tuple[str, ...]


def find_forms(callable: Callable, examples: Sequence[ExampleCall]) -> list[Form]:
    """The shortest first."""
    fixed = callable.parameters
    if not callable.variadic or not fixed or has_word(callable.name, _FILLS_ITS_ARGUMENTS):
        return []
    calls = [example.arguments for example in examples if example.callable == callable.id]
    calls.sort(key=lambda arguments: (len(arguments), len("".join(arguments))))
    forms = list(dict.fromkeys(filter(None, (_form(fixed, arguments) for arguments in calls))))[:_MOST_FORMS]
    if has_word(fixed[-1].name, _FORMATS) and fixed[-1].type.canonical == _TEXT.canonical:
        forms += filter(None, (_form(fixed, (*[""] * (len(fixed) - 1), *tail)) for tail in _PLAIN_FORMATS))
    return list(dict.fromkeys(forms))


def _form(fixed: tuple[Parameter, ...], arguments: tuple[str, ...]) -> Form | None:
    if not 0 <= len(arguments) - len(fixed) <= _MOST_EXTRA_ARGUMENTS:
        return None
    lead, extras = arguments[len(fixed) - 1], arguments[len(fixed) :]
    named = [constant for constant in fixed[-1].constants if constant.name == lead and constant.header]
    is_described = bool(named or _LITERAL.fullmatch(lead))
    converted = [letter for letter in _CONVERSION.findall(lead) if letter != "%"] if lead.startswith('"') else []
    has_sentinel = bool(extras) and extras[-1] in _NULLS and not converted
    if not (is_described or has_sentinel) or any(extra.startswith("&") for extra in extras):
        return None
    verbatim = {len(fixed) - 1: lead} if is_described and not (has_sentinel and lead.startswith('"')) else {}
    types = list(_types(extras, converted))
    # A last 0 or -1 may be a sentinel too.
    if has_sentinel or (extras[-1:] in (("0",), ("-1",)) and not converted):
        verbatim[len(arguments) - 1], types[-1] = "nullptr" if has_sentinel else extras[-1], _INT
    if None in types or (not is_described and fixed[-1].type.kind != "pointer"):
        return None
    added = (Parameter(name="value", type=type) for type in types if type)
    return Form((*fixed, *added), tuple(verbatim.items()), tuple(str(constant.header) for constant in named))


def _types(extras: Sequence[str], converted: Sequence[str]) -> Iterator[Type | None]:
    if converted and len(converted) == len(extras):
        return map(_CONVERSIONS.get, converted)
    return (next((type for literal, type in _LITERALS if literal.fullmatch(one)), None) for one in extras)
