import shlex
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner

from palm.cli.main import build_app
from palm.domain.errors import PalmError
from palm.settings import Settings
from palm.workspace import checkout_folder, remove_tree


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def palm(tmp_path, monkeypatch):
    """`palm(command line, files)` writes the files into an empty folder and runs there."""
    monkeypatch.chdir(tmp_path)
    app = build_app()

    def run(line, files=None):
        for name, content in (files or {}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        try:
            result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        except PalmError as error:
            return Ran(error.exit_code, "", str(error))
        return Ran(result.exit_code, result.stdout, result.stderr)

    yield run
    folder = checkout_folder(Settings().cache_dir, tmp_path)
    remove_tree(folder)
    remove_tree(folder.with_suffix(".lock"))
