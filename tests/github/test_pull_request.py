"""From a push to a pull request to palm's one comment."""

import time

import pytest

from palm.delivery.report import read_report
from palm.domain.errors import ExitCode, ProjectError
from palm.domain.finding import Finding
from palm.github.markers import marker_of
from repositories import Repository

NOTHING = {"tests": (), "findings": ()}
OLD_OVERFLOW = Finding(
    kind="crash",
    function="insert_at",
    path="src/list.c",
    line=4,
    reproducer="parse(TRIGGER);",
    before="heap-buffer-overflow",
    after="heap-buffer-overflow",
    base_crashes_too=True,
    memory_error=True,
)


def test_results_reach_the_comment_the_summary_the_outputs_and_an_annotation(hub, workflow, pull):
    job = workflow.pull_request(pull)

    (comment,) = hub.said_by_palm(pull)
    assert "**palm: 2 tests for 2 changed functions.**" in comment
    assert f"/blob/{hub.head_of(pull)}/src/list.c#L4" in comment
    assert comment.endswith("Reply `/palm apply` to commit the tests to this branch.\n")
    assert job.summary.startswith("**palm: 2 tests")
    assert (job.status, job.outputs["tests"], job.outputs["findings"]) == (0, "2", "1")
    assert read_report(workflow.last_job / "workspace" / job.outputs["report"]).head_commit == hub.head_of(pull)
    (annotation,) = job.commands
    assert annotation.startswith("::warning title=palm,file=src/list.c,line=4::insert_at behaves differently")


def test_next_push_updates_the_same_comment_behind_pages_of_others_and_a_forged_marker(hub, workflow, pull, push):
    hub.say(pull, '<!-- palm v1 {"kind":"result","head":"x","run":1,"digest":""} -->', "contributor")
    for _ in range(120):
        hub.say(pull, "Looks good.", "maintainer")
    first = workflow.pull_request(pull)
    commit = push(pull)

    second = workflow.pull_request(pull)

    (comment,) = hub.said_by_palm(pull)
    assert marker_of(comment).head == commit
    assert first.outputs["comment_url"] == second.outputs["comment_url"]


def test_nothing_to_say_adds_no_comment_but_corrects_an_old_one(hub, workflow, pipeline, pull, push):
    pipeline.fields = NOTHING
    workflow.pull_request(pull)
    assert hub.said_by_palm(pull) == []

    pipeline.fields = {}
    workflow.pull_request(pull)
    pipeline.fields = NOTHING
    push(pull)
    workflow.pull_request(pull)

    (comment,) = hub.said_by_palm(pull)
    assert "no new tests" in comment
    assert "/palm apply" not in comment


def test_merge_base_is_found_far_behind_a_busy_base_branch(hub, author, workflow, pipeline, pull):
    fork_point = hub.git("rev-parse", "main")
    tip = fork_point
    for number in range(70):
        tip = hub.git("commit-tree", "main^{tree}", "-p", tip, "-m", str(number))
    hub.git("update-ref", "refs/heads/main", tip)

    workflow.pull_request(pull)

    assert pipeline.calls[0].base == fork_point


def test_submodule_comes_from_the_jobs_checkout(hub, author, workflow, pipeline, pull, tmp_path):
    library = Repository.create(tmp_path / "library")
    library.commit({"lib.h": "int lib();\n"})
    author.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "vendor/lib")
    author.commit({})
    hub.push(author, "feature")
    checkout = ("-c", "protocol.file.allow=always", "clone", "-q", "--recurse-submodules", str(author.path))
    workflow.prepare = lambda job: author.git(*checkout, str(job / "workspace"))
    seen = []
    pipeline.meanwhile = lambda project: seen.append((project / "vendor/lib/lib.h").read_text())

    workflow.pull_request(pull)

    assert seen == ["int lib();\n"]


@pytest.mark.parametrize("fields", [{"draft": True}, {"labels": ["palm:skip"]}, {"state": "closed"}])
def test_drafts_labelled_and_closed_pull_requests_are_left_alone(hub, workflow, pipeline, pull, fields):
    hub.pulls[pull].update(fields)

    assert "Skipped" in workflow.pull_request(pull).log
    assert pipeline.calls == []


def test_run_overtaken_by_a_push_posts_nothing(hub, workflow, pipeline, pull, push):
    pipeline.meanwhile = lambda _: push(pull)

    job = workflow.pull_request(pull)

    assert hub.said_by_palm(pull) == []
    assert "The branch moved" in job.commands[-1]


