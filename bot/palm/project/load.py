"""Recognise the build system, and load the project with it."""

import os
import re
from pathlib import Path

from palm.domain.errors import ProjectError
from palm.domain.project import Project, Target
from palm.project.cmake.load import load_cmake
from palm.project.failures import modules_unsupported
from palm.project.flags import FRAMEWORK_LIBRARY
from palm.project.framework import framework_in, with_framework
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES, read_text
from palm.project.make import has_make_build, load_make
from palm.project.meson import load_meson
from palm.project.runner import BuildRunner
from palm.project.tree import SourceTree, defines_main
from palm.project.unbuilt import load_database, load_loose_files
from palm.workbench import Workbench

_BUILD_FILES = ("CMakeLists.txt", "meson.build", "compile_commands.json")
_MODULE_SUFFIXES = frozenset({".cppm", ".ixx", ".mpp", ".cxxm"})
_MODULE_USE = re.compile(r"(?m)^(export\s+)?(module|import)\s+[\w.:<>]+\s*;")
_CONDITION = re.compile(r"(?m)^\s*#\s*if")


def load_project(bench: Workbench, root: Path, folder: str) -> Project:
    """Configure the project in `root`, a private copy of its repository, and generate what its sources include."""
    runner = BuildRunner(bench)
    tree = SourceTree(root, folder)
    if not bench.settings.build_command and not bench.settings.compile_commands:
        tree = _where_the_build_is(tree)
    try:
        project = _load(runner, tree)
    except ProjectError as error:
        if modules := tree.product_files(_MODULE_SUFFIXES):
            error.cause += f" It has C++ modules ({tree.relative(modules[0])}), which palm does not support."
        raise
    project = _with_code_that_only_tests_compile(tree, project)
    _refuse_modules(project)
    return with_framework(runner, tree, project)


def _load(runner: BuildRunner, tree: SourceTree) -> Project:
    settings = runner.bench.settings
    if settings.compile_commands:
        return load_database(runner, tree, settings.compile_commands)
    if settings.build_command:
        return load_make(runner, tree)
    # Even when they are not to be run, the project's tests may be what brings in its framework.
    wants_tests = not settings.ignore_existing_tests or framework_in(tree) is not None
    if (tree.folder / "CMakeLists.txt").is_file():
        return load_cmake(runner, tree, wants_tests=wants_tests)
    if (tree.folder / "meson.build").is_file():
        return load_meson(runner, tree, wants_tests=wants_tests)
    if has_make_build(tree.folder):
        return load_make(runner, tree)
    if (tree.folder / "compile_commands.json").is_file():
        return load_database(runner, tree, Path("compile_commands.json"))
    if not tree.product_files(SOURCE_SUFFIXES | HEADER_SUFFIXES):
        raise ProjectError(
            f"There is no C or C++ project in {tree.project_folder or '.'}.", "Give palm the project's own folder."
        )
    return load_loose_files(runner, tree)


def _where_the_build_is(tree: SourceTree) -> SourceTree:
    """A folder with no build of its own stands for the subfolder that has one, if all the sources are there."""
    sources = tree.product_files(SOURCE_SUFFIXES) or tree.product_files(HEADER_SUFFIXES)
    if not sources:
        return tree
    innermost = Path(os.path.commonpath([source.parent for source in sources]))
    for folder in (*reversed(innermost.parents), innermost):
        if folder.is_relative_to(tree.folder) and (
            has_make_build(folder) or any(map(Path.is_file, (folder / name for name in _BUILD_FILES)))
        ):
            return tree if folder == tree.folder else SourceTree(tree.root, folder.relative_to(tree.root).as_posix())
    return tree


def _with_code_that_only_tests_compile(tree: SourceTree, project: Project) -> Project:
    """Firmware often has no library for this machine: its test programs list the sources that they need."""
    products = {target.name for target in project.targets if not target.is_test}
    covered = {unit.source for unit in project.units if unit.target in products}
    orphans = set(tree.product_files(SOURCE_SUFFIXES)) - covered
    units, targets = list(project.units), list(project.targets)
    for test in (target for target in project.targets if target.is_test and target.kind == "executable"):
        members = [unit for unit in project.units if unit.target == test.name and unit.source in orphans]
        if members := [unit for unit in members if not defines_main(unit.source)]:
            name = f"{test.name}-code"
            units += (unit.model_copy(update={"id": f"{name}:{unit.path}", "target": name}) for unit in members)
            links = tuple(link for link in test.external_links if not FRAMEWORK_LIBRARY.fullmatch(link))
            test_flags = tree.test_flags(members[0].flags)
            targets.append(
                Target(
                    name=name,
                    kind="library",
                    depends_on=tuple(other for other in test.depends_on if other in products),
                    test_flags=test_flags,
                    external_links=links,
                    wired_flags=test_flags,
                    wired_links=links,
                )
            )
    return project.model_copy(update={"units": tuple(units), "targets": tuple(targets)})


def _refuse_modules(project: Project) -> None:
    products = {target.name for target in project.targets if not target.is_test}
    for unit in project.units:
        if unit.target in products and unit.language == "c++":
            text = read_text(unit.source)
            # A module declaration behind an #if is an option that this configuration may well leave off.
            use = _MODULE_USE.search(text)
            if unit.source.suffix in _MODULE_SUFFIXES or (use and not _CONDITION.search(text, 0, use.start())):
                raise modules_unsupported(unit.path)
