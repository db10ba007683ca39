"""What a call reads or writes beside its arguments: `errno`, and variables of the environment."""

from dataclasses import dataclass

from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, Written
from palm.engines.search.shapes.indirect import Nullable


@dataclass
class ErrorNumber(Shape):
    """The last member of a call, which is passed to nothing. Any value but these is the C library's own business."""

    names: dict[int, str]
    has_effect = True

    def build(self, source: str) -> str:
        return "(errno = 0)"

    def emit_effect(self, argument: str, source: str) -> str:
        is_known = " || ".join(f"errno == {number}" for number in (0, *self.names))
        return f"if ({is_known}) palm_emit_integer(errno); else palm_emit_unusable();"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        return Written("", "errno")

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        script.expect(script.framework.equal, variable, self.show(seen))

    def show(self, seen: Datum) -> str:
        return self.names.get(seen, "0")


@dataclass
class VariableValue(Nullable):
    def describe(self, value: Datum) -> str:
        return "is unset" if value is None else super().describe(value)
