"""A function whose first parameter is a `T**` may read the pointer that it finds there, as well as fill it in."""

from collections.abc import Iterator
from dataclasses import replace

from palm.engines.search import roles
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.operations import Operation
from palm.engines.search.sequence import Domain, Kind
from palm.engines.search.shapes.addressed import AddressedObject, Rebinding
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.shapes.objects import Handout
from palm.engines.search.words import has_word, vocabulary

_MAKES = roles.CREATES | roles.INITIALISES | roles.PARSES | roles.COPIES | vocabulary("make alloc from")
_ONE_ELEMENT = vocabulary("first last head tail front back top min max middle duplicates")
_ONLY_OUTPUTS = roles.OUTPUT - {"buffer", "buf"}


def pass_by_address(filling: Operation, objects: ObjectModel) -> Iterator[Operation]:
    """The same call with an earlier product in the pointer, where `filling` has a null there."""
    product, parameters = filling.product, filling.callable.parameters if filling.callable else ()
    if not _may_read_its_first(filling) or product is None or parameters[0].indexed:
        return
    head, *rest = filling.members.items
    domain = Domain(Kind.OBJECT, objects.number(product), 1)
    given = AddressedObject(head.shape.type, product, domain=domain)
    ends_it = not rest and not has_word(filling.name, _ONE_ELEMENT)
    destroys = ends_it and has_word(filling.name, roles.DESTROYS)
    if destroys or (ends_it and has_word(filling.name, roles.FINISHES)):
        yield replace(filling, members=Members((Member(head.name, given),)), releases=0 if destroys else -1)
    if not destroys:
        yield replace(filling, members=Members((Member(head.name, Rebinding(given.type, given, domain=domain)), *rest)))


def empty_head(operation: Operation) -> str:
    """The name of the list or tree that it starts from a null."""
    is_read = _may_read_its_first(operation) and not has_word(operation.name, roles.FINDS)
    return name if is_read and has_word(name := operation.members.items[0].name, roles.HEADS) else ""


def _may_read_its_first(operation: Operation) -> bool:
    place, handout = operation.handout or (None, None)
    if place != 0 or type(handout) is not Handout or handout.is_storage:
        return False
    return not has_word(operation.name, _MAKES) and not has_word(operation.members.items[0].name, _ONLY_OUTPUTS)
