"""Turn a library's declarations into operations."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from palm.domain.api import Api, Callable, Constant, Parameter
from palm.engines.search import roles
from palm.engines.search.by_address import pass_by_address
from palm.engines.search.declarations import Declarations
from palm.engines.search.filled_structs import with_a_struct_to_fill
from palm.engines.search.flag_sets import with_shared_flags
from palm.engines.search.handed_back import count_out, counted_row, holds_bytes, position_in_a_range
from palm.engines.search.linkage import Linkage
from palm.engines.search.lookups import read_through
from palm.engines.search.object_model import ObjectModel
from palm.engines.search.operations import Construction, FunctionCall, Operation
from palm.engines.search.outlets import with_an_outlet
from palm.engines.search.parameter_names import property_of, telling_parameters
from palm.engines.search.parameter_shaper import ParameterShaper, Reading
from palm.engines.search.results import Result, shape_result
from palm.engines.search.sequence import NOTHING, Domain, Kind
from palm.engines.search.setups import StubScript
from palm.engines.search.shapes.alternatives import Found
from palm.engines.search.shapes.base import Unsupported
from palm.engines.search.shapes.buffers import CountedBytes, InputBytes, Length, OutputBytes
from palm.engines.search.shapes.fakes import Stub
from palm.engines.search.shapes.files import OpenMode
from palm.engines.search.shapes.indirect import Nullable, without_null
from palm.engines.search.shapes.members import Member, Members, with_named_ranges
from palm.engines.search.shapes.objects import (
    MEMORY_TYPE,
    SELDOM_STALE,
    TEXT_TYPE,
    ContentHandout,
    Handout,
    ObjectArgument,
    ObjectType,
)
from palm.engines.search.streaming import with_buffers_in_fields
from palm.engines.search.type_operations import VOID, TypeOperations
from palm.engines.search.variadics import Form, find_forms
from palm.engines.search.words import has_word, unqualified, vocabulary, words_of
from palm.engines.search.wrappers import through_macros

_INTERNAL_ODDNESS = 3
_LIMITS = roles.END | {"limit"}
_KEYS = roles.PATH | {"key", "id"}
_FREES = vocabulary("free dealloc deallocate")
_USES_A_DESCRIPTOR = re.compile(r"_*(?:p?readv?|p?writev?|lseek|fstat|v?dprintf|dup|ftruncate|fsync)(?:64)?(?:_chk)?")
_FIRST_STEPS = ("init", "initialize", "initialise")
_SAYS_DEPRECATED = re.compile(r"\A\W*(?:deprecated|obsolete)\b|[@\\]deprecated\b", re.IGNORECASE)
_SAYS_INTERNAL = re.compile(r"\A\W*internal\W*\Z|[@\\]internal\b|\binternal use only\b", re.IGNORECASE)


class OperationBuilder:
    """`obstacles` says, by a callable's id, why it has no operation."""

    def __init__(self, api: Api, linkage: Linkage) -> None:
        self.declarations = Declarations(api)
        self.objects = ObjectModel(api)
        self.obstacles: dict[str, str] = {}
        self._api = api
        self._linkage = linkage
        opens_files = linkage.imports_any("fopen", "fdopen", "fstream", "filebuf") or "open" in linkage.imported
        self._uses_descriptors = any(map(_USES_A_DESCRIPTOR.fullmatch, linkage.imported))
        self.shaper = ParameterShaper(api, self.declarations, self.objects, opens_files=opens_files)
        self._for_types = TypeOperations(api, self.declarations, self.shaper)
        self._bodies = {body.id: body for body in api.bodies}

    def build(self) -> list[Operation]:
        callables = map(self.declarations.spelled_without_headers, with_shared_flags(self._api.callables))
        operations = [with_an_outlet(one) for callable in callables for one in self._for_all_ways_in(callable)]
        operations = list(filter(self._has_thunk, [*operations, *self._for_types.beside(operations)]))
        operations += list(self._for_types.builtin_releases(operations))
        for operation in operations:
            if operation.product:
                self.objects.number(operation.product)
        return operations

    def _has_thunk(self, operation: Operation) -> bool:
        """Some types can be a field, but no argument."""
        try:
            operation.thunk()
        except Unsupported as cause:
            if operation.callable:
                self._note_obstacle(operation.callable, cause)
            return False
        return True

    def _note_obstacle(self, callable: Callable, cause: Unsupported) -> None:
        self.obstacles.setdefault(callable.id, f"palm cannot make {cause} for `{callable.name}`")

    def _for_all_ways_in(self, callable: Callable) -> list[Operation]:
        direct = self._for_callable(callable)
        macros = through_macros(callable, self._api.wrappers) if self._linkage.defines(callable) else []
        wrapped = [
            one for macro in macros if macro.header in self.declarations.headers for one in self._for_callable(macro)
        ]
        for operation in direct if wrapped else ():
            operation.oddness += _INTERNAL_ODDNESS
        return [*wrapped, *direct]

    def _for_callable(self, callable: Callable) -> list[Operation]:
        owner = self.objects.records.get(callable.owner)
        if callable.symbol in self._linkage.undefined and callable.kind == "function":
            stub = Stub(self.shaper.callbacks.fake(callable))
            needs = self.declarations.for_callable(callable)
            return [StubScript(stub.function.name, Members(stub.members), Result(VOID), stub, needs=needs)]
        needs_its_header = callable.owner or (callable.inline and callable.symbol not in self._linkage.defined)
        if (
            callable.access != "public"
            or not self._linkage.defines(callable)
            or (needs_its_header and callable.header not in self.declarations.headers)
        ):
            return []
        if callable.kind == "constructor" and (
            owner is None or owner.abstract or not owner.destructible or (owner.aggregate and not callable.parameters)
        ):
            return []
        if forms := find_forms(callable, self._api.example_calls):
            return self._variadic_calls(callable, forms)
        required = sum(not parameter.has_default for parameter in callable.parameters)
        operations: list[Operation] = []
        for count in sorted({required, min(required + 1, len(callable.parameters)), len(callable.parameters)}):
            try:
                usual = self._call(callable, count, unusual=False)
                operations.append(usual)
                if _is_ambiguous(usual):
                    operations.append(self._call(callable, count, unusual=True))
                if _hands_out_on_request(usual):
                    operations.append(self._call(callable, count, unusual=False, hands_out=False))
                for variants in (pass_by_address, with_buffers_in_fields, with_a_struct_to_fill):
                    operations += variants(usual, self.objects)
                if self._uses_descriptors and any(map(roles.is_descriptor, telling_parameters(callable)[:count])):
                    operations.append(self._call(callable, count, unusual=False, with_files=True))
                    usual.has_a_twin_with_files = True
            except Unsupported as cause:
                self._note_obstacle(callable, cause)
        return operations

    def _variadic_calls(self, callable: Callable, forms: Sequence[Form]) -> list[Operation]:
        operations = []
        for form in forms:
            extended = callable.model_copy(update={"parameters": form.parameters})
            try:
                operation = self._call(extended, len(form.parameters), unusual=False, verbatim=dict(form.verbatim))
            except Unsupported as cause:
                self._note_obstacle(callable, cause)
            else:
                operation.callable = callable
                operation.needs += form.headers
                operations.append(operation)
        return operations

    def _call(
        self,
        callable: Callable,
        count: int,
        *,
        unusual: bool,
        hands_out: bool = True,
        with_files: bool = False,
        verbatim: Mapping[int, str] | None = None,
    ) -> Operation:
        parameters = telling_parameters(callable)[:count]
        parameters = roles.with_ranges(parameters) if callable.template_arguments else parameters
        name = unqualified(callable.name)
        constants = self._returned_constants(callable.id)
        result = shape_result(callable.result, self.shaper.data, self.objects, constants, name=property_of(name, "get"))
        result = read_through(result, callable, self.shaper, self._for_types.methods[callable.owner])
        sets_up = bool(self.objects.initialises(callable)) and count > 0
        makes_an_object = callable.kind == "constructor" or sets_up
        double_pointers = sum(one.type.element is not None and one.type.element.kind == "pointer" for one in parameters)
        receivers = int(callable.kind in ("method", "conversion"))
        reading = Reading(
            retained=makes_an_object or result.is_local or isinstance(result.shape, Found),
            unusual=unusual,
            may_hand_out=hands_out and not makes_an_object and result.product is None and double_pointers == 1,
            count_out=count_out(parameters, receivers),
            has_an_end=any(one.type.kind == "pointer" and has_word(one.name, _LIMITS) for one in parameters),
            has_payloads=self._may_keep_payloads(callable),
            descriptors_are_files=with_files,
            converts_texts=self._converts_texts(callable),
            opens_a_file="open" in name.lower() or any(has_word(one.name, roles.PATH) for one in parameters),
        )
        if reading.count_out and holds_bytes(callable.result):
            result = replace(result, shape=CountedBytes(callable.result, reading.count_out))
        elif reading.count_out and (row := counted_row(callable.result, reading.count_out, self.shaper.data)):
            result = replace(result, shape=row)
        first: list[Member] = []
        if sets_up:
            # `open` or `init_tls` may count on an `init` before it.
            is_first_step = words_of(name)[-1] in _FIRST_STEPS
            storage = Handout(
                parameters[0].type, domain=SELDOM_STALE if callable.c_linkage and is_first_step else NOTHING
            )
            first = [Member(parameters[0].name, storage)]
            parameters = parameters[1:]
        elif callable.kind in ("method", "conversion"):
            first = [self._for_types.receiver(callable.owner, const=callable.const)]
        given = {place - sets_up: text for place, text in (verbatim or {}).items()}
        members = self._releasable_memory(name, parameters) or self.shaper.members(parameters, reading, given)
        members = _starting_from_null(members) if count and self.objects.grows_a_chain(callable) else members
        members = with_named_ranges(members).after(first)
        if position := position_in_a_range(callable.result, members):
            result = Result(callable.result, position)
        if sets_up and result.product:
            result = Result(callable.result)

        operation: Operation
        if callable.kind == "constructor":
            made = Result(VOID, product=ObjectType(callable.owner, "value"))
            operation = Construction(name, members, made, callable.owner)
        else:
            operation = FunctionCall(name, members, result, self._has_mutable_twin(callable))
            operation.releases = _released_member(name, members)
            operation.oddness = int(operation.through_const)
        operation.callable = callable
        operation.needs = [*self.declarations.for_callable(callable), *self.declarations.for_name(callable.owner)]
        is_internal = not self.declarations.is_public(callable.header) or is_marked_internal(callable)
        operation.discouragement = 2 * is_deprecated(callable) + self.declarations.needs_a_macro(callable.name)
        operation.oddness += int(unusual) + operation.discouragement + _INTERNAL_ODDNESS * is_internal
        operation.oddness += _is_a_poor_view(operation) + 2 * operation.installs_allocator
        if unusual:
            for member in members.items:
                member.shape.uncertain = True
        return operation

    def _converts_texts(self, callable: Callable) -> bool:
        """A file's name or mode is passed as a bare C string, which another overload might take just as well."""
        names_a_file = any(has_word(one.name, roles.PATH) or roles.is_open_mode(one) for one in callable.parameters)
        siblings = self._for_types.methods[callable.owner] if callable.overloaded and names_a_file else []
        alike = [
            one for one in siblings if one.name == callable.name and len(one.parameters) == len(callable.parameters)
        ]
        return len(alike) < 2 and not self.shaper.views.are_the_subject_of(callable)

    def _may_keep_payloads(self, callable: Callable) -> bool:
        """Beside a callback, a `void*` is only that callback's context."""
        targets = [one.type.element for one in callable.parameters if one.type.element]
        has_an_object = callable.kind == "method" or any(map(self.objects.record_of, targets))
        return has_an_object and not any(target.kind == "function" for target in targets)

    def _releasable_memory(self, name: str, parameters: tuple[Parameter, ...]) -> Members | None:
        """A library's own `free` takes what the library allocated, and nothing that a test makes."""
        target = parameters[0].type.element if len(parameters) == 1 and parameters[0].type.kind == "pointer" else None
        if target is None or target.canonical not in (MEMORY_TYPE, TEXT_TYPE) or not has_word(name, roles.DESTROYS):
            return None
        # `delete_user(const char* name)` takes a key.
        if not has_word(name, _FREES) and (target.const or has_word(parameters[0].name, _KEYS)):
            return None
        shape = self.shaper.object_argument(parameters[0].type, ObjectType(target.canonical, "any"))
        return Members((Member(parameters[0].name, shape),))

    def _has_mutable_twin(self, callable: Callable) -> bool:
        signature = [parameter.type.canonical for parameter in callable.parameters]
        return (
            callable.const
            and callable.overloaded
            and any(
                not other.const
                and other.name == callable.name
                and [p.type.canonical for p in other.parameters] == signature
                for other in self._for_types.methods[callable.owner]
            )
        )

    def _returned_constants(self, id: str) -> list[Constant]:
        """Its own, or else those of the functions whose result it may pass on."""
        body = self._bodies.get(id)
        if body is None or body.returned_constants:
            return list(body.returned_constants) if body else []
        callees = [self._bodies[callee] for callee in body.callees if callee in self._bodies]
        return list(callees[0].returned_constants) if len(callees) == 1 else []


