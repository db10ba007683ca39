"""The short table at the end of a run in a terminal."""

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from palm.delivery.report import wording
from palm.delivery.report.inert import one_line, printable
from palm.domain.report import Report

_MOST_ROWS = 25
_MOST_FINDINGS = 10


def print_summary(report: Report, console: Console) -> None:
    """Every string goes through `Text`, because Rich reads square brackets in a plain one as markup."""
    facts = one_line(f"{wording.figures(report)} {wording.no_difference(report)}")
    console.print(Text.assemble((f"palm: {wording.headline(report)} ", "bold"), facts))
    for finding in wording.by_urgency(report.findings)[:_MOST_FINDINGS]:
        title = f"{finding.function} {wording.what_happens(finding)}. {wording.location(finding)}"
        console.print()
        console.print(Text(one_line(title), "bold green" if finding.kind == "fixed_crash" else "bold yellow"))
        console.print(Padding.indent(Text(printable(wording.details(report, finding))), 4))
    if report.broken_tests:
        console.print(Text(f"\n{wording.broken_headline(report)}.", "bold yellow"))
    for test in report.broken_tests[:_MOST_FINDINGS]:
        console.print(Text(one_line(f"{test.file}:{test.line}: {test.problem}, {wording.remedy(test)}.")))
        lines = "\n".join(map(" ".join, wording.before_and_after(test)))
        console.print(Padding.indent(Text(printable(lines)), 4))
    if report.functions and not report.findings_only:
        console.print(_table(report))
    for note in _notes(report):
        console.print(Text(one_line(note)))


def _table(report: Report) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for title in ("function", "lines", "branches", "faults caught", "tests"):
        table.add_column(title, overflow="fold")
    for function in report.functions[:_MOST_ROWS]:
        table.add_row(
            Text(one_line(function.name)),
            wording.percentages(function.lines),
            wording.percentages(function.branches),
            wording.fractions(function.faults),
            wording.outcome(function),
        )
    return table


def _notes(report: Report) -> list[str]:
    notes = [
        f"{function.name} is not reached: {function.not_reached[0].reason}"
        for function in report.functions[:_MOST_ROWS]
        if function.status == "not_reached" and function.not_reached
    ]
    for items, most, noun in (
        (report.findings, _MOST_FINDINGS, "more finding"),
        (report.functions, _MOST_ROWS, "more function"),
    ):
        if len(items) > most:
            notes.append(f"report.html has {wording.count(len(items) - most, noun)}.")
    if pinning := sum(test.pins_new_behaviour for test in report.tests):
        notes.append(f"Check before merging: report.md lists {wording.count(pinning, 'test')} of the new behaviour.")
    if report.matrix:
        notes.append(f"{wording.matrix_headline(report)}.")
    if report.stopped_by:
        notes.append(wording.stopped(report))
    return notes
