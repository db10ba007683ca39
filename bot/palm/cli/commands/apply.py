"""`palm apply`: add the last run's tests to the checkout."""

import hashlib
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from palm.change import Git, open_repository
from palm.cli.flags import with_setting_flags
from palm.delivery.report import read_report
from palm.delivery.report.inert import printable
from palm.delivery.report.store import PATCH_FILE, REPORT_FILE
from palm.domain.errors import InputError
from palm.settings import load_settings
from palm.workspace import results_folder

_RUN_AGAIN = "Run `palm generate` again."


def register(app: typer.Typer) -> None:
    app.command()(apply)


@with_setting_flags(["out", "cache_dir"])
def apply(
    path: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(), *, flags: dict[str, Any]
) -> None:
    """Add the last run's tests to the checkout."""
    settings = load_settings(flags)
    git = open_repository(path)
    out = settings.out or results_folder(settings.cache_dir, git.root)
    report = read_report(out / REPORT_FILE)
    if not report.tests:
        typer.echo("The last run kept no tests, so there is nothing to apply.")
        return
    patch = (out / PATCH_FILE).read_bytes() if (out / PATCH_FILE).is_file() else b""
    if hashlib.sha256(patch).hexdigest() != report.patch_digest:
        raise InputError(f"{out / PATCH_FILE} is not the patch that the report describes.", _RUN_AGAIN)
    if git.attempt("apply", "--reverse", "--check", stdin=patch).ok:
        typer.echo("These tests are in the checkout already.")
        return
    lines = [f"Wrote {name}" for name in apply_patch(git, patch)]
    if git.commit("HEAD") != report.head_commit:
        lines.append(f"The tests were verified at {report.head_commit[:12]}, and the checkout has moved since.")
    typer.echo(printable("\n".join([*lines, f"Run them from {git.root}:", f"  {report.run_command}"])))


def apply_patch(git: Git, patch: bytes) -> list[str]:
    """The names of the files that it wrote."""
    applied = git.attempt("apply", "--whitespace=nowarn", stdin=patch)
    if not applied.ok:
        raise InputError("The patch no longer fits the checkout, which is left as it was.", _RUN_AGAIN, applied.text)
    counts = os.fsdecode(git.output("apply", "--numstat", "-z", stdin=patch)).split("\0")[:-1]
    return [entry.split("\t", 2)[2] for entry in counts]
