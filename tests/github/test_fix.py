"""`/palm fix`, with real pytest and a scripted model."""

import pytest

from palm.sandbox.launcher_build import build_launcher
from palm.settings import Settings
from scripted_model import serve
from scripted_repairs import BILL, PYTEST, RIGHT, SHOP, calls, edit, view

SCRIPT = [calls(view()), calls(edit()), "Off by one, @everyone <img src=x>."]


@pytest.fixture
def model(workflow):
    with serve(SCRIPT) as model:
        usual = {"test_command": PYTEST, "fix_reruns": "0", "pass_closed_folders": "true"}
        workflow.inputs = {**usual, "llm_model": "scripted", "llm_base_url": model.url}
        yield model


@pytest.fixture(autouse=True)
def _compile_the_launcher_once(monkeypatch):
    launcher = build_launcher(Settings().cache_dir)
    monkeypatch.setattr("palm.sandbox.confined.build_launcher", lambda _: launcher)


@pytest.mark.slow
def test_repair_comes_as_a_follow_up_and_the_branch_is_not_pushed_to(hub, workflow, model, pull, push):
    head = push(pull, SHOP)

    job = workflow.command(pull, "/palm fix")

    (reply,) = hub.said_by_palm(pull)
    follow_up = hub.pulls[2]
    assert (follow_up["branch"], follow_up["base"], hub.head_of(pull)) == ("palm/fix-1", "feature", head)
    assert hub.git("rev-parse", "palm/fix-1^") == head
    assert f"{RIGHT}\n" in hub.git("show", "palm/fix-1:shop/prices.py")
    assert f"`{BILL}` at `tests/test_cart.py:4`" in follow_up["body"]
    assert "`@everyone` \\<img" in reply and f"merge {job.outputs['pull_request_url']}" in reply
    assert "it differs from the base" in model.prompts[0]
    assert "palm's own pull request" in workflow.pull_request(2).log


@pytest.mark.slow
def test_fork_runs_only_at_a_named_commit_and_gets_the_patch_in_the_reply(hub, workflow, model, fork_pull, push):
    head = push(fork_pull, SHOP)
    workflow.command(fork_pull, "/palm fix")
    assert (f"`/palm fix {head}`" in hub.said_by_palm(fork_pull)[0], model.bodies) == (True, [])

    workflow.command(fork_pull, f"/palm fix {head}")

    assert f"+{RIGHT}\n" in hub.said_by_palm(fork_pull)[1]
    assert len(hub.pulls) == 1


def test_without_a_model_the_reply_is_the_diagnosis(hub, workflow, model, pull, push):
    del workflow.inputs["llm_model"]
    push(pull, SHOP)

    workflow.command(pull, "/palm fix")

    (reply,) = hub.said_by_palm(pull)
    assert "**palm: 1 failing test.**" in reply and "Look first at:\n\n1. `shop/" in reply
    assert len(hub.pulls) == 1
