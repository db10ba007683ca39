"""Everything that works on finished objects: symbols, archives and links."""

import re
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from palm.builds.folders import new_folder
from palm.builds.symbols import Symbols, parse_listing
from palm.builds.values import Linked
from palm.domain.errors import ProjectError
from palm.sandbox import Command, Completed
from palm.workbench import Workbench

TOOL_SECONDS = 600
OBJECTS_PER_LISTING = 200
SYSTEM_LIBRARIES = ("-pthread", "-lm", "-ldl")
_UNDEFINED = re.compile(r"undefined (?:reference to [`']|(?:hidden )?symbol: )([^'\s]+)")
_REQUIRED = re.compile(r"required symbol [`']([^']+)' not defined")


class Linker:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._fast = ("-fuse-ld=gold",) if shutil.which("ld.gold") else ()

    def link(self, driver: Sequence[str], arguments: Sequence[str], *, shared: bool) -> Linked:
        """gold is faster than GNU ld but knows fewer options, so GNU ld gets the last word on a failure."""
        folder = self._folder("link")
        output = folder / ("library.so" if shared else "program")
        argv = (*driver, *(["-shared"] if shared else []), "-o", str(output), *arguments, *SYSTEM_LIBRARIES)
        completed = self._run((*argv, "-Wl,--no-demangle", *self._fast), folder)
        if not completed.ok and self._fast and not _UNDEFINED.search(completed.text):
            completed = self._run((*argv, "-Wl,--no-demangle"), folder)
        return Linked(output if completed.ok else None, completed.text, frozenset(_UNDEFINED.findall(completed.text)))

    def symbols(self, objects: Sequence[Path]) -> dict[Path, Symbols]:
        folder = self._folder("symbols")
        nm = (self._tool("llvm-nm"), "--portability", "--print-file-name", "--extern-only")
        batches = [
            objects[start : start + OBJECTS_PER_LISTING] for start in range(0, len(objects), OBJECTS_PER_LISTING)
        ]
        tables = dict.fromkeys(objects, Symbols())
        for completed in self._bench.map(lambda batch: self._run((*nm, *map(str, batch)), folder), batches):
            tables |= parse_listing(completed.text)
        return tables

    def without_main(self, original: Path) -> Path:
        """A copy in which `main` is local."""
        folder = self._folder("main")
        copy = folder / original.name
        self._require((self._tool("llvm-objcopy"), "--localize-symbol=main", str(original), str(copy)), folder)
        return copy

    def archive(self, objects: Sequence[Path]) -> Path:
        """A thin one, which names its members and copies none."""
        folder = self._folder("archive")
        members = self._response_file(folder, map(str, objects))
        self._require((self._tool("llvm-ar"), "qcs", "--thin", str(folder / "rest.a"), members), folder)
        return folder / "rest.a"

    def unresolved(self, driver: Sequence[str], symbols: Collection[str], links: Sequence[str]) -> frozenset[str]:
        """Those of the symbols that neither `links` nor the standard libraries define."""
        folder = self._folder("probe")
        required = self._response_file(folder, (f"--require-defined={symbol}" for symbol in sorted(symbols)))
        options = f"-Wl,{required},--no-as-needed,--no-demangle"
        argv = (*driver, "-fuse-ld=bfd", "-shared", "-o", "probe.so", options, *links, *SYSTEM_LIBRARIES)
        return frozenset(_REQUIRED.findall(self._run(argv, folder).text))

    def _response_file(self, folder: Path, arguments: Iterable[str]) -> str:
        content = "\n".join(re.sub(r"""([\s\\"'])""", r"\\\1", argument) for argument in arguments).encode()
        return f"@{self._bench.workspace.write(folder / 'arguments', content).name}"

    def _folder(self, kind: str) -> Path:
        return new_folder(self._bench.workspace, kind)

    def _tool(self, name: str) -> str:
        return str(self._bench.toolchain.tool(name))

    def _run(self, argv: Sequence[str], folder: Path) -> Completed:
        return self._bench.sandbox.run(Command(argv, folder, TOOL_SECONDS, {"LC_ALL": "C"}, writable=(folder,)))

    def _require(self, argv: Sequence[str], folder: Path) -> None:
        completed = self._run(argv, folder)
        if not completed.ok:
            cause = f"{Path(argv[0]).name} could not read the project's object files."
            raise ProjectError(cause, "Check that the project builds native code for this machine.", completed.text)
