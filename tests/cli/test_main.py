import errno
import json
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from commands import ROOT, run_palm
from palm.cli.main import build_app, explain
from palm.domain.errors import EXIT_MEANINGS, ExitCode

TOOLCHAIN_MODULES = {"palm.toolchain", "palm.analysis", "palm.engines", "rattler", "clang", "gcovr", "openai", "z3"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--base", "mian"], "Did you mean `main`?"),
        (["--seed", "x"], "--seed is not valid"),
        ([], "Did you mean `seed`?"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(make_repository, arguments, message):
    repository = make_repository({} if arguments else {".github/palm.yml": "sed: 1\n"})
    done = run_palm("generate", repository.path, *arguments)
    assert done.returncode == ExitCode.BAD_INPUT
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def imported_by(*arguments):
    done = run_palm(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0, done.stderr
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "palm.cli.main" in modules
    return modules


def test_help_loads_no_toolchain():
    assert imported_by("--help") & TOOLCHAIN_MODULES == set()


def test_a_change_without_code_loads_no_toolchain(make_repository, tmp_path):
    repository = make_repository({"a.c": "int a;\n", "README": "old\n"}, {"README": "new\n"})
    flags = ("--base=HEAD~1", "--out", tmp_path, "--cache-dir", tmp_path / "cache")
    assert imported_by("generate", repository.path, *flags) & TOOLCHAIN_MODULES == set()
    assert not (tmp_path / "cache").exists()
    assert json.loads((tmp_path / "report.json").read_text())["functions"] == []
    assert (tmp_path / "tests.patch").read_bytes() == b""


def test_a_full_disk_is_the_machines_fault_and_a_bug_leaves_a_log():
    assert explain(OSError(errno.ENOSPC, "No space left on device", "file")).exit_code == ExitCode.ENVIRONMENT
    bug = explain(KeyError("surprise"))
    log = Path(bug.next_step.split()[-1].rstrip("."))
    assert (bug.exit_code, "KeyError: 'surprise'" in log.read_text()) == (ExitCode.INTERNAL, True)
    log.unlink()


def test_doctor_names_what_is_missing_and_goes_on(tmp_path):
    done = CliRunner().invoke(build_app(), ["doctor", str(tmp_path), "--llvm-dir", str(tmp_path)])
    marks = {line.split()[1]: line.split()[0] for line in done.output.splitlines()}
    assert (done.exit_code, marks["sandbox"], marks["toolchain"]) == (ExitCode.ENVIRONMENT, "ok", "missing")


def test_doctor_points_another_platform_to_the_container(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "riscv64")
    done = CliRunner().invoke(build_app(), ["doctor"])
    assert (done.exit_code, "--sandbox docker" in done.output) == (ExitCode.ENVIRONMENT, True)


def test_the_reference_is_up_to_date(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "bot"))
    generated = subprocess.run([sys.executable, ROOT / "docs/generate_reference.py"], capture_output=True, check=True)
    assert generated.stdout.decode() == (ROOT / "docs/reference.md").read_text(), "run `make docs`"
    assert set(EXIT_MEANINGS) == set(ExitCode)
