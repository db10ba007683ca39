"""The steps that call nothing of the library's, and only arrange what a later call needs."""

from dataclasses import dataclass

from palm.engines.search.operations import ARGUMENTS, Construction, Operation
from palm.engines.search.script import Script, Variable
from palm.engines.search.sequence import NOTHING, Datum, Domain, Kind
from palm.engines.search.shapes.fakes import FakeClass, Stub


@dataclass
class Setup(Operation):
    """A step that only arranges things, and writes its own statements."""

    def write(self, values: tuple[Datum, ...], name: str, script: Script) -> Variable | None:
        raise NotImplementedError


@dataclass
class StructLiteral(Setup):
    """Its one member is the struct."""

    def expression(self, arguments: list[str]) -> str:
        return arguments[0]

    @property
    def uncertain(self) -> bool:
        return True

    def write(self, values: tuple[Datum, ...], name: str, script: Script) -> Variable:
        script.needs += self.needs
        return Variable(self.members.items[0].shape.declare(values[0], script, name, const=False), is_pointer=False)


@dataclass
class ZeroedStruct(Setup):
    """One that has a function to release what it holds, and none to set it up."""

    @property
    def uncertain(self) -> bool:
        return True

    def thunk(self) -> str:
        return f"palm_produce(&palm_thunk::keep(new {self.result.type.spelling}()));"

    def write(self, values: tuple[Datum, ...], name: str, script: Script) -> Variable:
        script.needs += self.needs
        variable = script.fresh(name, "object")
        script.add(f"{self.result.type.spelling} {variable}{{}};")
        return Variable(variable, is_pointer=False)


@dataclass
class PayloadLiteral(StructLiteral):
    """A number of the test's, whose address a container of `void*` keeps."""

    @property
    def uncertain(self) -> bool:
        return False


@dataclass
class FakeConstruction(Setup, Construction):
    fake: FakeClass

    def __post_init__(self) -> None:
        super().__post_init__()
        parts = tuple((method.result and method.result.domain) or NOTHING for method in self.fake.methods)
        self.domain = Domain(Kind.TUPLE, parts=parts)

    def definitions(self) -> str:
        return self.fake.thunk_definition()

    def thunk(self) -> str:
        return f"{self.fake.bind_in_thunk(ARGUMENTS)} {self._keep_in_thunk(f'new {self.fake.thunk_name}')}"

    def write(self, values: tuple[Datum, ...], name: str, script: Script) -> Variable:
        script.needs += self.needs
        variable = self._declare(self.fake.test_class(script), "", name, script)
        self.fake.write_script(variable, values, script)
        return variable


@dataclass
class StubScript(Setup):
    stub: Stub

    def definitions(self) -> str:
        return self.stub.thunk_definition()

    def thunk(self) -> str:
        return f"palm_bind({self.stub.function.channel.number}, {ARGUMENTS});"

    def write(self, values: tuple[Datum, ...], name: str, script: Script) -> None:
        self.stub.write_script(values, script)
