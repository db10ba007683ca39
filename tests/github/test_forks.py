"""A fork's job has no secrets and cannot write, so a second job posts what it left."""

import io
import json
import os
import zipfile
from unittest import mock

import pytest

from palm.github.bot import run_publish
from palm.github.results import MAX_BYTES


def files_of(hub):
    (artifact,) = hub.artifacts.values()
    with zipfile.ZipFile(io.BytesIO(artifact["zip"])) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_fork_goes_through_both_jobs_and_gets_a_pull_request_after_the_merge(hub, workflow, pipeline, fork_pull):
    workflow.inputs = {"engine": "model", "delivery": "both"}
    first = workflow.pull_request(fork_pull)
    assert (hub.said_by_palm(fork_pull), pipeline.calls[0].engine) == ([], "search")

    workflow.workflow_run(fork_pull, first.run)
    workflow.workflow_run(fork_pull, first.run)
    (comment,) = hub.said_by_palm(fork_pull)
    assert f"gh run download {first.run} " in comment

    workflow.command(fork_pull, "/palm apply")
    assert "cannot push to a fork" in hub.said_by_palm(fork_pull)[-1]

    hub.merge(fork_pull)
    workflow.command(fork_pull, "/palm apply")
    assert (hub.pulls[2]["base"], hub.git("rev-parse", "palm/pr-1^")) == ("main", hub.head_of(fork_pull))
    assert "/pull/2, against `main`" in hub.said_by_palm(fork_pull)[-1]
    assert len(pipeline.calls) == 1


def test_forks_own_markdown_is_never_posted(hub, workflow, fork_pull):
    first = workflow.pull_request(fork_pull)
    hub.upload(first.run, files_of(hub) | {"report.md": "@everyone"})

    workflow.workflow_run(fork_pull, first.run)

    (comment,) = hub.said_by_palm(fork_pull)
    assert "@everyone" not in comment


@pytest.mark.parametrize(
    ("replace", "reason"),
    [
        (lambda report: {"report.json": json.dumps(report | {"head_commit": "f" * 40})}, "for another commit"),
        (lambda report: {"report.json": json.dumps(report | {"format_version": 99})}, "format version 99"),
        (lambda report: {"report.json": "[]"}, "not a palm report"),
        (lambda report: {"tests.patch": "other"}, "not the patch that report.json describes"),
        (lambda report: {"tests.patch": bytes(MAX_BYTES + 1)}, "larger than 32 MB"),
    ],
)
def test_bad_artifact_is_refused(hub, workflow, fork_pull, replace, reason):
    first = workflow.pull_request(fork_pull)
    files = files_of(hub)
    hub.upload(first.run, files | replace(json.loads(files["report.json"])))

    job = workflow.workflow_run(fork_pull, first.run)

    assert reason in job.commands[0]
    assert hub.said_by_palm(fork_pull) == []


def test_results_for_an_older_commit_are_not_published(hub, workflow, fork_pull, push):
    tested = hub.head_of(fork_pull)
    first = workflow.pull_request(fork_pull)
    push(fork_pull)

    assert "Skipped" in workflow.workflow_run(fork_pull, first.run, tested).log
    assert hub.said_by_palm(fork_pull) == []


def test_command_runs_a_forks_code_only_at_the_whole_commit_that_it_names(hub, workflow, pipeline, fork_pull, push):
    read = hub.head_of(fork_pull)
    pushed = push(fork_pull)
    for argument in ("", read, pushed[:12]):
        workflow.command(fork_pull, f"/palm generate {argument}")
        assert f"reply `/palm generate {pushed}`" in hub.said_by_palm(fork_pull)[-1]
    assert pipeline.calls == []

    workflow.command(fork_pull, f"/palm generate {pushed}")

    assert "palm: 2 tests" in hub.said_by_palm(fork_pull)[-1]


def test_patch_with_a_dismissed_test_is_not_applied_after_the_merge(hub, workflow, pipeline, fork_pull):
    workflow.workflow_run(fork_pull, workflow.pull_request(fork_pull).run)
    workflow.command(fork_pull, "/palm dismiss InsertAtTest.InsertsAtTheFront")
    hub.merge(fork_pull)

    workflow.command(fork_pull, "/palm apply")

    assert "which is dismissed" in hub.said_by_palm(fork_pull)[-1]
    assert (len(pipeline.calls), len(hub.pulls)) == (1, 1)


def test_publish_posts_a_folder_that_another_step_wrote(hub, workflow, pull):
    workflow.pull_request(pull)
    folder = workflow.last_job / "workspace" / "palm-out"
    hub.comments.clear()

    def publish(job, variables):
        with mock.patch.dict(os.environ, variables):
            return run_publish(folder), ""

    workflow.start = publish
    workflow.pull_request(pull)

    assert "palm: 2 tests" in hub.said_by_palm(pull)[0]
