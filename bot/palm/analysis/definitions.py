"""The `definitions` and `includes` sections: what a unit defines, and which of the project's files it reads."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from palm.analysis.scanner import Scanner
from palm.domain.function import Cause, Function
from palm.domain.project import Unit


@dataclass(frozen=True)
class Definition:
    """A function, a macro, or a value: a variable, field, enumerator or typedef. `begin` and `end` count bytes."""

    kind: Literal["function", "macro", "value"]
    key: str
    name: str
    path: str
    begin: int
    end: int
    first_line: int
    last_line: int
    uses: list[str]
    signature: str = ""
    owner: str = ""
    inline: bool = False
    type: str = ""
    number: str = ""

    @property
    def portable_key(self) -> str:
        """Without the path that a static function's id starts with, so that it outlasts a rename."""
        return self.key.rpartition("@")[2]

    def as_function(self, unit: Unit, cause: Cause, changed_lines: tuple[int, ...] = ()) -> Function:
        return Function(
            id=self.key,
            name=self.name,
            signature=self.signature,
            path=self.path,
            first_line=self.first_line,
            last_line=self.last_line,
            unit=unit.id,
            cause=cause,
            changed_lines=changed_lines,
        )


@dataclass(frozen=True)
class Directive:
    """`includer` and `header` are empty where they lie outside the project."""

    includer: str
    header: str
    written: str
    angled: bool


class UnitView:
    """A unit that parses."""

    def __init__(self, scanner: Scanner, unit: Unit) -> None:
        self.unit = unit
        self._scanner = scanner

    @cached_property
    def directives(self) -> list[Directive]:
        return [Directive(**entry) for entry in self._scanner.section(self.unit, "includes")]

    @cached_property
    def files(self) -> frozenset[str]:
        return frozenset({self.unit.path, *(directive.header for directive in self.directives)} - {""})

    @cached_property
    def definitions(self) -> list[Definition]:
        return [Definition(**entry) for entry in self._scanner.section(self.unit, "definitions")["definitions"]]

    @cached_property
    def users(self) -> dict[str, list[Definition]]:
        users = defaultdict(list)
        for definition in self.definitions:
            for key in definition.uses:
                users[key].append(definition)
        return dict(users)

    def defined_in(self, path: str) -> list[Definition]:
        return [definition for definition in self.definitions if definition.path == path]

    def functions_in(self, path: str) -> list[Definition]:
        return [definition for definition in self.defined_in(path) if definition.kind == "function"]

    def skipped_in(self, path: str) -> list[tuple[int, int]]:
        """The byte ranges that conditional compilation leaves out."""
        skipped = self._scanner.section(self.unit, "definitions")["skipped"]
        return [(entry["begin"], entry["end"]) for entry in skipped if entry["path"] == path]
