"""Configure a CMake project."""

import json
import re
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from palm.project.cmake.file_api import QUERIES
from palm.project.layout import read_text
from palm.project.runner import BuildRunner
from palm.project.tree import SourceTree
from palm.sandbox import Completed
from palm.workspace import digest, write_atomically

Fetched = tuple[tuple[str, Path], ...]

_NEWEST_BUNDLED = (3, 31)


def minimum_version(source_folder: Path) -> tuple[int, int]:
    text = read_text(source_folder / "CMakeLists.txt")
    match = re.search(r"(?i)cmake_minimum_required\s*\(\s*VERSION\s+\"?(\d+)\.(\d+)", text)
    return (int(match[1]), int(match[2])) if match else (2, 4)


def cmake_program(runner: BuildRunner, source_folder: Path) -> Path:
    """palm's own takes the oldest projects too. One that needs a newer CMake gets the user's."""
    users = runner.which("cmake") if minimum_version(source_folder) > _NEWEST_BUNDLED else None
    return users or runner.bench.toolchain.tool("cmake")


def cmake_text(tree: SourceTree) -> str:
    scripts = (path for path in tree.files if path.name == "CMakeLists.txt" or path.suffix == ".cmake")
    return "\n".join(map(read_text, (*scripts, tree.folder / "CMakePresets.json")))


def configure(
    runner: BuildRunner,
    tree: SourceTree,
    build_folder: Path,
    arguments: Sequence[str],
    *,
    flags: Sequence[str],
    fetched: Fetched,
    probe: bool,
) -> Completed:
    """`flags` go last on every compile and link command."""
    workspace, toolchain = runner.bench.workspace, runner.bench.toolchain
    script = files(__package__).joinpath("probe.cmake").read_bytes()
    for query in QUERIES:
        workspace.write(build_folder / query, b"")
    cache = build_folder / "CMakeCache.txt"
    # The cache would keep the old default of an option.
    if runner.has_changed(build_folder, cmake_text(tree), fetched):
        cache.unlink(missing_ok=True)
    argv: list[str | Path] = [
        cmake_program(runner, tree.folder),
        "--no-warn-unused-cli",
        "-Wno-dev",
        # CMake searches the folder that it is installed in, and the libraries there are not the user's.
        f"-DCMAKE_IGNORE_PREFIX_PATH={toolchain.tool('cmake').resolve().parents[1]}",
        *arguments,
        *("-S", tree.folder, "-B", build_folder, "-G", "Ninja"),
        f"-DCMAKE_MAKE_PROGRAM={toolchain.tool('ninja')}",
        "-DCMAKE_CXX_SCAN_FOR_MODULES=OFF",
        f"-DCMAKE_PROJECT_INCLUDE_BEFORE={workspace.cache.put(digest(script) + '.cmake', script)}",
        f"-DPALM_LAUNCHER={runner.launcher(flags)}",
        f"-DPALM_PROBE={int(probe)}",
        *(f"-DFETCHCONTENT_SOURCE_DIR_{name.upper()}={folder}" for name, folder in fetched),
    ]
    completed = runner.run(argv, tree.folder, [tree.root, build_folder])
    if not completed.ok:
        cache.unlink(missing_ok=True)
    return completed


def presets(runner: BuildRunner, tree: SourceTree) -> list[str]:
    if not (tree.folder / "CMakePresets.json").exists():
        return []
    listing = runner.ask([cmake_program(runner, tree.folder), "--list-presets"], cwd=tree.folder)
    names: list[str] = re.findall(r'(?m)^\s+"([^"]+)"', listing)
    return sorted(names, key=lambda name: not re.search("host|native|linux|default|dev|test", name, re.IGNORECASE))


class Downloads:
    """What FetchContent got for one copy of the project serves every copy that declares the same."""

    def __init__(self, runner: BuildRunner, tree: SourceTree) -> None:
        self._record = runner.bench.workspace.state / "downloads-1.json"
        self._declared = digest(re.findall(r"(?i)\b(?:FetchContent_Declare|set)\s*\([^)]*\)", cmake_text(tree)))

    def lent_to(self, build_folder: Path) -> Fetched:
        record = json.loads(self._record.read_bytes()) if self._record.exists() else {}
        if record.get("declared") != self._declared or record["lender"] == str(build_folder):
            return ()
        return _fetched_in(Path(record["lender"]))

    def keep(self, build_folder: Path) -> Fetched:
        if fetched := _fetched_in(build_folder):
            write_atomically(
                self._record, json.dumps({"declared": self._declared, "lender": str(build_folder)}).encode()
            )
        return fetched


def _fetched_in(build_folder: Path) -> Fetched:
    return tuple((path.name.removesuffix("-src"), path) for path in sorted(build_folder.glob("_deps/*-src")))
