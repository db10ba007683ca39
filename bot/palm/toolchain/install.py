"""Installs the toolchain from conda-forge, without conda and without root."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from palm.domain.errors import MachineError
from palm.sandbox import run_trusted
from palm.toolchain.conda import CHANNEL, PACKAGES, install_packages
from palm.workspace import digest, hold_lock, remove_tree, write_atomically

DEFAULT_LLVM = 17
CURRENT_LLVM = 22
_LLVM_RELEASES = {DEFAULT_LLVM: "17.0.6", CURRENT_LLVM: "22.1.0"}
NEEDED_GIGABYTES = 4
_FINISHED = ".palm-installed"


def packages_for(llvm_version: int) -> tuple[str, ...]:
    return tuple(package.replace(_LLVM_RELEASES[DEFAULT_LLVM], _LLVM_RELEASES[llvm_version]) for package in PACKAGES)


def installed_prefix(cache_dir: Path, llvm_version: int = DEFAULT_LLVM) -> Path:
    return cache_dir / "toolchain" / digest(*packages_for(llvm_version))[:12]


def is_installed(prefix: Path) -> bool:
    return (prefix / _FINISHED).exists()


def install_toolchain(prefix: Path, say: Callable[[str], None], packages: Sequence[str] = PACKAGES) -> None:
    """Packages hold their own absolute path, so they go straight into place, and a marker is written last."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with hold_lock(prefix.with_suffix(".lock"), lambda: say("Waiting for another run to install the toolchain")):
        if is_installed(prefix):
            return
        remove_tree(prefix)
        downloads = prefix.with_suffix(".downloads")
        if not downloads.exists() and shutil.disk_usage(prefix.parent).free < NEEDED_GIGABYTES << 30:
            raise MachineError(
                f"The toolchain needs {NEEDED_GIGABYTES} GB free in {prefix.parent}.",
                "Free some space, or choose another --cache-dir.",
            )
        say(f"Installing LLVM and GoogleTest from {CHANNEL} (once)")
        try:
            install_packages(prefix, downloads, packages)
        except Exception as error:  # rattler's errors share no base class
            raise MachineError(
                f"The toolchain could not be installed from {CHANNEL}.",
                "Check the network and run `palm setup` again, or point --llvm-dir at an LLVM of your own.",
                str(error),
            ) from error
        _strip_sanitizer_runtimes(prefix)
        write_atomically(prefix / _FINISHED, b"")
        remove_tree(downloads)


def _strip_sanitizer_runtimes(prefix: Path) -> None:
    """Their own debug information doubles the time of each link. They work with or without it."""
    if archives := sorted(prefix.glob("lib/clang/*/lib/*/libclang_rt.*san*.a")):
        run_trusted([prefix / "bin" / "llvm-strip", "--strip-debug", *archives])
