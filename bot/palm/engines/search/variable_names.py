"""Name the variables of a test."""

from collections.abc import Sequence
from itertools import takewhile

from palm.engines.search import roles
from palm.engines.search.operations import FieldRead, FunctionCall, Operation
from palm.engines.search.shapes.objects import MEMORY_TYPE, TEXT_TYPE
from palm.engines.search.words import snake_case, unqualified, vocabulary, words_of

_VERBS = roles.CREATES | vocabulary(
    "get make add to from with find const detach insert parse load remove take pop lookup duplicate clone generate "
    "append push emplace"
)
_SAYS_NOTHING = vocabulary("this argument self other")
_PLACES = vocabulary("first last next previous")
_PREPOSITIONS = vocabulary("to from in with via by at for")


def product_noun(operation: Operation) -> str:
    """`detach_item_from_list` gives `item`, and `parse` nothing."""
    words = words_of(operation.name) if operation.name.isidentifier() else []
    words = list(takewhile(lambda word: word not in _PREPOSITIONS, words)) or words[1:]
    type_words = words_of(unqualified(operation.product.name)) if operation.product else []
    if not roles.COPIES.isdisjoint(words):
        return "copy"
    start = next((index for index, word in enumerate(words[:-1]) if word in _VERBS), 0)
    own = [word for word in words[start:] if word not in type_words and word not in _VERBS]
    if len(own) == 1 and own[0] in _PLACES:
        return "_".join([*own, *type_words[-1:]])
    if own in (["null"], ["true"], ["false"], ["bool"]):
        return f"{own[0]}_value"
    if len(own) > 2 or (len(own) == 1 and own[0].endswith("e") and not isinstance(operation, FieldRead)):
        return ""
    return "_".join(own)


def name_product(operation: Operation, uses: Sequence[tuple[Operation, int]]) -> str:
    """What a later call calls it, or else what its maker's name or its type says."""
    product = operation.product
    type_words = words_of(unqualified(product.name)) if product else []
    if product and product.name in (TEXT_TYPE, MEMORY_TYPE):
        return "text" if product.name == TEXT_TYPE else "memory"
    if type_words[-1:] == ["status"] and not uses:
        return "status"
    names = [user.members.items[position].name for user, position in reversed(uses)]
    # A parameter's name does not suit an object that others are made from.
    if any(user.product and user.members.items[position].name == "this" for user, position in uses):
        names = []
    is_factory = operation.callable is not None and operation.callable.kind == "static_method"
    if isinstance(operation, FunctionCall | FieldRead) and not is_factory:
        names.append(product_noun(operation))
    names += [snake_case(" ".join(word for word in type_words[-2:] if word != "t")[-24:]), "object"]
    names.insert(-2, type_words[-1] if type_words else "")
    return next(
        name for name in names if (len(name) > 2 or name == "to") and _SAYS_NOTHING.isdisjoint(words_of(name)[-1:])
    )


def name_observation(getter: Operation) -> str:
    return " ".join(word for word in words_of(getter.name) if word not in _VERBS)
