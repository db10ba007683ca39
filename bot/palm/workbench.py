"""The one collaborator that every stage receives."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from palm.sandbox import Sandbox
from palm.settings import Settings
from palm.workspace import Workspace, open_workspace

if TYPE_CHECKING:
    from palm.toolchain import Toolchain

Item = TypeVar("Item")
Result = TypeVar("Result")
LEAST_GRACE_SECONDS = 120
GRACE_SHARE = 0.2


class Progress:
    """Keeps warnings for the report and shows nothing. A front end overrides the `show_` methods."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._lock = threading.Lock()

    def stage(self, text: str) -> None:
        self.show_stage(text)

    def warn(self, text: str) -> None:
        with self._lock:
            if text in self.warnings:
                return
            self.warnings.append(text)
        self.show_warning(text)

    def show_stage(self, text: str) -> None:
        pass

    def show_warning(self, text: str) -> None:
        pass


class Deadline:
    """Searching and judging end at the deadline. Building goes on until the cut-off, to deliver what they found."""

    def __init__(self, seconds: float | None = None, *, has_grace: bool = True) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds
        self._cutoff = self._end + (max(LEAST_GRACE_SECONDS, GRACE_SHARE * (seconds or 0)) if has_grace else 0)

    def until_cutoff(self) -> float:
        return max(0.0, self._cutoff - time.monotonic())

    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Brings the deadline forward for one stage, to leave time for those after it."""
        end = self._end
        self._end = min(end, time.monotonic() + seconds)
        try:
            yield
        finally:
            self._end = end


@dataclass(frozen=True)
class Workbench:
    settings: Settings
    sandbox: Sandbox
    toolchain: Toolchain
    workspace: Workspace
    progress: Progress
    deadline: Deadline

    @property
    def jobs(self) -> int:
        return self.settings.job_count

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """In parallel, with results in order. Calls may nest."""
        pending = list(items)
        if self.jobs == 1 or len(pending) <= 1:
            return [work(item) for item in pending]
        pool = ThreadPoolExecutor(self.jobs)
        try:
            return list(pool.map(work, pending))
        except KeyboardInterrupt:
            self.sandbox.close()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def open_workbench(
    checkout: Path, settings: Settings, progress: Progress, tools: Iterable[str] = (), *, needs_llvm: bool = True
) -> Iterator[Workbench]:
    """Waits for any other run on this checkout. The time budget starts once the toolchain and `tools` are there."""
    from palm.toolchain import load_toolchain

    # What palm installs and builds must be readable by the sandbox's user.
    if os.name == "posix" and os.geteuid() == 0:
        os.umask(0o022)
    toolchain = load_toolchain(settings, progress.stage, required=needs_llvm)
    for name in tools:
        toolchain.analysis_tool(name)
    with open_workspace(
        settings.cache_dir, checkout, lambda: progress.stage("Waiting for another run on this checkout")
    ) as workspace:
        sandbox = Sandbox(
            workspace,
            settings.cache_dir,
            readable=[*toolchain.folders, *(Path(path).expanduser().resolve() for path in settings.readable)],
            hidden=[checkout, *([settings.out] if settings.out else [])],
            programs=[toolchain.llvm / "bin"],
            landlock_abi=settings.landlock_abi,
        )
        for gap in sandbox.gaps:
            progress.warn(gap)
        try:
            yield Workbench(settings, sandbox, toolchain, workspace, progress, Deadline(settings.time_budget))
        finally:
            sandbox.close()
