"""The steps that a sequence is made of. Each knows its thunk, and how a test writes it."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from palm.domain.api import Callable
from palm.engines.search import roles
from palm.engines.search.results import Result
from palm.engines.search.script import Script, Variable
from palm.engines.search.sequence import Call, Datum, Kind
from palm.engines.search.shapes.addressed import Rebinding
from palm.engines.search.shapes.ambient import Unpassed
from palm.engines.search.shapes.base import Written, item
from palm.engines.search.shapes.buffers import Length
from palm.engines.search.shapes.containers import member, postfix
from palm.engines.search.shapes.indirect import without_null
from palm.engines.search.shapes.members import Members
from palm.engines.search.shapes.objects import MEMORY_TYPE, TEXT_TYPE, Handout, ObjectArgument, ObjectType
from palm.engines.search.shapes.scalars import Character, Integer, Real, Truth
from palm.engines.search.words import has_word

ARGUMENTS = "arguments"
"""The name of a thunk's parameter."""


@dataclass
class Operation:
    name: str
    members: Members
    result: Result
    needs: list[str] = field(default_factory=list, kw_only=True)
    callable: Callable | None = field(default=None, kw_only=True)
    oddness: int = field(default=0, kw_only=True)
    discouragement: int = field(default=0, kw_only=True)
    """The part of its oddness that comes from being deprecated or opted in to. It has callers all the same."""
    releases: int = field(default=-1, kw_only=True)
    """The parameter whose object it destroys."""
    has_a_twin_with_files: bool = field(default=False, kw_only=True)
    """It takes a descriptor as a bare number, where another operation passes that of a file."""
    outlet: int | None = field(default=None, kw_only=True)
    """The parameter that its first object, or else its product, keeps to write to."""

    def __post_init__(self) -> None:
        self.domain = self.members.domain
        self.handout = next(
            ((index, m.shape) for index, m in enumerate(self.members.items) if isinstance(m.shape, Handout)), None
        )

    @property
    def product(self) -> ObjectType | None:
        if self.handout is None:
            return self.result.product
        target = self.handout[1].type.element
        assert target is not None
        if self.handout[1].is_storage:
            return ObjectType(target.canonical, "storage")
        assert target.element is not None
        is_memory = roles.is_byte(target.element) and target.element.canonical != TEXT_TYPE
        return ObjectType(MEMORY_TYPE if is_memory else target.element.canonical, "pointer", target.element.const)

    @property
    def takes_objects(self) -> bool:
        return next(self.domain.object_types(), None) is not None

    @property
    def parses(self) -> bool:
        return has_word(self.name, roles.PARSES)

    @property
    def may_answer_a_size(self) -> bool:
        return self.result.type.kind == "integer"

    @property
    def changes_first(self) -> bool:
        return any(part.core.kind == Kind.OBJECT and part.core.high for part in self.domain.parts[:1])

    @property
    def rebinds(self) -> bool:
        """Whether its product is its first object, as that has become."""
        return self.handout is not None and isinstance(self.handout[1], Rebinding)

    @property
    def compares_objects(self) -> bool:
        objects = (m.name for m in self.members.items if isinstance(without_null(m.shape), ObjectArgument))
        return roles.has_peers(objects) and not has_word(self.name, roles.TRANSFERS)

    @property
    def checks_identity(self) -> bool:
        """An object that is moved into itself is left in no promised state, and compilers warn of it."""
        parameters = self.callable.parameters if self.callable else ()
        checked = (one.type for one in parameters if one.identity_checked and one.type.kind != "rvalue_reference")
        return any(type.element is not None and type.element.kind == "record" for type in checked)

    @property
    def installs_allocator(self) -> bool:
        """For the whole library: it takes functions, or a struct of them, and no object that would keep them."""
        is_named_so = has_word(self.name, roles.SETS) and has_word(self.name, roles.ALLOCATORS)
        return is_named_so and self.product is None and not (self.takes_objects and len(self.members.items) > 1)

    @property
    def product_is_local(self) -> bool:
        return self.handout[1].is_storage if self.handout else self.result.is_local

    @property
    def uncertain(self) -> bool:
        # With no result to refuse by, a length that it writes may be no capacity at all.
        sets_length = any(isinstance(m.shape, Length) and m.shape.has_effect for m in self.members.items)
        is_variadic = bool(self.callable and self.callable.variadic)
        return self.members.uncertain or is_variadic or (sets_length and self.result.type.kind == "void")

    def acts_on(self, call: Call) -> int | None:
        """The slot of the object that its first parameter may change."""
        return call.arguments[0] if self.changes_first else None

    def definitions(self) -> str:
        """What its thunk needs at file level."""
        return ""

    def expression(self, arguments: list[str]) -> str:
        raise NotImplementedError

    def thunk(self) -> str:
        statements, arguments = self.members.build(ARGUMENTS, "a")
        effects = [
            f"palm_part({index + 1}); {m.shape.emit_effect(f'a{index}', item(ARGUMENTS, index))}"
            for index, m in enumerate(self.members.items)
            if m.shape.has_effect
        ]
        handed = [f"palm_produce({self.handout[1].address(f'a{self.handout[0]}')});"] if self.handout else []
        call = self.result.thunk(self.expression(arguments))
        return " ".join([statements, self.preparation(arguments), call, *effects, *handed, self._note_outlet()])

    def preparation(self, arguments: list[str]) -> str:
        """What its thunk does between making the arguments and the call."""
        return ""

    def _note_outlet(self) -> str:
        if self.outlet is None:
            return ""
        first = "a0" if self.members.items[0].shape.type.kind == "pointer" else "palm_thunk::address(a0)"
        outlet = without_null(self.members.items[self.outlet].shape)
        kept = outlet.emit_later(f"a{self.outlet}")
        return f"palm_note_outlet({first if self.changes_first else 'nullptr'}, {kept});"

    def write_arguments(self, values: tuple[Datum, ...], script: Script) -> list[Written]:
        script.needs += self.needs
        return self.members.write(values, script, typed=bool(self.callable and self.callable.overloaded))

    def written_call(self, arguments: list[Written]) -> str:
        """Where several bare numbers stand side by side, each is labelled with its parameter's name."""
        bare = [
            index
            for index, m in enumerate(self.members.items)
            if isinstance(without_null(m.shape), Integer | Real | Truth | Character)
            and re.fullmatch(r"-?[0-9][\w.+-]*|true|false", arguments[index].text)
        ]
        texts = [argument.text for argument in arguments]
        if len(bare) > 1 and not self.name.startswith("operator"):
            for index in bare:
                name = self.members.items[index].name
                texts[index] = f"/*{name}=*/{texts[index]}" if name != "argument" and len(name) > 1 else texts[index]
        return self.expression(texts)

    def hold(self, call: str, name: str, script: Script) -> Variable:
        return self.result.hold(call, name, script)


