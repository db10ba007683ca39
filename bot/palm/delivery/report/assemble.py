"""Turn the gate's selection into the parts of a report."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from palm.domain.coverage import FunctionFigures
from palm.domain.delivery import Delivery
from palm.domain.function import Function, Unreached
from palm.domain.report import DeliveredTest, FunctionReport, Gap, SourceLine, Survivor
from palm.domain.verdict import Selection
from palm.testcode.compose import test_text
from palm.testcode.frameworks import Framework

_NO_TEST = Gap(reason="palm found no test that runs more of it and checks a result")


def function_reports(
    root: Path, functions: Sequence[Function], unreached: Sequence[Unreached], selection: Selection
) -> tuple[FunctionReport, ...]:
    """One row for every function in scope, measured or not. `root` is the copy of the head."""
    sources = _read_sources(root, (function.path for function in functions))
    measured = {figures.function: figures for figures in selection.functions}
    rows = []
    for function in functions:
        figures = measured.get(function.id)
        status = _status(figures)
        source = _source(function, sources[function.path], figures)
        covered = {line.number for line in source if line.state in ("covered_before", "newly_covered")}
        # An engine gives up on a line without knowing what the other engine or the existing tests reach.
        gaps = dict.fromkeys(
            Gap(reason=gap.reason, line=gap.line)
            for gap in unreached
            if gap.function == function.id
            and (status == "not_reached" if gap.line is None else gap.line not in covered)
        )
        rows.append(
            FunctionReport(
                name=function.name,
                signature=function.signature,
                path=function.path,
                line=function.first_line,
                status=status,
                lines=figures.lines if figures else None,
                changed_lines=figures.changed_lines if figures else None,
                branches=figures.branches if figures else None,
                faults=figures.faults if figures else None,
                tests=len(figures.tests) if figures else 0,
                not_reached=tuple(gaps) or ((_NO_TEST,) if status == "not_reached" else ()),
                source=source,
            )
        )
    return tuple(rows)


def as_searched(rows: Sequence[FunctionReport]) -> tuple[FunctionReport, ...]:
    """For a run that wants no tests, where a function is missed only if a stage gave a reason."""
    searched = {"status": "searched", "not_reached": ()}
    return tuple(row.model_copy(update=searched) if row.not_reached == (_NO_TEST,) else row for row in rows)


def delivered_tests(
    selection: Selection, functions: Sequence[Function], framework: Framework, delivery: Delivery
) -> tuple[DeliveredTest, ...]:
    names, files = {function.id: function.name for function in functions}, delivery.files
    renamed = (
        kept.candidate.model_copy(update={"name": delivery.names[kept.candidate.id]}) for kept in selection.tests
    )
    return tuple(
        DeliveredTest(
            name=candidate.id,
            function=names[kept.candidate.function],
            file=files[kept.candidate.id],
            text=test_text(candidate, framework),
            engine=kept.candidate.engine,
            adds=kept.adds,
            new_lines=kept.lines,
            new_branches=kept.branches,
            new_faults=kept.faults,
            pins_new_behaviour=kept.pins_new_behaviour,
        )
        for kept, candidate in zip(selection.tests, renamed, strict=True)
    )


def survivors(selection: Selection, functions: Sequence[Function]) -> tuple[Survivor, ...]:
    """Faults that a test runs and still misses come first, since no coverage figure shows them."""
    names = {function.id: function.name for function in functions}
    return tuple(
        Survivor(
            function=names[fault.function],
            path=fault.path,
            line=fault.line,
            original=fault.before or fault.original,
            mutated=fault.after if fault.before else fault.replacement,
        )
        for fault in sorted(selection.survivors, key=lambda fault: not fault.reached)
    )


def _status(figures: FunctionFigures | None) -> Literal["tested", "already_covered", "not_reached"]:
    if figures is None:
        return "not_reached"
    if figures.tests:
        return "tested"
    wanted = figures.changed_lines if figures.changed_lines.total else figures.lines
    return "already_covered" if wanted.before == wanted.total > 0 else "not_reached"


def _source(function: Function, text: Sequence[str], figures: FunctionFigures | None) -> tuple[SourceLine, ...]:
    states = {figure.line: figure for figure in figures.line_states} if figures else {}
    changed = set(function.changed_lines)
    lines = []
    for number, line in enumerate(text[function.first_line - 1 : function.last_line], function.first_line):
        figure = states.get(number)
        lines.append(
            SourceLine(
                number=number,
                text=line,
                state=figure.state if figure else "no_code",
                changed=number in changed,
                branches_covered=figure.branches_covered if figure else 0,
                branches=figure.branches if figure else 0,
            )
        )
    return tuple(lines)


def _read_sources(root: Path, paths: Iterable[str]) -> dict[str, list[str]]:
    """A path that links out of the copy reads as empty, because its text would end up on a public page."""
    sources: dict[str, list[str]] = {}
    for path in set(paths):
        file = (root / path).resolve()
        inside = file.is_relative_to(root.resolve()) and file.is_file()
        sources[path] = file.read_text("utf-8-sig", errors="replace").split("\n") if inside else []
    return sources