def test_older_run_of_the_same_commit_leaves_the_newer_result(hub, workflow, pull):
    newer = workflow.pull_request(pull)

    workflow.pull_request(pull, run=newer.run - 1)

    assert [marker_of(comment).run for comment in hub.said_by_palm(pull)] == [newer.run]


def test_two_runs_that_comment_at_once_leave_one_comment(hub, workflow, pull):
    create = hub._issues_create_comment

    def after_a_rival(issue_number, body):
        hub.say(pull, '<!-- palm v1 {"kind":"result","head":"x","run":1,"digest":""} -->', hub.login)
        return create(issue_number, body)

    hub._issues_create_comment = after_a_rival
    job = workflow.pull_request(pull)

    assert [marker_of(comment).run for comment in hub.said_by_palm(pull)] == [job.run]


@pytest.mark.parametrize("took_effect", [True, False])
def test_gateway_error_on_posting_leaves_exactly_one_comment(hub, workflow, pull, took_effect):
    hub.fail("issues/create-comment", 502, after=took_effect)
    hub.fail("git/fetch", 502)

    workflow.pull_request(pull)

    assert len(hub.said_by_palm(pull)) == 1
    assert hub.requests.count("issues/create-comment") == (1 if took_effect else 2)


@pytest.mark.parametrize(
    ("status", "message", "headers", "seconds"),
    [
        (429, "Too many", {"Retry-After": "7"}, 7),
        (429, "Too many", {}, 60),
        (403, "You have exceeded a secondary rate limit", {}, 60),
    ],
)
def test_rate_limit_is_waited_out(hub, workflow, waits, pull, status, message, headers, seconds):
    hub.fail("issues/create-comment", status, message, headers=headers)

    workflow.pull_request(pull)

    assert (waits, len(hub.said_by_palm(pull))) == ([seconds], 1)


def test_long_rate_limit_is_reported_and_not_slept(hub, workflow, waits, pull):
    headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 1800)}
    hub.fail("issues/create-comment", 403, "API rate limit exceeded", headers=headers)

    assert "again in 30 minutes" in workflow.pull_request(pull).commands[0]
    assert waits == []


def test_missing_permission_names_the_setting_and_keeps_the_results(hub, workflow, pull):
    workflow.permissions["pull-requests"] = "read"

    job = workflow.pull_request(pull)

    assert job.status == 0
    assert "Add `pull-requests: write` under `permissions:`" in job.commands[0]
    assert job.summary.startswith("**palm: 2 tests")
    assert len(hub.artifacts) == 1


def test_report_too_long_for_a_comment_points_to_the_artifact(hub, workflow, pipeline, pull, stored_report):
    pipeline.fields = {"tests": stored_report.tests * 500}

    job = workflow.pull_request(pull)

    (comment,) = hub.said_by_palm(pull)
    assert f"[the run's artifact]({hub.url}/upstream/project/actions/runs/{job.run})" in comment


@pytest.mark.parametrize(
    ("error", "fail_on", "status", "start"),
    [
        (ProjectError("It does not build.", "Mend it.", "::set-output name=x::y"), "", 0, "::warning title=palm::It"),
        (ProjectError("It does not build.", "Mend it."), "error", ExitCode.PROJECT, "::error title=palm::It"),
        (ZeroDivisionError(), "", 0, "::warning title=palm::palm failed unexpectedly"),
    ],
)
def test_own_failure_is_a_warning_unless_asked_otherwise(workflow, pipeline, pull, error, fail_on, status, start):
    def fail(_):
        print("##[error]from the build\n::add-mask::palm")
        raise error

    pipeline.meanwhile, workflow.inputs = fail, {"fail_on": fail_on}

    job = workflow.pull_request(pull)

    (command,) = job.commands
    assert command.startswith(start)
    assert job.status == status


def test_finding_fails_the_check_on_request_and_is_still_posted(hub, workflow, pull):
    workflow.inputs = {"fail_on": "findings"}

    assert workflow.pull_request(pull).status == ExitCode.FINDINGS
    assert len(hub.said_by_palm(pull)) == 1


def test_annotation_escapes_the_projects_text(workflow, pipeline, pull):
    fields = {"memory_error": False, "path": "a,b:c.c", "reproducer": "100%\n::error::x"}
    pipeline.fields = {"findings": (OLD_OVERFLOW.model_copy(update=fields),)}

    (command,) = workflow.pull_request(pull).commands

    assert "file=a%2Cb%3Ac.c," in command
    assert "100%25%0A:: error::x" in command


