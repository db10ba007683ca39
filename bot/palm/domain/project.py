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
    """Whether it is a test, an example, a benchmark, a fuzzer or a test framework."""
    handle: str = ""
    """How a build file names it: a CMake target, a Meson variable, or a library's path from the project folder."""
    wired_flags: tuple[str, ...] = ()
    """The test flags that a test's build rule must spell out, because it cannot inherit them from the target."""
    wired_links: tuple[str, ...] = ()
    """Likewise for the external links."""
    wired_targets: tuple[str, ...] = ()
    """Those of `depends_on` that it uses without saying so, and that only its users link."""


class Compilers(Value):
    c: Path
    cxx: Path
    family: Literal["gcc", "clang"]
    version: str


class Recipe(Value):
    """How the project was configured, and what its build files are like, for whoever builds it again."""

    configure_args: tuple[str, ...] = ()
    build_command: str = ""
    test_option: str = ""
    """The build option that switches the project's own tests on."""
    fetched: tuple[tuple[str, Path], ...] = ()
    """The name and folder of each dependency that configuring downloaded."""
    target_names: frozenset[str] = frozenset()
    enables_cxx: bool = True
    tracks_headers: bool = True
    """Whether the build notices an edited header."""
    prepares_sources: bool = False
    """Whether the sources need a build first, for what it generates or configures."""
    builds_here: bool = True
    """False when the build fails on this machine or is meant for another, so that tests must do without it."""


class FrameworkUse(Value):
    """Where the project's own tests get their framework. `folder` is set when it is not on the system's paths."""

    header: str
    folder: Path | None = None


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
    framework_use: FrameworkUse | None = None
    """None when the project has no tests in that framework yet."""
    framework_flags: tuple[str, ...] = ()
    """What finds Catch2's or doctest's usual header. GoogleTest comes from the toolchain."""
    framework_links: tuple[str, ...] = ()
    """Catch2 3's libraries, with its `main`. Catch2 2 and doctest have none."""
    recipe: Recipe = Recipe()

    @property
    def source_folder(self) -> Path:
        return self.root / self.folder

    def target(self, name: str) -> Target:
        return next(target for target in self.targets if target.name == name)

    def linked_units(self, name: str) -> tuple[Unit, ...]:
        """The units of a target and of the targets that it links."""
        names = {name, *self.target(name).depends_on}
        return tuple(unit for unit in self.units if unit.target in names)
