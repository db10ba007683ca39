"""Runs clang-format and clang-tidy on palm's own C++: all of it, or the files that are named."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from palm.sandbox.launcher_build import system_compiler
from palm.settings import Settings
from palm.toolchain import Toolchain, load_toolchain

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ROOT / "analysis-tools"
INCLUDE = re.compile(r"(?m)^#include .*$")


def own_files() -> list[Path]:
    """Without the tests' samples, which are odd on purpose."""
    found = (path for top in (TOOLS, ROOT / "bot") for pattern in ("*.cpp", "*.h") for path in top.rglob(pattern))
    return [path for path in found if "tests" not in path.relative_to(ROOT).parts]


def group_of(path: Path) -> Path:
    """Nearly all of clang-tidy's time goes to library headers, so the files that share them are checked as one unit."""
    return TOOLS if (path.parent / "CMakeLists.txt").exists() else path.parent


def unit_text(files: list[Path]) -> str:
    lines = []
    for number, path in enumerate(sorted(files, key=lambda path: (path.suffix, path))):
        if path.name == "Main.cpp":
            # Each tool has a `main` and flags of its own. Its headers must stay outside the namespace.
            lines += [*INCLUDE.findall(path.read_text()), f"namespace tool{number} {{", f'#include "{path}"', "}"]
        else:
            lines.append(f'#include "{path}"')
    return "\n".join(lines) + "\n"


def tidy(toolchain: Toolchain, group: Path, files: list[Path]) -> int:
    flags = ["-std=c++17", "-Wall", "-Wextra", *toolchain.clang_flags(system_compiler())]
    flags += toolchain.googletest.include_flags
    if group == TOOLS:
        flags += [f"-I{TOOLS}", f"-isystem{toolchain.llvm / 'include'}", f"-include{TOOLS / 'common/Precompiled.h'}"]
        flags += ["-DNDEBUG", f'-DPALM_CLANG_RESOURCE_DIR="{toolchain.resource_dir}"']
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder) / "unit.cpp"
        unit.write_text(unit_text(files))
        command = [toolchain.tool("clang-tidy"), "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit, "--", *flags]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        print(done.stdout + done.stderr, flush=True)
    return done.returncode


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    known = own_files()
    files = [path.resolve() for path in parser.parse_args().files] or known
    if strangers := [path for path in files if path not in known]:
        parser.error(f"{strangers[0]} is not one of palm's C++ sources or headers")

    settings = Settings()
    toolchain = load_toolchain(settings, print)
    formatted = subprocess.run([toolchain.tool("clang-format"), "--dry-run", "--Werror", *files])
    groups = defaultdict(list)
    for path in files:
        groups[group_of(path)].append(path)
    with ThreadPoolExecutor(settings.job_count) as pool:
        statuses = list(pool.map(lambda group: tidy(toolchain, group, groups[group]), sorted(groups)))
    return int(any([formatted.returncode, *statuses]))


if __name__ == "__main__":
    sys.exit(main())
