"""A struct that has an init function may also be filled in by another call, as in `next(parser, &event)`."""

from collections.abc import Iterator
from dataclasses import replace

from palm.engines.search import roles
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.operations import Operation
from palm.engines.search.sequence import NOTHING, Kind
from palm.engines.search.shapes.members import Members
from palm.engines.search.shapes.objects import Handout
from palm.engines.search.words import has_word, vocabulary

_FILLS = roles.PARSES | vocabulary("scan next")
_DESTINATIONS = vocabulary("dest dst destination to copy")
_MOST_FOR_ONE_PURPOSE = 2
"""A struct with more init functions has one for each of its kinds, and none that comes first."""


def with_a_struct_to_fill(call: Operation, objects: ObjectModel) -> Iterator[Operation]:
    """The same call with a zeroed struct there, since it may overwrite what an init function has allocated."""
    members = list(call.members.items)
    if call.product or len(members) < 2 or not call.callable or not call.callable.c_linkage:
        return
    copies = has_word(call.name, roles.COPIES) and has_word(members[0].name, _DESTINATIONS)
    place = 0 if copies else len(members) - 1
    type, domain = members[place].shape.type, call.domain.parts[place].core
    count = objects.initialised[type.element.canonical] if type.element else 0
    if count and domain.kind == Kind.OBJECT and domain.high and (copies or has_word(call.name, _FILLS)):
        storage = Handout(type, domain=NOTHING)
        storage.uncertain = True
        members[place] = replace(members[place], shape=storage)
        may_need_its_init = not copies and count <= _MOST_FOR_ONE_PURPOSE
        yield replace(call, members=Members(tuple(members)), oddness=call.oddness + may_need_its_init)
