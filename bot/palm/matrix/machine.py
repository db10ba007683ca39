"""What running rows needs of a workbench. The toolchain is used where it is there, but never installed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from palm.sandbox import Sandbox
from palm.settings import Settings
from palm.toolchain import Toolchain
from palm.toolchain.install import installed_prefix, is_installed
from palm.workbench import Progress, Workbench, open_workbench
from palm.workspace import Workspace, open_workspace


@dataclass(frozen=True)
class Machine:
    settings: Settings
    workspace: Workspace
    sandbox: Sandbox
    progress: Progress
    toolchain: Toolchain | None = None

    @classmethod
    def of(cls, bench: Workbench) -> "Machine":
        return cls(bench.settings, bench.workspace, bench.sandbox, bench.progress, bench.toolchain)


@contextmanager
def open_machine(folder: Path, settings: Settings, progress: Progress) -> Iterator[Machine]:
    if settings.llvm_dir or is_installed(installed_prefix(settings.cache_dir, settings.llvm_version)):
        with open_workbench(folder, settings, progress) as bench:
            yield Machine.of(bench)
        return
    with open_workspace(settings.cache_dir, folder) as workspace:
        readable = [Path(path).expanduser().resolve() for path in settings.readable]
        sandbox = Sandbox(
            workspace, settings.cache_dir, readable=readable, hidden=[folder], landlock_abi=settings.landlock_abi
        )
        for gap in sandbox.gaps:
            progress.warn(gap)
        try:
            yield Machine(settings, workspace, sandbox, progress)
        finally:
            sandbox.close()
