"""Rows of texts that end in a null."""

from dataclasses import dataclass

from palm.engines.search.declarations import declaration
from palm.engines.search.script import Script
from palm.engines.search.sequence import Datum
from palm.engines.search.shapes.base import Written, unique_name
from palm.engines.search.shapes.buffers import Array
from palm.engines.search.shapes.containers import count_words


@dataclass
class NullEnded(Array):
    program = b""
    """A text that always comes first, unless it is empty."""

    def __post_init__(self) -> None:
        self.has_effect = self.readable = False

    @property
    def _start(self) -> int:
        return int(bool(self.program))

    def length_in_thunk(self, source: str) -> str:
        return f"(palm_size({source}) + {self._start})"

    def length(self, value: Datum) -> int:
        return 0 if value is None else len(value) + self._start

    def build(self, source: str) -> str:
        made, element = unique_name("made", source), f"palm_alias<{self.element.type.spelling}>"
        block = f"static_cast<{element}*>(palm_block(sizeof({element}) * ({self.length_in_thunk(source)} + 1)))"
        program = f'std::strcpy(static_cast<char*>(palm_block({len(self.program) + 1})), "{self.program.decode()}")'
        first = f"{made}[0] = {program};" * self._start
        fill = self._each(source, f"{made}[@index + {self._start}] = @element;")
        return f"[&] {{ auto* {made} = {block}; {first} {fill} return {made}; }}()"

    def write(self, value: Datum, script: Script, name: str, *, typed: bool = False) -> Written:
        first = [self.element.literal(self.program, script, "program")] if self.program else []
        texts = [*first, *(self.element.literal(one, script, "argument") for one in value), "nullptr"]
        variable = script.fresh(name)
        script.add(f"{declaration(self.element.type, f'{variable}[]')} = {{{', '.join(texts)}}};")
        return Written(variable, variable)


@dataclass
class CommandLine(NullEnded):
    """An `argv`: its value is the arguments, which follow a program's name."""

    program = b"program"

    def describe(self, value: Datum) -> str:
        return count_words(len(value), "argument") if value else "has no arguments"