def _starting_from_null(members: Members) -> Members:
    head, *rest = members.items
    shape = without_null(head.shape)
    domain = Domain(Kind.OPTIONAL, 3, parts=(shape.domain or NOTHING,), absence_is_plain=True)
    return Members((Member(head.name, Nullable(shape.type, shape, domain=domain)), *rest))


def _hands_out_on_request(operation: Operation) -> bool:
    """A product cannot be null, so the call with a null there is an operation of its own."""
    parameters = operation.callable.parameters if operation.callable else ()
    is_optional = any(
        one.null_checked and one.type.element and one.type.element.kind == "pointer" for one in parameters
    )
    return is_optional and operation.handout is not None and isinstance(operation.handout[1], ContentHandout)


def _is_ambiguous(operation: Operation) -> bool:
    shapes = [without_null(member.shape) for member in operation.members.items]
    measured_text = any(
        isinstance(s, InputBytes) and s.type.element and s.type.element.canonical == "char" for s in shapes
    )
    # Two texts would not be the ends of one.
    measured_text &= not any(isinstance(shape, Length) and shape.is_end for shape in shapes)
    writes = [shape for shape in shapes if isinstance(shape, OutputBytes)]
    has_other_input = any(shape.type.element and shape.type.element.const for shape in shapes)
    has_other_input |= operation.takes_objects and roles.prints(operation.name)
    has_a_mode = any(isinstance(shape, OpenMode) for shape in shapes)
    return has_a_mode or (measured_text and len(shapes) <= 3) or (len(writes) == 1 and not has_other_input)


