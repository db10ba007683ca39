"""The bot against the stand-in for GitHub, with a prepared result in place of the pipeline's."""

import hashlib
import os
import time
from pathlib import Path
from unittest import mock

import pytest

from palm.delivery.report import read_report
from palm.github.bot import run_action
from repositories import Repository
from standin.hub import FORK, Hub
from standin.workflow import Workflow

STORED_REPORT = Path(__file__).parents[1] / "stored" / "report-v1.json"


class PreparedPipeline:
    """Delivers `files` as its patch and `fields` in its report. `meanwhile` happens while it works."""

    def __init__(self):
        self.files = {
            "tests/list_test.cpp": "TEST(A, B) {}\n",
            "CMakeLists.txt": "project(list)\nadd_subdirectory(tests)\n",
        }
        self.fields, self.calls = {}, []
        self.meanwhile = lambda project: None

    def __call__(self, project, settings):
        self.calls.append(settings)
        clone = Repository(project)
        clone.write(self.files)
        self.meanwhile(project)
        clone.git("add", "-A")
        clone.git("diff", "--cached", f"--output={settings.out / 'tests.patch'}")
        report = read_report(STORED_REPORT)
        fields = {
            "head_commit": clone.git("rev-parse", "HEAD"),
            "base_commit": settings.base,
            "patch_digest": hashlib.sha256((settings.out / "tests.patch").read_bytes()).hexdigest(),
            "tests": tuple(test for test in report.tests if test.name not in settings.dismissed),
        }
        return report.model_copy(update=fields | self.fields)


@pytest.fixture
def hub(tmp_path):
    with Hub(tmp_path / "hub") as hub:
        yield hub


@pytest.fixture
def author(hub, tmp_path):
    """The author's clone, one commit ahead of `main`."""
    clone = Repository.create(tmp_path / "author")
    clone.commit({"CMakeLists.txt": "project(list)", "src/list.c": "int size = 0;\n"})
    hub.push(clone, "main")
    clone.commit({"src/list.c": "int size = 1;\n"})
    return clone


@pytest.fixture
def pull(hub, author):
    hub.push(author, "feature")
    return hub.open_pull("feature")


@pytest.fixture
def fork_pull(hub, author):
    hub.push(author, "feature", FORK)
    return hub.open_pull("feature", FORK)


@pytest.fixture
def push(hub, author):
    """`push(number, files)` adds a commit to a pull request."""

    def commit_and_push(number, files=None):
        commit = author.commit(files or {})
        hub.push(author, hub.pulls[number]["branch"], hub.pulls[number]["repository"])
        return commit

    return commit_and_push


@pytest.fixture
def pipeline():
    return PreparedPipeline()


@pytest.fixture
def waits(monkeypatch):
    """The pauses between attempts, which are recorded and not slept."""
    recorded = []
    for module in ("transport", "clone"):
        monkeypatch.setattr(f"palm.github.{module}.time", mock.Mock(sleep=recorded.append, time=time.time))
    return recorded


@pytest.fixture
def workflow(hub, pipeline, waits, tmp_path, capsys):
    def start(job, variables):
        with mock.patch.dict(os.environ, variables, PALM_CACHE_DIR=str(job / "cache")):
            return run_action(pipeline), capsys.readouterr().out

    return Workflow(hub, tmp_path, start)


@pytest.fixture(scope="session")
def stored_report():
    return read_report(STORED_REPORT)
