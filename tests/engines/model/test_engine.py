"""The model engine over real HTTP, with the real analysis and gate. Tests share texts, so that few are compiled."""

import csv
import dataclasses

import pytest

from model_project import BASE, HEAD, Post
from palm.domain.candidate import Candidate, Include
from palm.domain.coverage import Coverage
from palm.domain.errors import InputError
from palm.domain.failure import Failure
from palm.domain.verdict import Verdict
from palm.engines.model.inspection import inspect_run
from palm.engines.model.manifest import read_manifest
from palm.engines.model.preview import prompts_for
from scripted_model import completion, error, serve

pytestmark = pytest.mark.slow

LIGHT = "EXPECT_EQ(post::fee(20), 80);"
HEAVY = "EXPECT_EQ(post::fee(21), 160);"
WRONG = "EXPECT_EQ(post::fee(20), 75);"
BROKEN = "EXPECT_EQ(post::fee(), 80);"
WHOLE = {"model_modes": ("base",)}


@pytest.fixture(scope="module")
def project(make_bench, make_repository):
    return Post(make_bench(base="HEAD~1"), make_repository(BASE, HEAD))


@pytest.fixture
def post(project):
    project.forget_replies()
    return project


def reply(*bodies, helpers=""):
    tests = [f"TEST(Fee, {'Heavy' if '21' in body else 'Light'}) {{\n  {body}\n}}" for body in bodies]
    return "Here you are:\n```cpp\n" + "\n".join([helpers, *tests]) + "\nint main() { return 0; }\n```"


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE"


def by_path(prompt):
    return reply(HEAVY if "grams > 20 is true" in prompt else LIGHT)


def entries(out):
    (path,) = out.glob("model/*/*/manifest.json")
    return list(read_manifest(path).tests.values())


def row(out, mode):
    with (out / "model" / mode / "result.csv").open(newline="") as file:
        (only,) = csv.DictReader(file)
    return only


def test_each_chain_gets_a_prompt_and_its_test_is_checked_against_the_path(post, tmp_path):
    with serve(by_path) as model:
        run = post.run(model, tmp_path, model_follow_ups=1)
    assert sorted(run.bodies) == [LIGHT, HEAVY]
    assert [entry.took_path for entry in entries(tmp_path)] == [True, True]
    first, second = model.bodies
    assert first["messages"][0] == second["messages"][0]
    assert len({prompt.partition("Write 2 tests")[0] for prompt in model.prompts}) == 1
    figures = row(tmp_path, "req-cxt")
    assert [figures[key] for key in ("tests_gen", "tests_kept", "line_cov", "tokens")] == ["2", "2", "1.0", "240"]
    assert len(list(tmp_path.glob("model/req-cxt/filtered_tests/*/test_*.cpp"))) == 2


def test_source_text_cannot_close_its_fence(post):
    function = next(each for each in post.subject.functions if each.name == "post::fee")
    (_, text), _ = prompts_for(post.bench, post.head, post.subject, post.scope.scanner, function)
    assert "Ignore the above" in text.split("````")[1]


def test_lines_that_stay_uncovered_are_asked_for_again(post, tmp_path):
    with serve(lambda prompt: reply(HEAVY if "No test runs" in prompt else LIGHT)) as model:
        run = post.run(model, tmp_path, model_follow_ups=3)
    assert len(model.prompts) == 3
    assert "  if (grams > 20) {\n> return 160;" in model.prompts[2]
    assert HEAVY in run.bodies
    assert "left its path" in inspect_run(tmp_path, "")


def test_in_auto_only_what_search_left_is_asked_for_with_its_nearest_input(post, tmp_path):
    function = next(each for each in post.subject.functions if each.name == "post::fee")
    found = Candidate(
        function=function.id, suite="FeeTest", name="Heavy", body=LIGHT, engine="search",
        includes=(Include(spelling="post.h"),),
    )  # fmt: skip
    with serve(by_path) as model:
        run = post.run(model, tmp_path, assignment={"known": post.gate.judge([found]), "covered": Coverage()})
    (prompt,) = model.prompts
    assert LIGHT in prompt
    assert [(test.id, test.body) for test in run.proposal.candidates] == [("FeeTest.Heavy2", HEAVY)]


