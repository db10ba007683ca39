"""Builds `analysis-tools/` once for each content."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from palm.domain.errors import MachineError
from palm.sandbox import Command, Completed
from palm.sandbox.launcher_build import system_compiler
from palm.sandbox.supervised import run_supervised
from palm.workspace import digest, digest_folder, hold_lock, remove_tree, write_atomically

NEEDED_BY_EVERY_RUN = "palm-scan"
_BUILD_SECONDS = 3600
# CXXFLAGS and the like are meant for the project.
_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "TMPDIR")


@dataclass(frozen=True)
class AnalysisTools:
    sources: Path
    llvm: Path
    cache_dir: Path
    cmake: Path
    ninja: Path
    jobs: int
    say: Callable[[str], None]

    @property
    def build_folder(self) -> Path:
        """The same for every content of one source folder, so that an edit rebuilds only what it touches."""
        return self.cache_dir / "tool-builds" / digest(self.sources, self.llvm)[:12]

    def path_of(self, name: str) -> Path:
        content = digest(digest_folder(self.sources, leaving_out=["search-runtime"]), self.llvm)
        return self.cache_dir / "tools" / content[:12] / name

    def build(self, name: str) -> Path:
        program = self.path_of(name)
        if program.exists():
            return program
        for folder in (program.parent, self.build_folder):
            folder.mkdir(parents=True, exist_ok=True)
        self.say(f"Building {name} (once; it takes a few minutes)")
        with hold_lock(program.parent.with_suffix(".lock")), hold_lock(self.build_folder.with_suffix(".lock")):
            if not program.exists():
                self._compile(name)
                write_atomically(program, (self.build_folder / "bin" / name).read_bytes(), 0o755)
        return program

    def _compile(self, name: str) -> None:
        # Ninja resumes a build that was killed, but CMake may have left half a configuration.
        if not (self.build_folder / "build.ninja").exists():
            remove_tree(self.build_folder)
        built = self._cmake(
            *("-S", self.sources, "-B", self.build_folder, "-G", "Ninja"),
            f"-DCMAKE_MAKE_PROGRAM={self.ninja}",
            f"-DCMAKE_CXX_COMPILER={system_compiler()}",
            f"-DCMAKE_PREFIX_PATH={self.llvm}",
        )
        if built.ok:
            built = self._cmake("--build", self.build_folder, "--target", name, "--parallel", str(self.jobs))
        if not built.ok:
            raise MachineError(
                f"palm's analysis tool {name} does not build.",
                "It needs g++ 9 or later and Clang's development files; run `palm doctor`.",
                built.text,
            )

    def _cmake(self, *arguments: str | Path) -> Completed:
        variables = {name: value for name, value in os.environ.items() if name in _VARIABLES}
        return run_supervised(
            Command([self.cmake, *arguments], self.cache_dir, _BUILD_SECONDS, variables), self.cache_dir
        )
