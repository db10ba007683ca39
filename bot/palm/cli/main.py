"""The entry point: finds the commands, and turns every failure into one message and an exit code."""

import errno
import importlib
import os
import pkgutil
import platform
import signal
import sys
import tempfile
import traceback
from importlib import metadata
from typing import Annotated

import typer

from palm.cli import commands
from palm.cli.terminal import show_error
from palm.domain.errors import ExitCode, MachineError, PalmError

_MACHINE_FAULTS = {
    errno.ENOSPC: "Free some disk space and run palm again; finished work is kept.",
    errno.EDQUOT: "Free some disk space and run palm again; finished work is kept.",
    errno.EACCES: "Check its permissions, or choose another --cache-dir or --out.",
    errno.EROFS: "Choose another --cache-dir or --out.",
    errno.ENOTDIR: "Choose another --cache-dir or --out.",
    errno.ENOMEM: "Lower --jobs.",
}


def version() -> str:
    try:
        return metadata.version("palm-bot")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"palm {version()}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Writes, verifies and delivers unit tests for the C and C++ functions that a change touches."""


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="palm",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    app.callback()(_root)
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def explain(error: Exception) -> PalmError:
    if isinstance(error, PalmError):
        return error
    if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
        place = f": {error.filename}" if error.filename else ""
        return MachineError(f"{error.strerror}{place}.", _MACHINE_FAULTS[error.errno])
    details = f"palm {version()}, Python {platform.python_version()}, {platform.platform()}\n"
    details += "".join(traceback.format_exception(error))
    cause = f"palm failed unexpectedly ({type(error).__name__}: {str(error)[:300]})."
    try:
        descriptor, log = tempfile.mkstemp(prefix="palm-", suffix=".log")
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.write(details)
    except OSError:
        return PalmError(cause, "Please report this bug.", details)
    return PalmError(cause, f"Please report this bug, with {log}.")


def main() -> None:
    # A cancelled CI job sends this, and should end as tidily as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        build_app()(prog_name="palm")
    except KeyboardInterrupt:
        sys.exit(ExitCode.INTERRUPTED)
    except Exception as error:
        explained = explain(error)
        show_error(explained)
        sys.exit(explained.exit_code)