def _is_a_poor_view(operation: Operation) -> bool:
    """A negation, or a detail that is there for debugging."""
    return (
        len(operation.members.items) == 1
        and operation.takes_objects
        and (operation.name == "operator!" or "debug" in words_of(operation.name)[-1:])
    )


def is_deprecated(callable: Callable) -> bool:
    return callable.deprecated or bool(_SAYS_DEPRECATED.search(callable.comment))


def is_marked_internal(callable: Callable) -> bool:
    """A library cannot hide the helpers of its templates, but it can declare them in a header such as `impl.h`."""
    place = PurePosixPath(callable.header).stem if callable.header and callable.kind == "function" else ""
    is_named_so = not roles.INTERNAL.isdisjoint([*words_of(callable.name), *words_of(place)])
    return is_named_so or bool(_SAYS_INTERNAL.search(callable.comment))


def _released_member(name: str, members: Members) -> int:
    objects = [i for i, member in enumerate(members.items) if isinstance(without_null(member.shape), ObjectArgument)]
    takes_only_objects = len(objects) == len(members.items)
    is_own_method = len(objects) == 1 and members.items[0].name == "this" and len(words_of(name)) > 1
    return (
        objects[-1] if objects and takes_only_objects and not is_own_method and has_word(name, roles.DESTROYS) else -1
    )
