"""The engine as the pipeline sees it: one client and budget for the run, and one proposal for each subject."""

from collections import defaultdict
from pathlib import Path

from palm.domain.candidate import Proposal
from palm.domain.errors import ProjectError, ServiceError
from palm.domain.function import Unreached
from palm.domain.usage import ModelUsage
from palm.engines.model import results
from palm.engines.model.assignment import Assignment
from palm.engines.model.focus import Focus
from palm.engines.model.manifest import Ledger
from palm.engines.model.prompting import Prompter
from palm.engines.model.reasons import why_untested
from palm.engines.model.work import Roster, Work
from palm.engines.model.workflow import Workflow
from palm.llm.client import Client
from palm.llm.errors import BudgetSpent, NoReply, ReplyPending, Stopped
from palm.llm.templates import Templates
from palm.repair.rounds import Repairer
from palm.testcode.frameworks import FRAMEWORKS
from palm.workbench import Workbench
from palm.workspace import digest

FOLDER = "model"
EXPORT_FOLDER = "filtered_tests"


class ModelEngine:
    """Wrong settings are refused on construction. After that, a failing endpoint costs only the model's tests."""

    def __init__(self, bench: Workbench, out: Path) -> None:
        self._bench = bench
        self._settings = settings = bench.settings
        self._folder = out / FOLDER
        self._templates = Templates(settings.model_prompts)
        self._client = None
        if settings.model_stage in ("all", "generate"):
            self._client = Client(settings, bench.workspace.state / "replies", bench.deadline.remaining)
        self._rows: defaultdict[str, list[results.Row]] = defaultdict(list)

    @property
    def refusal(self) -> ServiceError | None:
        """Why the endpoint would not go on, if it would not. A limit that the user set is no refusal."""
        stopped = self._client.stopped if self._client else None
        return None if isinstance(stopped, BudgetSpent) else stopped

    def propose(self, assignment: Assignment) -> Proposal:
        focuses, unanalysed = self._analyse(assignment)
        roster = Roster(verdict.candidate for verdict in assignment.known)
        repairer = Repairer(assignment.judge, assignment.on_base, FRAMEWORKS[assignment.project.framework])
        sources = self._digest_of_sources(assignment)
        modes = self._settings.model_modes
        by_mode = {mode: [self._open(focus, mode, roster, sources) for focus in focuses] for mode in modes}
        unanswered: list[NoReply] = []
        for mode, works in by_mode.items():
            self._bench.progress.stage(f"Model tests for {assignment.subject.target} ({mode})")
            workflow = Workflow(self._settings, assignment, works, self._client, repairer)
            workflow.run()
            unanswered += workflow.unanswered
        for failure in unanswered:
            if not isinstance(failure, ReplyPending):
                self._bench.progress.warn(str(failure))

        everything = [work for works in by_mode.values() for work in works]
        for work in everything:
            self._rows[work.mode].append(results.row_of(work, repairer.verdicts, assignment.coverable()))
            if self._settings.model_stage in ("all", "export"):
                results.export(work, repairer.verdicts, self._folder / work.mode / EXPORT_FOLDER)
        kept = [w.entries[name].candidate for w in everything for name in results.kept_files(w, repairer.verdicts)]
        entries = [entry for work in everything for entry in work.entries.values()]
        regressions = [entry.candidate for entry in entries if entry.terminal_reason == "passes_on_base"]
        reasons = [why_untested(works) for works in zip(*by_mode.values(), strict=True)]
        return Proposal(
            candidates=tuple(kept),
            findings=assignment.on_base(regressions).findings if assignment.on_base and regressions else (),
            unreached=(*unanalysed, *filter(None, reasons)),
            stopped_by=next((failure.name for failure in unanswered if isinstance(failure, Stopped)), ""),
        )

    def finish(self) -> ModelUsage:
        for mode, rows in self._rows.items():
            results.write_csv(self._folder / mode / "result.csv", rows)
        usage = self._client.finish() if self._client else ModelUsage(model=self._settings.llm_model)
        if usage.pending_requests:
            self._bench.progress.warn(
                f"{usage.pending_requests} requests wait in the batch file. Run palm again with --llm-batch-answers."
            )
        return usage

    def _analyse(self, assignment: Assignment) -> tuple[list[Focus], tuple[Unreached, ...]]:
        focuses, unanalysed = [], []
        for function in assignment.subject.functions:
            try:
                focuses.append(Focus.analysed(assignment.project, assignment.subject, assignment.scanner, function))
            except ProjectError as error:
                unanalysed.append(Unreached(function=function.id, reason=error.cause))
        return focuses, tuple(unanalysed)

    def _open(self, focus: Focus, mode: str, roster: Roster, sources: str) -> Work:
        ledger = Ledger(self._folder / mode, focus.function, focus.framework)
        for name in ledger.resume(digest(focus.context.source, focus.framework.name), sources):
            if ledger.manifest.tests[name].terminal_reason == "unreadable_edit":
                self._bench.progress.warn(f"{ledger.folder.name}/{name} is left out: it must hold one whole test.")
        work = Work(focus, mode, Prompter(self._templates, focus, mode), ledger, roster)
        work.enrol()
        return work

    def _digest_of_sources(self, assignment: Assignment) -> str:
        project, subject = assignment.project, assignment.subject
        paths = {unit.source for unit in project.linked_units(subject.target)}
        paths |= {project.root / header.path for header in subject.api.headers}
        contents = [self._bench.workspace.read(path) or b"" for path in sorted(paths)]
        return digest(assignment.on_base is not None, *contents)
