"""What one mode achieved: a CSV row for each function, and a folder with the tests that passed."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from palm.domain.coverage import Coverage
from palm.domain.verdict import Verdict
from palm.engines.model.planning import branches_of, lines_of
from palm.engines.model.work import Work
from palm.testcode.compose import compose
from palm.workspace import remove_tree, write_atomically

Row = dict[str, str | int | float | None]
COLUMNS = (
    "file", "function", "tests_gen", "tests_lines", "compile", "compile_files", "tests_run", "tests_pass",
    "tests_kept", "kept_files", "real", "lines", "lines_covered", "line_cov", "branches", "branches_covered",
    "branch_cov", "tests_on_path", "pass_unrepaired", "repair_rounds", "requests", "tokens", "estimated_tokens",
)  # fmt: skip


def row_of(work: Work, verdicts: Mapping[str, Verdict], coverable: Coverage) -> Row:
    function, entries, spent = work.focus.function, work.entries, work.ledger.manifest.spent
    compiled = [name for name, entry in entries.items() if entry.compile == "pass"]
    kept = kept_files(work, verdicts)
    covered = Coverage()
    for name in kept:
        covered |= verdicts[entries[name].candidate.id].coverage
    lines, branches = lines_of(function, coverable), branches_of(function, coverable)
    lines_covered, branches_covered = lines & lines_of(function, covered), branches & branches_of(function, covered)
    texts = [compose([entry.candidate], work.focus.framework).text for entry in entries.values()]
    return {
        "file": function.path,
        "function": function.signature,
        "tests_gen": len(entries),
        "tests_lines": " ".join(str(_code_lines(text)) for text in texts),
        "compile": len(compiled),
        "compile_files": " ".join(compiled),
        "tests_run": sum(entry.run != "" for entry in entries.values()),
        "tests_pass": sum(entry.run == "pass" for entry in entries.values()),
        "tests_kept": len(kept),
        "kept_files": " ".join(kept),
        "real": bool(kept),
        "lines": len(lines),
        "lines_covered": len(lines_covered),
        "line_cov": round(len(lines_covered) / len(lines), 4) if lines else None,
        "branches": len(branches),
        "branches_covered": len(branches_covered),
        "branch_cov": round(len(branches_covered) / len(branches), 4) if branches else None,
        "tests_on_path": sum(entries[name].took_path is True for name in kept),
        "pass_unrepaired": sum(entries[name].repair_rounds == 0 for name in kept),
        "repair_rounds": sum(entry.repair_rounds for entry in entries.values()),
        "requests": spent.requests,
        "tokens": spent.tokens,
        "estimated_tokens": spent.estimated_tokens,
    }


def kept_files(work: Work, verdicts: Mapping[str, Verdict]) -> list[str]:
    """Only what passed in this very run counts, whatever the manifest remembers."""
    return [n for n, e in work.entries.items() if e.workflow_status == "passed" and e.candidate.id in verdicts]


def export(work: Work, verdicts: Mapping[str, Verdict], folder: Path) -> None:
    target = folder / work.ledger.folder.name
    remove_tree(target)
    for name in kept_files(work, verdicts):
        target.mkdir(parents=True, exist_ok=True)
        write_atomically(target / name, compose([work.entries[name].candidate], work.focus.framework).text.encode())


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    writer.writerows({column: _inert(value) for column, value in row.items()} for row in rows)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text.getvalue().encode())


def _inert(value: str | float | None) -> str | float | None:
    """A spreadsheet would run a file name that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value


def _code_lines(text: str) -> int:
    return sum(bool(line.strip()) and not line.strip().startswith("//") for line in text.split("\n"))
