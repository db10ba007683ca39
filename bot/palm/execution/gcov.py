"""Read the coverage of many runs with few gcov processes. Runs that counted the same are read once."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from palm.domain.coverage import Branch, Coverage, Line
from palm.domain.errors import MachineError
from palm.domain.function import Function
from palm.domain.project import Compilers
from palm.execution.folders import temporary_folder
from palm.execution.gcov_files import Notes, read_notes
from palm.sandbox import Command
from palm.workbench import Workbench

FILES_PER_PROCESS = 40
GCOV_SECONDS = 300
_TEXT_LINE = re.compile(r" *(?P<count>[-#=\d*]+): *(?P<number>\d+):(?P<text>.*)")
_TEXT_BRANCH = re.compile(r"branch +\d+ (?:taken (\d+)|never)")

Counters = tuple[Path, bytes | None]
"""A `.gcno` file, and the content of the `.gcda` file that a run wrote for it."""
_Row = tuple[str, int, bool, list[bool]]
"""A file, a line, whether it ran, and whether each of its branches was taken."""


class Gcov:
    """Keeps to the lines of some functions, in sources under `root`."""

    def __init__(self, bench: Workbench, compilers: Compilers, root: Path, functions: Iterable[Function]) -> None:
        self._bench = bench
        self._compilers = compilers
        self._root = root.resolve()
        self._lines: dict[str, dict[int, Line]] = {}
        for function in functions:
            numbers = range(function.first_line, function.last_line + 1)
            self._lines.setdefault(function.path, {}).update({number: (function.path, number) for number in numbers})
        self._branches: dict[Branch, Branch] = {}
        self._paths: dict[str, str] = {}
        self._relevant: dict[Path, bool] = {}
        self._notes: dict[Path, Notes | None] = {}

    @cached_property
    def command(self) -> tuple[str, ...]:
        """gcov must match the compiler: another version exits with 0 and reports nothing."""
        compiler = self._compilers.cxx
        if self._compilers.family == "clang":
            beside = compiler.resolve().with_name("llvm-cov")
            return (str(beside if beside.exists() else self._bench.toolchain.tool("llvm-cov")), "gcov")
        names = [
            str(path.with_name(re.sub(r"[gc]\+\+|gcc", "gcov", path.name))) for path in (compiler.resolve(), compiler)
        ]
        names += [f"gcov-{self._compilers.version.partition('.')[0]}", "gcov"]
        for name in names:
            if "gcov" in Path(name).name and (found := shutil.which(name)):
                return (found,)
        raise MachineError(f"There is no gcov for {compiler}.", "Install the gcov that comes with that compiler.")

    def is_relevant(self, notes: Path) -> bool:
        """Whether a `.gcno` file names one of the functions' files."""
        if notes not in self._relevant:
            content = self._bench.workspace.read(notes) or b""
            self._relevant[notes] = any(os.fsencode(Path(path).name) + b"\0" in content for path in self._lines)
        return self._relevant[notes]

    def collect(self, prefix: Path) -> list[Counters]:
        """What a run wrote with this folder as its `GCOV_PREFIX`."""
        written = [Path(parent, name) for parent, _, names in os.walk(prefix) for name in names]
        pairs = [(Path("/", data.relative_to(prefix)).with_suffix(".gcno"), data) for data in sorted(written)]
        return [(notes, self._bench.workspace.read(data)) for notes, data in pairs if self.is_relevant(notes)]

    def collect_flat(self, folder: Path, notes: Iterable[Path]) -> list[Counters]:
        """What a run wrote for these `.gcno` files, with their folders stripped."""
        relevant = filter(self.is_relevant, notes)
        found = ((path, self._bench.workspace.read(folder / f"{path.stem}.gcda")) for path in relevant)
        return [(path, data) for path, data in found if data is not None]

    def covered(self, runs: Sequence[Sequence[Counters]]) -> list[Coverage]:
        distinct = list(dict.fromkeys(counters for run in runs for counters in run))
        read = dict(zip(distinct, self._read(distinct, everything=False), strict=True))
        return [union(read[counters] for counters in run) for run in runs]

    def instrumented(self, notes: Sequence[Path]) -> Coverage:
        """Every line and branch that has a counter, apart from branches that only an exception takes."""
        return union(self._read([(path, None) for path in notes], everything=True))

    def relative(self, path: str) -> str:
        if path not in self._paths:
            self._paths[path] = os.path.relpath(Path(self._root, path).resolve(), self._root)
        return self._paths[path]

    def _read(self, files: Sequence[Counters], *, everything: bool) -> Iterator[Coverage]:
        for start in range(0, len(files), FILES_PER_PROCESS):
            batch = files[start : start + FILES_PER_PROCESS]
            rows = self._run(batch)
            yield from (self._coverage(rows.get(str(index), ()), everything) for index in range(len(batch)))

    def _run(self, batch: Sequence[Counters]) -> Mapping[str, Iterable[_Row]]:
        with temporary_folder(self._bench) as folder:
            for index, (notes, data) in enumerate(batch):
                self._lay_out(notes, data, folder / f"{index}.gcda")
            clang = self._compilers.family == "clang"
            names = [str(folder / f"{index}.gcda") for index in range(len(batch))]
            argv = [*self.command, "-b", "-c", "-t", *([] if clang else ["--json-format"]), *names]
            completed = self._bench.sandbox.run(Command(argv, self._root, GCOV_SECONDS, {"LC_ALL": "C"}))
        if not completed.stdout and not completed.ok:
            cause = f"{self.command[0]} cannot read the coverage that {self._compilers.cxx} wrote."
            raise MachineError(cause, "Use gcc 9 or later with its own gcov, or clang.", completed.text)
        text = completed.stdout.decode(errors="surrogateescape")
        return _text_rows(text) if clang else dict(map(self._json_rows, text.split("\n")[:-1]))

    def _lay_out(self, notes: Path, data: bytes | None, place: Path) -> None:
        workspace = self._bench.workspace
        if data is not None and notes not in self._notes:
            self._notes[notes] = read_notes(workspace.read(notes) or b"") if self._compilers.family == "gcc" else None
        whole = self._notes.get(notes)
        if cut := whole.cut_to(data) if whole and data else None:
            workspace.write(place.with_suffix(".gcno"), cut[0])
        else:
            place.with_suffix(".gcno").symlink_to(notes)
        if data is not None:
            workspace.write(place, cut[1] if cut else data)

    def _json_rows(self, text: str) -> tuple[str, list[_Row]]:
        document = json.loads(text)
        rows = []
        for file in document["files"]:
            path = str(Path(document.get("current_working_directory", ""), file["file"]))
            wanted = self._lines.get(self.relative(path), {})
            for line in file["lines"]:
                if line["line_number"] in wanted:
                    taken = [branch["count"] > 0 for branch in line["branches"] if not branch["throw"]]
                    rows.append((path, line["line_number"], line["count"] > 0, taken))
        return Path(document["data_file"]).stem, rows

    def _coverage(self, rows: Iterable[_Row], everything: bool) -> Coverage:
        """A line repeats for each instantiation of a template, and counts as covered if any of them ran it."""
        lines: set[Line] = set()
        branches: set[Branch] = set()
        for path, number, ran, taken in rows:
            line = self._lines.get(self.relative(path), {}).get(number)
            if line and (ran or everything):
                lines.add(line)
                # A thousand tests hold the same few thousand tuples.
                found = ((*line, index) for index, hit in enumerate(taken) if hit or everything)
                branches.update(self._branches.setdefault(branch, branch) for branch in found)
        return Coverage.model_construct(lines=frozenset(lines), branches=frozenset(branches))


def union(parts: Iterable[Coverage]) -> Coverage:
    every = list(parts)
    return Coverage.model_construct(
        lines=frozenset().union(*(part.lines for part in every)),
        branches=frozenset().union(*(part.branches for part in every)),
    )


def _text_rows(text: str) -> dict[str, list[_Row]]:
    """`llvm-cov gcov` has no JSON."""
    rows: dict[str, list[_Row]] = {}
    source = notes = ""
    taken: list[bool] = []
    for row in text.split("\n"):
        if branch := _TEXT_BRANCH.match(row):
            taken.append(int(branch[1] or 0) > 0)
        elif line := _TEXT_LINE.match(row):
            key, _, value = line["text"].partition(":")
            if line["number"] == "0":
                source = value if key == "Source" else source
                notes = Path(value).stem if key == "Graph" else notes
            elif line["count"] != "-":
                taken = []
                rows.setdefault(notes, []).append((source, int(line["number"]), line["count"][0].isdigit(), taken))
    return rows
