"""Recognise the build system, and load the project with it."""

import re
from pathlib import Path

from palm.domain.errors import ProjectError
from palm.domain.project import Project
from palm.project.cmake.load import load_cmake
from palm.project.failures import modules_unsupported
from palm.project.framework import framework_in, with_framework
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES, read_text
from palm.project.make import has_make_build, load_make
from palm.project.meson import load_meson
from palm.project.runner import BuildRunner
from palm.project.tree import SourceTree
from palm.project.unbuilt import load_database, load_loose_files
from palm.workbench import Workbench

_MODULE_SUFFIXES = frozenset({".cppm", ".ixx", ".mpp", ".cxxm"})
_MODULE_USE = re.compile(r"(?m)^(export\s+)?(module|import)\s+[\w.:<>]+\s*;")
_CONDITION = re.compile(r"(?m)^\s*#\s*if")


def load_project(bench: Workbench, root: Path, folder: str) -> Project:
    """Configure the project in `root`, a private copy of its repository, and generate what its sources include."""
    runner = BuildRunner(bench)
    tree = SourceTree(root, folder)
    try:
        project = _load(runner, tree)
    except ProjectError as error:
        if modules := tree.product_files(_MODULE_SUFFIXES):
            error.cause += f" It has C++ modules ({tree.relative(modules[0])}), which palm does not support."
        raise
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


def _refuse_modules(project: Project) -> None:
    products = {target.name for target in project.targets if not target.is_test}
    for unit in project.units:
        if unit.target in products and unit.language == "c++":
            text = read_text(unit.source)
            # A module declaration behind an #if is an option that this configuration may well leave off.
            use = _MODULE_USE.search(text)
            if unit.source.suffix in _MODULE_SUFFIXES or (use and not _CONDITION.search(text, 0, use.start())):
                raise modules_unsupported(unit.path)
