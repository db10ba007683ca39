"""`palm generate` with a build matrix, from outside."""

import json
import subprocess

import pytest

from commands import run_palm
from palm.domain.errors import ExitCode

pytestmark = pytest.mark.slow

CMAKE = """cmake_minimum_required(VERSION 3.16)
project(fees C)
option(WITH_TAX "Add tax" OFF)
option(WIDE "Use larger limits" OFF)
option(UNRELATED "Guards nothing" OFF)
add_library(fees fees.c)
target_include_directories(fees PUBLIC .)
if(WITH_TAX)
  target_compile_definitions(fees PRIVATE FEES_TAX)
endif()
if(WIDE)
  target_compile_definitions(fees PRIVATE WIDE)
endif()
"""
HEADER = "int fee(int amount);\nint tax(int amount);\n"
FEE = '#include "fees.h"\nint fee(int amount) { return amount > 100 ? 5 : 2; }\n'
PROJECT = {"CMakeLists.txt": CMAKE, "fees.h": HEADER, "fees.c": FEE}


def generate(repository, out, *more):
    done = run_palm(
        "generate", repository.path, "--base=HEAD~1", "--engine=search", "--step-budget=2000", "--out", out, *more
    )
    assert done.returncode == 0, done.stderr
    return json.loads((out / "report.json").read_text())


def test_code_behind_an_option_gets_tests_that_skip_themselves_without_it(make_repository, tmp_path):
    added = "#ifdef FEES_TAX\nint tax(int amount) { return amount >= 50 ? 7 : 1; }\n#endif\n"
    repository = make_repository(PROJECT, {"fees.c": FEE + added})

    report = generate(repository, tmp_path, "--matrix=auto")

    assert [function["name"] for function in report["functions"]] == ["tax"]
    assert report["tests"]
    assert all("#if defined(FEES_TAX)" in test["text"] for test in report["tests"])
    assert "-DWITH_TAX=ON" in report["run_command"]
    assert {tuple(row["values"]) for row in report["matrix"]} == {("compiler", "build_type", "WITH_TAX")}
    assert {row["outcome"] for row in report["matrix"]} == {"passed"}
    assert "Build matrix" in (tmp_path / "report.md").read_text()
    subprocess.run(["git", "apply", "--check", tmp_path / "tests.patch"], cwd=repository.path, check=True)


def test_a_row_that_the_change_breaks_is_a_finding_and_a_test_that_depends_on_the_row_is_dropped(
    make_repository, tmp_path
):
    matrix = """
        parameters: {os: [linux, windows], WITH_TAX: [ON, OFF], WIDE: [ON, OFF]}
        coverage: {default: 3-way}"""
    limit = "#ifdef WIDE\n#define HIGH_FEE 9\n#else\n#define HIGH_FEE 6\n#endif\n"
    broken = "#if defined(FEES_TAX) && defined(WIDE)\nint rate = undeclared;\n#endif\n"
    base = PROJECT | {".github/palm-matrix.yml": matrix, "fees.h": HEADER + limit}
    head = {"fees.c": FEE.replace("5", "HIGH_FEE + 1"), "fees.h": HEADER + limit + broken}
    repository = make_repository(base, head)

    report = generate(repository, tmp_path)

    outcomes = {tuple(row["values"].values()): row["outcome"] for row in report["matrix"]}
    assert {row: outcome for row, outcome in outcomes.items() if outcome != "not_run"} == {
        ("linux", "ON", "ON"): "does_not_build",
        ("linux", "ON", "OFF"): "passed",
        ("linux", "OFF", "ON"): "tests_dropped",
        ("linux", "OFF", "OFF"): "passed",
    }
    assert len(outcomes) == 8
    finding = report["findings"][0]
    assert (finding["kind"], finding["function"]) == ("broken_build", "WITH_TAX=ON and WIDE=ON")
    assert (finding["path"], finding["line"]) == ("fees.h", 9)
    assert report["tests"]
    assert not any(", 7)" in test["text"] for test in report["tests"])


def test_a_mistake_in_the_matrix_ends_the_run_with_its_line(make_repository, tmp_path):
    repository = make_repository(PROJECT, {"fees.c": FEE + "\n", ".github/palm-matrix.yml": "\nparameter: {}"})

    done = run_palm("generate", repository.path, "--base=HEAD~1", "--out", tmp_path)

    assert done.returncode == ExitCode.BAD_INPUT
    assert ".github/palm-matrix.yml, line 2" in done.stderr
