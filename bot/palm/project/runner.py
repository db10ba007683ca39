"""Run the project's build tools in the sandbox."""

import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from palm.domain.errors import OutOfTime
from palm.sandbox import Command, Completed
from palm.workbench import Workbench
from palm.workspace import digest

# A project's own warnings must not stop palm, and optimising only costs time.
PLAIN_FLAGS = ("-O0", "-w")
_QUESTION_SECONDS = 60
_LEAST_SECONDS = 30
# File times say nothing in a fresh copy or on a fresh runner.
_CCACHE_SETTINGS = (
    "CCACHE_COMPILERCHECK=content CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime CCACHE_MAXSIZE=2G"
)


class BuildRunner:
    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self.environment: Mapping[str, str] = bench.sandbox.environment

    def run(
        self,
        argv: Sequence[str | Path],
        cwd: Path,
        writable: Sequence[Path],
        *,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        network: bool = True,
    ) -> Completed:
        """Configuring may download, and a project's tests may talk to servers of their own, hence the network."""
        left = self.bench.deadline.until_cutoff()
        if not left:
            raise OutOfTime
        command = Command(
            argv,
            cwd,
            min(timeout or self.bench.settings.build_timeout, left),
            env={**self._googletest, **(env or {})},
            writable=(*writable, self._compiler_cache),
            network=network,
        )
        completed = self.bench.sandbox.run(command)
        if completed.limit == "time" and not self.bench.deadline.until_cutoff():
            raise OutOfTime
        return completed

    def spare_time(self) -> float:
        """The time limit of a build that the run can do without."""
        return min(self.bench.settings.build_timeout, max(self.bench.deadline.remaining() / 2, _LEAST_SECONDS))

    def ask(self, argv: Sequence[str | Path], stdin: str = "", cwd: Path | None = None) -> str:
        """The output of a quick command that writes nothing; empty if it fails."""
        folder = cwd or self.bench.workspace.scratch("build-tools")
        completed = self.bench.sandbox.run(Command(argv, folder, _QUESTION_SECONDS, stdin=stdin.encode()))
        return os.fsdecode(completed.stdout) if completed.ok else ""

    def which(self, name: str) -> Path | None:
        found = shutil.which(name, path=self.environment["PATH"])
        return Path(found) if found else None

    def has_header(self, header: str, flags: Sequence[str] = ()) -> bool:
        compiler = shlex.split(self.environment.get("CXX", "c++"))
        question = f"#if __has_include(<{header}>)\nfound\n#endif\n"
        return "found" in self.ask([*compiler, *flags, "-E", "-P", "-xc++", "-"], question)

    def launcher(self, flags: Sequence[str]) -> Path:
        """A program that runs a compiler command with these flags last, through ccache if there is one."""
        lines = ["#!/bin/sh"]
        if ccache := self.which("ccache"):
            folder = shlex.quote(str(self._compiler_cache))
            lines += ["unset CCACHE_DISABLE", f"export CCACHE_DIR={folder} {_CCACHE_SETTINGS}"]
            lines += [f'set -- {shlex.quote(str(ccache))} "$@"']
        script = "\n".join([*lines, f'exec "$@" {shlex.join(flags)}', ""])
        return self.bench.workspace.cache.put(digest(script) + ".sh", script.encode())

    def build_folder(self, kind: str, *identity: object) -> Path:
        """One for each configuration, so that no cached setting leaks from one into another."""
        return self.bench.workspace.scratch(f"{kind}-{digest(*identity, sorted(self.environment.items()))[:8]}")

    def has_changed(self, folder: Path, *inputs: object) -> bool:
        """Whether the inputs differ from those of the last call for this folder."""
        stamp = self.bench.workspace.state / f"inputs-{digest(folder)}"
        before = stamp.read_text() if stamp.exists() else None
        stamp.write_text(digest(*inputs))
        return before != digest(*inputs)

    @cached_property
    def _compiler_cache(self) -> Path:
        """One that a job's cache step restored belongs to the job's user."""
        workspace = self.bench.workspace
        folder = workspace.scratch_root / "ccache"
        if workspace.owner is not None and folder.exists() and folder.lstat().st_uid != workspace.owner:
            workspace.hand_over(workspace.scratch("ccache"))
        return workspace.scratch("ccache")

    @cached_property
    def _googletest(self) -> Mapping[str, str]:
        """Where the machine has no GoogleTest, the toolchain's goes last on every search path."""
        if self.has_header("gmock/gmock.h"):
            return {}
        paths = self.bench.toolchain.googletest.search_paths
        return {name: os.pathsep.join(filter(None, (self.environment.get(name), path))) for name, path in paths.items()}
