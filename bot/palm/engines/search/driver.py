"""Build the search runtime, once for each compiler and version of its sources."""

from dataclasses import dataclass
from pathlib import Path

from palm.domain.errors import MachineError
from palm.resources import resource_folder
from palm.sandbox import run_trusted
from palm.workbench import Workbench
from palm.workspace import digest, digest_folder, hold_lock, remove_tree

_FLAGS = ("-std=c++17", "-O2", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fPIE", "-w")
_WRAPPER = "__wrap_"


@dataclass(frozen=True)
class Driver:
    """`wrapped` are the functions that a library must be linked to the runtime's stand-ins for."""

    path: Path
    wrapped: tuple[str, ...]
    api_header: str


def build_driver(bench: Workbench, cxx: Path) -> Driver:
    sources = resource_folder("analysis-tools") / "search-runtime"
    compiler = [str(bench.toolchain.tool("clang++")), *bench.toolchain.clang_flags(cxx)]
    folder = bench.settings.cache_dir / "search-runtime" / digest(digest_folder(sources), compiler, _FLAGS)[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    program = folder / "palm-search"
    with hold_lock(folder.with_suffix(".lock")):
        if not program.exists():
            bench.progress.stage("Building the search runtime (once)")
            _compile(bench, compiler, sources, program)

    key = digest("search-runtime", folder.name)
    cached = bench.workspace.cache.get(key) or bench.workspace.cache.put(key, program)
    listing = run_trusted(
        [bench.toolchain.tool("llvm-nm"), "--just-symbol-name", "--defined-only", program], cwd=folder
    )
    symbols = listing.stdout.decode().split()
    wrapped = tuple(symbol.removeprefix(_WRAPPER) for symbol in symbols if symbol.startswith(_WRAPPER))
    return Driver(cached, wrapped, (sources / "thunk_api.h").read_text())


def _compile(bench: Workbench, compiler: list[str], sources: Path, program: Path) -> None:
    work = program.parent / "objects"
    work.mkdir(parents=True, exist_ok=True)

    def run(*arguments: str | Path) -> None:
        completed = run_trusted([*compiler, *arguments], cwd=work)
        if not completed.ok:
            raise MachineError(
                "palm's search runtime does not build with this project's standard library.",
                "Use an older gcc for the project, or point --llvm-dir at a newer LLVM.",
                completed.text,
            )

    files = sorted(sources.glob("*.cpp"))
    bench.map(lambda source: run(*_FLAGS, "-c", source), files)
    # The runtime uses the sanitizer's allocator and shadow memory, but its own code is not checked.
    run("-fsanitize=address", "-rdynamic", *(source.stem + ".o" for source in files), "-o", "palm-search")
    (work / "palm-search").replace(program)
    remove_tree(work)
