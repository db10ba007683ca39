"""`/palm apply`."""

import hashlib
import io
import json
import zipfile

import pytest


def test_apply_commits_the_shown_tests_without_generating_again(hub, workflow, pipeline, pull):
    workflow.inputs = {"sign_off": "Project Bot <bot@example.invalid>"}
    tested = hub.head_of(pull)
    workflow.pull_request(pull)

    job = workflow.command(pull, "/palm apply")

    assert (hub.git("rev-parse", "feature^"), job.outputs["commit"]) == (tested, hub.head_of(pull))
    assert hub.git("show", "--name-only", "--format=", "feature").split() == ["CMakeLists.txt", "tests/list_test.cpp"]
    assert hub.git("show", "-s", "--format=%s|%an|%(trailers:key=Signed-off-by,valueonly)", "feature") == (
        "Add 2 tests for insert_at|Project Bot|Project Bot <bot@example.invalid>"
    )
    assert [f"committed in {hub.head_of(pull)}" in comment for comment in hub.said_by_palm(pull)] == [True, True]
    assert len(pipeline.calls) == 1


def test_job_that_failed_after_its_push_can_run_again_without_a_second_commit(hub, workflow, pull):
    workflow.pull_request(pull)
    command = hub.say(pull, "/palm apply", "maintainer")
    hub.fail("git/push", 502, after=True)
    hub.fail("issues/update-comment", 502, times=4)
    workflow.comment_event(pull, command)
    pushed = hub.head_of(pull)

    workflow.comment_event(pull, command)
    workflow.command(pull, "/palm apply")

    assert (hub.head_of(pull), hub.git("rev-list", "--count", "main..feature")) == (pushed, "2")
    assert [f"committed in {pushed}" in comment for comment in hub.said_by_palm(pull)] == [True] * 3


def test_windows_line_ends_and_odd_names_survive(hub, workflow, pipeline, pull, push):
    push(pull, {"CMakeLists.txt": "project(list)\r\n"})
    pipeline.files = {
        "CMakeLists.txt": "project(list)\r\nadd_subdirectory(tests)\r\n",
        "tests/grüße test.cpp": "//\r\n",
    }
    workflow.pull_request(pull)

    workflow.command(pull, "/palm apply")

    assert hub.git("show", "feature:CMakeLists.txt") == "project(list)\r\nadd_subdirectory(tests)"
    assert hub.git("cat-file", "-s", "feature:tests/grüße test.cpp") == "4"


def expire(hub, workflow, pull, push):
    for artifact in hub.artifacts.values():
        artifact["expired"] = True


def move_head(hub, workflow, pull, push):
    push(pull)


def swap_patch(hub, workflow, pull, push):
    """A consistent artifact, but not the one that the comment showed."""
    (artifact,) = hub.artifacts.values()
    with zipfile.ZipFile(io.BytesIO(artifact["zip"])) as archive:
        report, patch = json.loads(archive.read("report.json")), archive.read("tests.patch").replace(b"A, B", b"C, D")
    report["patch_digest"] = hashlib.sha256(patch).hexdigest()
    hub.upload(artifact["run"], {"report.json": json.dumps(report), "tests.patch": patch})


def withhold_push(hub, workflow, pull, push):
    workflow.permissions["contents"] = "read"


def withhold_artifacts(hub, workflow, pull, push):
    del workflow.permissions["actions"]


@pytest.mark.parametrize(
    ("interfere", "reason"),
    [
        (expire, "has expired"),
        (move_head, "The branch has moved"),
        (swap_patch, "does not hold the tests that the comment shows"),
        (withhold_push, "Add `contents: write`"),
        (withhold_artifacts, "Add `actions: read`"),
    ],
)
def test_apply_explains_why_it_commits_nothing(hub, workflow, pull, push, interfere, reason):
    workflow.pull_request(pull)
    interfere(hub, workflow, pull, push)
    head = hub.head_of(pull)

    job = workflow.command(pull, "/palm apply")

    assert reason in hub.said_by_palm(pull)[-1]
    assert (hub.head_of(pull), job.status) == (head, 0)


def test_tests_that_appeared_after_the_command_are_not_applied(hub, workflow, pull, push):
    workflow.pull_request(pull)
    command = hub.say(pull, "/palm apply", "maintainer")
    head = push(pull)
    workflow.pull_request(pull)

    workflow.comment_event(pull, command)

    assert "changed after your command" in hub.said_by_palm(pull)[-1]
    assert hub.head_of(pull) == head


def link_as_test(project):
    (project / "tests" / "link_test.cpp").symlink_to("../src/list.c")


@pytest.mark.parametrize(
    ("files", "meanwhile"),
    [
        ({"src/list.c": "int size = 2;\n"}, None),
        ({".github/workflows/tests.mk": "x\n"}, None),
        ({"tests/run.sh": "true\n"}, None),
        ({"tests/more_test.cpp": "#!executable\n"}, None),
        ({"CMakeLists.txt": "project(other)\n"}, None),
        ({"CMakeLists.txt": None}, None),
        ({}, link_as_test),
    ],
)
def test_patch_that_does_more_than_add_tests_is_refused(hub, workflow, pipeline, pull, files, meanwhile):
    pipeline.files |= files
    pipeline.meanwhile = meanwhile or pipeline.meanwhile
    head = hub.head_of(pull)
    workflow.pull_request(pull)

    workflow.command(pull, "/palm apply")

    assert "adding tests does not need" in hub.said_by_palm(pull)[-1]
    assert hub.head_of(pull) == head
