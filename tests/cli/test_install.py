"""The wheel, with only its declared dependencies, in an environment of its own outside the clone."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from commands import ROOT
from palm.toolchain.analysis_tools import NEEDED_BY_EVERY_RUN
from palm.workspace import digest_folder
from repositories import Repository

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_installed_wheel_carries_its_sources_and_runs_the_demo(tmp_path, toolchain):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    run(sys.executable, "-m", "hatchling", "build", "--target=wheel", "--directory", tmp_path, cwd=ROOT)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", "--no-compile", *tmp_path.glob("*.whl"), env=clean)
    (data,) = tmp_path.glob("venv/lib/python*/site-packages/palm/data")
    for name in ("analysis-tools", "prompts"):
        assert digest_folder(data / name) == digest_folder(ROOT / name)

    # The sources are equal, so the minutes that it takes to build them again would show nothing new.
    machine = {
        "PALM": str(tmp_path / "venv/bin/palm"),
        "PALM_CACHE_DIR": str(tmp_path / "cache"),
        "PALM_LLVM_DIR": str(toolchain.llvm),
        "PALM_TOOLS_DIR": str(toolchain.analysis_tool(NEEDED_BY_EVERY_RUN).parent),
    }
    shown = run(ROOT / "examples/demo/run", "demo", cwd=tmp_path, env=clean | machine)
    report = json.loads((tmp_path / "demo/results/report.json").read_text())
    assert {row["name"]: row["status"] for row in report["functions"]} == {"parse_size": "tested", "unit_of": "tested"}
    assert any(found["function"] == "unit_of" and "1024" in found["reproducer"] for found in report["findings"])
    assert "palm apply" in shown


def test_a_git_url_gives_the_same_files(tmp_path):
    repository = Repository.create(tmp_path / "palm")
    for name in ("bot", "analysis-tools", "prompts"):
        shutil.copytree(ROOT / name, repository.path / name)
    repository.commit(
        {name: (ROOT / name).read_text() for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore")}
    )
    pip = (
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-compile",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
    )
    run(*pip, f"git+{repository.path.as_uri()}")
    for name in ("analysis-tools", "prompts"):
        assert digest_folder(tmp_path / "site/palm/data" / name) == digest_folder(ROOT / name)
