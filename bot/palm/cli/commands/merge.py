"""`palm merge`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from palm.cli.commands.generate import run_and_show
from palm.cli.flags import with_setting_flags
from palm.settings import Settings


def register(app: typer.Typer) -> None:
    app.command()(merge)


@with_setting_flags([name for name in Settings.model_fields if name != "shard"])
def merge(
    folders: Annotated[list[Path], typer.Argument(help="Where the shards' results are, at any depth.")],
    project: Annotated[Path, typer.Option(help="The project's folder, at the commit that the shards ran on.")] = Path(),
    *,
    flags: dict[str, Any],
) -> None:
    """Join the results of `palm generate --shard` into one verified patch and one report. Give it the same flags."""
    run_and_show(project, flags | {"shards": [str(folder) for folder in folders]})