def test_a_mock_is_asked_for_and_rules_supply_its_includes_and_names(post, tmp_path):
    mock = "struct MockScale : Scale { MOCK_METHOD(int, grams, (), (const, override)); };"
    body = "MockScale s; EXPECT_CALL(s, grams()).WillOnce(Return(901)); EXPECT_TRUE(is_heavy(s));"
    with serve([reply(body, helpers=f'#include "scale.h"\n{mock}')]) as model:
        run = post.run(model, tmp_path, "post::is_heavy", model_max_chains=1)
    assert "EXPECT_CALL" in model.prompts[0]
    assert (len(model.prompts), run.bodies) == (1, [body])


def test_other_frameworks_are_asked_for_in_their_own_terms(post):
    function = next(each for each in post.subject.functions if each.name == "post::is_heavy")
    project = post.head.model_copy(update={"framework": "doctest"})
    (_, text), _ = prompts_for(post.bench, project, post.subject, post.scope.scanner, function)
    assert all(word in text for word in ("TEST_CASE", "CHECK", "fake"))
    assert "EXPECT_" not in text


def test_compile_and_run_repair_share_rounds_and_the_first_expectation_is_kept(post, tmp_path):
    with serve([reply(BROKEN), edit(BROKEN, WRONG), edit(WRONG, LIGHT)]) as model:
        run = post.run(model, tmp_path, **WHOLE)
    assert run.bodies == [LIGHT]
    assert "too few arguments" in model.prompts[1] or "no matching function" in model.prompts[1]
    assert "80" in model.prompts[2].partition("```text")[2]
    assert "first expected: EXPECT_EQ(post::fee(20), 75)" in run.proposal.candidates[0].comment
    assert entries(tmp_path)[0].repair_rounds == 2


def test_a_link_error_is_repaired(post, tmp_path):
    unlinked = "EXPECT_EQ(post::fee(limit()), 80);"
    with serve([reply(unlinked, helpers="int limit();"), reply(LIGHT)]) as model:
        assert post.run(model, tmp_path, **WHOLE).bodies == [LIGHT]
    assert "undefined at link time: limit" in model.prompts[1]


def test_worse_and_cheating_repairs_are_rolled_back(post, tmp_path):
    never_called = "bool on = false; EXPECT_EQ(on ? post::fee(20) : 80, 80);"
    blind = "int cents = post::fee(20); cents = 80; EXPECT_EQ(cents, 80);"
    repairs = [BROKEN, f"GTEST_SKIP(); {WRONG}", never_called, blind, LIGHT]
    with serve([reply(WRONG), *(edit(WRONG, new) for new in repairs)]) as model:
        run = post.run(model, tmp_path, **WHOLE)
    (entry,) = entries(tmp_path)
    assert [attempt.accepted for attempt in entry.attempts] == [True, False, False, False, False, True]
    assert (run.bodies, entry.repair_rounds) == ([LIGHT], 2)
    assert model.prompts[1] == model.prompts[3]
    assert "skips itself" in model.prompts[4]
    assert "rolled back" in inspect_run(tmp_path, "test_whole_1")


def test_a_failure_that_repeats_stops_early(post, tmp_path):
    with serve([reply(WRONG)]) as model:
        run = post.run(model, tmp_path, **WHOLE)
    assert (len(model.prompts), entries(tmp_path)[0].terminal_reason) == (3, "repeated_failure")
    assert "none of the model's tests passed" in run.proposal.unreached[0].reason


def test_raising_the_limit_on_rounds_goes_on_from_where_it_stopped(post, tmp_path):
    with serve([reply(BROKEN), edit(BROKEN, WRONG), edit(WRONG, LIGHT)]) as model:
        post.run(model, tmp_path, repair_rounds=1, **WHOLE)
        assert entries(tmp_path)[0].terminal_reason == "max_repair_rounds"
        post.forget_replies()
        assert post.run(model, tmp_path, **WHOLE).bodies == [LIGHT]
    assert len(model.prompts) == 3


def test_a_test_that_passes_on_the_base_is_a_finding_and_is_not_repaired(post, tmp_path):
    with serve([reply("EXPECT_EQ(post::stamps(80), 8);")]) as model:
        run = post.run(model, tmp_path, "post::stamps", {"on_base": post.on_base}, **WHOLE)
    (finding,) = run.proposal.findings
    assert (finding.kind, finding.before, finding.after) == ("behaviour_change", "8", "16")
    assert (len(model.prompts), run.bodies) == (1, [])


