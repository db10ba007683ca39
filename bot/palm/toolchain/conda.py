"""The toolchain's packages. The Dockerfile runs this file alone, so it imports nothing of palm's."""

import asyncio
import os
import sys
from collections.abc import Sequence
from pathlib import Path

CHANNEL = "conda-forge"
PACKAGES = (
    "clangdev ==17.0.6",
    "llvmdev ==17.0.6",
    "llvm-tools ==17.0.6",
    "compiler-rt ==17.0.6",
    # CMake 4 refuses projects that ask for less than 3.5.
    "cmake 3.31.*",
    "ninja 1.13.*",
    "meson 1.12.*",
    "bear 3.1.*",
    "gtest 1.14.*",
    "gmock 1.14.*",
)


def install_packages(prefix: Path, downloads: Path, packages: Sequence[str] = PACKAGES) -> None:
    asyncio.run(_install(prefix, downloads, packages))


async def _install(prefix: Path, downloads: Path, packages: Sequence[str]) -> None:
    import rattler

    records = await rattler.solve(
        [CHANNEL],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())


if __name__ == "__main__":
    install_packages(Path(sys.argv[1]), Path(sys.argv[2]))
    # rattler's threads cannot be stopped, and crash if they meet an interpreter that is shutting down.
    os._exit(0)
