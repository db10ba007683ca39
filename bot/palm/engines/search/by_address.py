"""A function whose first parameter is a `T**` may read the pointer that it finds there, as well as fill it in."""

from dataclasses import replace

from palm.engines.search import roles
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.operations import Operation
from palm.engines.search.sequence import Domain, Kind
from palm.engines.search.shapes.addressed import AddressedObject, Rebinding
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.words import has_word, vocabulary

_MAKES = roles.CREATES | roles.INITIALISES | roles.PARSES | roles.COPIES | vocabulary("make alloc from")
_ONE_ELEMENT = vocabulary("first last head tail front back top min max duplicates")


def pass_by_address(filling: Operation, objects: ObjectModel) -> Operation | None:
    """The same call with an earlier product in the pointer, where `filling` has a null there."""
    product = filling.product
    if not filling.handout or filling.handout[0] or not product or product.name not in objects.records:
        return None
    head, *rest = filling.members.items
    if (
        product.holder != "pointer"
        or has_word(filling.name, _MAKES)
        or has_word(head.name, roles.OUTPUT - {"buffer", "buf"})
    ):
        return None
    domain = Domain(Kind.OBJECT, objects.number(product), 1)
    given = AddressedObject(head.shape.type, product, domain=domain)
    if (
        not rest
        and has_word(filling.name, roles.DESTROYS | roles.FINISHES)
        and not has_word(filling.name, _ONE_ELEMENT)
    ):
        return replace(filling, members=Members((Member(head.name, given),)), releases=0)
    return replace(filling, members=Members((Member(head.name, Rebinding(given.type, given, domain=domain)), *rest)))


def empty_head(operation: Operation) -> str:
    """The name of the list or tree that it starts from a null."""
    is_filled_in = (
        operation.handout and not operation.handout[0] and not (operation.rebinds or operation.product_is_local)
    )
    name = operation.members.items[0].name if is_filled_in and not has_word(operation.name, _MAKES) else ""
    return name if has_word(name, roles.HEADS) else ""
