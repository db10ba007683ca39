"""`palm setup`: does now what the first run would do."""

from typing import Any

import typer

from palm.cli.flags import with_setting_flags
from palm.cli.terminal import TerminalProgress, error_console
from palm.sandbox.launcher_build import build_launcher, system_compiler
from palm.settings import load_settings


def register(app: typer.Typer) -> None:
    app.command()(setup)


@with_setting_flags(["cache_dir", "llvm_version", "llvm_dir", "tools_dir", "jobs"])
def setup(*, flags: dict[str, Any]) -> None:
    """Install LLVM and GoogleTest, and build palm's own tools."""
    from palm.engines.search.driver import build_runtime
    from palm.toolchain import load_toolchain
    from palm.toolchain.analysis_tools import NEEDED_BY_EVERY_RUN

    settings, say = load_settings(flags), TerminalProgress(error_console()).stage
    build_launcher(settings.cache_dir)
    toolchain = load_toolchain(settings, say)
    tool = toolchain.analysis_tool(NEEDED_BY_EVERY_RUN)
    build_runtime(toolchain, settings.cache_dir, system_compiler(), say)
    typer.echo(f"LLVM {toolchain.version}: {toolchain.llvm}")
    typer.echo(f"GoogleTest: {toolchain.googletest.prefix or 'from the system'}")
    typer.echo(f"Analysis tools: {tool.parent}")
