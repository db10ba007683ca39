"""The words for a call's name, its texts and the values that it gives."""

import re

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import Construction, Operation
from palm.engines.search.sequence import Call, Calls, Datum
from palm.engines.search.shapes.base import Shape
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.records import Struct
from palm.engines.search.shapes.scalars import Character, Integer, Real, Truth
from palm.engines.search.shapes.spoken_outputs import Inputs
from palm.engines.search.shapes.texts import Text
from palm.engines.search.words import unqualified, vocabulary, words_of

_LONGEST_VALUE = 44
ACTIONS = vocabulary(
    """add append apply assign attach clear clone close compress convert copy create decode decompress delete duplicate
    emit encode erase flush generate insert link load merge move open parse pop prepend print push put remove rename
    replace reset resize reverse save set sort split store swap trim unlink update write"""
)
_SAY_LITTLE = vocabulary("write put emit send set value")
_OPERATORS = dict(
    pair.split(":", 1)
    for pair in """+:plus -:minus *:times /:divide %:modulo ==:equals !=:differs <:less >:greater <=:lessOrEqual
    >=:greaterOrEqual +=:add -=:subtract *=:multiply /=:divideBy []:subscript ():call <<:insert >>:extract =:assign
    ++:increment --:decrement !:not ->:arrow &:and |:or ^:xor ~:complement <=>:compare""".split()  # noqa: SIM905
)


def spoken_name(name: str) -> str:
    symbol = name.removeprefix("operator").strip()
    return (
        f"{_OPERATORS.get(symbol, symbol)} operator"
        if name.startswith("operator") and not name.isidentifier()
        else name
    )


def short_name(operation: Operation) -> str:
    """Leaves out the library's prefix, which the suite's name or the file has already."""
    if isinstance(operation, Construction):
        return "constructor"
    prefix, _, rest = operation.name.strip("_").partition("_")
    has_prefix = operation.callable and operation.callable.c_linkage and rest and prefix not in ACTIONS | roles.FINDS
    return " ".join(words_of(rest if has_prefix else spoken_name(operation.name)))


def command_of(catalog: Catalog, calls: Calls, index: int) -> str:
    """For a call such as `write(END_OF_MAP)` or `write(anchor)`, whose argument says more than its name."""
    call, operation = calls[index], catalog.operations[calls[index].operation]
    members = operation.members.items
    words = short_name(operation).split()
    says_little = operation.name == "operator<<" or {*words[:1], *words[-1:]} <= _SAY_LITTLE
    if len(members) != 2 or not operation.changes_first or not says_little:
        return ""
    shape = members[1].shape
    if isinstance(shape, Integer) and shape.type.kind == "enum":
        return " ".join(words_of(shape.describe(call.arguments[1]).removeprefix("is ")))
    if operation.name == "operator<<" and (noun := _kind_of_value(shape)):
        return noun
    target = shape.type.element or shape.type
    if target.kind != "record" or target.template:
        return ""
    noun = words_of(unqualified(target.canonical))[-1]
    makers = (catalog.operations[calls[slot].operation] for at, _, slot in catalog.objects_in(calls, index) if at[0])
    kind = next((words_of(maker.name) for maker in makers), [])
    return " ".join(word for word in kind if word not in roles.CREATES) if kind[-1:] == [noun] else noun


def _kind_of_value(shape: Shape) -> str:
    plain = shape.target if isinstance(shape, Indirect) else shape
    kinds = ((Truth, "bool"), (Integer, "number"), (Real, "number"), (Character, "character"), (Text, "text"))
    return next((noun for kind, noun in kinds if isinstance(plain, kind)), "")


def is_a_command(catalog: Catalog, calls: Calls, index: int) -> bool:
    """Whether `command_of` says all that there is to say about its argument."""
    members = catalog.operations[calls[index].operation].members.items
    return bool(command_of(catalog, calls, index)) and (
        members[1].shape.type.kind == "enum" or not _kind_of_value(members[1].shape)
    )


def texts_given(operation: Operation, call: Call) -> Inputs:
    given = zip(operation.members.items, call.arguments, strict=False)
    return [(member.name, value) for member, value in given if isinstance(value, bytes)]


def named_part(content: Datum) -> str:
    words = Markup(content).describe() if isinstance(content, bytes) else ""
    return words.removeprefix("has ") if words.startswith("has ") else ""


def given_as(catalog: Catalog, calls: Calls, seen: Datum) -> str:
    """The parameter that a text came in by. Such a text is only an example, and no part of the outcome."""
    given = catalog.named_arguments(calls)
    return next((name for name, value in given if isinstance(seen, bytes) and seen and value == seen), "")


def as_value(shape: Shape | None, seen: Datum, lead: str = "") -> str:
    """Words for an observed value, if it has short ones."""
    if seen is None:
        return f"{lead} {'null' if shape is None or shape.type.kind == 'pointer' else 'nothing'}"
    plain = without_null(shape) if shape else None
    plain = plain.target if isinstance(plain, Indirect) else plain
    if plain is None or not plain.readable or isinstance(plain, Struct):
        return ""
    described = plain.describe(seen)
    if isinstance(plain, Text) and not described.startswith("is "):
        return "" if lead else "text"
    words = described.removeprefix("is ").removeprefix("has ")
    is_short = 0 < len(words) <= _LONGEST_VALUE and not re.search(r"point \d{3}|\d{6}|huge|very", words)
    return f"{lead} {words}" if is_short else ""
