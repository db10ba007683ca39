"""What goes into a build and what comes out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from palm.builds.symbols import Symbols
from palm.domain.diagnostic import Diagnostic

NO_FORCED_INLINING = "-Dalways_inline=unused"
"""Forced inlining copies every probe and seeded fault into each caller, and so multiplies the size of a build."""
FIRST_DEFINITION_WINS = "-Wl,--allow-multiple-definition"
"""Lets a test's fake take the place of a function that the project defines."""


@dataclass(frozen=True)
class Variant:
    """One way to compile and link: palm's clang or the project's own compiler, with instrumentation."""

    name: str
    compiler: Literal["clang", "project"]
    flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    only_in_scope: bool = False
    """Whether its instruments are of no use in a unit without a function in scope."""


@dataclass(frozen=True)
class Compiled:
    """With `--coverage`, the `.gcno` file lies beside the object, and a run writes the `.gcda` file there too."""

    object: Path | None
    diagnostics: tuple[Diagnostic, ...] = ()
    log: str = ""

    @property
    def notes(self) -> tuple[Path, ...]:
        return _coverage_notes([self.object] if self.object else [])

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error")


@dataclass(frozen=True)
class Library:
    """The project's code, ready to be linked with tests. Symbols are mangled."""

    link_inputs: tuple[str, ...]
    """Objects, an archive and the linker arguments for what lies outside the project."""
    defined: frozenset[str]
    undefined: frozenset[str]
    """Used by some unit, and either listed in `fakes` or defined nowhere: not by the project, nor by a library."""
    objects: Mapping[str, Path]
    """By unit id, for the units that were compiled in the variant."""
    symbols: Mapping[str, Symbols]
    """By unit id, for all units."""

    @property
    def notes(self) -> tuple[Path, ...]:
        return _coverage_notes(self.objects.values())


@dataclass(frozen=True)
class Linked:
    path: Path | None
    log: str = ""
    undefined: frozenset[str] = frozenset()
    """The mangled symbols that nothing defines."""


def _coverage_notes(objects: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(notes for path in objects if (notes := path.with_suffix(".gcno")).exists())
