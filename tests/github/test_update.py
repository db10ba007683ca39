"""`/palm update`."""

import pytest

from palm.domain.delivery import BrokenTest

BEFORE, AFTER = (f"TEST(SizeTest, Grows) {{\n  EXPECT_EQ(size, {value});\n}}" for value in (0, 1))
BROKEN = BrokenTest(
    name="SizeTest.Grows",
    file="tests/old_test.cpp",
    line=1,
    problem="it gets another result",
    before=BEFORE,
    after=AFTER,
)


@pytest.fixture
def shown(workflow, pipeline, pull, push):
    push(pull, {BROKEN.file: BEFORE + "\n"})
    pipeline.fields = {"broken_tests": (BROKEN,)}
    workflow.pull_request(pull)
    pipeline.fields = {}


@pytest.mark.parametrize("applies_first", [False, True])
def test_update_commits_what_the_comment_showed_and_posts_new_results(hub, workflow, pull, shown, applies_first):
    (comment,) = hub.said_by_palm(pull)
    assert "now fails.** If the new behaviour is intended, reply `/palm update`." in comment
    assert "-   EXPECT_EQ(size, 0);\n+   EXPECT_EQ(size, 1);" in comment
    if applies_first:
        workflow.command(pull, "/palm apply")
    parent = hub.head_of(pull)

    workflow.command(pull, "/palm update")

    assert (hub.git("rev-parse", "feature^"), hub.git("show", f"feature:{BROKEN.file}")) == (parent, AFTER)
    assert hub.git("show", "--name-only", "--format=", "feature") == BROKEN.file
    result, *_, reply = hub.said_by_palm(pull)
    assert ("now fails" in result, f"committed in {hub.head_of(pull)}" in reply) == (False, True)


def test_update_refuses_once_the_branch_has_moved(hub, workflow, pull, push, shown):
    head = push(pull, {"src/list.c": "int size = 2;\n"})
    workflow.command(pull, "/palm update")
    assert (hub.head_of(pull), "The branch has moved" in hub.said_by_palm(pull)[-1]) == (head, True)


def test_update_without_a_failing_test_says_so(hub, workflow, pull):
    workflow.pull_request(pull)
    workflow.command(pull, "/palm update")
    assert "nothing to update" in hub.said_by_palm(pull)[-1]


def test_the_pipeline_learns_the_base_branchs_newest_commit(hub, author, workflow, pipeline, pull):
    author.git("checkout", "-q", "HEAD~1")
    newest = author.commit({"README": ""})
    hub.push(author, "main")
    workflow.pull_request(pull)
    assert pipeline.calls[0].merge_target == newest