@pytest.mark.parametrize(("private", "choice", "shown"), [(False, "", False), (True, "", True), (False, "show", True)])
def test_memory_error_in_a_public_base_is_withheld_everywhere(hub, workflow, pipeline, pull, private, choice, shown):
    hub.private, workflow.inputs, pipeline.fields = private, {"memory_errors": choice}, {"findings": (OLD_OVERFLOW,)}

    job = workflow.pull_request(pull)

    files = "".join(file.read_text() for file in workflow.last_job.glob("workspace/palm-out/*"))
    assert ["TRIGGER" in text for text in (*hub.said_by_palm(pull), job.log, job.summary, files)] == [shown] * 4
    assert pipeline.calls[0].memory_errors == ("show" if shown else "withhold")


def test_budgets_and_permissions_come_from_the_base_branch_only(hub, author, workflow, pipeline, pull, push):
    author.git("checkout", "-q", "HEAD~1")
    author.commit({".github/palm.yml": "time_budget: 60\n"})
    hub.push(author, "main")
    push(pull, {".github/palm.yml": "time_budget: 9999\npackages: curl\nseed: 5\n"})

    workflow.pull_request(pull)

    (settings,) = pipeline.calls
    assert (settings.time_budget, settings.packages, settings.seed, settings.github_token) == (60, "", 5, None)


@pytest.mark.parametrize("name", ["-oDebug=1", "./evil.deb", "evil.deb", "git-", "a;b", "zlib1g=1", "$(id)"])
def test_only_package_names_reach_the_installer(workflow, pipeline, pull, name):
    workflow.inputs = {"packages": f"zlib1g-dev {name}"}

    assert "is not a package's name" in workflow.pull_request(pull).commands[0]
    assert pipeline.calls == []


def test_project_folder_cannot_leave_the_repository(workflow, pipeline, pull, push):
    push(pull, {".github/palm.yml": "project_folder: ..\n"})

    assert "is not a folder of this repository" in workflow.pull_request(pull).commands[0]


def test_link_in_place_of_the_results_folder_is_not_followed(workflow, pull, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    workflow.prepare = lambda job: (job / "workspace" / "palm-out").symlink_to(tmp_path / "elsewhere")

    workflow.pull_request(pull)

    assert not any((tmp_path / "elsewhere").iterdir())
    assert (workflow.last_job / "workspace" / "palm-out" / "tests.patch").exists()


@pytest.mark.parametrize(("login", "inputs"), [("maintainer", {}), ("app[bot]", {"bot_login": "app[bot]"})])
def test_comment_is_found_again_under_another_token(hub, workflow, pull, login, inputs):
    hub.login, workflow.inputs = login, inputs

    workflow.pull_request(pull)
    workflow.pull_request(pull)

    assert len(hub.said_by_palm(pull)) == 1


def test_app_token_without_its_login_gets_the_input_to_set(hub, workflow, pull):
    hub.login = "app[bot]"

    assert "`bot_login: app[bot]`" in workflow.pull_request(pull).commands[0]


def test_dispatch_runs_a_named_pull_request_or_else_the_commit(hub, author, workflow, pipeline, pull):
    workflow.dispatch(pull_request=str(pull), arguments="insert_at")
    hub.merge(pull)
    job = workflow.dispatch()

    assert [settings.functions for settings in pipeline.calls] == [("insert_at",), ()]
    assert pipeline.calls[1].base == author.git("rev-parse", "HEAD~1")
    assert (len(hub.said_by_palm(pull)), job.outputs["tests"]) == (1, "2")


def test_event_with_secrets_and_a_strangers_code_is_refused(hub, workflow, pipeline, pull):
    job = workflow.run("pull_request_target", {"action": "opened", "pull_request": hub.pull(pull)})

    assert "does not run on `pull_request_target`" in job.commands[0]
    assert pipeline.calls == []


def test_a_missing_shard_is_news_even_without_tests_or_findings(hub, pull, workflow, pipeline):
    pipeline.fields = {"tests": (), "findings": (), "missing_shards": ("2/4", "3/4")}

    workflow.pull_request(pull)

    assert "Shards 2/4, 3/4 are missing." in hub.said_by_palm(pull)[0]
