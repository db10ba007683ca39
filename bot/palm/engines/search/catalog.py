"""The operations that matter for the functions in scope, with what the runtime needs to know to combine them."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from palm.domain.function import Subject
from palm.engines.search import roles
from palm.engines.search.ambient import Ambient, VariableSetting
from palm.engines.search.call_graph import CallGraph
from palm.engines.search.codec import Codec
from palm.engines.search.idioms import find_adapted, find_operators, find_undeclared
from palm.engines.search.linkage import Linkage
from palm.engines.search.literals import is_wide_code
from palm.engines.search.operation_builder import OperationBuilder
from palm.engines.search.operation_roles import destroys, is_observer, lacks_its_const, may_put_back, may_release
from palm.engines.search.operations import BuiltinRelease, Operation
from palm.engines.search.outcome import probe_path
from palm.engines.search.pairings import find_finishers, find_kind_tests, find_pairings
from palm.engines.search.sequence import Call, Calls, Datum, Domain, Kind, Position, real_bits, walk
from palm.engines.search.setups import StubScript
from palm.engines.search.shapes.objects import MEMORY_TYPE, TEXT_TYPE, ObjectType
from palm.engines.search.shapes.texts import Text
from palm.engines.search.topics import find_topics
from palm.engines.search.words import has_word, unqualified, words_of

MOST_HELPERS = 400
"""Operations beyond those that call the functions in scope directly."""
_MOST_OBSERVERS = 40
_SIDE_DOOR_ODDNESS = 2
_MOST_LITERALS = 600
_LONGEST_WORD = 40
_LONGEST_EXAMPLE = 300
_NAME_IN_ID = re.compile(r"(\w+)(?:\(|$)")
_PRINTING = ("printf", "vprintf", "puts", "putchar", "_ZSt4cout", "stdout")
_THREADING = ("pthread_create", "_M_start_thread", "thrd_create")


class Catalog:
    def __init__(self, subject: Subject, linkage: Linkage, ambient: Ambient) -> None:
        builder = OperationBuilder(subject.api, linkage)
        self.graph = CallGraph(subject.api)
        everything = [ambient.with_effects(operation, self.graph) for operation in builder.build()]
        self.declarations = builder.declarations
        self.objects = builder.objects
        self.channels = builder.shaper.callbacks.channels
        self.obstacles = builder.obstacles
        self.variables = linkage.variables
        self.threaded = linkage.imports_any(*_THREADING)
        self._prints = any(
            symbol.strip("_").removesuffix("_chk") in _PRINTING or symbol in _PRINTING for symbol in linkage.imported
        )
        self._subject = subject
        # Shrinking asks this of the same calls over and over.
        self._objects_of = lru_cache(maxsize=1 << 14)(self._find_objects)
        self._distances = self.graph.above(function.id for function in subject.functions)
        self._destroyed = {
            unqualified(function.name.partition("::~")[0])
            for function in subject.functions
            if "::~" in function.name and function.cause != "requested"
        }
        makers = (
            one.callable for one in everything if one.product and unqualified(one.product.name) in self._destroyed
        )
        self._distances = {maker.id: 1 for maker in makers if maker} | self._distances
        self._topics = find_topics(subject.functions, everything)
        self.operations = [*self._relevant(everything), *ambient.settings(self.graph)]
        self.error_tests = [
            one.callable for one in everything if one.callable and _tells_errors_from_sizes(one, everything)
        ]
        self.operators = find_operators(self.operations, self.graph.bodies)
        for operation in (
            *find_adapted(self.operations, self.distance),
            *find_undeclared(self.operations, self.distance),
        ):
            operation.oddness += _SIDE_DOOR_ODDNESS
        self._finishers = find_finishers(self.operations)
        self.pairings = find_pairings(self.operations, self.gives, self._finishers)

    @property
    def types(self) -> list[ObjectType]:
        return self.objects.types

    def distance(self, operation: Operation) -> int | None:
        """How many calls lie between it and the nearest function in scope."""
        return self._distances.get(operation.callable.id) if operation.callable else None

    def nearest_callers(self) -> set[str]:
        """The unqualified names of those that are one or two calls from a function in scope."""
        ids = (id for id, distance in self._distances.items() if distance in (1, 2))
        return {found[1] for id in ids if (found := _NAME_IN_ID.search(id))}

    def gives(self, operation: Operation, wanted: int) -> bool:
        return operation.product is not None and self.objects.converts(operation.product, self.types[wanted])

    def objects_in(self, calls: Calls, index: int) -> Iterator[tuple[Position, Domain, Datum]]:
        return iter(self._objects_of(calls[index]))

    def _find_objects(self, call: Call) -> list[tuple[Position, Domain, Datum]]:
        nodes = walk(self.operations[call.operation].domain, call.arguments)
        return [node for node in nodes if node[1].kind == Kind.OBJECT and node[2] is not None]

    def observers(self, key: str) -> list[Operation]:
        """Those that lead from a probe's object to its value. Other observations have none."""
        return [self.operations[index] for index in probe_path(key)[1]] if key.startswith("p") else []

    def observer(self, probe: str) -> Operation:
        """The one that gives its value."""
        return self.observers(probe)[-1]

    def values_in(self, calls: Calls) -> list[tuple[int, Position, Domain, Datum]]:
        """Each argument and everything inside it, with the index of its call."""
        return [
            (index, *node)
            for index, call in enumerate(calls)
            for node in walk(self.operations[call.operation].domain, call.arguments)
        ]

    def named_arguments(self, calls: Calls) -> Iterator[tuple[str, Datum]]:
        for call in calls:
            names = (member.name for member in self.operations[call.operation].members.items)
            yield from zip(names, call.arguments, strict=False)

    @cached_property
    def stubs(self) -> list[StubScript]:
        return [operation for operation in self.operations if isinstance(operation, StubScript)]

    @cached_property
    def variable_settings(self) -> dict[int, VariableSetting]:
        return {index: one for index, one in enumerate(self.operations) if isinstance(one, VariableSetting)}

    def settings_for(self, operation: Operation) -> list[int]:
        """Of the variables of the environment that it reads."""
        id = operation.callable.id if operation.callable else ""
        return [index for index, setting in self.variable_settings.items() if id in setting.readers]

    def _relevant(self, operations: list[Operation]) -> list[Operation]:
        """Those that reach the functions in scope, then those that make, change or read the objects of those."""
        targets = sorted(
            (op for op in operations if self.distance(op) is not None), key=lambda op: self.distance(op) or 0
        )
        direct = sum(self.distance(operation) == 0 for operation in targets)
        chosen = {id(operation): operation for operation in targets[: direct + MOST_HELPERS // 2]}
        chosen |= {id(operation): operation for operation in operations if targets and operation.installs_allocator}
        chosen |= {id(operation): operation for operation in _inverses(operations, targets)}
        codes = {operation.result.type.canonical for operation in targets}
        chosen |= {id(operation): operation for operation in operations if _may_name(operation, codes)}
        room = direct + MOST_HELPERS
        for _ in range(3):
            wanted = {type for operation in chosen.values() for type in operation.domain.object_types()}
            producers = [op for op in operations if any(self.gives(op, type) for type in wanted)]
            made = {op.product for op in (*chosen.values(), *producers) if op.product}
            usable = {
                number for number, type in enumerate(self.types) if any(self.objects.converts(m, type) for m in made)
            }
            users = [op for op in operations if not usable.isdisjoint(op.domain.object_types())]
            # Without its releaser, nothing of a type could be tested.
            chosen |= {id(operation): operation for operation in users if may_release(operation)}
            users.sort(key=lambda operation: not self._is_on_topic(operation))
            for operation in (*producers, *users, *self._sharing_state(operations, targets)):
                if len(chosen) < room:
                    chosen[id(operation)] = operation
        return [op for op in operations if id(op) in chosen or isinstance(op, StubScript)]

    def _sharing_state(self, operations: list[Operation], targets: list[Operation]) -> list[Operation]:
        """A function that takes no object may depend on globals that its neighbours in the header or class use."""

        def home(operation: Operation) -> tuple[str | None, str] | None:
            callable = operation.callable
            is_free = callable is not None and callable.kind in ("function", "static_method")
            return (callable.header, callable.owner) if callable and is_free else None

        homes = {home(operation) for operation in targets if not operation.takes_objects} - {None}
        return [operation for operation in operations if home(operation) in homes]

    def _weight(self, operation: Operation) -> int:
        distance = self.distance(operation)
        if distance is not None:
            return max(2, (24 if distance == 0 else 12 // distance) // (1 + operation.oddness))
        if isinstance(operation, BuiltinRelease) or operation.releases >= 0:
            return 0
        if is_observer(operation) and not lacks_its_const(operation):
            return int(operation.product is not None and operation.product.name in self.objects.records)
        return max(1, (24 if self._is_on_topic(operation) else 6) // (1 + operation.oddness))

    def _is_on_topic(self, operation: Operation) -> bool:
        return operation.changes_first and has_word(operation.name, self._topics)

    def _preparations(self, operation: Operation) -> list[int]:
        if not self.stubs or operation.callable is None:
            return []
        reached = self.graph.below([operation.callable.id])
        return [
            index
            for index, stub in enumerate(self.operations)
            if isinstance(stub, StubScript) and stub.stub.function.callable.id in reached
        ]

    def _describe_type(self, type: ObjectType, usable: Set[int], releaser: int) -> list[Any]:
        targets = [number for number, other in enumerate(self.types) if self.objects.converts(type, other)]
        unary = [
            (index, operation)
            for index, operation in enumerate(self.operations)
            if index in usable and type.holder != "any" and len(operation.members.items) == 1
            if any(wanted in targets for wanted in operation.domain.object_types())
        ]
        releasers = [entry for entry in unary if may_release(entry[1]) and type.holder in ("pointer", "storage")]
        # `free` may happen to work on a handle that has a destroyer of its own, but only until the struct grows.
        if any(destroys(operation, type) for _, operation in releasers) and type.name not in (MEMORY_TYPE, TEXT_TYPE):
            releasers = [entry for entry in releasers if entry[1].name != "std::free"]
        # What the C library allocates, as in `strdup`, seems to take `delete` just as well.
        releasers.sort(
            key=lambda entry: (
                isinstance(entry[1], BuiltinRelease),
                may_put_back(entry[1]),
                not has_word(entry[1].name, roles.DROPS_A_REFERENCE),
                entry[1].releases < 0,
                entry[1].name != "std::free",
                len(entry[1].name),
            )
        )
        observers = [entry for entry in unary if is_observer(entry[1])]
        # Those that may change the object come last, so that they cannot change what the others see.
        observers.sort(key=lambda entry: (lacks_its_const(entry[1]), entry[1].oddness))
        record = self.objects.records.get(type.name)
        polymorphic = record is not None and record.polymorphic and not type.is_smart
        return [
            targets,
            [i for i, _ in releasers],
            [i for i, _ in observers[:_MOST_OBSERVERS]],
            int(polymorphic),
            releaser,
            [number for number, other in enumerate(self.types) if self.objects.are_unrelated(type, other)],
        ]

    def _paired_domain(self, index: int) -> Domain:
        domain = self.operations[index].domain
        parts = list(domain.parts)
        for member, fitting in self.pairings[index].items():
            part, named = parts[member], tuple(sorted(fitting))
            is_nullable = part.kind == Kind.OPTIONAL
            parts[member] = (
                replace(part, parts=(replace(part.parts[0], named=named),))
                if is_nullable
                else replace(part, named=named)
            )
        return replace(domain, parts=tuple(parts))

    def likeliest_releasers(self, usable: Set[int]) -> list[int]:
        """By name alone, for when trying them out kills the runtime."""
        return [next(iter(self._describe_type(type, usable, -1)[1]), -1) for type in self.types]

    def wire(self, usable: Set[int], releasers: list[int] | None, slow: Set[int], mutant_count: int) -> list[Any]:
        """As `readCatalog` in the runtime's catalog.cpp reads it. `usable` are the operations that compiled."""
        operations = [
            [
                self._paired_domain(index).wire(),
                self.objects.number(operation.product) if operation.product else -1,
                int(operation.product_is_local),
                operation.releases,
                self._weight(operation) if index in usable else 0,
                int(self.distance(operation) is not None),
                [*self._preparations(operation), *self.settings_for(operation)],
                operation.oddness + bool(self.distance(operation)) + operation.uncertain,
                list(find_kind_tests(self.operations, self.pairings[index], operation).items()),
                int(operation.checks_identity),
                self._finishers[index] if operation.product_is_local and self._finishers[index] in usable else -1,
                int(index in slow),
            ]
            for index, operation in enumerate(self.operations)
        ]
        types = [
            self._describe_type(type, usable, releasers[number] if releasers else -1)
            for number, type in enumerate(self.types)
        ]
        return [
            operations,
            types,
            *self._literals(),
            len(self.channels),
            mutant_count,
            int(self.threaded),
            int(self._prints),
            int(bool(self._destroyed)),
        ]

    def _literals(self) -> list[list[Any]]:
        scope = [function.id for function in self._subject.functions]
        nearby = [*self.graph.below(scope), *self._distances]
        bodies = [self.graph.bodies[id] for id in dict.fromkeys(nearby) if id in self.graph.bodies]
        integers = dict.fromkeys(n for body in bodies for n in body.integers if -(2**63) <= n < 2**63)
        reals = dict.fromkeys(real_bits(real) for body in bodies for real in body.reals)
        words = dict.fromkeys(
            _encoded(text) for body in bodies for text in body.strings if 0 < len(text) <= _LONGEST_WORD
        )
        examples = (_encoded(text) for text in self._subject.api.example_strings if len(text) <= _LONGEST_EXAMPLE)
        return [list(literals)[:_MOST_LITERALS] for literals in (integers, reals, words, examples)]


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _inverses(operations: list[Operation], targets: list[Operation]) -> Iterator[Operation]:
    """Decoders for the encoders, and the reverse. One that needs a context counts where its header has no other."""
    for own, opposite in ((roles.ENCODES, roles.DECODES), (roles.DECODES, roles.ENCODES)):
        headers = {one.callable.header for one in targets if one.callable and has_word(one.name, own)}
        inverses = [one for one in operations if headers and has_word(one.name, opposite)]
        plain = [one for one in inverses if not one.takes_objects or _is_a_codec_without_context(one)]
        yield from plain
        headers -= {one.callable.header for one in plain if one.callable and Codec.of(one)}
        yield from (one for one in inverses if one.callable and one.callable.header in headers and Codec.of(one))


def _is_a_codec_without_context(operation: Operation) -> bool:
    codec = Codec.of(operation)
    return codec is not None and codec.needs_only_buffers and not codec.has_a_context


def _tells_errors_from_sizes(operation: Operation, others: Sequence[Operation]) -> bool:
    """One that takes a code of its own type may count all but zero as errors, unless a size's comment points to it."""
    types = [member.shape.type for member in operation.members.items]
    if words_of(operation.name)[-2:] != ["is", "error"] or operation.oddness or len(types) != 1:
        return False
    comments = (one.callable.comment for one in others if one.callable and "size_t" in one.result.type.spelling)
    return is_wide_code(types[0]) and ("size_t" in types[0].spelling or any(operation.name in one for one in comments))


def _may_name(operation: Operation, codes: Set[str]) -> bool:
    types = [member.shape.type for member in operation.members.items]
    takes_a_code = len(types) == 1 and types[0].kind == "integer" and types[0].canonical in codes
    return takes_a_code and isinstance(operation.result.shape, Text) and has_word(operation.name, roles.NAMES_ERRORS)
