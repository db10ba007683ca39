"""Compiles the launcher, the small program that confines and supervises each command."""

import platform
import shutil
import sys
from pathlib import Path

from palm.domain.errors import MachineError
from palm.sandbox.trusted import run_trusted
from palm.workspace import digest, digest_folder, hold_lock

SOURCES = Path(__file__).with_name("launcher")


def require_supported_platform() -> None:
    if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise MachineError(
            f"palm's sandbox needs Linux on x86-64 or Arm64, and this is {platform.system()} on {platform.machine()}.",
            "Run `palm generate --sandbox docker`.",
        )


def system_compiler() -> Path:
    found = shutil.which("g++") or shutil.which("c++")
    if found is None:
        raise MachineError("No C++ compiler is installed.", "Install g++, for example with `apt-get install g++`.")
    return Path(found)


def build_launcher(cache_dir: Path) -> Path:
    require_supported_platform()
    launcher = cache_dir / "launcher" / digest(digest_folder(SOURCES), platform.machine()) / "palm-launcher"
    launcher.parent.mkdir(parents=True, exist_ok=True)
    with hold_lock(launcher.with_suffix(".lock")):
        if not _starts(launcher):
            partial = launcher.with_suffix(".partial")
            built = run_trusted([system_compiler(), "-std=c++17", "-O1", "-o", partial, *sorted(SOURCES.glob("*.cpp"))])
            if not built.ok:
                raise MachineError(
                    "palm's sandbox launcher does not compile.",
                    "Install g++ 9 or later, with the C library's and the kernel's headers.",
                    built.text,
                )
            partial.replace(launcher)
    return launcher


def _starts(launcher: Path) -> bool:
    try:
        return run_trusted([launcher, "--probe"]).ok
    except OSError:
        return False
