"""Runs clang-format and clang-tidy on palm's own C++."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from palm.sandbox.launcher_build import system_compiler
from palm.settings import Settings
from palm.toolchain import Toolchain, load_toolchain

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "lint"


def own_files(pattern: str) -> list[Path]:
    return sorted(path for folder in ("analysis-tools", "bot") for path in (ROOT / folder).rglob(pattern))


def configure(toolchain: Toolchain) -> set[Path]:
    """Returns the sources that CMake builds. The others are compiled by palm itself, with plain flags."""
    options = [
        f"-DCMAKE_MAKE_PROGRAM={toolchain.tool('ninja')}",
        f"-DCMAKE_PREFIX_PATH={toolchain.llvm}",
        "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON",
    ]
    command = [toolchain.tool("cmake"), "-S", ROOT / "analysis-tools", "-B", BUILD, "-G", "Ninja", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return {Path(entry["file"]) for entry in json.loads((BUILD / "compile_commands.json").read_bytes())}


def main() -> int:
    settings = Settings()
    toolchain = load_toolchain(settings, print)
    sources = own_files("*.cpp")
    formatted = subprocess.run([toolchain.tool("clang-format"), "--dry-run", "--Werror", *sources, *own_files("*.h")])
    in_cmake = configure(toolchain)
    aim = [f"--extra-arg={flag}" for flag in toolchain.clang_flags(system_compiler())]

    def tidy(source: Path) -> int:
        plain = ["--", "-std=c++17", "-Wall", "-Wextra", *toolchain.googletest.include_flags]
        flags = ["-p", str(BUILD)] if source in in_cmake else plain
        done = subprocess.run([toolchain.tool("clang-tidy"), "--quiet", *aim, source, *flags], capture_output=True)
        if done.returncode:
            print((done.stdout + done.stderr).decode(errors="replace"), flush=True)
        return done.returncode

    with ThreadPoolExecutor(settings.job_count) as pool:
        statuses = list(pool.map(tidy, sources))
    return int(any([formatted.returncode, *statuses]))


if __name__ == "__main__":
    sys.exit(main())
