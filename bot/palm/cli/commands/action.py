"""`palm action`."""

from pathlib import Path

import typer

from palm.domain.report import Report
from palm.settings import Settings


def register(app: typer.Typer) -> None:
    app.command()(action)


def action() -> None:
    """Handle the event of a GitHub Actions job. This is the action's entry point."""
    from palm.github.bot import run_action

    raise typer.Exit(run_action(_generate))


def _generate(project: Path, settings: Settings) -> Report:
    from rich.console import Console

    from palm.cli.terminal import TerminalProgress
    from palm.pipeline import generate

    # The runner reads the two streams separately, so only on this one is the log sure to follow `stop-commands`.
    return generate(project, settings, TerminalProgress(Console(highlight=False, soft_wrap=True)))
