"""Which operations look at an object, and which end its life."""

from palm.engines.search import roles
from palm.engines.search.operations import FieldRead, Operation
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.objects import MEMORY_TYPE, ObjectArgument, ObjectType
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_CONSUMED = vocabulary(
    "next new and c ch char byte bit bits line token word event message random id int uint short long float double u i"
)
_READERS = vocabulary("reader stream buffer parser scanner lexer decoder iterator cursor queue generator source input")


def _takes_one_object(operation: Operation) -> ObjectArgument | None:
    items = operation.members.items
    shape = without_null(items[0].shape) if len(items) == 1 else None
    return shape if isinstance(shape, ObjectArgument) and not shape.moved else None


def may_release(operation: Operation) -> bool:
    is_function = operation.callable is not None and operation.callable.kind != "method"
    by_name = has_word(operation.name, roles.FINISHES if is_function else frozenset({"release", "unref"}))
    return _takes_one_object(operation) is not None and (operation.releases == 0 or by_name or may_put_back(operation))


def may_put_back(operation: Operation) -> bool:
    """In C, `thing_get` may take a reference and `thing_put` drop one."""
    return bool(operation.callable and operation.callable.c_linkage) and words_of(operation.name)[-1:] == ["put"]


def _takes_a_reference(operation: Operation, argument: ObjectArgument) -> bool:
    gives_it_back = operation.product is not None and operation.product.name == argument.wanted.name
    return gives_it_back and not argument.wanted.const and words_of(operation.name)[-1:] == ["get"]


def destroys(operation: Operation, type: ObjectType) -> bool:
    """Whether it is named as freeing exactly this type. `list_destroy` may free only what a list holds."""
    argument = _takes_one_object(operation)
    is_own = operation.callable is not None and argument is not None and argument.wanted.name == type.name
    return is_own and has_word(operation.name, frozenset({"free"}))


def _converts_something_else(operation: Operation, argument: ObjectArgument) -> bool:
    """A template such as `key_to_string` takes any type, and is still no view of this one."""
    words = words_of(operation.name)
    is_generic = operation.callable is not None and bool(operation.callable.template_arguments)
    return is_generic and words[1:2] == ["to"] and words[0] not in words_of(argument.wanted.name)


def is_observer(operation: Operation) -> bool:
    argument = _takes_one_object(operation)
    if argument is None or not operation.result.is_observable or operation.result.is_local or may_release(operation):
        return False
    if operation.product and operation.product.name == MEMORY_TYPE:
        return False
    if _converts_something_else(operation, argument) or _takes_a_reference(operation, argument):
        return False
    is_c_getter = argument.type.kind == "pointer" and has_word(operation.name, roles.READS)
    return isinstance(operation, FieldRead) or argument.wanted.const or is_c_getter or lacks_its_const(operation)


def lacks_its_const(method: Operation) -> bool:
    """A getter that fills a cache, or whose author left the word out. One that reads on through some input is none."""
    owner = method.callable.owner if method.callable and not method.callable.const else ""
    verb, *noun = words_of(method.name) or [""]
    is_a_getter = verb == "get" and bool(noun) and method.result.shape is not None and not method.product
    return bool(owner) and is_a_getter and _CONSUMED.isdisjoint(noun) and not has_word(unqualified(owner), _READERS)
