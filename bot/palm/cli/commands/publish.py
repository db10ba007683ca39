"""`palm publish`."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(publish)


def publish(
    folder: Annotated[
        Path | None, typer.Argument(help="A finished run. By default, the artifact of the event's workflow run.")
    ] = None,
) -> None:
    """Post a finished run on its pull request, from a GitHub Actions job. Runs no project code."""
    from palm.github.bot import run_publish

    raise typer.Exit(run_publish(folder))
