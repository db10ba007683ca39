"""`palm doctor`: says what is missing and how to get it. It installs nothing."""

import platform
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from palm.change import find_change, settings_for
from palm.cli.flags import with_setting_flags
from palm.delivery.report.inert import printable
from palm.domain.errors import ExitCode, MachineError, PalmError
from palm.sandbox import Sandbox, run_trusted
from palm.sandbox.launcher_build import require_supported_platform, system_compiler
from palm.settings import Settings, load_settings
from palm.workspace import checkout_folder, open_workspace, remove_tree

OLDEST_GIT = (2, 34)
Check = Callable[[], str]


def register(app: typer.Typer) -> None:
    app.command()(doctor)


@with_setting_flags(["cache_dir", "llvm_version", "llvm_dir", "tools_dir", "base"])
def doctor(
    path: Annotated[Path, typer.Argument(help="The project's folder.")] = Path(), *, flags: dict[str, Any]
) -> None:
    """Say what this machine and this checkout lack, and how to get it."""
    settings = load_settings(flags)
    passed = [_show(name, check) for name, check in _machine_checks(settings)] if _show("platform", _platform) else []
    if not passed or not all(passed):
        raise typer.Exit(ExitCode.ENVIRONMENT)
    # The machine is fit even where the current folder is no project.
    _show("checkout", lambda: _checkout(path, flags), failure="note")


def _show(name: str, check: Check, failure: str = "missing") -> bool:
    try:
        mark, text = "ok", check()
    except (PalmError, OSError) as error:
        mark, text = failure, str(error)
    typer.echo(printable(f"{mark:8}{name:11}{text}"))
    return mark == "ok"


def _machine_checks(settings: Settings) -> Iterator[tuple[str, Check]]:
    yield "git", _git
    yield "make", lambda: _installed("make")
    yield "compiler", lambda: run_trusted([system_compiler(), "--version"]).text.partition("\n")[0]
    yield "sandbox", lambda: _sandbox(settings)
    yield "toolchain", lambda: _toolchain(settings)


def _platform() -> str:
    require_supported_platform()
    return f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}"


def _installed(program: str) -> str:
    found = shutil.which(program)
    if found is None:
        raise MachineError(f"{program} is not installed.", f"Install it, for example with `apt-get install {program}`.")
    return found


def _git() -> str:
    version = run_trusted([_installed("git"), "--version"]).text.strip()
    if tuple(map(int, re.findall(r"\d+", version))) < OLDEST_GIT:
        raise MachineError(f"This is {version}.", f"Install {'.'.join(map(str, OLDEST_GIT))} or later.")
    return version


def _sandbox(settings: Settings) -> str:
    with tempfile.TemporaryDirectory() as checkout, open_workspace(settings.cache_dir, Path(checkout)) as workspace:
        try:
            sandbox = Sandbox(workspace, settings.cache_dir, landlock_abi=settings.landlock_abi)
        finally:
            remove_tree(checkout_folder(settings.cache_dir, Path(checkout)))
    return " ".join(["; ".join(sandbox.protections) + ".", *sandbox.gaps])


def _toolchain(settings: Settings) -> str:
    from palm.toolchain import load_toolchain
    from palm.toolchain.install import NEEDED_GIGABYTES, installed_prefix, is_installed

    if settings.llvm_dir is None and not is_installed(installed_prefix(settings.cache_dir, settings.llvm_version)):
        raise MachineError(
            f"LLVM {settings.llvm_version} is not installed yet.",
            f"`palm setup` or the first run installs it in {settings.cache_dir}, and needs {NEEDED_GIGABYTES} GB.",
        )
    toolchain = load_toolchain(settings)
    for name in ("clang++", "clang-format", "llvm-nm", "llvm-symbolizer", "cmake", "ninja"):
        toolchain.tool(name)
    if settings.tools_dir is None and not (toolchain.llvm / "include" / "clang" / "Tooling").is_dir():
        raise MachineError(
            f"{toolchain.llvm} lacks Clang's headers.",
            f"Install libclang-{toolchain.version}-dev and llvm-{toolchain.version}-dev.",
        )
    if not _parses(b"#include <gmock/gmock.h>", system_compiler(), "-E", *toolchain.googletest.include_flags):
        raise MachineError("GoogleTest is not installed.", "Install libgtest-dev and libgmock-dev.")
    if not _parses(b"#include <functional>", toolchain.tool("clang++"), *toolchain.clang_flags(system_compiler())):
        raise MachineError(
            f"Clang {toolchain.version} cannot parse this g++'s standard library.",
            "Choose the newest --llvm-version, an older g++, or palm's image.",
        )
    absent = [name for name in ("meson", "bear") if toolchain.find(name) is None]
    return " ".join(
        [f"LLVM {toolchain.version} in {toolchain.llvm}.", *(f"Some projects also need {name}." for name in absent)]
    )


def _parses(source: bytes, *compiler: str | Path) -> bool:
    return run_trusted([*compiler, "-fsyntax-only", "-x", "c++", "-"], stdin=source).ok


def _checkout(path: Path, flags: dict[str, Any]) -> str:
    change = find_change(path, settings_for(path, flags))
    compared = f", files changed since {change.base_commit[:12]}: {len(change.files)}" if change.base_commit else ""
    return f"{change.repository}{compared}"
