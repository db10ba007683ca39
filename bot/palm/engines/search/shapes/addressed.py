"""Pointers that are passed by their own address, so that the callee can move or clear them."""

from dataclasses import dataclass

from palm.engines.search.script import Script, Variable
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Written, kept
from palm.engines.search.shapes.objects import Handout, ObjectArgument


@dataclass
class AddressedObject(ObjectArgument):
    """As in `queue_destroy(&queue)`."""

    uncertain = True
    """The callee may take it for the start of a row."""

    def build(self, source: str) -> str:
        assert self.type.element is not None
        stored = kept(self.type.element, self._pointer(source))
        return f"palm_thunk::address({stored})" if self.type.kind == "pointer" else stored

    def passed(self, variable: Variable) -> str:
        return f"&{variable.name}" if self.type.kind == "pointer" else variable.name


@dataclass
class Rebinding(Handout):
    """As in `list_push(&head, 1)`. The earlier product is used up, and its variable holds this call's."""

    given: AddressedObject
    has_effect = True
    uncertain = True
    """The pointer may be a copy of one that another node keeps."""

    def build(self, source: str) -> str:
        return f"(palm_consume({source}), {self.given.build(source)})"

    def emit_effect(self, argument: str, source: str) -> str:
        return f"if ({self.address(argument)}) palm_emit_integer(-1); else palm_emit_null();"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        variable = script.objects[value]
        return Written(self.given.passed(variable), variable.name)

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        script.expect(
            script.framework.equal if seen is None else script.framework.require_not_null, variable, "nullptr"
        )

    def show(self, seen: Datum) -> str:
        return "null" if seen is None else "not null"

    def describe(self, value: Datum) -> str:
        return ""
