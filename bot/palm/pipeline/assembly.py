"""Gathers what the stages found into one report."""

from collections.abc import Sequence

from palm.delivery.report import assemble
from palm.delivery.report.disclosure import without_reproducers
from palm.domain.change import Change
from palm.domain.delivery import Delivery
from palm.domain.dismissal import Dismissals
from palm.domain.function import Function, Unreached
from palm.domain.project import Project
from palm.domain.report import Report
from palm.domain.usage import ModelUsage
from palm.domain.verdict import Selection
from palm.domain.work import Part, Work
from palm.pipeline.keeping import Kept
from palm.pipeline.mishaps import Mishaps
from palm.pipeline.results import empty_report
from palm.testcode.frameworks import FRAMEWORKS
from palm.workbench import Workbench


def full_report(
    bench: Workbench,
    change: Change,
    head: Project,
    functions: Sequence[Function],
    out_of_reach: Sequence[Unreached],
    kept: Kept,
    mishaps: Mishaps,
    usage: ModelUsage | None,
) -> Report:
    parts, selection, delivery = kept.parts, kept.selection, kept.delivery
    unreached = [*out_of_reach, *mishaps.unreached, *(gap for part in parts for gap in part.unreached)]
    stops = [part.stopped_by for part in parts]
    findings = dict.fromkeys(finding for part in parts for finding in part.findings)
    dismissed = Dismissals(names=bench.settings.dismissed)
    if bench.settings.findings_only:
        rows = assemble.as_searched(assemble.function_reports(head.root, functions, unreached, Selection()))
    else:
        rows = assemble.function_reports(head.root, functions, unreached, selection)
    if mishaps.ran_out_of_time or not bench.deadline.until_cutoff():
        stops.append("time_budget")
    found = {
        "functions": rows,
        "broken_tests": kept.broken_tests,
        "tests": assemble.delivered_tests(selection, functions, FRAMEWORKS[head.framework], delivery or Delivery()),
        "findings": [finding for finding in findings if not dismissed.has_finding(finding)],
        "survivors": assemble.survivors(selection, functions),
        "inputs_compared": sum(part.inputs_compared for part in parts),
        "run_command": delivery.run_command if delivery else "",
        "how_to_run": delivery.notes if delivery else (),
        "stopped_by": "time_budget" if "time_budget" in stops else max(stops, default=""),
        "protections": bench.sandbox.protections,
        "model": usage,
    }
    report = Report.model_validate(dict(empty_report(change, bench.settings, bench.progress)) | found)
    return without_reproducers(report) if bench.settings.memory_errors == "withhold" else report


def work_to_merge(bench: Workbench, report: Report, kept: Kept, mishaps: Mishaps) -> Work:
    """A shard's file is as public as its report."""

    def disclosed(part: Part) -> Part:
        own = without_reproducers(report.model_copy(update={"findings": part.findings}))
        return part.model_copy(update={"findings": own.findings})

    return Work(
        parts=tuple(map(disclosed, kept.parts)) if bench.settings.memory_errors == "withhold" else kept.parts,
        unreached=tuple(mishaps.unreached),
        warnings=tuple(bench.progress.warnings),
        ran_out_of_time=mishaps.ran_out_of_time,
        model=report.model,
    )
