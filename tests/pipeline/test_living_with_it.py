"""One project over time: a push, a pull request, its merged tests, and a change that breaks them."""

import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from commands import run_palm
from palm import pipeline, workbench
from palm.sandbox import Sandbox
from palm.settings import Settings
from palm.workbench import Progress
from palm.workspace import checkout_folder

pytestmark = pytest.mark.slow

LEVEL = '#include "level.h"\nenum level level_of(int volts) {\n  return volts < limit() ? ANSWER : LEVEL_OK;\n}\n'
PROJECT = {
    ".gitignore": "build/\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(level C)\nadd_library(level level.c other.c)\n",
    "level.h": "enum level { LEVEL_OK, LEVEL_LOW, LEVEL_EMPTY };\nenum level level_of(int volts);\nint limit(void);\n",
    "level.c": LEVEL.replace("ANSWER", "LEVEL_OK"),
    "other.c": "int limit(void) { return 3; }\n",
}


def generate(repository, out, **more):
    settings = Settings(**{"base": "HEAD~1", "engine": "search", "step_budget": 2000, "out": out, **more})
    return pipeline.generate(repository.path, settings, Progress())


def ccache_hits(repository):
    folder = checkout_folder(Settings().cache_dir, repository.path) / "scratch" / "ccache"
    listing = subprocess.run(["ccache", "--dir", folder, "--print-stats"], capture_output=True, text=True, check=True)
    counts = dict(line.split("\t") for line in listing.stdout.splitlines())
    return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])


@pytest.fixture(scope="module")
def merged(make_repository, make_folder):
    repository, out, compiled = make_repository(PROJECT, {"README": ""}), make_folder("out"), []
    generate(repository, out, warm_budget=3600)
    base = repository.git("rev-parse", "HEAD")
    repository.commit({"level.c": LEVEL.replace("ANSWER", "LEVEL_LOW")})
    run = Sandbox.run

    def recording(sandbox, command):
        compiled.extend([str(command.argv[-1]).rpartition("/")[2]] if "-c" in command.argv else [])
        return run(sandbox, command)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sandbox, "run", recording)
        report = generate(repository, out)
    hits = ccache_hits(repository) if shutil.which("ccache") else None
    assert run_palm("apply", repository.path, "--out", out).returncode == 0
    repository.commit({})
    return SimpleNamespace(repository=repository, base=base, report=report, compiled=compiled, hits=hits)


def test_after_a_warming_push_a_pull_request_compiles_no_unchanged_file(merged):
    assert ("level.c" in merged.compiled, "other.c" in merged.compiled) == (True, False)


def test_the_clean_copy_takes_the_unchanged_file_from_ccache(merged):
    if merged.hits is None:
        pytest.skip("ccache is not installed")
    assert merged.hits == 1


def test_once_the_patch_is_merged_the_same_run_delivers_nothing(merged, tmp_path):
    again = generate(merged.repository, tmp_path, base=merged.base)
    assert (bool(merged.report.tests), again.tests, again.broken_tests) == (True, (), ())
    assert again.functions[0].status == "already_covered"


def test_a_change_that_breaks_them_is_shown_and_update_makes_them_pass(merged, tmp_path, toolchain):
    repository = merged.repository
    repository.commit({"level.c": LEVEL.replace("ANSWER", "LEVEL_EMPTY")})
    report = generate(repository, tmp_path)

    assert (bool(report.broken_tests), report.tests) == (True, ())
    for test in report.broken_tests:
        assert test.after == test.before.replace("LEVEL_LOW", "LEVEL_EMPTY").replace("Low", "Empty")
    assert "palm wrote earlier now fail" in (tmp_path / "report.md").read_text()
    assert run_palm("update", repository.path, "--out", tmp_path).returncode == 0
    environment = os.environ | toolchain.googletest.search_paths
    assert subprocess.run(merged.report.run_command, shell=True, cwd=repository.path, env=environment).returncode == 0


def test_a_budget_that_ends_during_the_build_leaves_a_row_that_says_so(make_repository, tmp_path, monkeypatch):
    repository = make_repository(PROJECT, {"level.c": LEVEL.replace("ANSWER", "LEVEL_LOW")})
    progress = Progress()

    def run_out_of_time(stage):
        if stage.startswith("Building level"):
            monkeypatch.setattr(workbench.Deadline, "until_cutoff", lambda _: 0.0)

    progress.show_stage = run_out_of_time
    report = pipeline.generate(repository.path, Settings(base="HEAD~1", time_budget=3600, out=tmp_path), progress)

    assert (report.stopped_by, report.tests) == ("time_budget", ())
    assert "The time budget ran out while the project was being built" in report.functions[0].not_reached[0].reason
