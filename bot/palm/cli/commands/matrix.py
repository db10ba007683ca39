"""`palm matrix`: covering arrays, on their own and without the toolchain."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from palm.cli.flags import with_setting_flags
from palm.cli.terminal import LOG_LINES, TerminalProgress, error_console, terminal_progress
from palm.delivery.report.inert import printable
from palm.domain.errors import ExitCode, InputError
from palm.matrix.model import MAX_STRENGTH, Model, Row
from palm.settings import load_settings

if TYPE_CHECKING:
    from palm.matrix.campaign import Campaign

SHOWN_COMBINATIONS = 200


class Format(StrEnum):
    TABLE = "table"
    TSV = "tsv"
    JSON = "json"
    GITHUB = "github"


_MODEL_HELP = "A matrix in YAML, or a PICT model."
ModelPath = Annotated[Path | None, typer.Argument(help=_MODEL_HELP, show_default=".github/palm-matrix.yml")]
Strength = Annotated[
    int | None, typer.Option(min=1, max=MAX_STRENGTH, help="Combine the values of any this many parameters.")
]
Tier = Annotated[str | None, typer.Option(help="Take the strength from this tier, such as nightly or release.")]
SeedFile = Annotated[Path | None, typer.Option(help="A table of rows, whole or in part, that have to be included.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Cover every pair of build options in a few builds.")
    for command in (generate, check, run):
        group.command()(command)
    app.add_typer(group, name="matrix")


def generate(
    model: ModelPath = None,
    strength: Strength = None,
    tier: Tier = None,
    seed_file: SeedFile = None,
    form: Annotated[Format, typer.Option("--format", help="`github` is an Actions `include` matrix.")] = Format.TABLE,
) -> None:
    """Print few rows that hold every combination."""
    from palm.matrix.output import write_rows

    parsed, level = _load(model, strength, tier, seed_file)
    typer.echo(write_rows(parsed, _rows(parsed, level), form))


def check(
    model: Annotated[Path, typer.Argument(help=_MODEL_HELP)],
    table: Annotated[Path, typer.Argument(help="Rows as TSV, CSV, Markdown or JSON, or a workflow.")],
    strength: Strength = None,
    tier: Tier = None,
    job: Annotated[str | None, typer.Option(help="Check only this job of the workflow.")] = None,
) -> None:
    """List what a table, or a workflow's matrix, misses or breaks."""
    from palm.matrix.check import audit
    from palm.matrix.files import is_yaml, read_text
    from palm.matrix.tables import read_delimited
    from palm.matrix.workflows import read_job_matrix

    parsed, level = _load(model, strength, tier)
    text = read_text(table)
    rows = read_job_matrix(text, str(table), job) if is_yaml(table.name) else read_delimited(text, str(table), parsed)
    found = audit(parsed, level, rows)
    _warn(parsed.warnings)
    lines = [*found.problems, *(f"missing: {parsed.describe(cells)}" for cells in found.missing[:SHOWN_COMBINATIONS])]
    if len(found.missing) > SHOWN_COMBINATIONS:
        lines.append(f"missing: {len(found.missing) - SHOWN_COMBINATIONS} more")
    covered = found.wanted - len(found.missing)
    lines.append(f"{len(rows)} rows cover {covered} of {found.wanted} combinations at strength {level}.")
    typer.echo(printable("\n".join(lines)))
    if found.missing or found.problems:
        raise typer.Exit(ExitCode.FINDINGS)


@with_setting_flags(["configure_args", "build_timeout", "test_timeout", "jobs", "readable", "cache_dir"])
def run(
    model: ModelPath = None,
    strength: Strength = None,
    tier: Tier = None,
    seed_file: SeedFile = None,
    project: Annotated[Path, typer.Option(help="The project's folder.", exists=True, file_okay=False)] = Path(),
    command: Annotated[
        str | None, typer.Option(help="A shell command for one row, in which {name} stands for a parameter's value.")
    ] = None,
    max_runs: Annotated[int, typer.Option(min=0, help="The most further runs for narrowing failures down.")] = 50,
    *,
    flags: dict[str, Any],
) -> None:
    """Build and test each row, and narrow a failure down to the values that cause it."""
    from palm.matrix.campaign import run_matrix
    from palm.matrix.machine import open_machine
    from palm.matrix.runner import RowRunner, unknown_placeholders
    from palm.matrix.snapshot import take_snapshot

    parsed, level = _load(model, strength, tier, seed_file, project)
    names = [parameter.name for parameter in parsed.parameters]
    if unknown := unknown_placeholders(command or "", names):
        raise InputError(f"The matrix has no parameter {unknown[0]}.", f"Use one of {', '.join(names)} in --command.")
    rows, folder = _rows(parsed, level), project.resolve()
    with terminal_progress() as progress, open_machine(folder, load_settings(flags), progress) as machine:
        runner = RowRunner(machine, take_snapshot(machine, folder), command)
        campaign = run_matrix(parsed, rows, runner, max_runs, progress.stage)
    typer.echo(printable(_describe(parsed, campaign)))
    if campaign.explanations:
        raise typer.Exit(ExitCode.FINDINGS)
    if all(result.outcome == "not run" for result in campaign.results.values()):
        raise typer.Exit(ExitCode.ENVIRONMENT)


def _load(
    path: Path | None, strength: int | None, tier: str | None, seed_file: Path | None = None, folder: Path = Path()
) -> tuple[Model, int]:
    from palm.matrix.files import USUAL_PLACES, find_model, read_model

    if strength and tier:
        raise InputError("--strength and --tier both set the strength.", "Give one of them.")
    path = path or find_model(folder)
    if path is None:
        raise InputError(f"There is no {folder / USUAL_PLACES[0]}.", "Write one, or name a matrix file.")
    model = read_model(path, seed_file)
    return model, strength or model.strength(tier or "default")


def _rows(model: Model, strength: int) -> tuple[Row, ...]:
    from palm.matrix.generate import generate

    matrix = generate(model, strength)
    _warn(matrix.warnings)
    return matrix.rows


def _warn(warnings: tuple[str, ...]) -> None:
    progress = TerminalProgress(error_console())
    for warning in warnings:
        progress.warn(warning)


def _describe(model: Model, campaign: Campaign) -> str:
    from palm.matrix.output import markdown_table, spell

    results = list(campaign.results.values())
    lines = [[*(parameter.name for parameter in model.parameters), "result"]]
    for values, result in zip(spell(model, list(campaign.results), marked=True), results, strict=True):
        lines.append([*values.values(), ": ".join(filter(None, (result.outcome, result.detail)))])
    outcomes = [result.outcome for result in results]
    totals = ", ".join(f"{outcomes.count(name)} {name}" for name in ("passed", "failed", "not run") if name in outcomes)
    further = f" Further runs to narrow it down: {campaign.further_runs}." if campaign.further_runs else ""
    blocks = [markdown_table(lines), f"{totals}.{further}"]
    for explanation in campaign.explanations:
        log = "".join(f"\n    {line}" for line in explanation.log.strip().splitlines()[-LOG_LINES:])
        blocks.append(explanation.sentence + log)
    return "\n\n".join(blocks)
