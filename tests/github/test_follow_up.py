"""Delivery as a branch with a pull request."""

import pytest

BRANCH, FOLLOW_UP = "palm/pr-1", 2


@pytest.fixture(autouse=True)
def _deliver_as_branch(workflow):
    workflow.inputs = {"delivery": "branch"}


def test_follow_up_targets_the_authors_branch_and_follows_it(hub, workflow, pipeline, pull, push):
    hub.fail("pulls/create", 502, after=True)
    job = workflow.pull_request(pull)
    first = hub.head_of(FOLLOW_UP)
    workflow.pull_request(pull)
    assert hub.head_of(FOLLOW_UP) == first

    head = push(pull)
    workflow.pull_request(pull)

    assert [(one["branch"], one["base"]) for one in hub.pulls.values()] == [("feature", "main"), (BRANCH, "feature")]
    assert hub.git("rev-parse", f"{BRANCH}^") == head
    assert "These tests are for #1," in hub.pulls[FOLLOW_UP]["body"]
    assert job.outputs["pull_request_url"].endswith("/pull/2")
    assert hub.said_by_palm(pull) == []
    assert "palm's own pull request" in workflow.pull_request(FOLLOW_UP).log


def test_command_on_the_follow_up_is_sent_to_the_pull_request_that_it_follows(hub, workflow, pipeline, pull):
    workflow.pull_request(pull)

    workflow.command(FOLLOW_UP, "/palm dismiss insert_at")
    dispatched = workflow.dispatch(pull_request="2")

    assert "Give the command on pull request 1." in hub.said_by_palm(FOLLOW_UP)[0]
    assert "Give the command on pull request 1." in dispatched.summary
    assert "/palm dismiss" not in hub.pulls[FOLLOW_UP]["body"]
    assert (len(pipeline.calls), len(hub.pulls)) == (1, 2)


def test_pull_request_that_another_run_just_opened_is_taken_over(hub, workflow, pull):
    create = hub._pulls_create
    hub._pulls_create = lambda **fields: create(**fields) and create(**fields)

    job = workflow.pull_request(pull)

    assert (len(hub.pulls), job.outputs["pull_request_url"][-2:]) == (2, "/2")


def test_both_links_the_follow_up_and_apply_closes_it(hub, workflow, pull):
    workflow.inputs = {"delivery": "both"}
    workflow.command(pull, "/palm generate")
    assert "/pull/2 or reply `/palm apply`" in hub.said_by_palm(pull)[0]

    workflow.command(pull, "/palm apply")

    assert hub.pulls[FOLLOW_UP]["state"] == "closed"


@pytest.mark.parametrize("how", [["-m", "Polish"], ["--amend", "--no-edit"]])
def test_a_persons_work_on_the_branch_is_never_overwritten(hub, author, workflow, pull, push, how):
    workflow.pull_request(pull)
    push(pull)
    author.git("fetch", "-q", str(hub.repositories["upstream/project"].path), BRANCH)
    author.git("checkout", "-q", "FETCH_HEAD")
    author.write({"tests/list_test.cpp": "TEST(A, Better) {}\n"})
    author.git("commit", "-qa", *how)
    hub.push(author, BRANCH)

    workflow.pull_request(pull)

    assert hub.head_of(FOLLOW_UP) == author.git("rev-parse", "HEAD")
    assert "has commits that palm did not make" in hub.said_by_palm(pull)[0]


def test_closed_follow_up_comes_back_only_on_request(hub, workflow, pull, push):
    workflow.pull_request(pull)
    hub.pulls[FOLLOW_UP]["state"] = "closed"
    push(pull)

    workflow.pull_request(pull)
    assert len(hub.pulls) == 2

    workflow.command(pull, "/palm generate")
    assert len(hub.pulls) == 3


def test_follow_up_is_withdrawn_without_tests_and_returns_with_them(hub, workflow, pipeline, pull):
    workflow.pull_request(pull)
    pipeline.fields = {"tests": (), "findings": ()}
    workflow.pull_request(pull)
    pipeline.fields = {}

    workflow.pull_request(pull)

    assert [one["state"] for one in hub.pulls.values()] == ["open", "closed", "open"]


def test_forbidden_pull_request_names_the_setting_and_falls_back_to_a_comment(hub, workflow, pull):
    hub.may_open_pulls = False

    job = workflow.pull_request(pull)

    (comment,) = hub.said_by_palm(pull)
    assert "Allow GitHub Actions to create and approve pull requests" in comment
    assert "palm: 2 tests" in comment
    assert job.status == 0
