"""The jobs of a sharded workflow. tests/pipeline has the merging itself."""

import json

import pytest

from palm import pipeline as real_pipeline
from palm.workbench import Progress


@pytest.fixture
def pipeline():
    return lambda project, settings: real_pipeline.generate(project, settings, Progress())


def test_a_shard_only_uploads_and_the_merge_reads_what_it_left(hub, author, workflow):
    hub.push(author, "main")
    author.commit({"notes.txt": "No code changes.\n"})
    hub.push(author, "feature")
    pull = hub.open_pull("feature")
    workflow.inputs, workflow.permissions = {"shard": "2/3"}, {"contents": "read", "pull-requests": "read"}

    shard = workflow.pull_request(pull)

    left = workflow.last_job / "workspace" / "palm-out"
    assert (shard.status, shard.commands, shard.summary, hub.said_by_palm(pull)) == (0, [], "", [])
    assert json.loads((left / "shard-2-of-3.json").read_text())["head_commit"] == hub.head_of(pull)

    workflow.inputs = {"shards": left}
    assert workflow.pull_request(pull).commands == []
    author.commit({"notes.txt": "Another commit.\n"})
    hub.push(author, "feature")
    assert "The shards' head commit is" in workflow.pull_request(pull).commands[0]
