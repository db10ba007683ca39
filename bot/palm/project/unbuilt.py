"""Projects that palm does not build: a given compilation database, or files with no build system."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from palm.domain.errors import InputError
from palm.domain.project import BuildSystem, Project
from palm.project import compilers
from palm.project.layout import SOURCE_SUFFIXES, absolute, is_auxiliary, read_text
from palm.project.runner import BuildRunner
from palm.project.steps import Product, Step, describe
from palm.project.tree import SourceTree, defines_main

_LAUNCHERS = frozenset({"ccache", "sccache", "distcc"})


class Entry(BaseModel):
    """One command of a compilation database."""

    directory: Path
    file: Path
    command: str = ""
    arguments: tuple[str, ...] = ()

    @property
    def source(self) -> Path:
        return absolute(self.file, self.directory)

    def step(self) -> Step:
        words = [word for word in self.arguments or shlex.split(self.command) if Path(word).name not in _LAUNCHERS]
        return Step(self.directory, words[0] if words else "", tuple(words[1:]))


def read_entries(text: str) -> list[Entry]:
    return TypeAdapter(list[Entry]).validate_json(text)


def load_database(runner: BuildRunner, tree: SourceTree, path: Path) -> Project:
    """A relative path is taken from the project's folder or, since git often ignores it, from the current one."""
    again = "Name a compile_commands.json that was written for this project."
    text = read_text((tree.folder / path).resolve()) or read_text(path.resolve())
    if not text:
        raise InputError(f"{path} is missing or empty.", again)
    try:
        entries = [entry for entry in read_entries(text) if entry.source.suffix in SOURCE_SUFFIXES]
        steps = [entry.step() for entry in entries]
    except (ValidationError, ValueError) as error:
        raise InputError(f"{path} is not a compilation database.", again) from error
    if (old_root := _written_under(entries, tree)) is None:
        raise InputError(f"{path} names no file of this project.", again)

    def moved(text: str) -> str:
        return text.replace(str(old_root[0]), str(old_root[1]))

    sources: dict[Path, Step] = {}
    for entry, step in zip(entries, steps, strict=True):
        source, directory = Path(moved(str(entry.source))), Path(moved(str(step.directory)))
        if source.is_relative_to(tree.root) and source.is_file():
            sources.setdefault(source, Step(directory, step.program, tuple(map(moved, step.arguments))))
    return _project(runner, tree, sources, "command")


def load_loose_files(runner: BuildRunner, tree: SourceTree) -> Project:
    step = Step(tree.folder, "cc", (*tree.usual_include_flags(), f"-I{tree.folder}"))
    sources = tree.product_files(SOURCE_SUFFIXES)
    if sources:
        runner.bench.progress.warn(
            "palm found no CMake, Meson or Make build here, so it guesses the flags. "
            "If there is a build, name its folder, or use --build-command or --compile-commands."
        )
    return _project(runner, tree, dict.fromkeys(sources, step), "headers")


def _written_under(entries: Sequence[Entry], tree: SourceTree) -> tuple[Path, Path] | None:
    """The folder that the database was written under, and what that folder is now."""
    votes = Counter(
        (parent, home)
        for entry in entries
        for parent in entry.source.parents[:-1]
        for home in dict.fromkeys((tree.root, tree.folder))
        if (home / entry.source.relative_to(parent)).is_file()
    )
    return max(votes, key=lambda pair: (votes[pair], -len(pair[0].parts)), default=None)


def _project(runner: BuildRunner, tree: SourceTree, sources: dict[Path, Step], system: BuildSystem) -> Project:
    """Nothing says what is linked with what, so each `main` makes a program, and the rest one library."""
    library, tests = Product("sources", "objects", None), Product("tests", "executable", None)
    programs = []
    for source, step in sources.items():
        name = source.relative_to(tree.root).as_posix()
        if source.is_relative_to(tree.folder) and is_auxiliary(tree.relative(source)):
            tests.sources[source] = step
        elif defines_main(source):
            programs.append(Product(name.replace("/", "-"), "executable", None, {source: step}))
        else:
            library.sources[source] = step
    for program in (*programs, tests):
        program.needs = [library] if library.sources else []
    build_folder = runner.build_folder("build", tree.folder)
    products = [product for product in (library, *programs, tests) if product.sources]
    units, targets = describe(products, tree, build_folder, lambda _: "")
    return Project(
        root=tree.root,
        folder=tree.project_folder,
        build_folder=build_folder,
        build_system=system,
        compilers=compilers.identify(runner),
        units=tuple(
            unit if unit.directory.is_dir() else unit.model_copy(update={"directory": tree.folder}) for unit in units
        ),
        targets=targets,
    )
