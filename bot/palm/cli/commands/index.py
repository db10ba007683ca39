"""`palm index`: the index with which `palm fix` searches code by meaning."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from palm.change import settings_for
from palm.cli.flags import with_setting_flags
from palm.cli.terminal import terminal_progress
from palm.delivery.report.inert import printable
from palm.delivery.report.wording import count


class Action(StrEnum):
    BUILD = "build"
    STATUS = "status"


def register(app: typer.Typer) -> None:
    app.command()(index)


@with_setting_flags(["embedding_model", "cache_dir", "jobs"])
def index(
    action: Annotated[Action, typer.Argument(help="`build` makes or updates the index, and `status` describes it.")],
    path: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(),
    afresh: Annotated[bool, typer.Option("--afresh", help="Discard the index before building.")] = False,
    *,
    flags: dict[str, Any],
) -> None:
    """Build or describe the index with which `palm fix` searches code by meaning."""
    from palm.fixing.sources import Sources
    from palm.retrieval import index_status, open_index

    lines = []
    with terminal_progress() as progress:
        settings = settings_for(path, flags, progress.warn)
        sources = Sources.read(path, settings, progress.warn)
        if action == Action.BUILD:
            progress.stage(f"Indexing {count(len(sources.code), 'file')}")
            with open_index(settings, sources.root, sources.code, afresh=afresh) as built:
                lines.append(f"Embedded {count(built.embedded, 'new chunk')}.")
    if status := index_status(settings, sources.root, sources.code):
        lines.append(f"{count(status.chunks, 'chunk')} of {count(status.files, 'file')}, embedded by {status.model}.")
        lines.append(f"{count(status.stale, 'file')} changed since." if status.stale else "It is up to date.")
    typer.echo(printable("\n".join(lines) or "This checkout has no index. Run `palm index build`."))
