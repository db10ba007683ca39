"""Keep possible vulnerabilities out of a report that anyone can read."""

from palm.domain.finding import Finding
from palm.domain.report import Report


def without_reproducers(report: Report) -> Report:
    """A memory error that the base has is in published code. One that only the change has is shown in full."""
    findings: list[Finding] = []
    for finding in report.findings:
        in_base = finding.base_crashes_too or finding.kind == "fixed_crash" or report.base_commit is None
        if not (finding.memory_error and in_base):
            findings.append(finding)
            continue
        # The faulting line is half of the recipe, so the finding points at its function instead.
        start = next((function.line for function in report.functions if function.name == finding.function), 1)
        bare = finding.model_copy(update={"reproducer": "", "before": "", "after": "", "line": start})
        if bare not in findings:
            findings.append(bare)
    return report.model_copy(update={"findings": tuple(findings)})
