"""A reader's place in its input, which it is given by address and moves on."""

from dataclasses import dataclass

from palm.engines.search.declarations import declaration
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Written
from palm.engines.search.shapes.buffers import Buffer, InputBytes


@dataclass
class Cursor(Buffer):
    """As in `read_number(&at, end)`. Its effect is how many bytes it has passed."""

    input: InputBytes
    has_effect = True

    def build(self, source: str) -> str:
        place = f"palm_thunk::cursor({self.input.build(source)})"
        return place if self.type.kind == "pointer" else f"*{place}"

    def start(self, argument: str) -> str:
        if self.type.kind != "pointer":
            return argument
        return argument[1:] if argument.startswith("&") else "nullptr"

    def start_in_thunk(self, argument: str) -> str:
        return f"({argument} ? *{argument} : nullptr)" if self.type.kind == "pointer" else argument

    def emit_effect(self, argument: str, source: str) -> str:
        address = argument if self.type.kind == "pointer" else f"&{argument}"
        return f"palm_thunk::emit_progress({address}, palm_size({source}));"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        start = self.input.write(value, script, "input").text
        variable = script.fresh(name, "cursor")
        script.add(f"{declaration(self.input.type, variable)} = {start};")
        return Written(f"&{variable}" if self.type.kind == "pointer" else variable, f"{variable} - {start}")

    def check_effect(self, variable: str, value: Datum, seen: Datum, script: Script) -> None:
        script.expect(script.framework.equal, variable, str(seen))

    def show(self, seen: Datum) -> str:
        return f"position {seen}"

    def describe(self, value: Datum) -> str:
        return self.input.describe(value)

    def spell_out(self, value: Datum) -> str:
        return self.input.spell_out(value)
