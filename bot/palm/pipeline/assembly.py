"""Gathers what the stages found into one report."""

from collections.abc import Sequence

from palm.analysis import Scope
from palm.delivery.report import assemble
from palm.delivery.report.disclosure import without_reproducers
from palm.domain.candidate import Proposal
from palm.domain.change import Change
from palm.domain.dismissal import Dismissals, finding_name
from palm.domain.finding import Finding
from palm.domain.project import Project
from palm.domain.report import Report
from palm.domain.usage import ModelUsage
from palm.pipeline.keeping import Kept
from palm.pipeline.mishaps import Mishaps
from palm.pipeline.proposing import Trial
from palm.pipeline.results import empty_report
from palm.testcode.frameworks import FRAMEWORKS
from palm.workbench import Workbench


def full_report(
    bench: Workbench,
    change: Change,
    head: Project,
    scope: Scope,
    trials: Sequence[Trial],
    kept: Kept,
    mishaps: Mishaps,
    usage: ModelUsage | None,
) -> Report:
    proposals = [proposal for trial in trials for proposal in trial.proposals]
    unreached = [*scope.unreached, *mishaps.unreached, *(gap for proposal in proposals for gap in proposal.unreached)]
    selection, delivery = kept.selection, kept.delivery
    stops = [
        "time_budget" if mishaps.ran_out_of_time else "",
        selection.stopped_by,
        *(proposal.stopped_by for proposal in proposals),
    ]
    found = {
        "functions": assemble.function_reports(head.root, scope.functions, unreached, selection),
        "tests": assemble.delivered_tests(
            selection, scope.functions, FRAMEWORKS[head.framework], delivery.files if delivery else {}
        ),
        "findings": _findings(proposals, kept.findings, Dismissals(names=bench.settings.dismissed)),
        "survivors": assemble.survivors(head.root, selection, scope.functions),
        "inputs_compared": sum(proposal.inputs_compared for proposal in proposals),
        "run_command": delivery.run_command if delivery else "",
        "how_to_run": delivery.notes if delivery else (),
        "stopped_by": next(filter(None, stops), ""),
        "protections": bench.sandbox.protections,
        "model": usage,
    }
    report = Report.model_validate(dict(empty_report(change, bench.settings, bench.progress)) | found)
    return without_reproducers(report) if bench.settings.memory_errors == "withhold" else report


def _findings(proposals: Sequence[Proposal], from_gate: Sequence[Finding], dismissed: Dismissals) -> list[Finding]:
    """An engine's reproducer is shrunk, so a failing test adds a finding only where no engine has that one."""
    findings = list(dict.fromkeys(finding for proposal in proposals for finding in proposal.findings))
    for finding in from_gate:
        if finding_name(finding) not in map(finding_name, findings):
            findings.append(finding)
    return [finding for finding in findings if not dismissed.has_finding(finding)]
