"""Each kind of evidence can decide which file comes first."""

import json

import pytest

from commands import run_palm
from palm.domain.failure import Frame
from palm.fixing.imports import ImportGraph
from palm.fixing.ranking import Evidence, rank
from palm.fixing.values import FailedTest
from scripted_repairs import SHOP

SOURCES = {"app/a.py": "", "app/b.py": "", "app/z.py": "def compute_interest():\n    pass\n"}
IMPORTS = "from app import a, b, z\n"


def first(test="test_it", body="pass", imports=IMPORTS, frames=(), **evidence):
    sources = SOURCES | {"tests/test_x.py": f"{imports}def {test}():\n    {body}\n"}
    frames = [Frame(function="", path=path, line=1) for path in frames]
    failure = FailedTest(test=f"tests/test_x.py::{test}", exception="E", stage="assertion", summary="", frames=frames)
    return rank([failure], sources, Evidence(**evidence))[0].path


@pytest.mark.parametrize(
    "clue",
    [
        {"frames": ["tests/test_x.py", "app/z.py", "app/b.py"]},
        {"imports": "import app.z\n"},
        {"body": "z.compute_interest()"},
        {"test": "test_interest_grows"},
        {"changed": ["app/z.py", "tests/test_x.py"]},
        {"executed": {"app/a.py": 0.3, "app/z.py": 1}},
        {"similar": {"": ["tests/test_x.py", "app/z.py", "app/a.py"]}},
    ],
)
def test_clue_lifts_the_last_file_to_the_top(clue):
    assert (first(), first(**clue)) == ("app/a.py", "app/z.py")


def test_imports_lead_through_packages_and_headers():
    graph = ImportGraph(
        {
            "t.py": "import pkg",
            "src/pkg/__init__.py": "from .inner import deep",
            "src/pkg/inner/deep.py": "from .. import top\nfrom ..broken import x",
            "src/pkg/top.py": "",
            "src/pkg/broken.py": "def (",
            "t.cpp": '#include "../include/box.h"\n#include <vector>',
            "include/box.h": "",
            "src/box.cpp": "#include <lid.h>",
            "include/lid.h": "",
        }
    )

    assert sorted(graph.reached_from("t.py").values()) == [1, 2, 3, 3]
    assert graph.reached_from("t.cpp") == {"include/box.h": 1, "src/box.cpp": 1, "include/lid.h": 2}


def test_code_that_passing_tests_run_too_is_less_suspect(run_fix):
    tests = SHOP["tests/test_cart.py"].replace(
        "assert cart.bill(3) == 6", "assert prices.total(2, 3) == 7 + label.of()"
    )
    tests = "from shop import label\n" + tests.replace('prices.name() == "shop"', "prices.total(0, 0)")

    report = run_fix(None, {"tests/test_cart.py": tests, "shop/label.py": "def of():\n    return 1\n"}).report

    assert (report.executed["shop/label.py"], report.executed["shop/prices.py"]) == (1, 0.707)
    assert "shop/cart.py" not in report.executed


def test_saved_log_is_ranked_with_the_diff_and_a_coverage_report(make_repository, tmp_path):
    repository = make_repository(SHOP)
    repository.write({"shop/prices.py": "# edited\n"})
    (tmp_path / "log").write_text("FAILED tests/test_cart.py::test_bill - assert 7 == 6\n")
    (tmp_path / "lcov").write_text("SF:/ci/shop/prices.py\nDA:2,1\nSF:/ci/shop/cart.py\nDA:2,0\n")

    done = run_palm(
        "fix", "--log", tmp_path / "log", "--coverage-file", tmp_path / "lcov", "--json", cwd=repository.path
    )

    best, other = json.loads(done.stdout)["suspects"]
    assert best["path"] == "shop/prices.py"
    assert set(best["reasons"]) - set(other["reasons"]) == {"it differs from the base", "the failing tests run it"}
