"""What the build rules have to say, in terms of no particular build system."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from palm.delivery.patch import Edits
from palm.domain.project import FrameworkName, Project, Target, Unit
from palm.project import flags
from palm.project.layout import WIRING_MARKER

FRAMEWORK_TITLES: dict[FrameworkName, str] = {
    "googletest": "GoogleTest",
    "catch2-v2": "Catch2",
    "catch2-v3": "Catch2",
    "doctest": "doctest",
}
RENAME_MAIN = "-Dmain=program_main"
ALL_CORES = '-j "$(getconf _NPROCESSORS_ONLN)"'
_MAIN_MACROS: dict[FrameworkName, str] = {
    "catch2-v2": "CATCH_CONFIG_MAIN",
    "doctest": "DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN",
}
_SYSTEM_LIBRARY = re.compile(r"(?:/usr(?:/local)?)?/lib(?:64)?/(?:[\w-]+-linux-\w+/)?lib([^/]+)\.(?:so|a)")


@dataclass(frozen=True)
class Program:
    """`exposers` are files that are compiled in place of a unit, to reach its static functions."""

    name: str
    file: Path
    target: Target
    uses_mocks: bool
    has_listed_fakes: bool
    extra_flags: tuple[str, ...]
    exposers: tuple[tuple[Unit, Path], ...]


@dataclass(frozen=True)
class Commands:
    """Each starts in the project's folder. `project` builds no test, but compiles the rest just as `build` does."""

    build: str
    test: str
    project: str


@dataclass(frozen=True)
class Plan:
    project: Project
    edits: Edits
    folder: Path
    suffix: str
    programs: tuple[Program, ...]

    @property
    def place(self) -> str:
        """Of the wiring, from the project's folder."""
        return self.folder.relative_to(self.project.source_folder).as_posix()

    @property
    def build_folder(self) -> str:
        """Under `build`, which most projects ignore already."""
        top = self.project.source_folder
        return "build-palm-tests" if (top / "build").is_file() else "build/palm-tests"

    def is_all(self, wired: Iterable[str]) -> bool:
        """Whether these programs, which earlier runs wired, are all part of this delivery. An empty one means all."""
        return not self.programs or {program.name for program in self.programs}.issuperset(wired)

    def write_shared(self, name: str, template: str, **values: object) -> None:
        project, main = self.project, ""
        if macro := _MAIN_MACROS.get(project.framework):
            main = f"main{self.suffix}"
            header = project.framework_use.header if project.framework_use else ""
            self.edits.create(self.folder / main, f"#define {macro}\n#include <{header}>\n")
        source = files(__package__).joinpath(template).read_text()
        jinja = Environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined)
        common = {"marker": WIRING_MARKER, "framework": project.framework, "title": FRAMEWORK_TITLES[project.framework]}
        self.edits.create(self.folder / name, jinja.from_string(source).render(**common, main=main, **values))

    def write_rules(self, path: Path, first: Sequence[str], optional: Sequence[str]) -> None:
        """A person may have changed the `first` rules, so a later run only adds missing `optional` ones."""
        self.edits.create(path, "".join(f"{rule}\n" for rule in first))
        for rule in optional:
            if "".join(rule.split()) not in "".join(self.edits.read(path).split()):
                self.edits.append(path, f"{rule}\n")

    def hook(self, name: str, call: str, text: str) -> None:
        path = self.project.source_folder / name
        if self.edits.exists(path) and self.place not in "".join(re.findall(call, self.edits.read(path))):
            self.edits.append(path, f"\n{text}")

    def portable(self, text: str, escape: Callable[[str], str], source: str, build: str) -> str:
        """With the build system's words for the project's folder and its build folder, in place of palm's copies."""
        project = self.project
        up = os.path.relpath(project.root, project.source_folder)
        words = {str(project.root): f"{source}/{up}", str(project.source_folder): source}
        words[str(project.build_folder)] = build
        pattern = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
        return "".join(words.get(piece) or escape(piece) for piece in re.split(rf"({pattern})(?![\w-])", text))

    def vendored_framework(self) -> Path | None:
        """The folder of a single-header framework that the project carries."""
        folder = self.project.framework_use.folder if self.project.framework_use else None
        is_single_header = self.project.framework in _MAIN_MACROS
        return folder if folder and is_single_header and folder.is_relative_to(self.project.root) else None


def relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def own_flags(unit: Unit) -> tuple[str, ...]:
    """Those that matter when a test's rules compile the unit again."""
    return tuple(flag for flag in unit.flags if not re.match(r"-W|-w$|-pedantic|-fvisibility", flag))


def meaningful(test_flags: Iterable[str]) -> tuple[str, ...]:
    """Without those that every test gets."""
    return tuple(flag for flag in test_flags if flag not in flags.LANGUAGE_FEATURES)


def portable_links(links: Iterable[str]) -> list[str]:
    """A system library is named, since its path differs from one system to the next."""
    return [f"-l{match[1]}" if (match := _SYSTEM_LIBRARY.fullmatch(link)) else link for link in links]


def quoted_arguments(plan: Plan) -> str:
    return "".join(f" {shlex.quote(argument)}" for argument in plan.project.recipe.configure_args)
