"""What a row means to a build system, and whether this machine can build it."""

import platform
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from palm.domain.project import BuildSystem

Compiler = tuple[Path, Path]
"""For C and for C++."""
CompilerFinder = Callable[[str, str], Compiler | None]
"""From a name such as `clang` and a version, which may be empty."""

_SYSTEMS = {"linux": r"linux|ubuntu|debian|fedora|alpine", "darwin": r"darwin|mac|osx"}
_ARCHITECTURES = ({"x86_64", "x86-64", "amd64", "x64"}, {"aarch64", "arm64"})
_MACHINE_NAMES = ("os", "arch", "compiler", "compiler_version")
_BUILD_NAMES = ("build_type", "debug", "shared", "std")
_ON = {"on", "true", "yes", "1"}
_MESON_TYPES = {"relwithdebinfo": "debugoptimized", "minsizerel": "minsize"}


@dataclass(frozen=True)
class Configuration:
    """`options` are the parameters that have no meaning to palm, and go to the build as they are."""

    compiler: Compiler | None = None
    build_type: str = ""
    shared: bool | None = None
    standard: str = ""
    options: Mapping[str, str] = field(default_factory=dict)

    def arguments(self, system: BuildSystem) -> list[str]:
        if system == "cmake":
            return [f"-D{name}={value}" for name, value in {**self._for_cmake(), **self.options}.items()]
        if system == "meson":
            switches = {"ON": "true", "OFF": "false"}
            options = {name: switches.get(value, value) for name, value in self.options.items()}
            return [f"-D{name}={value}" for name, value in {**self._for_meson(), **options}.items()]
        return [f"{name}={value}" for name, value in {**self.environment(), **self.options}.items()]

    def without_compiler(self) -> "Configuration":
        return replace(self, compiler=None)

    def environment(self) -> dict[str, str]:
        return {"CC": str(self.compiler[0]), "CXX": str(self.compiler[1])} if self.compiler else {}

    def _for_cmake(self) -> dict[str, str]:
        language = "C" if re.fullmatch(r"(?:c|gnu)\d+", self.standard) else "CXX"
        settings = {
            "CMAKE_BUILD_TYPE": self.build_type,
            "BUILD_SHARED_LIBS": {True: "ON", False: "OFF", None: ""}[self.shared],
            f"CMAKE_{language}_STANDARD": re.sub(r"\D", "", self.standard).replace("89", "90"),
        }
        return {name: value for name, value in settings.items() if value}

    def _for_meson(self) -> dict[str, str]:
        standard = f"c++{self.standard}" if self.standard.isdigit() else self.standard
        settings = {
            "buildtype": _MESON_TYPES.get(self.build_type.lower(), self.build_type.lower()),
            "default_library": {True: "shared", False: "static", None: ""}[self.shared],
            "cpp_std" if "++" in standard else "c_std": standard,
        }
        return {name: value for name, value in settings.items() if value}


def configure(values: Mapping[str, str], system: BuildSystem, find_compiler: CompilerFinder) -> Configuration | str:
    """The configuration, or why this machine cannot build it."""
    # Make has no common way to ask for a build type or a shared library, so a Makefile gets those as variables.
    understood = _MACHINE_NAMES + _BUILD_NAMES if system in ("cmake", "meson") else _MACHINE_NAMES
    known = {name.lower(): value for name, value in values.items() if name.lower() in understood}
    if reason := _other_machine(known):
        return reason
    compiler, version = None, known.get("compiler_version", "")
    if "compiler" in known and not (compiler := find_compiler(known["compiler"], version)):
        return f"{known['compiler']} {version}".strip() + " is not installed"
    by_switch = ("Debug" if known["debug"].lower() in _ON else "Release") if "debug" in known else ""
    return Configuration(
        compiler=compiler,
        build_type=known.get("build_type", by_switch),
        shared=known["shared"].lower() in _ON if "shared" in known else None,
        standard=known.get("std", ""),
        options={name: value for name, value in values.items() if name.lower() not in understood},
    )


def _other_machine(known: Mapping[str, str]) -> str:
    system, machine = platform.system().lower(), platform.machine().lower()
    if "os" in known and not re.match(_SYSTEMS.get(system, system), known["os"].lower()):
        return f"this machine does not run {known['os']}"
    names = next((names for names in _ARCHITECTURES if machine in names), {machine})
    return f"this machine is not {known['arch']}" if known.get("arch", machine).lower() not in names else ""
