"""Build and test one row at a time, each in a fresh copy of the project, in the sandbox."""

import itertools
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from palm.domain.errors import InputError, MachineError
from palm.domain.project import BuildSystem
from palm.matrix.compilers import InstalledCompilers
from palm.matrix.configuration import Configuration, configure
from palm.matrix.machine import Machine
from palm.matrix.snapshot import Snapshot
from palm.sandbox import Command, Sandbox
from palm.workspace import remove_tree

_BUILD_FILES: dict[str, BuildSystem] = {
    "CMakeLists.txt": "cmake", "meson.build": "meson", "Makefile": "make", "makefile": "make", "GNUmakefile": "make",
}  # fmt: skip
_BUILD = "palm-matrix-build"
_PLACEHOLDER = re.compile(r"(?<!\$)\{([^{}]+)\}")


@dataclass(frozen=True)
class RowResult:
    outcome: Literal["passed", "failed", "not run"]
    detail: str = ""
    log: str = ""


@dataclass(frozen=True)
class _Step:
    name: str
    argv: tuple[str, ...]


class RowRunner:
    """With a `template`, that shell command is the whole of a row's work."""

    def __init__(self, machine: Machine, snapshot: Snapshot, template: str | None, *, runs_tests: bool = True) -> None:
        self._settings, self._workspace, self._sandbox = machine.settings, machine.workspace, machine.sandbox
        self._progress = machine.progress
        self._compilers = InstalledCompilers(machine.sandbox, machine.workspace.cache, machine.toolchain)
        self._original, self._inside = snapshot.root, snapshot.inside
        self._template, self._runs_tests = template, runs_tests
        self._system = "command" if template else _build_system(snapshot.root / snapshot.inside, machine.sandbox)
        self._numbers = itertools.count(1)

    @staticmethod
    def can_build(folder: Path) -> bool:
        return any((folder / name).is_file() for name in _BUILD_FILES)

    def why_not(self, values: Mapping[str, str]) -> str:
        """Why this machine cannot build a row with these values, if it cannot."""
        configuration = self.configure(values)
        return configuration if isinstance(configuration, str) else ""

    def run(self, values: Mapping[str, str]) -> RowResult:
        configuration = self.configure(values)
        if isinstance(configuration, str):
            return RowResult("not run", configuration)
        copy = self._workspace.scratch(f"matrix/row-{next(self._numbers)}", empty=True)
        shutil.copytree(self._original, copy, symlinks=True, dirs_exist_ok=True)
        self._workspace.hand_over(copy)
        variables = {_variable(name): value for name, value in values.items()} | configuration.environment()
        try:
            for step in self._steps(values, configuration):
                timeout = self._settings.test_timeout if step.name == "test" else self._settings.build_timeout
                done = self._sandbox.run(
                    Command(step.argv, copy / self._inside, timeout, variables, [copy], network=True)
                )
                if not done.ok:
                    limit = f", at its {done.limit} limit" if done.limit else ""
                    return RowResult("failed", f"{step.name} step{limit}", done.text.replace(f"{copy}/", ""))
                self._warn_of_unused(done.text, configuration)
            return RowResult("passed")
        finally:
            remove_tree(copy)

    def configure(self, values: Mapping[str, str]) -> Configuration | str:
        if self._template:
            return Configuration()
        return configure(values, self._system, self._compilers.find)

    def _steps(self, values: Mapping[str, str], configuration: Configuration) -> list[_Step]:
        if self._template:
            return [_Step("command", ("sh", "-c", fill_in(self._template, values)))]
        arguments = (*self._settings.configure_args, *configuration.arguments(self._system))
        jobs = str(self._settings.job_count)
        if self._system == "cmake":
            steps = [
                _Step("configure", ("cmake", "-S", ".", "-B", _BUILD, *arguments)),
                _Step("build", ("cmake", "--build", _BUILD, "--parallel", jobs)),
                _Step("test", ("sh", "-c", f"cd {_BUILD} && ctest --output-on-failure")),
            ]
        elif self._system == "meson":
            steps = [
                _Step("configure", ("meson", "setup", _BUILD, *arguments)),
                _Step("build", ("meson", "compile", "-C", _BUILD, "-j", jobs)),
                _Step("test", ("meson", "test", "-C", _BUILD, "--print-errorlogs")),
            ]
        else:
            steps = [_Step("build", ("make", "-j", jobs, *arguments))]
            steps += [_Step("test", ("make", goal, *arguments)) for goal in self._test_goals()[:1]]
        return [step for step in steps if self._runs_tests or step.name != "test"]

    def _test_goals(self) -> list[str]:
        files = (self._original / self._inside / name for name in _BUILD_FILES)
        text = b"\n".join(self._workspace.read(path) or b"" for path in files).decode(errors="replace")
        return [goal for goal in ("check", "test") if re.search(rf"(?m)^(?:[\w-]+ +)*{goal}(?: +[\w-]+)* *:", text)]

    def _warn_of_unused(self, log: str, configuration: Configuration) -> None:
        unused = log.partition("Manually-specified variables were not used by the project:")[2].partition("\n\n\n")[0]
        for name in configuration.options.keys() & unused.split():
            self._progress.warn(f"The project has no option {name}, so its values all build alike.")


def fill_in(template: str, values: Mapping[str, str]) -> str:
    """A value with any special character comes from a variable, so that the shell never reads it as code."""

    def argument(match: re.Match[str]) -> str:
        name = match[1]
        if name not in values:
            return match[0]
        return values[name] if shlex.quote(values[name]) == values[name] else f'"${{{_variable(name)}}}"'

    return _PLACEHOLDER.sub(argument, template)


def unknown_placeholders(template: str, names: Iterable[str]) -> list[str]:
    return sorted({name for name in _PLACEHOLDER.findall(template) if name.isidentifier()} - set(names))


def _variable(name: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9\x80-\U0010ffff]", "_", name).upper()
    return "MATRIX_" + re.sub(r"[^\x00-\x7f]", lambda match: f"U{ord(match[0]):X}", plain)


def _build_system(folder: Path, sandbox: Sandbox) -> BuildSystem:
    system = next((system for name, system in _BUILD_FILES.items() if (folder / name).is_file()), None)
    if system is None:
        raise InputError("The project has no CMake, Meson or Make build.", "Say how to build a row with --command.")
    if shutil.which(system, path=sandbox.environment["PATH"]) is None:
        raise MachineError(f"{system} is not installed.", "Install it, or run `palm setup`.")
    return system
