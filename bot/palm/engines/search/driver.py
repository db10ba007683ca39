"""Build the search runtime, once for each compiler and version of its sources."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from palm.domain.errors import MachineError
from palm.resources import resource_folder
from palm.sandbox import run_trusted
from palm.toolchain import Toolchain
from palm.workbench import Workbench
from palm.workspace import digest, digest_folder, hold_lock

_FLAGS = ("-std=c++17", "-O1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fPIE", "-w")
_WRAPPER = "__wrap_"


@dataclass(frozen=True)
class Driver:
    """`wrapped` are the functions that a library must be linked to the runtime's stand-ins for."""

    path: Path
    wrapped: tuple[str, ...]
    api_header: str


def build_runtime(toolchain: Toolchain, cache_dir: Path, cxx: Path, say: Callable[[str], None]) -> Path:
    sources = _sources()
    compiler = [str(toolchain.tool("clang++")), *toolchain.clang_flags(cxx)]
    folder = cache_dir / "search-runtime" / digest(digest_folder(sources), compiler, _FLAGS)[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    program = folder / "palm-search"
    with hold_lock(folder.with_suffix(".lock")):
        if not program.exists():
            say("Building the search runtime (once)")
            _compile(compiler, sources, program)
    return program


def build_driver(bench: Workbench, cxx: Path) -> Driver:
    program = build_runtime(bench.toolchain, bench.settings.cache_dir, cxx, bench.progress.stage)
    folder = program.parent
    key = digest("search-runtime", folder.name)
    cached = bench.workspace.cache.get(key) or bench.workspace.cache.put(key, program)
    listing = run_trusted(
        [bench.toolchain.tool("llvm-nm"), "--just-symbol-name", "--defined-only", program], cwd=folder
    )
    symbols = listing.stdout.decode().split()
    wrapped = tuple(symbol.removeprefix(_WRAPPER) for symbol in symbols if symbol.startswith(_WRAPPER))
    return Driver(cached, wrapped, (_sources() / "thunk_api.h").read_text())


def _sources() -> Path:
    return resource_folder("analysis-tools") / "search-runtime"


def _compile(compiler: list[str], sources: Path, program: Path) -> None:
    """As one unit, which builds in a third of the time. Only the link uses the sanitizer: this code is not checked."""
    program.parent.mkdir(exist_ok=True)
    unit = "".join(f'#include "{source.name}"\n' for source in sorted(sources.glob("*.cpp")))
    steps: list[list[str | Path]] = [
        [*_FLAGS, "-I", sources, "-c", "-x", "c++", "-", "-o", "runtime.o"],
        ["-fsanitize=address", "-fno-sanitize-link-c++-runtime", "-rdynamic", "runtime.o", "-o", "linked"],
    ]
    for step in steps:
        completed = run_trusted([*compiler, *step], program.parent, stdin=unit.encode())
        if not completed.ok:
            raise MachineError(
                "palm's search runtime does not build with this project's standard library.",
                "Use an older gcc for the project, or point --llvm-dir at a newer LLVM.",
                completed.text,
            )
    (program.parent / "linked").replace(program)