@dataclass
class FunctionCall(Operation):
    """A free function, static method or method. A method's first member is its object."""

    through_const: bool = False
    """Only a const object selects this overload."""

    def expression(self, arguments: list[str]) -> str:
        callable = self.callable
        assert callable is not None
        arguments = arguments[: len(arguments) - sum(isinstance(one.shape, Unpassed) for one in self.members.items)]
        if callable.kind == "conversion":
            return f"static_cast<{callable.result.spelling}>({arguments[0]})"
        if self.through_const and not arguments[0].startswith("static_cast"):
            arguments = [f"static_cast<const {callable.owner}&>({arguments[0]})", *arguments[1:]]
        if re.match(r"operator\W", self.name):
            return _operator_call(self.name.removeprefix("operator").strip(), arguments)
        if callable.kind == "method":
            return member(arguments[0], f"{self.name}{callable.template_arguments}({', '.join(arguments[1:])})")
        return f"{callable.name}{'' if _deduces(callable) else callable.template_arguments}({', '.join(arguments)})"


def _deduces(function: Callable) -> bool:
    """`print(buffer)` takes its template arguments from those of the buffer's type."""
    if any(roles.is_end_of(last, first) for first, last in pairwise(function.parameters)):
        return _are_all_its_parameters_types(function)
    targets = [one.type.element for one in function.parameters]
    if len(targets) != 1 or targets[0] is None or not targets[0].arguments:
        return False
    return function.template_arguments.startswith(f"<{targets[0].arguments[0].canonical},")


