"""How many seeded one-line regressions palm reports, and whether it stays quiet on true refactorings.

python benchmarks/regressions.py PROJECT OUT --file GLOB [--regressions N] [--refactorings N] [--seed N] [-- FLAG...]

Each edit is drawn by seed in a function of its own, and is one pull request against a private clone. The edits are made
on the text, with nothing from palm's own seeded faults. One that leaves the optimised code as it was is no regression,
and is drawn again. Others change only dead code: `--draw-only` writes the diffs without running palm, so that someone
can name those for `--skip`. FLAGs go to `palm generate`. The compiler runs outside the sandbox, so use this only on a
project that you trust.
"""

import argparse
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from palm.analysis import find_scope
from palm.change import copy_head, find_change
from palm.domain.finding import Finding
from palm.domain.function import Function
from palm.domain.project import Project
from palm.domain.report import Report
from palm.project import load_project
from palm.settings import Settings
from palm.workbench import Progress, open_workbench
from palm.workspace import remove_tree

BAR = 0.8
SLIPS = (
    (r" == ", " != "),
    (r" != ", " == "),
    (r" && ", " || "),
    (r" \|\| ", " && "),
    (r" < ", " <= "),
    (r" <= ", " < "),
    (r" > ", " >= "),
    (r" >= ", " > "),
    (r" [+-] 1\b(?!\.)", ""),
    (r" \+= ", " -= "),
    (r"\btrue\b", "false"),
    (r"\bfalse\b", "true"),
    (r"^(\s+)[\w*.>-]+ = [^;]+;\s*$", r"\1;"),
)
REWRITES = (
    (r"^(\s*)if \((.*)\)(\s*\{?\s*)$", r"\1if (!(\2)) {} else\3"),
    (r"^(\s*)while ?\((.*)\)(\s*\{?\s*)$", r"\1for (; (\2) ? 1 : 0;)\3"),
    (r"^(\s*)([a-z][\w.>-]*)\+\+;", r"\1\2 += 1;"),
    (r"^(\s*)(return\b[^;]*;)\s*$", r"\1do { \2 } while (0);"),
)
"""Each keeps the meaning and changes the syntax tree. A refactoring applies them to every line that they fit."""
_NOT_PLAIN_CODE = re.compile(r'^\s*[#*]|/[/*]|"|assert|\\$', re.IGNORECASE)


@dataclass(frozen=True)
class Edit:
    function: Function
    is_regression: bool
    text: bytes


class Editor:
    def __init__(self, project: Project, functions: list[Function], chance: random.Random) -> None:
        self._project, self._chance = project, chance
        self._functions = chance.sample(functions, len(functions))
        self._originals: dict[str, bytes | None] = {}

    def draw(self, count: int, *, regressions: bool) -> Iterator[Edit]:
        while count and self._functions:
            function = self._functions.pop()
            if text := self._slip(function) if regressions else self._refactoring(function):
                count -= 1
                yield Edit(function, regressions, text)

    def _slip(self, function: Function) -> bytes | None:
        lines, body = self._lines(function)
        options = [(number, slip) for number in body for slip in SLIPS if re.search(slip[0], lines[number])]
        if not options:
            return None
        number, slip = self._chance.choice(options)
        lines[number] = re.sub(*slip, lines[number], count=1)
        if function.unit not in self._originals:
            self._originals[function.unit] = self._assembly(function, self._read(function))
        text = "\n".join(lines).encode("latin-1")
        return text if self._assembly(function, text) not in (None, self._originals[function.unit]) else None

    def _refactoring(self, function: Function) -> bytes | None:
        lines, body = self._lines(function)
        before = lines.copy()
        for number in (number for number in body if lines[number].count("(") == lines[number].count(")")):
            for rewrite in REWRITES[any(re.search(r"\belse\b", line) for line in before[body[0] : body[-1] + 1]) :]:
                lines[number] = re.sub(*rewrite, lines[number])
        text = "\n".join(lines).encode("latin-1")
        is_substantial = sum(old != new for old, new in zip(before, lines, strict=True)) >= 3
        return text if is_substantial and self._assembly(function, text) else None

    def _lines(self, function: Function) -> tuple[list[str], list[int]]:
        lines = self._read(function).decode("latin-1").split("\n")
        body = range(function.first_line, function.last_line)
        return lines, [number for number in body if not _NOT_PLAIN_CODE.search(lines[number])]

    def _read(self, function: Function) -> bytes:
        return (self._project.root / function.path).read_bytes()

    def _assembly(self, function: Function, text: bytes) -> bytes | None:
        project = self._project
        unit = next(unit for unit in project.units if unit.id == function.unit)
        compiler = project.compilers.c if unit.language == "c" else project.compilers.cxx
        original = self._read(function)
        (project.root / function.path).write_bytes(text)
        command = [compiler, *unit.flags, "-O1", "-g0", "-S", "-o", "-", unit.source]
        done = subprocess.run(command, cwd=unit.directory, capture_output=True)
        (project.root / function.path).write_bytes(original)
        return done.stdout if done.returncode == 0 else None


