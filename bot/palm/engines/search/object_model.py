"""Which of a library's types are objects with a life of their own, and the numbers that the runtime knows them by."""

from collections import Counter

from palm.domain.api import Api, Callable, Field, Parameter, Record, Type
from palm.engines.search import roles
from palm.engines.search.shapes.objects import MEMORY_TYPE, TEXT_TYPE, ObjectType
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of

_GROWS = vocabulary("push add append prepend insert cons")
_HANDLES = vocabulary("handle hdl instance iter iterator")
_REFERENCE_COUNTS = vocabulary("refcount refcnt refs")


def _is_function(field: Field) -> bool:
    return field.type.element is not None and field.type.element.kind == "function"


def _makes_its_result(callable: Callable) -> bool:
    given = {(one.type.element or one.type).canonical for one in callable.parameters}
    return callable.kind == "function" and callable.result.canonical not in given


def _is_bare(type: Type) -> bool:
    return type.canonical == "void *"


def _makes_a_bare_handle(callable: Callable) -> bool:
    name = unqualified(callable.name)
    is_named_so = has_word(name, roles.CREATES | roles.INITIALISES) or not _HANDLES.isdisjoint(words_of(name)[-1:])
    return _is_bare(callable.result) and is_named_so


def _counts_references(field: Field) -> bool:
    is_spelled_out = words_of(field.name)[:2] in (["ref", "count"], ["ref", "cnt"])
    # A library that threads share keeps its count in an atomic type, which is no plain integer.
    is_a_row = field.type.kind in ("pointer", "array")
    return (is_spelled_out or has_word(field.name, _REFERENCE_COUNTS)) and not is_a_row


