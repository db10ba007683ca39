"""Builds `analysis-tools/` once for each content."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from palm.domain.errors import MachineError
from palm.sandbox import Completed, run_trusted
from palm.sandbox.launcher_build import system_compiler
from palm.workspace import digest, digest_folder, hold_lock, remove_tree, write_atomically

NEEDED_BY_EVERY_RUN = "palm-scan"
_BUILD_SECONDS = 3600
# The project's flags are not for palm's tools.
_PROJECT_VARIABLES = dict.fromkeys(("CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_TOOLCHAIN_FILE", "CMAKE_BUILD_TYPE"))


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
        self.say(f"Building {name} (once)")
        with hold_lock(program.parent.with_suffix(".lock")), hold_lock(self.build_folder.with_suffix(".lock")):
            if not program.exists():
                self._compile(name)
                write_atomically(program, (self.build_folder / "bin" / name).read_bytes(), 0o755)
        return program

    def _compile(self, name: str) -> None:
        # A build that was killed can leave files that look finished.
        unfinished = self.build_folder.with_suffix(".unfinished")
        if unfinished.exists() or not (self.build_folder / "build.ninja").exists():
            remove_tree(self.build_folder)
        unfinished.touch()
        built = self._cmake(
            *("-S", self.sources, "-B", self.build_folder, "-G", "Ninja"),
            f"-DCMAKE_MAKE_PROGRAM={self.ninja}",
            f"-DCMAKE_CXX_COMPILER={system_compiler()}",
            f"-DCMAKE_PREFIX_PATH={self.llvm}",
        )
        if built.ok:
            built = self._cmake("--build", self.build_folder, "--target", name, "--parallel", str(self.jobs))
        if built.status >= 0:
            unfinished.unlink()
        if not built.ok:
            raise MachineError(
                f"palm's analysis tool {name} does not build.",
                "It needs g++ 9 or later and Clang 17's development files; run `palm doctor`.",
                built.text,
            )

    def _cmake(self, *arguments: str | Path) -> Completed:
        return run_trusted([self.cmake, *arguments], timeout=_BUILD_SECONDS, env=_PROJECT_VARIABLES)
