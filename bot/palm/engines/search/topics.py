"""What the changed functions are about: `set_attribute` is the likeliest setup for `delete_attribute`."""

from collections import Counter
from collections.abc import Sequence

from palm.domain.function import Function
from palm.engines.search import roles
from palm.engines.search.operations import Operation
from palm.engines.search.words import unqualified, words_of

_VERBS = roles.CREATES | roles.DESTROYS | roles.FINISHES | roles.FINDS | roles.PUTS_IN | roles.READS | roles.SETS
_COMMON_ONCE_IN = 4
"""A word that more of a library's names have is its prefix."""
_SHORTEST_NOUN = 3


def find_topics(functions: Sequence[Function], operations: Sequence[Operation]) -> frozenset[str]:
    uses = Counter(word for operation in operations for word in set(words_of(operation.name)))
    words = (word for one in functions if one.cause != "requested" for word in words_of(unqualified(one.name)))
    nouns = (word for word in words if word not in _VERBS and len(word) >= _SHORTEST_NOUN and word != "operator")
    return frozenset(word for word in nouns if uses[word] * _COMMON_ONCE_IN <= len(operations))
