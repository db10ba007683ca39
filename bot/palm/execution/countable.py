"""Ask gcovr which lines and branches count, so that before and after are shares of one set."""

import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from palm.analysis.scanner import read_source
from palm.domain.coverage import Coverage
from palm.execution.folders import temporary_folder
from palm.execution.gcov import GCOV_SECONDS, Gcov
from palm.sandbox import Command
from palm.workbench import Workbench

# gcovr would otherwise take its settings, and so the program that it runs, from the pull request.
_SETTINGS = """\
exclude-throw-branches = yes
exclude-unreachable-branches = yes
exclude-noncode-lines = yes
merge-mode-functions = merge-use-line-min
gcov-ignore-parse-errors = all
"""


def countable(bench: Workbench, gcov: Gcov, root: Path, objects: Sequence[Path]) -> Coverage:
    """What the objects instrument, less compiler-made branches and what `LCOV_EXCL` or `GCOVR_EXCL` marks."""
    notes = [path for each in dict.fromkeys(objects) if gcov.is_relevant(path := each.with_suffix(".gcno"))]
    if not notes:
        return Coverage()
    instrumented = gcov.instrumented(notes)
    with temporary_folder(bench) as folder:
        for index, path in enumerate(notes):
            bench.workspace.write(folder / f"{index}.gcno", bench.workspace.read(path) or b"")
        options = {
            "config": bench.workspace.write(folder / "gcovr.cfg", _SETTINGS.encode()),
            "root": root,
            "gcov-executable": shlex.join(gcov.command),
            "gcov-object-directory": folder,
            "json": folder / "coverage.json",
        }
        argv = [sys.executable, "-I", "-m", "gcovr", *(f"--{name}={value}" for name, value in options.items())]
        command = Command([*argv, folder], folder, GCOV_SECONDS, writable=[folder], own_python=True)
        completed = bench.sandbox.run(command)
        report = bench.workspace.read(folder / "coverage.json")
    files = json.loads(report)["files"] if completed.ok and report else []
    if not files:
        reason = completed.text.strip().rpartition("\n")[2]
        bench.progress.warn(f"gcovr failed, so lines that are marked as excluded count like any other. {reason}")
        return instrumented
    # gcov does not end a line at a lone CR, so gcovr would judge such a file's lines by the wrong text.
    paths = {path for path, _ in instrumented.lines}
    misread = {path for path in paths if read_source(bench.workspace, root / path) != bench.workspace.read(root / path)}
    lines = {place for place in instrumented.lines if place[0] in misread}
    branching = set(lines)
    for file in files:
        for line in file["lines"]:
            place = (gcov.relative(file["file"]), line["line_number"])
            if not line.get("gcovr/excluded"):
                lines.add(place)
                # gcov's text names no function, and lists no branch, for a template that has not run.
                template = line.get("function_name", "").startswith("<unknown")
                if template or any(not branch.get("gcovr/excluded") for branch in line["branches"]):
                    branching.add(place)
    branches = frozenset(branch for branch in instrumented.branches if branch[:2] in branching)
    return Coverage(lines=instrumented.lines & lines, branches=branches)
