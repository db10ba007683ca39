"""Put what kind of objects a test's last call is given into words."""

from collections.abc import Iterator

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import Construction, FunctionCall, Operation
from palm.engines.search.sequence import Call, Calls, Datum, Kind
from palm.engines.search.shapes.containers import count_words
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.objects import ObjectArgument
from palm.engines.search.shapes.scalars import Truth
from palm.engines.search.shapes.spoken_texts import PLAIN_WORDS
from palm.engines.search.specimen import Specimen
from palm.engines.search.variable_names import product_noun
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_HOLDS_OTHERS = vocabulary("array object list map set vector queue stack table tree buffer document element sequence")


def speak_objects(catalog: Catalog, specimen: Specimen, *, every: bool) -> Iterator[str]:
    calls = specimen.calls
    operation = catalog.operations[calls[-1].operation]
    changed = {slot for index in range(len(calls) - 1) for _, d, slot in catalog.objects_in(calls, index) if d.high}
    inputs = [member for member in operation.members.items if not member.shape.has_effect]
    is_asked_about = len(operation.members.items) == 1 and isinstance(operation.result.shape, Truth)
    for position, _, slot in catalog.objects_in(calls, len(calls) - 1) if operation.members.items else ():
        member, maker = operation.members.items[position[0]], catalog.operations[calls[slot].operation]
        shape = without_null(member.shape)
        type_name = words_of(unqualified(maker.product.name))[-1] if maker.product else ""
        kind = product_noun(maker) if isinstance(maker, FunctionCall) and has_word(maker.name, roles.CREATES) else ""
        if isinstance(shape, ObjectArgument) and maker.product and maker.product.name != shape.wanted.name:
            # What was put into the object since then is the likelier cause.
            is_inherited = member.name == "this" and operation.callable is not None and not operation.callable.virtual
            is_one_of_several = member.name != "this" and not (operation.callable and operation.callable.overloaded)
            is_beside_the_point = (
                slot in changed or ((is_inherited or is_one_of_several) and len(calls) > 3)
            ) and not every
            kind = "" if is_beside_the_point or type_name in words_of(specimen.function.name) else type_name
        elif slot not in specimen.appraisal.causes.telling_makers and not is_asked_about and not every:
            kind = ""
        if not maker.members.items and slot not in changed and (kind or type_name) in _HOLDS_OTHERS:
            own = kind if kind and kind != member.name else ""
            yield f"{kind or type_name} is empty" if member.name == "this" else f"{member.name} is empty {own}"
        elif kind and member.name not in words_of(kind):
            yield f"called on {kind}" if member.name == "this" else f"{member.name} is {kind}"
        elif kind and maker.members.items and member.name in _HOLDS_OTHERS and "reference" not in kind:
            rows = [
                value
                for part, value in zip(maker.domain.parts, calls[slot].arguments, strict=True)
                if part.core.kind == Kind.LIST
            ]
            is_counted = len(rows) == 1 and rows[0] and slot not in changed
            yield f"{member.name} {count_words(len(rows[0]), 'element') if is_counted else 'is not empty'}"
        elif every and slot == len(calls) - 2 and len(inputs) == 1 and makes_a_new_one(maker):
            yield speak_newness(maker)


def speak_newness(maker: Operation) -> str:
    return "default constructed" if isinstance(maker, Construction) and not maker.members.items else "newly made"


def speak_contents(catalog: Catalog, calls: Calls) -> Iterator[str]:
    """What the last call's objects were made from, for a test that has nothing else to be named by."""
    members = catalog.operations[calls[-1].operation].members.items
    made = {place[0]: calls[slot] for place, _, slot in catalog.objects_in(calls, len(calls) - 1) if members}
    values = {place: _values_of(catalog, call) for place, call in made.items()}
    if len(made) == 2 and any(values.values()):
        (first, second), (own, other) = (catalog.operations[one.operation] for one in made.values()), values.values()
        yield from ["values are equal" if own == other else "values differ"] if first.name == second.name else ()
    elif len(made) == 1:
        ((place, given),) = values.items()
        holder = "it" if members[place].name == "this" else members[place].name
        if len(given) == 1 and (given[0] in PLAIN_WORDS or isinstance(given[0], int)):
            yield f"{holder} holds {'plain text' if given[0] in PLAIN_WORDS else 'a number'}"


def _values_of(catalog: Catalog, maker: Call) -> list[Datum]:
    nodes = catalog.values_in((maker,))
    return [value for *_, domain, value in nodes if domain.kind in (Kind.TEXT, Kind.INTEGER) and value is not None]


def makes_a_new_one(maker: Operation) -> bool:
    return not maker.members.items or has_word(maker.name, roles.CREATES)
