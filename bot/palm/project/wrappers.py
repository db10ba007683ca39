"""Stand-ins for the compilers and the archiver, which note each command of a build and add flags to it."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from palm.project.runner import BuildRunner
from palm.project.steps import Step
from palm.workspace import digest

_COMPILER = re.compile(r"(\w+-linux-gnu-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|c99)(-\d+)?")
_ARCHIVER = re.compile(r"(\w+-linux-gnu-)?(gcc-|llvm-)?ar(-\d+)?")
_SCRIPT = """#!/bin/sh
# A configure script judges a compiler by its warnings, so its trials run as they are.
case "$*" in *conftest*|*CMakeScratch*|*CMakeTmp*|*cmTC_*|*meson-private*) exec {real} "$@";; esac
{adapt}{record}exec {launcher} {real} "$@"
"""
_RECORD = """printf '%s\\0' "$(pwd -P)" {name} "$@" > "$(mktemp {records}/XXXXXXXXXX)"
"""
_FOR_THIS_MACHINE = """for argument do
  shift
  case "$argument" in -m*|-specs=*|--specs=*|-nostd*|-nostartfiles|-T?*) ;; *) set -- "$@" "$argument";; esac
done
"""


@dataclass(frozen=True)
class Wrappers:
    runner: BuildRunner
    flags: Sequence[str]
    records: Path | None = None
    drops_machine_flags: bool = False

    def environment(self) -> dict[str, str]:
        inherited, workspace = self.runner.environment, self.runner.bench.workspace
        chosen = {"cc": inherited.get("CC"), "c++": inherited.get("CXX")}
        programs = self._programs() | {name: command for name, command in chosen.items() if command}
        scripts = {name: self._script(name, self._full_command(real)) for name, real in programs.items()}
        folder = workspace.scratch(f"wrappers-{digest(sorted(scripts.items()))[:8]}")
        for name, script in scripts.items():
            if workspace.read(folder / name) != script:
                workspace.write(folder / name, script, 0o755)
        renamed = {variable: name for variable, name in (("CC", "cc"), ("CXX", "c++")) if variable in inherited}
        return {"PATH": f"{folder}{os.pathsep}{inherited['PATH']}", **renamed}

    def steps(self) -> list[Step]:
        """Every command since the records were emptied, oldest first. Repeats are removed from the records."""
        latest: dict[bytes, Path] = {}
        for path in sorted(self.records.iterdir() if self.records else (), key=lambda path: path.lstat().st_mtime_ns):
            if record := self.runner.bench.workspace.read(path):
                if repeated := latest.pop(record, None):
                    repeated.unlink()
                latest[record] = path
        words = (os.fsdecode(record).split("\0")[:-1] for record in latest)
        return [Step(Path(directory), program, tuple(arguments)) for directory, program, *arguments in words]

    def _programs(self) -> dict[str, str]:
        folders = (Path(folder) for folder in reversed(self.runner.environment["PATH"].split(os.pathsep)))
        return {
            path.name: shlex.quote(str(path))
            for folder in folders
            for path in folder.glob("*")
            if _COMPILER.fullmatch(path.name) or _ARCHIVER.fullmatch(path.name)
        }

    def _full_command(self, command: str) -> str:
        """With its full path, or the wrapper would find itself."""
        program, *arguments = (word for word in shlex.split(command) if Path(word).name != "ccache")
        return shlex.join([str(self.runner.which(program) or program), *arguments])

    def _script(self, name: str, real: str) -> bytes:
        is_compiler = bool(_COMPILER.fullmatch(name))
        return _SCRIPT.format(
            real=real,
            adapt=_FOR_THIS_MACHINE if self.drops_machine_flags and is_compiler else "",
            record=_RECORD.format(name=name, records=shlex.quote(str(self.records))) if self.records else "",
            launcher=shlex.quote(str(self.runner.launcher(self.flags))) if is_compiler else "",
        ).encode()
