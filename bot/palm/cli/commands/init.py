"""`palm init`: adds palm's workflows to a project."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from palm.domain.errors import InputError
from palm.settings.run import MOST_SHARDS


def register(app: typer.Typer) -> None:
    app.command()(init)


def init(
    path: Annotated[Path, typer.Argument(help="A folder of the repository.")] = Path(),
    action: Annotated[
        str | None,
        typer.Option(metavar="OWNER/REPO@REF", help="palm's repository. By default, the one it was installed from."),
    ] = None,
    delivery: Annotated[
        Literal["comment", "branch", "both"], typer.Option(help="A comment, a follow-up pull request, or both.")
    ] = "comment",
    runner: Annotated[
        bool, typer.Option("--runner", help="Run on the runner after your own set-up steps, not in palm's container.")
    ] = False,
    shards: Annotated[
        int, typer.Option(min=1, max=MOST_SHARDS, metavar="N", help="Split each pull request over this many jobs.")
    ] = 1,
) -> None:
    """Write the GitHub workflows and a settings file. Overwrites nothing."""
    from palm.change import open_repository
    from palm.change.base import default_branch
    from palm.github.workflows import PLACEHOLDER, own_action, starter_files
    from palm.settings import SETTINGS_FILE

    git = open_repository(path)
    action = action or own_action()
    branch = git.line("rev-parse", "--abbrev-ref", default_branch(git) or "HEAD") or "main"
    files = starter_files(action, delivery, branch.removeprefix("origin/"), on_runner=runner, shards=shards)
    present = {name for name in files if (git.root / name).exists()}
    for name in sorted(present - {SETTINGS_FILE}):
        if (git.root / name).read_text("utf-8-sig", errors="replace") != files[name]:
            raise InputError(f"{name} exists and differs, so nothing was written.", "Delete it to start afresh.")
    for name, text in files.items():
        if name not in present:
            (git.root / name).parent.mkdir(parents=True, exist_ok=True)
            (git.root / name).write_bytes(text.encode())
        typer.echo(f"{'Kept' if name in present else 'Wrote'} {name}")

    if action == PLACEHOLDER:
        typer.echo("Replace OWNER/palm in both workflows with the repository that palm is in.")
    if delivery != "comment":
        if SETTINGS_FILE in present:
            typer.echo(f"Set `delivery: {delivery}` in {SETTINGS_FILE}.")
        typer.echo('Switch on "Allow GitHub Actions to create and approve pull requests" in Settings, Actions.')
    typer.echo("Commands and forks work once these files are on the default branch.")
