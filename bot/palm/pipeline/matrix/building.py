"""Build the project in each row, and turn what the change broke into findings."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from palm.builds.diagnostics import parse_diagnostics
from palm.change import copy_base, copy_head
from palm.domain.change import Change
from palm.domain.finding import Finding
from palm.domain.project import BuildSystem
from palm.matrix.campaign import buildable_rows
from palm.matrix.configuration import Configuration
from palm.matrix.machine import Machine
from palm.matrix.model import Model, Row
from palm.matrix.narrowing import Narrower
from palm.matrix.runner import RowResult, RowRunner
from palm.matrix.snapshot import Snapshot
from palm.pipeline.matrix.plan import Variation
from palm.workbench import Workbench

NARROWING_RUNS = 6
OUT_OF_TIME = "The time budget ran out before its turn."


class RowBuilds:
    def __init__(self, bench: Workbench, change: Change, model: Model, system: BuildSystem) -> None:
        self._bench, self._change, self._model, self._system = bench, change, model, system
        self._head = self._runner(copy_head(bench, change, "matrix-head"))
        self._results: dict[Row, RowResult] = {}

    def build(self, variations: Sequence[Variation]) -> list[Finding]:
        """Gives up the variations that do not build. One finding stands for all the rows that share a cause."""
        for variation in variations:
            if variation.configuration is None or variation.row is None:
                continue
            if self._bench.deadline.remaining() <= 0:
                variation.give_up("not_run", OUT_OF_TIME)
            elif not self._builds(variation.row):
                variation.give_up("does_not_build", _first_error(self._results[variation.row])[2])
        known = {row: result.outcome == "passed" for row, result in self._results.items()}
        if all(known.values()) or self._change.base_commit is None:
            return []
        return self._findings(known)

    def _findings(self, known: dict[Row, bool]) -> list[Finding]:
        root = copy_base(self._bench, self._change, "matrix-base")
        if not RowRunner.can_build(root / self._change.project_folder):
            return []
        base = self._runner(root)
        self._bench.progress.stage("Building the failed rows on the base")
        # A row that the base fails too says nothing about the change.
        new = {row: built for row, built in known.items() if built or base.run(self._values(row)).outcome == "passed"}
        runs = NARROWING_RUNS if self._bench.deadline.remaining() > 0 else 0
        causes = Narrower(buildable_rows(self._model, self._head.why_not), new, self._builds, runs).causes()
        findings = []
        for cause in causes:
            rows = (row for row, built in new.items() if not built)
            if row := next((row for row in rows if cause.cells.items() <= dict(enumerate(row)).items()), None):
                findings.append(self._finding(row, self._model.describe(cause.cells) or "every row of the matrix"))
        return findings

    def _finding(self, row: Row, cause: str) -> Finding:
        path, line, message = _first_error(self._results[row])
        configuration = self._head.configure(self._values(row))
        words = []
        if isinstance(configuration, Configuration):
            # The toolchain's clang runs through a script whose path means nothing elsewhere.
            words = [f"CC={value}" for name, value in self._values(row).items() if name.lower() == "compiler"]
            words += configuration.without_compiler().arguments(self._system)
        return Finding(
            kind="broken_build",
            function=cause,
            path=path,
            line=line,
            reproducer=shlex.join(words),
            before="",
            after=message,
        )

    def _builds(self, row: Row) -> bool:
        self._bench.progress.stage(f"Building with {self._model.describe(dict(enumerate(row)))}")
        self._results[row] = self._head.run(self._values(row))
        return self._results[row].outcome == "passed"

    def _values(self, row: Row) -> dict[str, str]:
        return self._model.named(dict(enumerate(row)))

    def _runner(self, root: Path) -> RowRunner:
        snapshot = Snapshot(root, Path(self._change.project_folder))
        return RowRunner(Machine.of(self._bench), snapshot, None, runs_tests=False)


def _first_error(result: RowResult) -> tuple[str, int, str]:
    """Its path, line and message."""
    errors = (one for one in parse_diagnostics(result.log) if one.severity == "error" and one.path)
    if error := next(errors, None):
        path = error.path.removeprefix("../")
        return ("", 0, error.message) if Path(path).is_absolute() else (path, error.line, error.message)
    lines = (line.strip() for line in result.log.splitlines() if "undefined reference" in line or "rror" in line)
    return "", 0, next(lines, f"It fails at the {result.detail}.")
