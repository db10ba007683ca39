"""`palm update`: refresh the tests that palm wrote earlier and that the last run found failing."""

from pathlib import Path
from typing import Annotated, Any

import typer

from palm.change import open_repository
from palm.cli.commands.apply import apply_patch
from palm.cli.flags import with_setting_flags
from palm.delivery.report import read_report, wording
from palm.delivery.report.inert import printable
from palm.delivery.report.store import REPORT_FILE
from palm.settings import load_settings
from palm.workspace import results_folder


def register(app: typer.Typer) -> None:
    app.command()(update)


@with_setting_flags(["out", "cache_dir"])
def update(
    path: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(), *, flags: dict[str, Any]
) -> None:
    """Make palm's earlier tests that failed in the last run expect what the code does now."""
    from palm.delivery.refresh import refresh_patch

    settings = load_settings(flags)
    git = open_repository(path)
    report = read_report((settings.out or results_folder(settings.cache_dir, git.root)) / REPORT_FILE)
    if not report.broken_tests:
        typer.echo("The last run found none of palm's earlier tests failing.")
        return
    if patch := refresh_patch(report.broken_tests, git.root):
        apply_patch(git, patch)
    for test in report.broken_tests:
        typer.echo(printable(f"{test.name} ({test.file}): {test.problem}, {wording.remedy(test, done=True)}."))
