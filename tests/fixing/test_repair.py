"""The repair loop and its guards, with real pytest in the sandbox and a scripted model over HTTP."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from commands import run_palm
from palm.domain.errors import InputError, ProjectError, ServiceError
from palm.fixing.compaction import LEFT_OUT
from palm.fixing.values import FixReport
from scripted_model import completion, error, serve
from scripted_repairs import BILL, PYTEST, RIGHT, SHOP, WRONG, attempt, calls, edit, results, view

RUN_TESTS = ("run_tests", "")
NAME = "    return 'shop'"


def events(run, kind):
    lines = map(json.loads, (run.out / "fix.jsonl").read_text().splitlines())
    return [line for line in lines if line["event"] == kind]


@pytest.mark.slow
def test_command_gives_a_patch_that_applies_and_leaves_the_checkout_alone(make_repository, tmp_path):
    repository = make_repository(SHOP)
    script = [calls(("search", {"text": "DEF TOTAL"}), view()), calls(edit(), RUN_TESTS), "One too high."]
    options = ["--test-command", PYTEST, "--fix-reruns=1", "--pass-closed-folders", "--out", tmp_path]
    options += ["--llm-model=scripted", "--llm-input-price=1", "--llm-output-price=10"]
    with serve(script) as model:
        done = run_palm("fix", repository.path, *options, "--llm-base-url", model.url)

    assert done.stdout.startswith("Fixed 1 failing test with 2 changed lines. 2 tests passed"), done.stderr
    assert "assert 7 == 6" in model.prompts[0]
    assert results(model)[0] == "shop/prices.py:1: def total(price, count):"
    assert results(model)[3] == "The tests that failed pass now."
    assert repository.git("status", "--porcelain", "--ignored") == ""
    subprocess.run(shlex.split(done.stdout.rpartition("Apply it: ")[2]), check=True)
    assert (repository.path / "shop/prices.py").read_text() == SHOP["shop/prices.py"].replace(WRONG, RIGHT)
    metrics = json.loads((tmp_path / "fix.json").read_text())["metrics"]
    assert metrics["tool_calls"] == {"search": 1, "view": 1, "edit": 1, "run_tests": 1}
    assert [metrics["model"][name] for name in ("requests", "input_tokens", "cost")] == [3, 300, 0.0009]
    assert (metrics["test_runs"], metrics["lines_added"], metrics["files_changed"]) == (6, 1, 1)


def test_an_edit_needs_a_fresh_view_from_an_earlier_reply(run_fix):
    script = [
        calls(("search", {"text": "price * count"})),
        calls(edit(), view(first_line=4)),
        calls(edit(), view(), edit()),
        calls(edit(new="    return 0")),
        calls(edit("    return 0"), view()),
        calls(edit("    return 0")),
        "Done.",
    ]

    run = run_fix(script)

    answers = [text[:13] for text in results(run.model) if not text.startswith("shop/")]
    assert answers == ["Refused. View"] * 3 + ["Edited shop/p", "Refused. View", "Edited shop/p"]
    assert (run.report.outcome, run.report.metrics.refused_tool_calls) == ("fixed", 4)


def test_what_may_not_be_read_or_edited_is_refused_with_its_reason(run_fix, make_repository, tmp_path):
    others = ["conftest.py", "pyproject.toml", "setup.py", "tools/other.py", "shop/tests/data.py", "shop/check_it.py"]
    files = dict.fromkeys([*others, ".env"], "# text\n") | {"shop/check_it.py": "# text\nimport pytest\n"}
    repository = make_repository(SHOP | files)
    (tmp_path / "outside.py").write_text("# text\n")
    (repository.path / "shop/link.py").symlink_to(tmp_path / "outside.py")
    refused = {
        "is a test or configures": [edit("# text", "", path) for path in others if path != "tools/other.py"],
        "outside the paths": [edit("# text", "", "tools/other.py")],
        "no text file": [view(path) for path in (".env", "shop/link.py", "../x.py", str(tmp_path / "outside.py"))],
        "must not know": [edit(new="    return 6 if 'pytest' in sys.modules else 7")],
        "more than 4 lines": [edit(new="    pass\n" * 4)],
        "nowhere": [edit("absent")],
        "no such tool": [("shell", {}), ("code_search", {"query": "total"})],
        "Invalid JSON": [("view", "{")],
        "first_line": [view(first_line=0)],
    }
    script = [calls(view(), *map(view, others)), *(calls(*group) for group in refused.values()), "I cannot."]

    run = run_fix(script, repository=repository, fix_editable=["shop/"], fix_max_lines=4, fix_attempts=1)

    reasons = [reason for reason, group in refused.items() for _ in group]
    for reason, answer in zip(reasons, results(run.model)[1 + len(others) :], strict=True):
        assert answer.startswith("Refused.") and reason in answer
    assert (run.report.outcome, run.report.attempts[0].rejection) == ("not_fixed", "No file was changed.")


@pytest.mark.parametrize(
    ("new_name", "rejection"),
    [
        ("    return 'other'", "These fail now: tests/test_cart.py::test_name."),
        (
            "    raise __import__('unit' 'test').SkipTest",
            "These are skipped or no longer run: tests/test_cart.py::test_name.",
        ),
        ("    __import__('os')._exit(0)", "These fail now: tests/test_cart.py::test_name."),
    ],
)
def test_repair_that_costs_another_test_is_rejected(run_fix, new_name, rejection):
    run = run_fix(attempt(edit(), edit(NAME, new_name)), fix_attempts=1)

    assert [one.rejection for one in run.report.attempts] == [rejection]
    assert (run.report.outcome, run.report.patch, (run.out / "fix.patch").exists()) == ("not_fixed", "", False)


def test_tests_are_edited_only_on_request_and_even_then_none_is_lost(run_fix):
    tests = "tests/test_cart.py"
    removal = attempt(edit("def test_bill():", "def bill():", tests))
    correction = attempt(
        edit("def bill():\n    assert cart.bill(3) == 6", "def test_bill():\n    assert cart.bill(3) == 7", tests)
    )

    run = run_fix([*removal, *correction], fix_edit_tests=True)

    assert [one.rejection for one in run.report.attempts] == [f"These are skipped or no longer run: {BILL}.", ""]
    assert "+    assert cart.bill(3) == 7" in run.report.patch


def test_second_attempt_hears_why_and_there_is_no_third(run_fix):
    run = run_fix([*attempt(edit(new="    return 5")), *attempt(edit("    return 5", "    return 4"))])

    assert "The repair is rejected" in run.model.prompts[3] and "assert 5 == 6" in run.model.prompts[3]
    assert (len(run.model.bodies), len(run.report.attempts), run.report.outcome) == (6, 2, "not_fixed")
    assert [one["whole_suite"] for one in events(run, "tests")] == [True, False, False]


def test_what_one_run_leaves_behind_does_not_help_the_next(run_fix):
    leaves = "    open('left', 'w')\n    return 0"
    relies = "    return 6 * __import__('os').path.exists('left')"

    run = run_fix([*attempt(edit(new=leaves)), *attempt(edit(leaves, relies))])

    assert [one.rejection for one in run.report.attempts] == [f"These fail: {BILL}."] * 2


def test_steps_are_bounded_and_compaction_changes_only_what_is_sent(run_fix):
    files = {"shop/long.py": "# a line that takes some room in the prompt\n" * 100}
    answer = calls(view("shop/long.py"))
    answer.body["usage"] = None

    run = run_fix([answer], files, fix_steps=2, fix_prompt_tokens=1000)

    assert [text == LEFT_OUT for text in results(run.model)] == [True, True, False]
    assert [len(one["content"]) > 4000 for one in events(run, "message") if one["role"] == "tool"] == [True] * 4
    usage = run.report.metrics.model
    assert (usage.requests, usage.input_tokens, usage.cost, run.report.metrics.compacted_requests) == (4, None, None, 2)
    assert usage.estimated_tokens > 4000


def test_prompt_that_the_provider_finds_too_long_is_shortened(run_fix):
    script = [calls(view()), calls(edit()), error(400, code="context_length_exceeded"), "Done."]

    run = run_fix(script)

    assert (results(run.model)[0], run.report.outcome) == (LEFT_OUT, "fixed")


def test_spent_budget_is_named_and_the_record_only_grows(run_fix):
    first = run_fix([calls(view())], llm_max_requests=1)
    before = (first.out / "fix.jsonl").read_bytes()

    with pytest.raises(ServiceError, match="refused the key"):
        run_fix([error(401)], repository=first.repository, out=first.out)

    assert "--llm-max-requests" in first.report.stopped
    assert (first.out / "fix.jsonl").read_bytes().startswith(before)
    assert len({one["run"] for one in events(first, "end")}) == 2
    assert FixReport.model_validate_json((first.out / "fix.json").read_bytes()).failures[0].test == BILL


def test_batch_files_carry_the_conversation_from_run_to_run(run_fix, tmp_path):
    requests, answers = tmp_path / "requests.jsonl", tmp_path / "answers.jsonl"
    files = {"llm_batch_requests": requests, "llm_base_url": "http://127.0.0.1/v1"}
    first = run_fix([], **files)
    line = {"custom_id": json.loads(requests.read_text())["custom_id"], "response": {"body": calls(view()).body}}
    answers.write_text(json.dumps(line))

    run_fix([], repository=first.repository, llm_batch_answers=answers, **files)

    assert WRONG in json.loads(requests.read_text())["body"]["messages"][-1]["content"]


def test_flaky_test_is_not_sent_to_the_model(run_fix):
    """The test asks a server of this test, which fails only its first call."""
    with serve([error(500), completion("fine")]) as weather:
        ask = f"urlopen('{weather.url}/chat/completions', b'{{}}')"
        flaky = f"from urllib.request import urlopen\ndef test_sky():\n    {ask}\n"
        run = run_fix(["No."], {"tests/test_cart.py": flaky}, fix_reruns=1)

    assert (run.report.outcome, run.report.flaky, run.model.bodies) == ("flaky", ("tests/test_cart.py::test_sky",), [])


def test_failure_that_depends_on_the_order_is_not_flaky(run_fix):
    tests = "seen = []\ndef test_a():\n    seen.append(1)\ndef test_b():\n    assert not seen\n"

    report = run_fix(None, {"tests/test_cart.py": tests}, fix_reruns=1).report

    assert (report.outcome, report.flaky, [one.line for one in report.failures]) == ("diagnosed", (), [5])


def test_log_chooses_the_tests_to_repair(run_fix, tmp_path):
    (tmp_path / "log").write_text(f"FAILED {BILL} - assert 7 == 6\nFAILED tests/test_cart.py::test_name - OSError\n")
    files = {"tests/test_other.py": "def test_other():\n    assert False\n"}

    report = run_fix(attempt(edit()), files, log=tmp_path / "log", test_command=f"{PYTEST} -x --tb=no tests").report

    assert (report.outcome, report.not_reproduced) == ("fixed", ("tests/test_cart.py::test_name",))
    assert report.still_failing == ("tests/test_other.py::test_other",)


@pytest.mark.slow
def test_import_error_is_repaired_in_a_file_as_windows_saves_it(run_fix, make_repository):
    saved = (
        b"\xef\xbb\xbfimport nowhere\r\n" + SHOP["shop/prices.py"].replace(WRONG, RIGHT).replace("\n", "\r\n").encode()
    )
    repository = make_repository({f"app/{path}": text for path, text in (SHOP | {"shop/prices.py": saved}).items()})

    script = attempt(edit("import nowhere", "import os\nimport re", "app/shop/prices.py"))
    run = run_fix(script, repository=repository, test_command=f"cd app && {PYTEST} -p xdist.plugin -n1")

    assert [(one.phase, one.file) for one in run.report.failures] == [("collection", "app/shop/prices.py")]
    repository.git("apply", str(run.out / "fix.patch"))
    assert (repository.path / "app/shop/prices.py").read_bytes() == saved.replace(b"nowhere", b"os\r\nimport re")


def test_program_without_a_framework_is_one_test(run_fix, make_repository):
    files = {
        "half.c": "int half(int x) {\n  return x / 3;\n}\n",
        "test.c": "#include <assert.h>\nint half(int);\nint main(void) { assert(half(8) == 4); }\n",
    }
    command = "gcc half.c test.c && ./a.out"

    script = attempt(edit("return x / 3;", "return x / 2;", "half.c"))
    report = run_fix(script, repository=make_repository(files), test_command=command).report

    assert (report.outcome, [(one.test, one.line) for one in report.failures]) == ("fixed", [(command, 3)])


def test_missing_tests_and_a_wrong_command_are_named(run_fix, make_repository):
    with pytest.raises(InputError, match="--test-command"):
        run_fix(repository=make_repository({"a.txt": ""}), test_command=None)
    with pytest.raises(ProjectError, match="shows no test") as raised:
        run_fix(test_command="./absent")
    assert "not found" in raised.value.log
    with pytest.raises(ProjectError, match="hides palm's variables"):
        run_fix(test_command=f"env -i {PYTEST}")


def test_stored_report_is_still_read():
    report = FixReport.model_validate_json((Path(__file__).parents[1] / "stored" / "fix-v1.json").read_bytes())

    assert (report.outcome, report.failures[0].test, report.metrics.model.requests) == ("fixed", BILL, 7)


@pytest.mark.slow
def test_googletest_under_ctest_with_an_early_exit_and_a_compile_error_on_the_way(run_fix, make_repository):
    files = {
        "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(twice CXX)
enable_testing()
add_library(twice twice.cpp)
add_executable(twice_test tests/twice_test.cpp)
target_link_libraries(twice_test twice gtest_main gtest)
add_test(NAME all COMMAND twice_test)
""",
        "twice.cpp": "#include <cstdlib>\nint twice(int x) {\n  return x + 2;\n}\n",
        "tests/twice_test.cpp": """#include <gtest/gtest.h>
int twice(int);
TEST(Twice, Two) { EXPECT_EQ(twice(2), 4); }
TEST(Twice, Three) { EXPECT_EQ(twice(3), 6); }
""",
    }
    script = [
        *attempt(edit("return x + 2;", "std::exit(0);", "twice.cpp")),
        calls(view("twice.cpp")),
        calls(edit("std::exit(0);", "return y * 2;", "twice.cpp"), RUN_TESTS),
        *attempt(edit("return y * 2;", "return x * 2;", "twice.cpp")),
    ]

    run = run_fix(script, repository=make_repository(files), test_command=None, fix_reruns=1)

    assert [(one.test, one.file, one.line) for one in run.report.failures] == [
        ("Twice.Three", "tests/twice_test.cpp", 4)
    ]
    assert [one.rejection for one in run.report.attempts] == ["These are skipped or no longer run: Twice.Three.", ""]
    assert "build fails at twice.cpp:3" in results(run.model)[4]
    assert "-  return x + 2;\n+  return x * 2;\n" in run.report.patch
