"""The example pull request, on the stand-in."""

import shutil
from pathlib import Path

from repositories import Repository
from standin.hub import UPSTREAM

DEMO = Path(__file__).parents[2] / "examples" / "demo"


def example_clone(folder):
    """Its last commit is the pull request."""
    clone = Repository.create(shutil.copytree(DEMO / "project", folder))
    clone.commit({})
    clone.git("apply", str(DEMO / "pull-request.patch"))
    clone.commit({})
    return clone


def open_last_commit(hub, clone, repository=UPSTREAM):
    clone.git("push", "-q", str(hub.repositories[UPSTREAM].path), "HEAD~1:refs/heads/main")
    hub.push(clone, "feature", repository)
    return hub.open_pull("feature", repository)
