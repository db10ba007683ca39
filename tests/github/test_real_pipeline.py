"""`palm action` as a process, with nothing prepared."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import palm
from standin.example import example_clone, open_last_commit
from standin.workflow import Workflow


def start(job, variables):
    environment = {**os.environ, **variables, "PYTHONPATH": str(Path(palm.__file__).parents[1])}
    done = subprocess.run([sys.executable, "-m", "palm", "action"], env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.slow
def test_example_goes_from_event_to_comment_to_commit(hub, tmp_path):
    pull = open_last_commit(hub, example_clone(tmp_path / "author"))
    workflow = Workflow(hub, tmp_path, start)
    workflow.inputs = {"fail_on": "error", "step_budget": 3000}

    job = workflow.pull_request(pull)
    assert job.status == 0, job.log
    assert "behaves differently from the base branch" in hub.said_by_palm(pull)[0]

    applied = workflow.command(pull, "/palm apply")
    assert applied.outputs == {"commit": hub.head_of(pull)}, applied.log
    assert hub.git("show", "feature").count("\n+TEST(") == int(job.outputs["tests"]) > 0
