"""Which makers suit a parameter, where one C type stands for several kinds of thing."""

from collections.abc import Callable, Mapping, Sequence, Set

from palm.engines.search.operations import Operation
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.members import Member
from palm.engines.search.shapes.objects import ObjectArgument
from palm.engines.search.words import has_word, vocabulary, words_of

_GIVES_ANY_KIND = vocabulary("parse load read get decode find detach duplicate copy clone")


def find_pairings(
    operations: Sequence[Operation], gives: Callable[[Operation, int], bool], finishers: Sequence[int]
) -> list[dict[int, frozenset[int]]]:
    """For each operation, by parameter, the operations whose product is of the kind that it names.

    `append_to_list(node* list, ...)` wants what `new_list()` makes, and not what `new_number()` does. A parameter names
    a kind if its function's name repeats it, and a few of its type's makers have it in theirs. Where
    makers differ in their finisher, a function wants those with its own.
    """
    makers: dict[int, list[int]] = {}
    pairings: list[dict[int, frozenset[int]]] = []
    for operation, finisher in zip(operations, finishers, strict=True):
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
            elif finisher >= 0 and {finishers[index] for index in makers[wanted]} - {-1} > {finisher}:
                pairings[-1][position] = frozenset(one for one in makers[wanted] if finishers[one] in (finisher, -1))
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


def find_finishers(operations: Sequence[Operation]) -> list[int]:
    """For each, `encode_end` if it is `encode` or `encode_init`, where `decode_end` takes the same struct. Else -1."""
    structs = {one.product.name for one in operations if one.product and one.product.holder == "storage"}
    stems = [
        (words[:-1], _type_name(one.members.items[0]), index)
        for index, one in enumerate(operations)
        if len(one.members.items) == 1 and one.changes_first and (words := words_of(one.name))[-1:] == ["end"]
        if _type_name(one.members.items[0]) in structs
    ]
    stems.sort(key=lambda entry: -len(entry[0]))

    def finisher(operation: Operation) -> int:
        types = {*map(_type_name, operation.members.items), operation.product and operation.product.name}
        own = words_of(operation.name)
        return next((index for stem, type, index in stems if type in types and own[: len(stem)] == stem), -1)

    return list(map(finisher, operations))


def _type_name(member: Member) -> str:
    shape = without_null(member.shape)
    return shape.wanted.name if isinstance(shape, ObjectArgument) else ""


def _may_make(maker: Operation, kinds: frozenset[str]) -> bool:
    """`add_number_to_list` makes a number, so only the words before a preposition count."""
    words = words_of(maker.name)
    own = words[: next((index for index, word in enumerate(words) if word in ("to", "in", "from")), len(words))]
    return not kinds.isdisjoint(own) or not _GIVES_ANY_KIND.isdisjoint(own)
