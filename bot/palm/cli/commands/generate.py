"""`palm generate`: the main job."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from palm.change import open_repository, settings_for
from palm.cli.flags import with_setting_flags
from palm.cli.terminal import terminal_progress
from palm.delivery.report import print_summary
from palm.sandbox.launcher_build import require_supported_platform
from palm.settings import load_settings
from palm.workspace import results_folder


def register(app: typer.Typer) -> None:
    app.command()(generate)


@with_setting_flags()
def generate(
    path: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(), *, flags: dict[str, Any]
) -> None:
    """Write and verify tests for the functions that changed, and report what they add."""
    run_and_show(path, flags)


def run_and_show(path: Path, flags: dict[str, Any]) -> None:
    settings = load_settings(flags)
    if settings.sandbox == "docker":
        from palm.cli.container import generate_in_container

        report = generate_in_container(path, settings)
    else:
        require_supported_platform()
        from palm import pipeline

        with terminal_progress() as progress:
            report = pipeline.generate(path, settings_for(path, flags, progress.warn), progress)
    console = Console(highlight=False)
    print_summary(report, console)
    out = settings.out or results_folder(settings.cache_dir, open_repository(path).root)
    if report.functions:
        console.print(f"\nReport: {out / 'report.html'}", markup=False, soft_wrap=True)
    words = [str(path)] if path != Path() else []
    words += [f"--{name.replace('_', '-')}={flags[name]}" for name in ("out", "cache_dir") if name in flags]
    if settings.shard:
        console.print(f"Shard {settings.shard} is in {out}, for `palm merge`.", markup=False, soft_wrap=True)
    elif report.tests:
        command = shlex.join(["palm", "apply", *words])
        console.print(f"Add the tests to the checkout: {command}", markup=False, soft_wrap=True)
    if any(test.is_refreshed for test in report.broken_tests):
        command = shlex.join(["palm", "update", *words])
        console.print(
            f"If the new behaviour is intended, refresh the earlier tests: {command}", markup=False, soft_wrap=True
        )