def draw_edits(clone: Path, options: argparse.Namespace) -> list[Edit]:
    settings = Settings(
        all=True, files=options.file, configure_args=options.configure_arg, build_command=options.build_command
    )
    change = find_change(clone, settings)
    with open_workbench(change.repository, settings, Progress()) as bench:
        project = load_project(bench, copy_head(bench, change), change.project_folder)
        units = {unit.id for unit in project.units}
        functions = [one for one in find_scope(bench, change, project, None).functions if one.unit in units]
        editor = Editor(project, sorted(functions, key=lambda one: one.id), random.Random(options.seed))
        regressions = list(editor.draw(options.regressions, regressions=True))
        return [*regressions, *editor.draw(options.refactorings, regressions=False)]


@contextmanager
def applied(clone: Path, edit: Edit, out: Path) -> Iterator[None]:
    file = clone / edit.function.path
    original = file.read_bytes()
    file.write_bytes(edit.text)
    out.mkdir(exist_ok=True)
    (out / "change.diff").write_bytes(subprocess.check_output(["git", "diff"], cwd=clone))
    yield
    file.write_bytes(original)


def run_palm(clone: Path, out: Path, options: argparse.Namespace) -> Report:
    command = [sys.executable, "-m", "palm", "generate", clone, "--base=HEAD", "--engine=search", "--out", out]
    command += [f"--configure-arg={argument}" for argument in options.configure_arg]
    command += [f"--build-command={options.build_command}"] if options.build_command else []
    with (out / "log.txt").open("wb") as log:
        subprocess.run([*command, "--ignore-existing-tests", *options.flags], check=True, stdout=log, stderr=log)
    return Report.model_validate_json((out / "report.json").read_bytes())


def is_false(finding: Finding, edit: Edit) -> bool:
    """A crash that the base shares is counted as false, since nothing here can show that it is real."""
    return not edit.is_regression or finding.base_crashes_too


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("out", type=Path, help="gets a folder for each pull request, with its diff and results")
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--file", action="append", required=True)
    parser.add_argument("--regressions", type=int, default=10)
    parser.add_argument("--refactorings", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--draw-only", action="store_true")
    parser.add_argument("--skip", type=int, action="append", default=[], help="an edit that no caller can observe")
    parser.add_argument("--configure-arg", action="append", default=[])
    parser.add_argument("--build-command")
    options = parser.parse_intermixed_args()
    clone = options.out.resolve() / "clone"
    remove_tree(clone)
    subprocess.run(["git", "clone", "--quiet", options.project, clone], check=True)

    edits = {number: edit for number, edit in enumerate(draw_edits(clone, options)) if number not in options.skip}
    reported = false = 0
    for number, edit in edits.items():
        with applied(clone, edit, out := clone.with_name(f"{number:02}")):
            if options.draw_only:
                continue
            report = run_palm(clone, out, options)
        wrong = sum(is_false(finding, edit) for finding in report.findings)
        shown = any(finding.kind != "fixed_crash" and not is_false(finding, edit) for finding in report.findings)
        reported, false = reported + shown, false + wrong
        verdict = ("reported" if shown else "MISSED") if edit.is_regression else "refactoring"
        figures = f"{wrong} false, {report.inputs_compared} inputs compared, {len(report.tests)} tests"
        print(f"{number:02} {verdict:11} {edit.function.name}: {figures}", flush=True)
    if options.draw_only:
        return 0
    regressions = sum(edit.is_regression for edit in edits.values())
    print(f"{reported} of {regressions} regressions reported, {len(edits) - regressions} refactorings, {false} false")
    return int(false > 0 or reported < BAR * regressions)


if __name__ == "__main__":
    sys.exit(main())
