"""The operations that a library's types call for, though no function of it does them: make, fake, read, release."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from palm.domain.api import Api, Callable, Parameter, Record, Type
from palm.engines.search import roles
from palm.engines.search.declarations import Declarations
from palm.engines.search.operations import BuiltinRelease, Construction, FieldRead, Operation, RangeRead
from palm.engines.search.option_structs import FieldWrite, fields_to_set
from palm.engines.search.outlets import OutletRead, writers_among
from palm.engines.search.parameter_shaper import ParameterShaper, Reading
from palm.engines.search.results import Result, shape_result
from palm.engines.search.setups import FakeConstruction, PayloadLiteral, StructLiteral, ZeroedStruct
from palm.engines.search.shapes.base import Unsupported
from palm.engines.search.shapes.fakes import FakeClass
from palm.engines.search.shapes.members import Member, Members
from palm.engines.search.shapes.objects import PAYLOAD_TYPE, TEXT_TYPE, Holder, ObjectType
from palm.engines.search.shapes.texts import String
from palm.engines.search.words import has_word, unqualified, words_of

VOID = Type(kind="void", spelling="void", canonical="void")
INT = Type(kind="integer", spelling="int", canonical="int", bits=32, signed=True)
_STRING = Type(kind="record", spelling="std::string", canonical="std::string", template="std::basic_string")
_GETTERS_OF_A_HANDLE = 3


def _indirection(kind: str, name: str, *, const: bool = False) -> Type:
    target = Type(kind="record", spelling=name, canonical=name, const=const)
    spelling = f"{'const ' * const}{name} {'*' if kind == 'pointer' else '&'}"
    return Type(
        kind="pointer" if kind == "pointer" else "reference", spelling=spelling, canonical=spelling, element=target
    )


def _element_behind(iterator: Type) -> Type | None:
    is_standard = iterator.template.startswith(("std::", "__gnu_cxx::")) and "iterator" in iterator.template
    # The order of a hash table is no promise.
    is_standard &= "_Node_" not in iterator.template and "hash" not in iterator.template
    inner = iterator.arguments[0] if is_standard and iterator.arguments else iterator
    element = inner.element if inner.kind == "pointer" else inner if is_standard else None
    return element and element.model_copy(update={"const": False})


class TypeOperations:
    def __init__(self, api: Api, declarations: Declarations, shaper: ParameterShaper) -> None:
        self._api = api
        self._declarations = declarations
        self._objects = shaper.objects
        self._shaper = shaper
        self.methods: dict[str, list[Callable]] = defaultdict(list)
        for callable in api.callables:
            self.methods[callable.owner].append(callable)

    def beside(self, calls: Sequence[Operation]) -> Iterator[Operation]:
        """`calls` are those of the library's functions, whose parameters say which objects are wanted."""
        wanted = [type for type in self._objects.types if type.is_smart]
        for operation in calls:
            yield from self._held_by(operation, wanted)
        for record in self._api.records:
            yield from (*self._fakes(record, wanted), *self._literals(record), *self._field_reads(record))
            yield from (*self._range_reads(record), *self._field_writes(record))
        yield from self._payloads()
        for writer in dict.fromkeys(writers_among(calls)):
            members, text = Members((self.receiver(writer, const=True),)), String(_STRING)
            yield OutletRead("output", members, Result(_STRING, text), needs=self._declarations.for_name(writer))

    def receiver(self, owner: str, *, const: bool) -> Member:
        shape = self._shaper.object_argument(
            _indirection("reference", owner, const=const), ObjectType(owner, "any", const)
        )
        return Member("this", shape)

    def _payloads(self) -> Iterator[Operation]:
        if ObjectType(PAYLOAD_TYPE, "any") in self._objects.types:
            members = Members((Member("value", self._shaper.data.buildable(INT)),))
            yield PayloadLiteral("value", members, Result(INT, product=ObjectType(PAYLOAD_TYPE, "value")))

    def _held_by(self, operation: Operation, wanted: list[ObjectType]) -> Iterator[Operation]:
        """The same construction, behind each smart pointer that some parameter asks for."""
        if isinstance(operation, Construction):
            names = (operation.made, *self._objects.records[operation.made].bases)
            for type in wanted:
                if type.name in names:
                    result = Result(VOID, product=type, form="smart")
                    yield Construction(
                        operation.name,
                        operation.members,
                        result,
                        operation.made,
                        needs=operation.needs,
                        callable=operation.callable,
                        oddness=operation.oddness,
                    )

    def _fakes(self, record: Record, wanted: list[ObjectType]) -> Iterator[Operation]:
        if not record.abstract or record.header not in self._declarations.headers:
            return
        methods: dict[tuple[object, ...], Callable] = {}
        for owner in (record.name, *record.bases):
            for method in self.methods[owner]:
                key = (unqualified(method.name), method.const, *(p.type.canonical for p in method.parameters))
                if method.virtual and method.kind == "method":
                    methods.setdefault(key, method)
        pure = [method for method in methods.values() if method.pure]
        if not pure:
            return
        fake = FakeClass(record.name, tuple(self._shaper.callbacks.fake(method, record.name) for method in pure))
        needs = [record.header, *(need for method in pure for need in self._declarations.for_callable(method))]
        holders: list[Holder] = ["value", *(type.holder for type in wanted if type.name == record.name)]
        for holder in holders:
            result = Result(
                VOID, product=ObjectType(record.name, holder), form="value" if holder == "value" else "smart"
            )
            yield FakeConstruction(unqualified(record.name), Members(), result, record.name, fake, needs=needs)

    def _literals(self, record: Record) -> Iterator[Operation]:
        type = Type(kind="record", spelling=record.name, canonical=record.name)
        if self._objects.starts_zeroed(record):
            zeroed = Result(type, product=ObjectType(record.name, "storage"))
            yield ZeroedStruct(
                unqualified(record.name), Members(), zeroed, needs=self._declarations.for_name(record.name)
            )
        if self._objects.has_literals(record) and self._objects.is_object(record):
            try:
                members = Members((Member(unqualified(record.name), self._shaper.data.buildable(type)),))
            except Unsupported:
                return
            result = Result(type, product=ObjectType(record.name, "value"))
            yield StructLiteral(
                unqualified(record.name), members, result, needs=self._declarations.for_name(record.name)
            )

    def _is_read_through_getters(self, record: Record) -> bool:
        """Such a struct shows its fields only so that its users can allocate it."""
        if record.name not in self._objects.initialised:
            return False
        getters = (one for one in self._api.callables if len(one.parameters) == 1 and "get" in words_of(one.name))
        targets = (one.parameters[0].type.element for one in getters)
        return sum(target is not None and target.canonical == record.name for target in targets) >= _GETTERS_OF_A_HANDLE

    def _field_reads(self, record: Record) -> Iterator[Operation]:
        is_open = record.complete and not record.is_union and not self._is_read_through_getters(record)
        for declared in record.fields if is_open else ():
            if not declared.is_for_callers or declared.name[:1] in ("", "_"):
                continue
            if declared.type.element and has_word(unqualified(declared.type.element.canonical), roles.INTERNAL):
                continue
            result = shape_result(declared.type, self._shaper.data, self._objects, borrowed=True)
            if (
                result.is_observable
                and not result.is_local
                and (result.shape or self._objects.record_of(declared.type.element))
            ):
                members = Members((self.receiver(record.name, const=True),))
                needs = [*self._declarations.for_name(record.name), *self._declarations.for_type(declared.type)]
                yield FieldRead(declared.name, members, result, needs=needs, oddness=1)

    def _field_writes(self, record: Record) -> Iterator[Operation]:
        for field in fields_to_set(record, self._api, self._objects):
            with suppress(Unsupported):
                value = self._shaper.members([Parameter(name=field.name, type=field.type)], Reading(nested=True))
                members = value.after([self.receiver(record.name, const=False)])
                needs = [*self._declarations.for_name(record.name), *self._declarations.for_type(field.type)]
                yield FieldWrite(f"set_{field.name}", members, Result(VOID), needs=needs)

    def _range_reads(self, record: Record) -> Iterator[Operation]:
        """For a class that hands out a standard container's iterators, or pointers."""
        methods = (one for one in self.methods[record.name] if one.const and one.access == "public")
        bare = {unqualified(one.name): one for one in methods if not one.parameters}
        element = _element_behind(bare["begin"].result) if {"begin", "end"} <= bare.keys() else None
        if element is None or roles.is_byte(element) or record.header not in self._declarations.headers:
            return
        vector = f"std::vector<{element.canonical}>"
        type = Type(kind="record", spelling=vector, canonical=vector, template="std::vector", arguments=(element,))
        if (one := self._shaper.data.readable(element)) and one.inline:
            members, needs = (
                Members((self.receiver(record.name, const=True),)),
                self._declarations.for_name(record.name),
            )
            result = Result(type, self._shaper.data.readable(type))
            yield RangeRead("elements", members, result, needs=needs, callable=bare["begin"])

    def builtin_releases(self, operations: Sequence[Operation]) -> Iterator[Operation]:
        products = {operation.product for operation in operations}
        for type in sorted((p for p in products if p and p.holder == "pointer" and not p.const), key=lambda p: p.name):
            record = self._objects.records.get(type.name)
            forms = ["std::free"] if record is None or record.aggregate or not record.complete else []
            forms += ["delete"] if record and record.destructible else ["delete[]"] if type.name == TEXT_TYPE else []
            for form in forms:
                argument = self._shaper.object_argument(_indirection("pointer", type.name), type)
                yield BuiltinRelease(form, Members((Member("pointer", argument),)), Result(VOID), releases=0)
