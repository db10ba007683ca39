"""Identify the project's compilers, and tell whether their programs run on this machine."""

import platform
import re
import struct
import sys
from pathlib import Path

from palm.domain.errors import MachineError
from palm.domain.project import Compilers
from palm.project.failures import cross_compiler
from palm.project.runner import BuildRunner

_SIBLINGS = (("clang", "clang++"), ("gcc", "g++"), ("cc", "c++"))


def identify(runner: BuildRunner, c: str | None = None, cxx: str | None = None) -> Compilers:
    """A project names a compiler only for the languages that it uses; the other is that one's sibling."""
    c_path = _first_found(runner, c, _sibling(cxx, to_cxx=False), runner.environment.get("CC"), "cc", "gcc")
    cxx_path = _first_found(runner, cxx, _sibling(c, to_cxx=True), runner.environment.get("CXX"), "c++", "g++")
    for path in (c_path, cxx_path):
        if not targets_this_machine(runner, str(path)):
            raise cross_compiler(path.name)
    macros = dict(re.findall(r"#define (\w+) (.*)", runner.ask([str(cxx_path), "-dM", "-E", "-xc++", "-"])))
    if "__clang__" in macros:
        version = ".".join(macros[f"__clang_{part}__"] for part in ("major", "minor", "patchlevel"))
        return Compilers(c=c_path, cxx=cxx_path, family="clang", version=version)
    return Compilers(c=c_path, cxx=cxx_path, family="gcc", version=macros.get("__VERSION__", "").strip('"'))


def targets_this_machine(runner: BuildRunner, compiler: str) -> bool:
    triple = runner.ask([compiler, "-dumpmachine"])
    return triple.startswith(platform.machine()) and "linux" in triple


def describe_machine() -> str:
    sizes = {"int": "i", "long": "l", "pointers": "P"}
    bits = ", ".join(f"{8 * struct.calcsize(code)}-bit {name}" for name, code in sizes.items())
    return f"{platform.machine()}, {bits}, {sys.byteorder}-endian"


def _sibling(compiler: str | None, *, to_cxx: bool) -> str | None:
    if compiler is None:
        return None
    path = Path(compiler)
    for c_name, cxx_name in _SIBLINGS:
        old, new = (c_name, cxx_name) if to_cxx else (cxx_name, c_name)
        if old in path.name:
            return str(path.with_name(path.name.replace(old, new)))
    return None


def _first_found(runner: BuildRunner, *names: str | None) -> Path:
    # CC may start with a launcher and end with options: "ccache gcc -m64".
    words = (word for name in names if name for word in (name, *name.split()) if Path(word).name != "ccache")
    if path := next(filter(None, map(runner.which, words)), None):
        return path
    raise MachineError(f"There is no {names[-1]} on the PATH.", "Install it, or name a compiler with CC and CXX.")