def _are_all_its_parameters_types(function: Callable) -> bool:
    """Whether its template arguments are. Arrays, lambdas and plain numbers then say what they are."""
    given = (
        one.type.element if one.type.kind == "reference" and one.type.element else one.type
        for one in function.parameters
    )
    types = {one.canonical for one in given if one.kind == "pointer" or one.canonical == "int"}
    # A leading `int` may be the type of the result, which no argument gives away.
    return bool(
        re.fullmatch(f"<(?!int,)(?:(?:{'|'.join(map(re.escape, types))})(?:, |>$))+", function.template_arguments)
    )


def _operator_call(symbol: str, operands: list[str]) -> str:
    first, *rest = operands
    if symbol in ("()", "[]"):
        return f"{postfix(first)}{symbol[0]}{', '.join(rest)}{symbol[1]}"
    if symbol == "->":
        return member(first, "operator->()")
    if not rest:
        return symbol + first
    # Clang warns of `a = a`, and documents this way round it.
    if symbol.endswith("=") and symbol not in ("==", "!=", "<=", ">=") and rest == [first] and first.isidentifier():
        return f"{first} {symbol} *&{first}"
    return postfix(first) + symbol if symbol in ("++", "--") else f"{first} {symbol} {rest[0]}"


@dataclass
class Construction(Operation):
    """A local object of the class `made`, or one behind a smart pointer."""

    made: str

    def expression(self, arguments: list[str]) -> str:
        return f"{self.made}({', '.join(arguments)})"

    def thunk(self) -> str:
        statements, arguments = self.members.build(ARGUMENTS, "a")
        return f"{statements} {self._keep_in_thunk(f'new {self.expression(arguments)}')} {self._note_outlet()}"

    def _keep_in_thunk(self, made: str) -> str:
        assert self.product is not None
        if self.product.is_smart:
            return f"palm_produce(&palm_thunk::keep(new {self.product.stored_as}({made})));"
        return f"palm_produce(static_cast<{self.product.name}*>(palm_thunk::address(palm_thunk::keep({made}))));"

    def hold(self, call: str, name: str, script: Script) -> Variable:
        return self._declare(self.made, call.removeprefix(f"{self.made}(")[:-1], name, script)

    def _declare(self, made: str, arguments: str, name: str, script: Script) -> Variable:
        assert self.product is not None
        variable = script.fresh(name, "object")
        if self.product.is_smart:
            script.add(f"auto {variable} = std::make_{self.product.holder}<{made}>({arguments});")
        else:
            script.add(f"{made} {variable}{f'({arguments})' if arguments else ''};")
        return Variable(variable, is_pointer=self.product.is_smart, is_smart=self.product.is_smart)


@dataclass
class FieldRead(Operation):
    def expression(self, arguments: list[str]) -> str:
        return member(arguments[0], self.name)


@dataclass
class RangeRead(Operation):
    """What an object's `begin()` and `end()` span. `callable` is the first of those."""

    def expression(self, arguments: list[str]) -> str:
        return f"{self.result.type.spelling}({member(arguments[0], 'begin()')}, {member(arguments[0], 'end()')})"


@dataclass
class BuiltinRelease(Operation):
    """`name` is `std::free`, `delete` or `delete[]`."""

    def expression(self, arguments: list[str]) -> str:
        return f"{self.name} {arguments[0]}" if self.name.startswith("delete") else f"{self.name}({arguments[0]})"

    def thunk(self) -> str:
        statements, arguments = self.members.build(ARGUMENTS, "a")
        return f"{statements} {self.expression(arguments)};"
