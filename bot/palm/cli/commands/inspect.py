"""`palm inspect`: the model's tests of a run, and all that happened to each."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    @app.command()
    def inspect(
        out: Annotated[Path, typer.Argument(help="The output folder of a run with the model engine.")],
        test: Annotated[str, typer.Argument(help="Show every version and log of the tests whose row holds this.")] = "",
    ) -> None:
        """List the model's tests of a run, or show one's versions and logs."""
        from palm.engines.model.inspection import inspect_run

        typer.echo(inspect_run(out, test))
