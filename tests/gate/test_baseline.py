"""The project's own tests, built by CMake, set what counts as new."""

import pytest

from gate_fixtures import HEADER, SOURCE, candidate, keep, seeded
from palm.builds import Builder
from palm.delivery import deliver
from palm.domain.api import Api
from palm.domain.coverage import Tally
from palm.domain.function import Subject
from palm.gate import Gate
from palm.project import load_project
from palm.sandbox import Command

pytestmark = pytest.mark.slow

LIBRARY = """\
cmake_minimum_required(VERSION 3.16)
project(lib C CXX)
add_library(lib lib.c)
target_include_directories(lib PUBLIC .)
enable_testing()
"""
LOW = candidate("Low", "EXPECT_EQ(clamp(-1), 0);")
HIGH = candidate("High", "EXPECT_EQ(clamp(11), 10);")


def gate_beside(bench, **conditions):
    """Each condition is a test program of the project."""
    plain, _, _ = seeded("lib.c", SOURCE)
    files = {"lib.h": HEADER, "lib.c": plain, "CMakeLists.txt": LIBRARY}
    for name, condition in conditions.items():
        files[f"tests/{name}.c"] = f'#include "lib.h"\nint main(void) {{ return !({condition}); }}\n'
        files["CMakeLists.txt"] += (
            f"add_executable({name} tests/{name}.c)\ntarget_link_libraries({name} lib)\nadd_test({name} {name})\n"
        )
    root = bench.workspace.scratch("head")
    for path, text in files.items():
        bench.workspace.write(root / path, text.encode())
    return gate_on(bench, root)


def gate_on(bench, root):
    _, functions, faults = seeded("lib.c", SOURCE)
    project = load_project(bench, root, "")
    unit = next(unit.id for unit in project.units if unit.path == "lib.c")
    subject = Subject(target="lib", functions=[each.model_copy(update={"unit": unit}) for each in functions], api=Api())
    return Gate(bench, project, Builder(bench, project), subject, faults)


def test_only_what_the_passing_tests_miss_is_worth_a_new_one(bench):
    gate = gate_beside(bench, test_low="clamp(-1) == 0", test_hangs="halvings(1) > 0", test_wrong="clamp(3) == 4")
    assert gate.baseline.caught == {1, 2, 6}
    assert "test_wrong" in bench.progress.warnings[0]

    selection = keep(bench, gate, [LOW, HIGH])
    assert [test.candidate for test in selection.tests] == [HIGH]
    clamp = selection.functions[0]
    assert (clamp.lines, clamp.branches) == (Tally(before=5, after=6, total=6), Tally(before=3, after=4, total=4))
    assert clamp.faults == Tally(before=2, after=4, total=5)
    assert [line.line for line in clamp.line_states if line.state == "newly_covered"] == [10]
    assert keep(bench, gate, [LOW]).tests == ()


def test_tests_that_do_not_build_leave_before_unknown(bench):
    baseline = gate_beside(bench, test_broken="no_such_name").baseline
    assert (baseline.coverage, baseline.caught) == (None, None)
    assert "unknown" in bench.progress.warnings[-1]


def test_a_project_starts_from_nothing_and_needs_nothing_once_the_patch_is_merged(bench):
    gate = gate_beside(bench)
    assert (gate.baseline.coverage.lines, gate.baseline.caught, gate.baseline.note) == (set(), set(), "")
    kept = [test.candidate for test in keep(bench, gate, [LOW, HIGH]).tests]
    assert kept == [HIGH, LOW]

    root = bench.workspace.scratch("head")
    patch = deliver(bench, load_project(bench, root, ""), [gate.subject], kept).patch
    assert bench.sandbox.run(Command(["git", "apply"], root, 60, writable=[root], stdin=patch)).ok
    renamed = [test.model_copy(update={"name": f"{test.name}Again"}) for test in kept]
    again = keep(bench, gate_on(bench, root), renamed)
    assert again.tests == ()
    assert again.functions[0].faults == Tally(before=4, after=4, total=5)
