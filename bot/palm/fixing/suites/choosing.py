"""Decide how a project's tests are run."""

from pathlib import PurePosixPath

from palm.change import copy_head
from palm.domain.change import Change
from palm.domain.errors import InputError
from palm.fixing.ranking import is_test_file
from palm.fixing.sources import Sources
from palm.fixing.suites.built import BuildSystemSuite
from palm.fixing.suites.command import CommandSuite
from palm.fixing.suites.result import Suite
from palm.project.layout import SOURCE_SUFFIXES
from palm.project.make import has_make_build
from palm.settings import Settings
from palm.workbench import Workbench


def uses_pytest(change: Change, sources: Sources, settings: Settings) -> bool:
    inside = [path for path in sources.code if PurePosixPath(path).is_relative_to(change.project_folder)]
    tests = {PurePosixPath(path).suffix for path in inside if is_test_file(path)}
    return "pytest" in (settings.test_command or "") or (".py" in tests and tests.isdisjoint(SOURCE_SUFFIXES))


def open_suite(bench: Workbench, change: Change, sources: Sources) -> Suite:
    head = copy_head(bench, change)
    folder, command = head / change.project_folder, bench.settings.test_command
    is_python = uses_pytest(change, sources, bench.settings)
    has_build = has_make_build(folder) or any((folder / name).is_file() for name in ("CMakeLists.txt", "meson.build"))
    if has_build and not is_python:
        return BuildSystemSuite(bench, head, change.project_folder, sources.contents)
    if not (command or is_python):
        raise InputError("palm finds no tests to run here.", "Name them with --test-command.")
    return CommandSuite(bench, head, change.project_folder, sources.contents, command or "python3 -m pytest")
