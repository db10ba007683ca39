"""The matrix stage with given tests, so that no engine decides what is tried."""

import pytest

from palm.analysis import find_scope
from palm.change import copy_head, find_change
from palm.domain.candidate import Candidate, Include
from palm.domain.report import Report
from palm.domain.verdict import KeptTest, Selection
from palm.pipeline.matrix import MatrixStage
from palm.pipeline.mishaps import Mishaps
from palm.project import load_project

CMAKE = """cmake_minimum_required(VERSION 3.16)
project(fees C)
add_library(fees fees.c)
if(TAX)
  target_compile_definitions(fees PRIVATE TAX)
endif()
if(BROKEN)
  target_compile_definitions(fees PRIVATE BROKEN)
endif()
"""
MATRIX = "parameters: {TAX: [ON], BROKEN: [ON, OFF]}"
FEE = "int fee(void) {\n#ifdef TAX\n  return 3;\n#endif\n  return 2;\n}\n"
BASE = {"CMakeLists.txt": CMAKE, ".github/palm-matrix.yml": MATRIX, "fees.h": "int fee(void);\n", "fees.c": FEE}


@pytest.mark.slow
def test_a_broken_row_is_a_finding_and_a_test_that_depends_on_a_macro_is_guarded(make_bench, make_repository, tmp_path):
    edited = FEE.replace("2", "1") + "#ifdef BROKEN\nint rate = undeclared;\n#endif\n"
    repository, bench = make_repository(BASE, {"fees.c": edited}), make_bench(base="HEAD~1")
    change = find_change(repository.path, bench.settings)
    root = copy_head(bench, change)

    def load(bench, change, root):
        return load_project(bench, root, change.project_folder)

    stage, head = MatrixStage(bench, change, root, load, Mishaps(bench.progress, tmp_path)), load(bench, change, root)
    scope = find_scope(bench, change, head, None)
    common = {"function": "fee", "suite": "Fee", "engine": "search"}
    common["includes"] = (Include(spelling="fees.h", extern_c=True),)
    tests = [
        Candidate(name="IsOne", body="EXPECT_EQ(fee(), 1);", **common),
        Candidate(name="IsPositive", body="EXPECT_GT(fee(), 0);", **common),
    ]

    stage.build_rows(head, scope)
    dropped = stage.vet(head, scope.subjects, tests)

    selection = stage.guard(Selection(tests=tuple(KeptTest.model_construct(candidate=test) for test in tests)))
    report = stage.add_to(Report(head_commit=change.head_commit))
    assert not (tmp_path / "errors.log").exists(), (tmp_path / "errors.log").read_text()
    assert dropped == set()
    assert [kept.candidate.body.partition("\n")[0] for kept in selection.tests] == ["#if !defined(TAX)", tests[1].body]
    assert [row.outcome for row in report.matrix] == ["does_not_build", "passed"]
    assert [(one.function, one.path, one.line) for one in report.findings] == [("BROKEN=ON", "fees.c", 8)]
