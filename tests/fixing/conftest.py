"""Runs of `palm fix` against a scripted model on loopback."""

from types import SimpleNamespace

import pytest

from palm.fixing.run import fix
from palm.settings import Settings
from palm.workbench import Progress
from scripted_model import serve
from scripted_repairs import PYTEST, SHOP


@pytest.fixture
def run_fix(make_repository, make_folder):
    """Without a script there is no model. `files` are laid over the shop's, unless a `repository` is given."""

    def run(script=None, files=None, *, repository=None, log=None, **settings):
        repository = repository or make_repository(SHOP | (files or {}))
        with serve(script) as model:
            usual = {"test_command": PYTEST, "fix_reruns": 0, "pass_closed_folders": True, "out": make_folder()}
            chosen = Settings(**usual | {"llm_model": "scripted", "llm_base_url": model.url} | settings)
            report = fix(repository.path, chosen, Progress(), log, repair=script is not None)
        return SimpleNamespace(report=report, model=model, repository=repository, out=chosen.out)

    return run
