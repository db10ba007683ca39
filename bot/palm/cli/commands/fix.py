"""`palm fix`: diagnose failing tests, and with a model repair the code."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from palm.change import Git, open_repository, settings_for
from palm.cli.flags import with_setting_flags
from palm.cli.terminal import terminal_progress
from palm.fixing.values import FixReport
from palm.settings import Settings, load_settings
from palm.settings.fix import FixSettings
from palm.workbench import Progress
from palm.workspace import results_folder

_SETTINGS = (
    *("base", "test_command", "test_timeout", "setup_command", "configure_args", "build_command", "build_timeout"),
    *("coverage_file", "time_budget", "jobs", "out", "cache_dir", "llvm_dir", "readable", "model_prompts"),
    *FixSettings.model_fields,
    *(name for name in Settings.model_fields if name.startswith("llm_")),
)


def register(app: typer.Typer) -> None:
    app.command()(fix)


@with_setting_flags(_SETTINGS)
def fix(
    path: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(),
    log: Annotated[
        Path | None, typer.Option(help="A saved test log or JUnit XML that names the failures; `-` for standard input.")
    ] = None,
    diagnose_only: Annotated[
        bool, typer.Option("--diagnose-only", help="Ask no model. With `--log`, run nothing either.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    *,
    flags: dict[str, Any],
) -> None:
    """Diagnose failing pytest, GoogleTest or ctest tests, and with a model make a small verified patch."""
    from palm.fixing.summary import terminal_text

    with terminal_progress() as progress:
        needs_checkout = log is None or path != Path() or _is_checkout(path)
        settings = settings_for(path, flags, progress.warn) if needs_checkout else load_settings(flags)
        repair = settings.model_configured and not diagnose_only
        if log and not repair:
            report = _from_log(log, path if needs_checkout else None, settings, progress)
        else:
            from palm.fixing import run

            report = run.fix(path, settings, progress, log, repair=repair)
    if as_json:
        typer.echo(report.model_dump_json(indent=2))
        return
    typer.echo(terminal_text(report))
    if report.patch:
        root = open_repository(path).root
        patch = (settings.out or results_folder(settings.cache_dir, root)) / run.PATCH_FILE
        place = [] if root == Path.cwd() else ["-C", str(root)]
        typer.echo(f"\nApply it: {shlex.join(['git', *place, 'apply', str(patch)])}")
    elif report.failures and not (repair or diagnose_only):
        typer.echo("\nFor a repair, name a model with --llm-model.")


def _is_checkout(path: Path) -> bool:
    return bool(Git(path).line("rev-parse", "--show-toplevel"))


def _from_log(log: Path, checkout: Path | None, settings: Settings, progress: Progress) -> FixReport:
    from palm.fixing.diagnosing import find_suspects, optional_searcher
    from palm.fixing.logs import read_log
    from palm.fixing.sources import Sources

    sources = Sources.read(checkout, settings, progress.warn) if checkout else None
    failures = read_log(log, sources.contents if sources else ())
    report = FixReport(failures=tuple(failures))
    if sources and failures:
        with optional_searcher(sources, settings, progress) as searcher:
            suspects = find_suspects(failures, sources, settings, progress, searcher)
        report = report.model_copy(update={"suspects": suspects, "warnings": tuple(progress.warnings)})
    return report
