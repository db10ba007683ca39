"""The image as an action, from events to comments, branches and commits."""

import subprocess

from standin.example import open_last_commit
from standin.hub import FORK, UPSTREAM


def added_tests(hub, branch):
    return hub.git("show", branch).count("\n+TEST(")


def test_image_is_at_most_1_6_gigabytes(engine, image):
    size = subprocess.check_output([engine, "image", "inspect", "--format", "{{.Size}}", image])

    assert int(size) <= 1_600_000_000


def test_pull_request_gets_a_comment_a_follow_up_and_a_commit(hub, workflow, project):
    pull = open_last_commit(hub, project)
    shallow = ("clone", "-q", "--depth=1", f"file://{hub.repositories[UPSTREAM].path}")
    workflow.prepare = lambda job: project.git(*shallow, str(job / "workspace"))

    first = workflow.pull_request(pull)
    assert first.status == 0, first.log
    (comment,) = hub.said_by_palm(pull)
    print(comment)
    assert "behaves differently from the base branch" in comment
    assert any(command.startswith("::warning title=palm,file=") for command in first.commands)
    assert {file.lstat().st_uid for file in workflow.last_job.rglob("*")} == {workflow.last_job.stat().st_uid}
    assert "(once" not in first.log

    workflow.inputs["delivery"] = "both"
    second = workflow.command(pull, "/palm generate")
    assert second.outputs.get("pull_request_url"), second.log
    assert (len(hub.said_by_palm(pull)), hub.pulls[2]["base"]) == (1, "feature")
    assert added_tests(hub, "palm/pr-1") == int(second.outputs["tests"]) > 0

    third = workflow.command(pull, "/palm apply")
    assert third.outputs == {"commit": hub.head_of(pull)}, third.log
    assert hub.git("rev-parse", "feature^{tree}") == hub.git("rev-parse", "palm/pr-1^{tree}")


def test_fork_goes_through_both_jobs(hub, workflow, project):
    pull = open_last_commit(hub, project, FORK)

    first = workflow.pull_request(pull)
    assert (first.status, hub.said_by_palm(pull)) == (0, []), first.log

    workflow.workflow_run(pull, first.run)
    (comment,) = hub.said_by_palm(pull)
    assert "behaves differently from the base branch" in comment

    hub.merge(pull)
    workflow.command(pull, "/palm apply")
    assert added_tests(hub, "palm/pr-1") == int(first.outputs["tests"]) > 0


def test_packages_are_installed_before_a_set_up_command_that_is_not_root(hub, workflow, project):
    script = 'test -e /usr/include/zlib.h && test "$(id -u)" != 0 && echo "ready with $((6 * 7))"; exit 1'
    workflow.inputs |= {"packages": "zlib1g-dev", "setup_command": script}

    job = workflow.pull_request(open_last_commit(hub, project))

    assert "ready with 42" in job.log
