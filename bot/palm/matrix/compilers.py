"""Find the compiler that a row names."""

import re
import shlex
import shutil
from pathlib import Path

from palm.matrix.configuration import Compiler
from palm.sandbox import Command, Sandbox
from palm.sandbox.launcher_build import system_compiler
from palm.toolchain import Toolchain
from palm.workspace import Cache, digest

_PAIRS = (("gcc", "g++"), ("clang", "clang++"))
_NAME = re.compile(r"(?P<program>gcc|g\+\+|clang\+\+|clang)(?:[- ]?(?P<version>\d+))?")
_QUESTION_SECONDS = 30


class InstalledCompilers:
    """Where the machine has no clang of its own, the toolchain's serves, if there is a toolchain."""

    def __init__(self, sandbox: Sandbox, cache: Cache, toolchain: Toolchain | None) -> None:
        self._sandbox, self._cache, self._toolchain = sandbox, cache, toolchain
        self._majors: dict[Path, str] = {}

    def find(self, name: str, version: str = "") -> Compiler | None:
        """`gcc-12`, or plain `gcc` where that is version 12."""
        match = _NAME.fullmatch(name.lower())
        if match is None:
            return None
        pair = next(pair for pair in _PAIRS if match["program"] in pair)
        major = (match["version"] or version).partition(".")[0]
        for suffix in (f"-{major}", "") if major else ("",):
            c, cxx = (shutil.which(program + suffix, path=self._sandbox.environment["PATH"]) for program in pair)
            if c and cxx and (not major or major == self._major_version(Path(c))):
                return self._usable(Path(c)), self._usable(Path(cxx))
        return None

    def _major_version(self, compiler: Path) -> str:
        if compiler not in self._majors:
            answer = self._sandbox.run(Command([compiler, "-dumpversion"], compiler.parent, _QUESTION_SECONDS))
            self._majors[compiler] = answer.text.strip().partition(".")[0]
        return self._majors[compiler]

    def _usable(self, compiler: Path) -> Path:
        """The toolchain's clang needs flags to use this machine's headers and libraries."""
        if self._toolchain is None or not compiler.is_relative_to(self._toolchain.llvm):
            return compiler
        command = [str(compiler), *self._toolchain.clang_flags(system_compiler()), "-Qunused-arguments"]
        script = f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'
        return self._cache.put(f"{digest(script)}-{compiler.name}", script.encode())
