"""What a call reads or writes beside its arguments: `errno`, standard error, and variables of the environment."""

from dataclasses import dataclass

from palm.engines.search.literals import text_literal
from palm.engines.search.printed_output import check_captured, start_capturing
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Shape, Written
from palm.engines.search.shapes.indirect import Nullable


@dataclass
class Unpassed(Shape):
    """One of the last members of a call, which is no argument and only has an effect."""

    has_effect = True

    def prepare(self, script: Script) -> Written:
        """Straight before a call whose effect on it is checked."""
        raise NotImplementedError


@dataclass
class ErrorNumber(Unpassed):
    """Any value but these is the C library's own business."""

    names: dict[int, str]

    def build(self, source: str) -> str:
        return "(errno = 0)"

    def emit_effect(self, argument: str, source: str) -> str:
        is_known = " || ".join(f"errno == {number}" for number in (0, *self.names))
        return f"if ({is_known}) palm_emit_integer(errno); else palm_emit_unusable();"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        return Written("", "errno")

    def prepare(self, script: Script) -> Written:
        script.add("errno = 0;")
        return Written("", "errno")

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        script.expect(script.framework.equal, variable, self.show(seen))

    def show(self, seen: Datum) -> str:
        return self.names.get(seen, "0")


@dataclass
class ErrorOutput(Unpassed):
    def build(self, source: str) -> str:
        return "(palm_capture_errors(), 0)"

    def emit_effect(self, argument: str, source: str) -> str:
        return "palm_emit_errors();"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        return Written("", "stderr")

    def prepare(self, script: Script) -> Written:
        return Written("", start_capturing(script, "errors", "stderr"))

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        check_captured(script, variable, seen)

    def show(self, seen: Datum) -> str:
        return text_literal(seen)


@dataclass
class VariableValue(Nullable):
    def describe(self, value: Datum) -> str:
        return "is unset" if value is None else super().describe(value)