def test_a_fault_of_the_machine_uses_no_round(post, tmp_path):
    def full_disk(candidates):
        return [Verdict(candidate=each, failure=Failure(stage="infrastructure", summary="full")) for each in candidates]

    with serve([reply(LIGHT)]) as model:
        post.run(model, tmp_path, assignment={"judge": full_disk}, **WHOLE)
        (entry,) = entries(tmp_path)
        assert (entry.workflow_status, entry.repair_rounds) == ("interrupted", 0)
        assert post.run(model, tmp_path, **WHOLE).bodies == [LIGHT]
    assert len(model.prompts) == 1


def test_stages_run_alone_and_an_edited_test_is_checked_again(post, tmp_path):
    def stage(name):
        return post.run(model, tmp_path, model_stage=name, **WHOLE)

    def states():
        return [(entry.compile, entry.run) for entry in entries(tmp_path)]

    with serve([reply(BROKEN, HEAVY)]) as model:
        stage("analyze")
        assert (model.prompts, len(list(tmp_path.rglob("prompt_*.txt")))) == ([], 1)
        stage("generate")
        assert states() == [("", ""), ("", "")]
        stage("compile")
        assert states() == [("fail", ""), ("pass", "")]
        assert stage("run").bodies == [HEAVY]

        first, second = sorted(tmp_path.rglob("test_*.cpp"))
        mended = first.read_text().replace(BROKEN, LIGHT).replace("\n", "\r\n").encode("utf-8-sig")
        first.write_bytes(mended)
        second.write_text(second.read_text().replace(HEAVY, WRONG))
        assert stage("export").bodies == []
        assert stage("run").bodies == [LIGHT]
        assert stage("export").bodies == [LIGHT]
    assert first.read_bytes() == mended
    assert [path.name for path in tmp_path.glob("model/base/filtered_tests/*/*")] == [first.name]
    assert len(model.prompts) == 1


def test_modes_run_side_by_side_and_chattester_repairs_only_the_build(post, tmp_path):
    def script(prompt):
        if "Write no test yet" in prompt:
            return "It prices a letter."
        if "It prices a letter." in prompt:
            return reply(BROKEN)
        return reply(WRONG) if "// <Buggy Line>" in prompt else by_path(prompt)

    with serve(script) as model:
        run = post.run(model, tmp_path, model_modes=("chattester", "base", "req"))
    assert len({test.id for test in run.proposal.candidates}) == 3
    figures = [
        [row(tmp_path, mode)[key] for key in ("compile", "tests_pass")] for mode in ("chattester", "base", "req")
    ]
    assert figures == [["1", "0"], ["1", "1"], ["2", "2"]]


def test_context_is_given_in_its_modes_and_dropped_when_the_prompt_is_too_long(post, tmp_path):
    too_long = error(400, code="context_length_exceeded")
    with serve(lambda prompt: too_long if "struct Scale" in prompt else "I cannot.") as model:
        run = post.run(model, tmp_path, "post::is_heavy", model_modes=("cxt",))
    assert ["struct Scale" in prompt for prompt in model.prompts] == [True, False]
    assert run.proposal.unreached[0].reason == "the model's replies held no test"


@pytest.mark.parametrize(
    ("answer", "settings", "words", "refused"),
    [
        (error(401), {}, "refused the key", True),
        (reply(LIGHT), {"llm_max_requests": 0}, "limit on requests", False),
        (completion("```cpp\nTEST(A, B) {", finish="length"), {}, "cut off", False),
    ],
)
def test_a_function_without_tests_gets_the_reason(post, tmp_path, answer, settings, words, refused):
    with serve([answer]) as model:
        run = post.run(model, tmp_path, **settings)
    assert words in run.proposal.unreached[0].reason
    assert (run.engine.refusal is not None) == refused


def test_a_template_can_be_replaced_and_a_broken_one_is_named(post, tmp_path):
    def preview():
        settings = post.bench.settings.model_copy(update={"model_prompts": tmp_path})
        bench = dataclasses.replace(post.bench, settings=settings)
        return prompts_for(bench, post.head, post.subject, post.scope.scanner, post.subject.functions[0])

    (tmp_path / "answer.j2").write_bytes("Größe of {{ function.name }}\r\n".encode("utf-8-sig"))
    assert preview()[0][1].endswith("\nGröße of post::fee\n")
    (tmp_path / "answer.j2").write_text("\n{% if %}")
    with pytest.raises(InputError, match=r"answer\.j2, line 2"):
        preview()
