"""A number beside a C string or an array may be its extent, even where the names do not say so."""

from collections.abc import Iterator
from itertools import pairwise

from palm.domain.api import Parameter
from palm.engines.search import roles
from palm.engines.search.operations import Construction, Operation
from palm.engines.search.sequence import Call
from palm.engines.search.shapes.buffers import Buffer, Length
from palm.engines.search.shapes.indirect import Indirect, without_null
from palm.engines.search.shapes.scalars import Integer
from palm.engines.search.shapes.texts import CString
from palm.engines.search.shapes.wide_texts import WideCString
from palm.engines.search.words import has_word, vocabulary, words_of

_BARE_LENGTHS = vocabulary("count size len length n")
_DIMENSIONS = (
    roles.SIZE
    | roles.COUNT
    | vocabulary("rows cols columns width height depth stride pitch channels dim dims nrows ncols nx ny nz w h m k")
)


def may_overstate_a_length(operation: Operation, call: Call) -> bool:
    return (
        any(_excesses(operation, call))
        or any(_short_neighbours(operation, call))
        or _may_multiply_a_length(operation, call)
    )


def _may_multiply_a_length(operation: Operation, call: Call) -> bool:
    """An array of `rows` elements is too short for any second dimension above 1."""
    given = list(zip(operation.members.items, call.arguments, strict=False))
    factors = (
        member
        for member, number in given
        if isinstance(member.shape, Integer) and number > 1 and has_word(member.name, _DIMENSIONS)
    )
    return any(isinstance(without_null(member.shape), Buffer) for member, _ in given) and any(factors)


def overstates_a_length(operation: Operation, call: Call) -> bool:
    """Only where the number is named after the text, as `dict_size` is after `dictionary`, or the two make a view.

    Also where one length is for two rows, and the first is shorter.
    """
    is_a_view = isinstance(operation, Construction) and len(operation.members.items) == 2
    return any(roles.are_twins(*pair) for pair in _short_neighbours(operation, call)) or any(
        (has_word(number, roles.SIZE) and text.lower().startswith(words_of(number)[0]))
        or (is_a_view and number in _BARE_LENGTHS)
        for text, number in _excesses(operation, call)
    )


def _short_neighbours(operation: Operation, call: Call) -> Iterator[tuple[Parameter, Parameter]]:
    """Each row that comes straight before a longer one of its type, which has the length after it."""
    members = operation.members.items
    for place, member in enumerate(members[2:], 2):
        if isinstance(member.shape, Length) and member.shape.sibling == place - 1 and not member.shape.is_end:
            first, second = (Parameter(name=one.name, type=one.shape.type) for one in members[place - 2 : place])
            sizes = [len(row) for row in call.arguments[place - 2 : place] if isinstance(row, bytes | tuple)]
            if first.type.canonical == second.type.canonical and len(sizes) == 2 and sizes[0] < sizes[1]:
                yield first, second


def _excesses(operation: Operation, call: Call) -> Iterator[tuple[str, str]]:
    """The names of each text and of the number after it, where that lies outside the text and its closing zero."""
    for (text, content), (size, number) in pairwise(zip(operation.members.items, call.arguments, strict=False)):
        held = without_null(text.shape)
        held = held.target if isinstance(held, Indirect) else held
        is_pair = isinstance(held, CString | WideCString) and isinstance(size.shape, Integer)
        if is_pair and content is not None and not 0 <= number <= len(content) + 1:
            yield text.name, size.name
