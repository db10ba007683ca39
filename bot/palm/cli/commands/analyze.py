"""`palm analyze`: what palm sees in one function."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from palm.cli.flags import with_setting_flags
from palm.cli.terminal import terminal_progress
from palm.sandbox.launcher_build import require_supported_platform

_SETTINGS = (
    *("files", "include", "configure_args", "build_command", "compile_commands"),
    *("llvm_version", "llvm_dir", "tools_dir", "cache_dir", "jobs", "readable", "model_modes", "model_prompts"),
)


class View(StrEnum):
    CHAINS = "chains"
    CONTEXT = "context"
    GRAPH = "graph"
    PROMPT = "prompt"


def register(app: typer.Typer) -> None:
    app.command()(analyze)


@with_setting_flags(_SETTINGS)
def analyze(
    function: Annotated[str, typer.Argument(help="Its name, with as many scopes as you like: `Box::area`.")],
    path: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(),
    show: Annotated[
        list[View] | None, typer.Option(help="What to print. Repeatable.", show_default="chains, context and graph")
    ] = None,
    dot: Annotated[Path | None, typer.Option(help="Also write the graphs to this file, for Graphviz.")] = None,
    *,
    flags: dict[str, Any],
) -> None:
    """Show a function's condition chains, context, control-flow graph or prompts."""
    require_supported_platform()

    from palm.analysis import find_scope
    from palm.analysis.chains import chains_of
    from palm.analysis.context import context_of
    from palm.analysis.graphs import graphs_of
    from palm.change import copy_head, find_change, settings_for
    from palm.cli import analysis_text
    from palm.delivery.report.inert import printable
    from palm.domain.errors import InputError
    from palm.project import load_project
    from palm.workbench import open_workbench

    if dot and (dot.is_dir() or not dot.parent.is_dir()):
        raise InputError(f"--dot cannot write {dot}.", "Name a file in a folder that exists.")
    views = show or [View.CHAINS, View.CONTEXT, View.GRAPH]
    lines: list[str] = []
    drawings: list[str] = []
    with terminal_progress() as progress:
        settings = settings_for(path, {**flags, "all": True, "functions": [function]}, progress.warn)
        change = find_change(path, settings)
        with open_workbench(change.repository, settings, progress) as bench:
            project = load_project(bench, copy_head(bench, change), change.project_folder)
            scope = find_scope(bench, change, project, None)
            for each in scope.functions:
                lines += analysis_text.heading(each)
                graphs = graphs_of(scope.scanner, each) if dot or View.GRAPH in views else ()
                drawings += (graph.dot for graph in graphs)
                if View.CHAINS in views:
                    lines += analysis_text.chains(chains_of(scope.scanner, each))
                if View.CONTEXT in views:
                    lines += analysis_text.context(context_of(scope.scanner, each))
                if View.GRAPH in views:
                    lines += analysis_text.graphs(graphs)
                if View.PROMPT in views:
                    from palm.engines.model.preview import prompts_for

                    subject = next((subject for subject in scope.subjects if each in subject.functions), None)
                    asked = prompts_for(bench, project, subject, scope.scanner, each) if subject else []
                    lines += analysis_text.prompts(asked)
    typer.echo(printable("\n".join(lines)))
    if dot:
        dot.write_text("".join(drawings), encoding="utf-8")