class ObjectModel:
    def __init__(self, api: Api) -> None:
        self.records = {record.name: record for record in api.records}
        self.types: list[ObjectType] = []
        self._numbers: dict[ObjectType, int] = {}
        made = {name for callable in api.callables if (name := self._hands_out(callable))}
        self._chains = {name for callable in api.callables if (name := self._seems_to_grow(callable))} - made
        self._handed_out = made | self._chains
        self._returned = {one.result.canonical for one in api.callables if _makes_its_result(one)}
        self.initialised = Counter(name for callable in api.callables if (name := self.initialises(callable)))
        """With the number of functions that set each up."""
        self._bare_handles = {one.result.spelling for one in api.callables if _makes_a_bare_handle(one)}
        self._emptied = {name for callable in api.callables if (name := self._empties(callable))}
        self._changed = {name for callable in api.callables for name in self._changes(callable)}

    def number(self, type: ObjectType) -> int:
        if type not in self._numbers:
            self._numbers[type] = len(self.types)
            self.types.append(type)
        return self._numbers[type]

    def record_of(self, type: Type | None) -> Record | None:
        return self.records.get(type.canonical) if type is not None and type.kind == "record" else None

    def is_bare_handle(self, parameter: Parameter) -> bool:
        """A `void*` that the library makes, known by its typedef or by its name."""
        if not _is_bare(parameter.type) or parameter.type.spelling not in self._bare_handles:
            return False
        is_a_typedef = "void" not in parameter.type.spelling and not has_word(parameter.name, roles.OUTPUT)
        return is_a_typedef or has_word(parameter.name, _HANDLES)

    def is_object(self, record: Record) -> bool:
        """Otherwise it is data, made whole wherever a call needs it."""
        return not self.has_literals(record) or record.name in self._changed

    def has_literals(self, record: Record) -> bool:
        """Whether a caller may fill one in field by field."""
        if not record.complete or not record.aggregate or record.is_union or record.name in self.initialised:
            return False
        # Only the library's own functions know which member of a union goes with which tag.
        is_made = record.name in self._handed_out or record.name in self._returned
        if is_made and any(map(self._is_a_union, record.fields)):
            return False
        owns_memory = any(
            field.type.kind == "pointer" and field.type.element and not field.type.element.const
            for field in record.fields
        )
        is_sealed = owns_memory or any(field.said_private or _counts_references(field) for field in record.fields)
        return not (is_sealed and record.name in self._handed_out)

    def is_in_a_row(self, parameter: Parameter, record: Record) -> bool:
        """A handle is only ever one, whatever an allocator does with the bytes around it."""
        is_a_handle = not record.complete or (record.aggregate and record.name in self._handed_out)
        return parameter.indexed and not (is_a_handle and not self.has_literals(record))

    def is_emptied_by_hand(self, record: Record) -> bool:
        """A struct of the caller's that no function sets up, and whose memory one function releases."""
        is_set_up = record.name in self.initialised or record.name in self._handed_out
        return record.name in self._emptied and not is_set_up

    def starts_zeroed(self, record: Record) -> bool:
        return self.is_emptied_by_hand(record) and record.name not in self._returned

    def grows_a_chain(self, callable: Callable) -> bool:
        """In `head = push(head, value)`, the first head is a null, unless some other function makes one."""
        return self._seems_to_grow(callable) in self._chains and not self.initialises(callable)

    def _seems_to_grow(self, callable: Callable) -> str | None:
        record = self.record_of(callable.result.element) if callable.result.kind == "pointer" else None
        own = [one for one in callable.parameters if one.type.canonical == callable.result.canonical]
        if record is None or callable.kind != "function" or not own or own != list(callable.parameters[:1]):
            return None
        is_linked = any(field.type.canonical == callable.result.canonical for field in record.fields)
        is_named_so = has_word(unqualified(callable.name), _GROWS) and own[0].name in roles.HEADS
        return record.name if is_linked and is_named_so else None

    def initialises(self, callable: Callable) -> str | None:
        """The struct of the caller's that this function sets up."""
        target = callable.parameters[0].type if callable.kind == "function" and callable.parameters else None
        record = self.record_of(target.element) if target else None
        if not target or not target.element or not record or target.element.const or not record.aggregate:
            return None
        # `init_hooks(&hooks)` takes the caller's functions, and sets up the library.
        if has_word(unqualified(callable.name), roles.ALLOCATORS) and all(map(_is_function, record.fields)):
            return None
        words = roles.INITIALISES | (frozenset() if record.name in self._handed_out else roles.CREATES)
        return record.name if record.complete and has_word(unqualified(callable.name), words) else None

    def converts(self, source: ObjectType, target: ObjectType) -> bool:
        if target.holder != "any" or (source.const and not target.const):
            return source == target
        if target.name == MEMORY_TYPE:
            return source.name in (MEMORY_TYPE, TEXT_TYPE)
        record = self.records.get(source.name)
        return source.name == target.name or (record is not None and target.name in record.bases)

    def are_unrelated(self, one: ObjectType, other: ObjectType) -> bool:
        """Two classes of which neither derives from the other."""
        first, second = self.records.get(one.name), self.records.get(other.name)
        if first is None or second is None:
            return False
        return first.name not in (second.name, *second.bases) and second.name not in first.bases

    def _is_a_union(self, field: Field) -> bool:
        """Or a struct with no name, which a test cannot fill in either."""
        record = self.record_of(field.type)
        return record.is_union if record else field.type.kind != "enum" and field.type.canonical.endswith("(unnamed)")

    def _empties(self, callable: Callable) -> str | None:
        target = callable.parameters[0].type.element if len(callable.parameters) == 1 else None
        record = self.record_of(target) if target and not target.const and callable.kind == "function" else None
        if record is None or not record.aggregate or not has_word(unqualified(callable.name), roles.DESTROYS):
            return None
        held = [field.type.element for field in record.fields if field.type.kind == "pointer" and field.type.element]
        is_linked = any(one.canonical == record.name for one in held)
        return record.name if not is_linked and any(not one.const and one.kind != "function" for one in held) else None

    def _hands_out(self, callable: Callable) -> str | None:
        """The type that it makes. A function that has to be given one of them only finds or rearranges."""
        pointers = [callable.result, *(p.type.element for p in callable.parameters if p.type.element)]
        records = (self.record_of(type.element) for type in pointers if type.kind == "pointer")
        given = {p.type.element.canonical for p in callable.parameters if p.type.element}
        return next((record.name for record in records if record and record.name not in given), None)

    def _changes(self, callable: Callable) -> list[str]:
        is_comparison = callable.const and unqualified(callable.name).startswith("operator")
        owner = [callable.owner] if callable.kind in ("method", "conversion") and not is_comparison else []
        targets = (p.type.element for p in callable.parameters if p.type.kind in ("pointer", "reference"))
        return [*owner, *(type.canonical for type in targets if type and type.kind == "record" and not type.const)]
