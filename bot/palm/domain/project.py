"""A configured and built project, as its own build system describes it."""

from pathlib import Path
from typing import Literal

from palm.domain.value import Value

Language = Literal["c", "c++"]
BuildSystem = Literal["cmake", "meson", "make", "command", "headers"]
FrameworkName = Literal["googletest", "catch2-v2", "catch2-v3", "doctest"]


class Unit(Value):
    """One source file as one target compiles it.

    `id` is the same on the base and the head. `flags` hold absolute paths, and no compiler, input, output,
    dependency-file, precompiled-header, optimisation or instrumentation options.
    """

    id: str
    target: str
    path: str
    source: Path
    language: Language
    directory: Path
    flags: tuple[str, ...]
    plain_object: Path | None = None
    """Position-independent and uninstrumented, from the project's own build."""


class Target(Value):
    name: str
    kind: Literal["library", "executable", "interface"]
    depends_on: tuple[str, ...] = ()
    """The project's own targets that this one links, transitively."""
    test_flags: tuple[str, ...] = ()
    """What a C++ file needs to include this target's headers: folders, defines and the language standard."""
    external_links: tuple[str, ...] = ()
    """Linker arguments for everything outside the project, transitively."""
    public_headers: tuple[str, ...] = ()
    is_test: bool = False


class Compilers(Value):
    c: Path
    cxx: Path
    family: Literal["gcc", "clang"]
    version: str


class Project(Value):
    """`root` is palm's private copy of the repository, and `folder` the project's place in it."""

    root: Path
    folder: str
    build_folder: Path
    build_system: BuildSystem
    compilers: Compilers
    units: tuple[Unit, ...]
    targets: tuple[Target, ...]
    framework: FrameworkName = "googletest"

    def target(self, name: str) -> Target:
        return next(target for target in self.targets if target.name == name)

    def linked_units(self, name: str) -> tuple[Unit, ...]:
        """The units of a target and of the targets that it links."""
        names = {name, *self.target(name).depends_on}
        return tuple(unit for unit in self.units if unit.target in names)
