"""Which makers suit a parameter, where one C type stands for several kinds of thing."""

from collections.abc import Callable, Mapping, Sequence, Set

from palm.engines.search.operations import Operation
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.members import Member
from palm.engines.search.shapes.objects import ObjectArgument
from palm.engines.search.words import has_word, vocabulary, words_of

_GIVES_ANY_KIND = vocabulary("parse load read get decode find detach duplicate copy clone")


def find_pairings(
    operations: Sequence[Operation], gives: Callable[[Operation, int], bool]
) -> list[dict[int, frozenset[int]]]:
    """For each operation, by parameter, the operations whose product is of the kind that it names.

    `append_to_list(node* list, ...)` wants what `new_list()` makes, and not what `new_number()` does. A parameter names
    a kind if its function's name repeats it, and a few of its type's makers have it in theirs.
    """
    makers: dict[int, list[int]] = {}
    pairings: list[dict[int, frozenset[int]]] = []
    for operation in operations:
        pairings.append({})
        for position, member in enumerate(operation.members.items):
            shape = without_null(member.shape)
            if not isinstance(shape, ObjectArgument) or shape.domain is None:
                continue
            wanted = shape.domain.low
            if wanted not in makers:
                makers[wanted] = [index for index, other in enumerate(operations) if gives(other, wanted)]
            kinds = frozenset(words_of(member.name)) & frozenset(words_of(operation.name))
            plain = [operations[index] for index in makers[wanted] if not operations[index].takes_objects]
            if 0 < sum(has_word(maker.name, kinds) for maker in plain) < len(plain) / 2:
                fitting = (index for index in makers[wanted] if _may_make(operations[index], kinds))
                pairings[-1][position] = frozenset(fitting)
    return pairings


def find_kind_tests(
    operations: Sequence[Operation], pairings: Mapping[int, Set[int]], own: Operation
) -> dict[int, int]:
    """By parameter, the library's own test for the kind that it names, such as `is_list` for `list`."""
    tests = {}
    for position in pairings:
        member = own.members.items[position]
        for index, other in enumerate(operations):
            is_named_so = words_of(other.name)[-2:] == ["is", *words_of(member.name)[-1:]]
            if (
                is_named_so
                and len(other.members.items) == 1
                and other is not own
                and _type_name(other.members.items[0]) == _type_name(member)
            ):
                tests[position] = index
    return tests


def find_finisher(operations: Sequence[Operation], maker: Operation) -> int:
    """`encode_end` for the struct that `encode_init` sets up, where `decode_end` takes the same type. Else -1."""
    if maker.product is None or maker.product.holder != "storage":
        return -1
    own = words_of(maker.name)
    stems = {
        index: len(stem)
        for index, other in enumerate(operations)
        if len(other.members.items) == 1 and other.changes_first
        if _type_name(other.members.items[0]) == maker.product.name
        if words_of(other.name) == [*(stem := own[: len(words_of(other.name)) - 1]), "end"]
    }
    return max(stems, key=lambda index: stems[index], default=-1)


def _type_name(member: Member) -> str:
    shape = without_null(member.shape)
    return shape.wanted.name if isinstance(shape, ObjectArgument) else ""


def _may_make(maker: Operation, kinds: frozenset[str]) -> bool:
    """`add_number_to_list` makes a number, so only the words before a preposition count."""
    words = words_of(maker.name)
    own = words[: next((index for index, word in enumerate(words) if word in ("to", "in", "from")), len(words))]
    return not kinds.isdisjoint(own) or not _GIVES_ANY_KIND.isdisjoint(own)
