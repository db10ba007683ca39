"""`palm fix` from end to end."""

from collections.abc import Sequence
from pathlib import Path

from palm.change import find_change
from palm.domain.usage import ModelUsage
from palm.fixing.agent import Agent
from palm.fixing.baseline import Baseline, measure
from palm.fixing.diagnosing import find_suspects, optional_searcher
from palm.fixing.draft import changed_lines
from palm.fixing.logs import read_log
from palm.fixing.record import Record, RecordedSuite
from palm.fixing.sources import Sources
from palm.fixing.spectrum import suspicion
from palm.fixing.suites import open_suite, uses_pytest
from palm.fixing.values import FixReport, Metrics
from palm.llm.client import Client
from palm.llm.errors import BudgetSpent, NoReply, ReplyPending
from palm.settings import Settings
from palm.workbench import Progress, open_workbench
from palm.workspace import results_folder, write_atomically

PATCH_FILE, REPORT_FILE, RECORD_FILE = "fix.patch", "fix.json", "fix.jsonl"


def fix(path: Path, settings: Settings, progress: Progress, log: Path | None = None, *, repair: bool) -> FixReport:
    """Runs the tests, and leaves the report, the record and any patch in the results folder."""
    sources = Sources.read(path, settings, progress.warn)
    logged = read_log(log, sources.contents) if log else None
    change = find_change(path, settings.model_copy(update={"all": True}))
    out = settings.out or results_folder(settings.cache_dir, sources.root)
    with open_workbench(
        sources.root, settings, progress, needs_llvm=not uses_pytest(change, sources, settings)
    ) as bench:
        client = Client(settings, bench.workspace.state / "replies", bench.deadline.remaining) if repair else None
        record = Record(out / RECORD_FILE)
        for name in (PATCH_FILE, REPORT_FILE):
            (out / name).unlink(missing_ok=True)
        record.add("start", commit=change.head_commit, command=settings.test_command, model=settings.llm_model)
        progress.stage("Running the tests")
        suite = RecordedSuite(open_suite(bench, change, sources), record)
        baseline = measure(suite, settings.fix_reruns, logged)
        report, patch, stopped = _without_repair(baseline), b"", None
        if failures := baseline.targets or logged:
            with optional_searcher(sources, settings, progress) as searcher:
                ended = {target.test for target in baseline.targets if target.stage != "timeout"}
                executed = suspicion(suite, ended, baseline.run.passed)
                suspects = find_suspects(failures, sources, settings, progress, searcher, executed)
                found = {"failures": tuple(failures), "suspects": suspects, "executed": executed}
                report = report.model_copy(update=found)
                record.add("diagnosis", **report.model_dump(mode="json", include={"failures", "suspects", "flaky"}))
                if client and baseline.targets:
                    agent = Agent(bench, client, record, sources, suite, baseline, searcher)
                    held = agent.repair(suspects)
                    patch, stopped = (agent.draft.patch, None) if held else (b"", agent.stopped)
                    repaired = {
                        "outcome": "fixed" if held else "not_fixed",
                        "attempts": tuple(agent.attempts),
                        "patch": patch.decode(errors="replace"),
                        "tests_passed": held.passed if held else report.tests_passed,
                        "stopped": f"{stopped.cause} {stopped.next_step}" if stopped else "",
                    }
                    report = report.model_copy(update=repaired)
        metrics = _metrics(record, client.finish() if client else None, patch)
        return _stored(report, metrics, progress.warnings, patch, record, out, stopped)


def _without_repair(baseline: Baseline) -> FixReport:
    is_flaky = baseline.flaky and not baseline.not_reproduced
    return FixReport(
        outcome="diagnosed" if baseline.targets or baseline.not_reproduced else "flaky" if is_flaky else "passing",
        flaky=tuple(sorted(baseline.flaky)),
        not_reproduced=baseline.not_reproduced,
        still_failing=tuple(sorted(baseline.left_alone)),
        tests_passed=len(baseline.run.passed),
    )


def _metrics(record: Record, usage: ModelUsage | None, patch: bytes) -> Metrics:
    added, removed = changed_lines(patch)
    return Metrics(
        model=usage,
        tool_calls=dict(record.tool_calls),
        refused_tool_calls=record.refused_tool_calls,
        compacted_requests=record.compacted_requests,
        test_runs=record.test_runs,
        test_seconds=round(record.test_seconds, 3),
        files_changed=(b"\n" + patch).count(b"\ndiff --git "),
        lines_added=added,
        lines_removed=removed,
        seconds=record.seconds,
    )


def _stored(
    report: FixReport,
    metrics: Metrics,
    warnings: Sequence[str],
    patch: bytes,
    record: Record,
    out: Path,
    stopped: NoReply | None,
) -> FixReport:
    """A provider's failure is raised only once the diagnosis is safe."""
    report = report.model_copy(update={"metrics": metrics, "warnings": tuple(warnings)})
    if patch:
        write_atomically(out / PATCH_FILE, patch)
    write_atomically(out / REPORT_FILE, report.model_dump_json(indent=2).encode())
    record.add("end", outcome=report.outcome, metrics=metrics.model_dump(mode="json"))
    if stopped and not isinstance(stopped, BudgetSpent | ReplyPending):
        raise stopped
    return report
