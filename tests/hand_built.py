"""Projects and subjects put together by hand, for tests of the stages that come after analysis."""

import shutil
from pathlib import Path

from palm.domain.api import Api
from palm.domain.function import Function, Subject
from palm.domain.project import Compilers, Project, Target, Unit
from palm.sandbox import Command


def make_project(bench, files, *, flags=(), links=(), name="the projéct"):
    """One library, `lib`, of every source among the files, with `include/` on its include path."""
    root = bench.workspace.scratch(name)
    for path, content in files.items():
        bench.workspace.write(root / path, content if isinstance(content, bytes) else content.encode())
    include = f"-I{root}/include"
    languages = {".c": "c", ".cpp": "c++"}
    units = tuple(
        Unit(
            id=path,
            target="lib",
            path=path,
            source=root / path,
            language=languages[Path(path).suffix],
            directory=root,
            flags=(include, *flags),
        )
        for path in files
        if Path(path).suffix in languages
    )
    return Project(
        root=root,
        folder="",
        build_folder=bench.workspace.scratch(f"{name} build"),
        build_system="cmake",
        compilers=Compilers(c=shutil.which("gcc"), cxx=shutil.which("g++"), family="gcc", version="12"),
        units=units,
        targets=(Target(name="lib", kind="library", test_flags=(include, "-std=c++17"), external_links=links),),
    )


def make_subject(*units, **fields):
    """With one function in each of the units."""
    functions = tuple(
        Function(id=unit, name=unit, signature="", path=unit, first_line=1, last_line=1, unit=unit, cause="edited")
        for unit in units
    )
    return Subject(target="lib", functions=functions, api=Api(), **fields)


def build_program(bench, builder, subject, variant, text, overlay=None, **options):
    source = bench.workspace.write(bench.workspace.scratch("programs") / "program.cpp", text.encode())
    compiled = builder.compile(subject, variant, source, overlay=overlay, **options)
    assert compiled.object, compiled.log
    linked = builder.link(variant, [compiled.object], builder.library(subject, variant, overlay))
    assert linked.path, linked.log
    return linked.path


def run_program(bench, program, env=None, writable=()):
    return bench.sandbox.run(Command([program], program.parent, 60, env or {}, writable))
