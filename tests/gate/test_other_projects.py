"""The same gate with other frameworks, with clang as the project's compiler, and with code in a header."""

import shutil
import subprocess
from pathlib import Path

import pytest

from gate_fixtures import candidate, keep, make_gate, make_library
from palm.domain.coverage import Tally
from palm.domain.project import Compilers
from palm.gate import Gate, choose, shortlist

pytestmark = pytest.mark.slow

TEMPLATE = """\
#pragma once
template <typename Number>
Number larger(Number left, Number right) {
  if («left > right|left < right»)
    return left;
  return right;
}
"""


@pytest.fixture
def bench(make_bench):
    return make_bench(ignore_existing_tests=True)


def installed(header):
    probe = [shutil.which("g++"), "-M", "-x", "c++", "-include", header, "/dev/null"]
    return subprocess.run(probe, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("framework", "header", "links"),
    [
        ("doctest", "doctest/doctest.h", ()),
        ("catch2-v2", "catch2/catch.hpp", ()),
        ("catch2-v3", "catch2/catch_test_macros.hpp", ("-lCatch2Main", "-lCatch2")),
    ],
)
def test_other_frameworks_select_repeat_shuffle_and_report(bench, framework, header, links):
    if not installed(header):
        pytest.skip(f"{header} is not installed")
    gate = make_gate(bench, framework=framework, framework_links=links)
    low, lower, wrong, *others = gate.judge(
        [
            candidate("Low", "CHECK(clamp(-1) == 0);"),
            candidate("LowAndHigh", "CHECK(clamp(-5) == 0);\nCHECK(clamp(20) == 10);"),
            candidate("Wrong", "int value = 20;\nCHECK(clamp(value) == 20);"),
            candidate("Exits", "CHECK(clamp(1) == 1);\nexit(0);", includes=["cstdlib"]),
            candidate("Crashes", "CHECK(copy((const char*)16, 1) == nullptr);", "copy"),
            candidate("FirstCallOnly", "CHECK(ticket() == 1);", "ticket"),
            candidate("Poisons", "limit = 2;\nCHECK(clamp(4) == 2);"),
        ]
    )
    assert [(each.failure, each.caught) for each in (low, lower)] == [(None, {1, 2}), (None, {2, 4})]
    assert ("lib.c", 10) not in low.coverage.lines
    (assertion,) = wrong.failure.assertions
    assert (assertion.place.line, assertion.actual, assertion.expected) == (2, "10", "20")
    assert [each.failure.stage for each in others] == ["not_run", "crash", "unstable", "unstable"]


def test_clang_as_the_projects_compiler_gives_coverage_too(bench, make_folder):
    folder = make_folder("compilers")
    flags = " ".join(bench.toolchain.clang_flags(Path(shutil.which("g++"))))
    for name in ("clang", "clang++"):
        (folder / name).write_text(f'#!/bin/sh\nexec {bench.toolchain.tool(name)} {flags} "$@"\n')
        (folder / name).chmod(0o755)
    compilers = Compilers(c=folder / "clang", cxx=folder / "clang++", family="clang", version="17")
    tests = [candidate("Low", "EXPECT_EQ(clamp(-1), 0);"), candidate("High", "EXPECT_EQ(clamp(11), 10);")]
    selection = keep(bench, make_gate(bench, compilers=compilers), tests)
    assert bench.progress.warnings == []
    assert [line.line for line in selection.functions[0].line_states if line.state == "missed"] == [11]
    assert selection.functions[0].branches == Tally(before=0, after=3, total=4)


def test_a_template_is_measured_in_the_tests_over_all_its_instantiations(bench):
    project, builder, subject, faults = make_library(bench, TEMPLATE, path="include/lib.h")
    tests = [
        candidate("Left", "EXPECT_EQ(larger(2, 1), 2);", "larger"),
        candidate("Right", "EXPECT_EQ(larger(1.0, 2.0), 2.0);", "larger"),
    ]
    (figures,) = keep(bench, Gate(bench, project, builder, subject, faults), tests).functions
    assert (figures.lines, figures.branches) == (Tally(before=0, after=4, total=4), Tally(before=0, after=2, total=2))
    assert figures.faults == Tally(before=0, after=1, total=1)


def test_past_the_deadline_tests_are_chosen_by_coverage_and_untried_faults_do_not_count(make_bench):
    bench = make_bench(ignore_existing_tests=True, time_budget=0.001)
    chosen = shortlist(bench, make_gate(bench), [candidate("Low", "EXPECT_EQ(clamp(-1), 0);")])
    assert (len(chosen.verdicts), chosen.cut_short) == (1, True)
    assert choose([chosen], None).functions[0].faults == Tally(before=0, after=0, total=3)
    assert any("time budget" in warning for warning in bench.progress.warnings)


def test_a_missing_framework_is_no_fault_of_the_tests(bench):
    gate = make_gate(bench, framework="doctest", framework_flags=("-nostdinc",))
    (verdict,) = gate.judge([candidate("Low", "CHECK(clamp(-1) == 0);")])
    assert verdict.failure.stage == "infrastructure"
    assert "doctest" in bench.progress.warnings[0]
