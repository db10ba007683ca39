"""`palm generate` from outside, on small pull requests."""

import json
import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from commands import run_palm, start_palm
from palm.domain.errors import ExitCode
from palm.settings import Settings
from palm.workspace import checkout_folder, remove_tree

pytestmark = pytest.mark.slow

CMAKE = "cmake_minimum_required(VERSION 3.16)\nproject(clamp C)\nadd_library(clamp clamp.c)\n"
CLAMP = '#include "clamp.h"\nint clamp(int value) {\n  if (value > LIMIT)\n    return LIMIT;\n  return value;\n}\n'
PROJECT = {
    "CMakeLists.txt": CMAKE + "target_include_directories(clamp PUBLIC .)\n",
    "clamp.h": "int clamp(int value);\n",
    "clamp.c": CLAMP.replace("LIMIT", "10"),
}
EDIT = {"clamp.c": CLAMP.replace("LIMIT", "20")}


def arguments(repository, out, *more):
    return "generate", repository.path, "--base=HEAD~1", "--engine=search", "--step-budget=2000", "--out", out, *more


def generate(repository, out, *more):
    done = run_palm(*arguments(repository, out, *more))
    assert done.returncode == 0, done.stderr
    return json.loads((out / "report.json").read_text())


def work_folder(repository):
    return checkout_folder(Settings().cache_dir, repository.path)


def processes_of(repository):
    folder = str(work_folder(repository))
    return [one for one in psutil.process_iter(["cwd"]) if (one.info["cwd"] or "").startswith(folder)]


def test_a_run_that_is_killed_and_finds_its_cache_damaged_resumes_to_the_same_patch(make_repository, tmp_path):
    repository, chance = make_repository(PROJECT, EDIT), random.Random(1)
    started = time.monotonic()
    assert generate(repository, tmp_path / "whole")["tests"]
    whole_run = time.monotonic() - started
    remove_tree(work_folder(repository))
    for _ in range(20):
        with start_palm(*arguments(repository, tmp_path / "resumed")) as palm:
            with suppress(subprocess.TimeoutExpired):
                palm.wait(chance.uniform(0.05, 0.35) * whole_run)
            palm.kill()
    entries = sorted(path for path in (work_folder(repository) / "cache").iterdir() if path.is_file())
    for entry in chance.sample(entries, len(entries) // 4):
        os.truncate(entry, entry.stat().st_size // 2)
    generate(repository, tmp_path / "resumed")
    assert (tmp_path / "resumed/tests.patch").read_bytes() == (tmp_path / "whole/tests.patch").read_bytes()
    assert processes_of(repository) == []
    assert repository.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_run_and_its_processes(make_repository, tmp_path, interrupt):
    repository = make_repository(PROJECT, EDIT)
    with start_palm(*arguments(repository, tmp_path, "--setup-command=setsid sleep 600 & sleep 600")) as palm:
        while palm.poll() is None and len(processes_of(repository)) < 2:
            time.sleep(0.05)
        palm.send_signal(interrupt)
        assert "Traceback" not in palm.communicate()[1]
    assert (palm.returncode, processes_of(repository)) == (ExitCode.INTERRUPTED, [])


def test_a_project_that_does_not_configure_gets_its_log_and_exit_code_3(make_repository, tmp_path):
    repository = make_repository(PROJECT, EDIT | {"CMakeLists.txt": CMAKE + 'message(FATAL_ERROR "needs libfrob")\n'})
    done = run_palm(*arguments(repository, tmp_path))
    assert (done.returncode, "needs libfrob" in done.stderr) == (ExitCode.PROJECT, True)


def test_a_test_that_fails_only_in_the_projects_own_build_is_dropped_and_the_rest_delivered(
    make_repository, tmp_path, toolchain
):
    # palm's instrumented builds leave out the project's optimisation flags.
    mode = "int mode(void) {\n#ifdef __OPTIMIZE__\n  return 2;\n#else\n  return 1;\n#endif\n}\n"
    repository = make_repository(
        PROJECT | {"CMakeLists.txt": PROJECT["CMakeLists.txt"] + "target_compile_options(clamp PRIVATE -O2)\n"},
        {"clamp.c": EDIT["clamp.c"] + mode, "clamp.h": PROJECT["clamp.h"] + "int mode(void);\n"},
    )
    report = generate(repository, tmp_path)
    assert {row["name"]: row["status"] for row in report["functions"]} == {"clamp": "tested", "mode": "not_reached"}
    assert run_palm("apply", repository.path, "--out", tmp_path).returncode == 0
    environment = os.environ | toolchain.googletest.search_paths
    assert subprocess.run(report["run_command"], shell=True, cwd=repository.path, env=environment).returncode == 0
