"""Load small real projects, and deliver hand-written tests to them."""

import os
import subprocess
from dataclasses import dataclass

from palm.change import copy_head, find_change
from palm.delivery import deliver, verify
from palm.domain.api import Api
from palm.domain.candidate import Candidate, Include
from palm.domain.function import Function, Subject
from palm.project import load_project

CMAKE = "cmake_minimum_required(VERSION 3.16)\n"
TWICE = {
    "src/twice.h": "int twice(int value);\n",
    "src/twice.c": '#include "twice.h"\nint twice(int value) { return 2 * value; }\n',
}
TWICE_WITH_CMAKE = TWICE | {
    "CMakeLists.txt": CMAKE
    + "project(p C)\nadd_library(twice src/twice.c)\ntarget_include_directories(twice PUBLIC src)\n"
}
TWICE_WITH_MAKE = TWICE | {"Makefile": "CPPFLAGS += -Isrc\nlibtwice.a: src/twice.o\n\t$(AR) rcs $@ $^\n"}


def candidate(source, body, *headers, name="Works", suite="SampleTest", **fields):
    """A test of a function in `source`. Headers that end in .h are C, and those in angle brackets the system's."""
    includes = tuple(
        Include(spelling=header.strip("<>"), system=header.startswith("<"), extern_c=header.endswith(".h"))
        for header in headers
    )
    return Candidate(function=source, suite=suite, name=name, body=body, engine="search", includes=includes, **fields)


@dataclass
class Loaded:
    repository: object
    bench: object
    folder: str = "."

    def __post_init__(self):
        self.reload()

    def reload(self):
        self.change = find_change(self.repository.path / self.folder, self.bench.settings)
        root = copy_head(self.bench, self.change)
        self.project = load_project(self.bench, root, self.change.project_folder)
        return self

    def flags(self, arguments):
        """With the path of the private copy left out."""
        return [
            argument.replace(f"{self.project.root}/", "").replace(str(self.project.root), ".") for argument in arguments
        ]

    def unit(self, path):
        units = (unit for unit in self.project.units if unit.path == path)
        return min(units, key=lambda unit: self.project.target(unit.target).is_test, default=None)

    def deliver(self, *tests, **subject_fields):
        functions = {}
        for path in dict.fromkeys(test.function for test in tests):
            unit = self.unit(path)
            target = (
                unit.target if unit else next(one.name for one in self.project.targets if path in one.public_headers)
            )
            fields = {"name": "f", "signature": "", "first_line": 1, "last_line": 1, "cause": "edited"}
            functions.setdefault(target, []).append(
                Function(id=path, path=path, unit=unit.id if unit else "", **fields)
            )
        subjects = [Subject(target=name, functions=own, api=Api(), **subject_fields) for name, own in functions.items()]
        return deliver(self.bench, self.project, subjects, tests)

    def verify(self, delivery):
        return verify(self.bench, self.change, delivery)

    def passes(self, *tests, **subject_fields):
        delivery = self.deliver(*tests, **subject_fields)
        verification = self.verify(delivery)
        assert verification.ok, verification.log
        assert set(delivery.files) == {test.id for test in tests}
        return delivery

    def merge(self, delivery):
        subprocess.run(["git", "apply", "--index"], cwd=self.repository.path, input=delivery.patch, check=True)
        self.repository.commit({})

    def read(self, path):
        return (self.repository.path / path).read_bytes().decode()

    def shell(self, command, **variables):
        """In the repository itself, as its maintainer would."""
        options = {"shell": True, "text": True, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=self.repository.path, env=os.environ | variables, **options)


def loader(make_repository, make_bench):
    def load(files, folder=".", **settings):
        return Loaded(make_repository(files), make_bench(all=True, **settings), folder)

    return load
