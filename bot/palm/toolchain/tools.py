"""Where each tool is, and how to aim Clang at the project's own compiler."""

import functools
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from palm.domain.errors import MachineError
from palm.resources import resource_folder
from palm.sandbox import run_trusted
from palm.sandbox.launcher_build import require_supported_platform, system_compiler
from palm.settings import Settings
from palm.toolchain.analysis_tools import AnalysisTools
from palm.toolchain.googletest import GoogleTest, isolate_googletest
from palm.toolchain.install import DEFAULT_LLVM, install_toolchain, installed_prefix, is_installed, packages_for
from palm.workspace import is_open_to_others

_DEBIAN_PACKAGES = {"ninja": "ninja-build"}


class Toolchain:
    def __init__(self, llvm: Path, settings: Settings, say: Callable[[str], None]) -> None:
        self.llvm = llvm
        self.version = settings.llvm_version
        self._settings = settings
        self._say = say
        self._built: dict[str, Path] = {}

    @functools.cached_property
    def resource_dir(self) -> Path:
        return Path(run_trusted([self.tool("clang"), "-print-resource-dir"]).text.strip())

    def find(self, name: str) -> Path | None:
        """The toolchain's own, else the system's. An LLVM tool of another version never stands in."""
        is_llvm = name.startswith(("clang", "llvm-"))
        versioned = f"{name}-{self.version}"
        own = [self.llvm / "bin" / file for file in ((versioned, name) if self._is_shared_prefix else (name,))]
        system = shutil.which(versioned if is_llvm else name)
        return next((path for path in own if path.exists()), Path(system) if system else None)

    def tool(self, name: str) -> Path:
        found = self.find(name)
        if found is None:
            raise MachineError(
                f"`{_DEBIAN_PACKAGES.get(name, name)}` is neither in {self.llvm / 'bin'} nor installed.",
                "Install it, or leave out --llvm-dir so that palm installs its own toolchain.",
            )
        return found

    def analysis_tool(self, name: str) -> Path:
        if name not in self._built:
            folder = self._settings.tools_dir
            self._built[name] = self._prebuilt(folder / name) if folder else self.analysis_tools.build(name)
        return self._built[name]

    @functools.cached_property
    def analysis_tools(self) -> AnalysisTools:
        return AnalysisTools(
            resource_folder("analysis-tools"),
            self.llvm,
            self._settings.cache_dir,
            self.tool("cmake"),
            self.tool("ninja"),
            self._settings.job_count,
            self._say,
        )

    @functools.cached_property
    def googletest(self) -> GoogleTest:
        return isolate_googletest(self.llvm, self._settings.cache_dir)

    def clang_flags(self, cxx: Path) -> tuple[str, ...]:
        """Makes Clang, and the analysis tools, use the headers and libraries of this compiler and not conda's."""
        # The project names its compiler, and palm runs it here outside the sandbox.
        installed = shutil.which(cxx.name)
        is_installed_compiler = installed is not None and Path(installed).resolve() == cxx.resolve()
        target, gcc_folder = _describe(Path(installed) if installed and is_installed_compiler else system_compiler())
        return (
            "--no-default-config",
            f"--target={target}",
            "--sysroot=/",
            f"--gcc-install-dir={gcc_folder}",
            f"-resource-dir={self.resource_dir}",
        )

    @property
    def folders(self) -> tuple[Path, ...]:
        """What a sandboxed process must be able to read to use these tools."""
        built = self._settings.tools_dir or self._settings.cache_dir / "tools"
        return self.llvm, built, self._settings.cache_dir / "googletest", resource_folder("analysis-tools")

    @property
    def _is_shared_prefix(self) -> bool:
        """Such as /usr, where a plain `clang` may be any version."""
        return (self.llvm / "bin" / f"clang++-{self.version}").exists() and not (self.llvm / "conda-meta").exists()

    def _prebuilt(self, program: Path) -> Path:
        next_step = "Build it there, or leave out --tools-dir."
        if not program.exists():
            raise MachineError(f"{program.parent} has no {program.name}.", next_step)
        version = run_trusted([program, "--version"]).text
        if f"LLVM version {self.version}." not in version:
            raise MachineError(f"{program} is not built for LLVM {self.version}.", next_step, version)
        return program

    def check(self) -> None:
        next_step = (
            f"Point --llvm-dir at a prefix such as /usr/lib/llvm-{self.version}, or leave it out so that palm installs "
            f"one. palm's image has only LLVM {DEFAULT_LLVM}; use the runner action for another."
        )
        if not any((self.llvm / "bin" / name).exists() for name in ("clang", f"clang-{self.version}")):
            raise MachineError(f"{self.llvm} has no bin/clang.", next_step)
        version = run_trusted([self.tool("clang"), "-dumpversion"]).text.strip()
        if version.partition(".")[0] != str(self.version):
            raise MachineError(f"The Clang in {self.llvm} is not version {self.version}.", next_step, version)
        if os.geteuid() == 0 and not is_open_to_others(self.llvm):
            raise MachineError(
                f"palm runs as root, so project code runs as another user, who cannot enter {self.llvm}.",
                "Move that LLVM to a folder that every user can reach.",
            )


@functools.cache
def _describe(cxx: Path) -> tuple[str, Path]:
    target = run_trusted([cxx, "-dumpmachine"]).stdout
    libgcc = run_trusted([cxx, "-print-libgcc-file-name"]).stdout
    return os.fsdecode(target.strip()), Path(os.fsdecode(libgcc.strip())).parent.resolve()


def load_toolchain(
    settings: Settings, say: Callable[[str], None] = lambda _: None, *, required: bool = True
) -> Toolchain:
    """One that is not required is neither installed nor checked."""
    require_supported_platform()
    llvm = settings.llvm_dir or installed_prefix(settings.cache_dir, settings.llvm_version)
    if required and settings.llvm_dir is None and not is_installed(llvm):
        install_toolchain(llvm, say, packages_for(settings.llvm_version))
    toolchain = Toolchain(llvm, settings, say)
    if required:
        toolchain.check()
    return toolchain
