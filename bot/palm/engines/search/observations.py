"""What kind of thing an observation is, by its key."""

import re

from palm.engines.search import roles
from palm.engines.search.catalog import Catalog
from palm.engines.search.operations import FieldRead
from palm.engines.search.outlets import OutletRead
from palm.engines.search.sequence import Calls, Datum
from palm.engines.search.shapes.scalars import Character, Integer, Truth
from palm.engines.search.words import has_word, vocabulary, words_of

_MESSAGES = vocabulary("error message what")
_CAPACITY = re.compile(r"\b(?:cap|capacity|allocated|reserved|buffer size)$")
_CODES = frozenset({"type", "kind", "flags", "tag", "magic"})


def reads_truth(catalog: Catalog, key: str) -> bool:
    return isinstance(catalog.observer(key).result.shape, Truth)


def is_printed_form(catalog: Catalog, key: str) -> bool:
    return roles.prints(catalog.observer(key).name) or isinstance(catalog.observer(key), OutletRead)


def reads_a_message(catalog: Catalog, key: str) -> bool:
    return has_word(catalog.observer(key).name, _MESSAGES)


def reads_a_status(catalog: Catalog, key: str) -> bool:
    observer = catalog.observer(key)
    return isinstance(observer.result.shape, Truth | Integer) and words_of(observer.name)[-1:] == ["error"]


def tells_of_allocation(catalog: Catalog, key: str) -> bool:
    answer = catalog.channels[int(key[1:])].result.element if key.startswith("r") else None
    return reads_a_capacity(catalog, key) or (answer is not None and answer.kind == "void")


def reads_a_capacity(catalog: Catalog, key: str) -> bool:
    """How much an object has allocated is its own business."""
    observer = catalog.observer(key).name if key.startswith("p") else ""
    return bool(_CAPACITY.search(" ".join(words_of(observer))))


def reads_an_open_variable(catalog: Catalog, calls: Calls, key: str) -> bool:
    """One of the environment's, which the test has not set."""
    made = {call.operation for call in calls}
    return any(setting not in made for observer in catalog.observers(key) for setting in catalog.settings_for(observer))


def follows_links(catalog: Catalog, key: str) -> bool:
    """Whether it reads a structure's own pointers, which its users seldom touch."""
    observers = catalog.observers(key)
    return any(isinstance(observer, FieldRead) and observer.result.shape is None for observer in observers)


def is_a_sentinel(catalog: Catalog, key: str, value: Datum) -> bool:
    """A getter's control character stands for something, such as the end, that its code does not tell a reader."""
    shape = catalog.observer(key).result.shape if key.startswith("p") else None
    return isinstance(shape, Character) and 0 < value < ord(" ") and not chr(value).isspace()


def is_unnamed_code(catalog: Catalog, key: str) -> bool:
    """`type == 32` says nothing to a reader."""
    if not key.startswith("p"):
        return False
    observer = catalog.observer(key)
    shape = observer.result.shape
    is_plain_number = isinstance(shape, Integer) and not shape.constants
    return is_plain_number and isinstance(observer, FieldRead) and has_word(observer.name, _CODES)


def makes_another_object(catalog: Catalog, key: str) -> bool:
    """A constructor that takes one constant object has a getter's signature, and is no way to look at it."""
    observers = catalog.observers(key)
    return any(one.result.shape is None and has_word(one.name, roles.CREATES) for one in observers)


def is_identity(catalog: Catalog, calls: Calls, key: str) -> bool:
    if key.startswith("p"):
        return catalog.observer(key).result.shape is None
    return key.endswith(".0") and catalog.operations[calls[int(key[1:-2])].operation].result.shape is None


def is_sink(catalog: Catalog, key: str) -> bool:
    """What a fake was asked is the point only where its answer is not."""
    channel = catalog.channels[int(key[1:])]
    return channel.is_a_sink and "free" not in words_of(channel.name)
