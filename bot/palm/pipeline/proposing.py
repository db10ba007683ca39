"""Gets each batch's candidates from the engines, and has the gate judge them."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from palm.analysis import Scope, on_base
from palm.analysis.locator import Locator
from palm.builds import Builder
from palm.domain.candidate import Candidate, Proposal
from palm.domain.change import Change
from palm.domain.coverage import Coverage
from palm.domain.dismissal import Dismissals
from palm.domain.function import Function, Subject
from palm.domain.mutant import Faults
from palm.domain.project import Project
from palm.domain.work import Part
from palm.engines import search
from palm.gate import ExistingTests, Gate, most_tests
from palm.mutants import seed_faults
from palm.pipeline import budget
from palm.pipeline.dividing import batches_of, narrowed
from palm.pipeline.memory import Memory
from palm.pipeline.mishaps import Mishaps
from palm.pipeline.parts import Names
from palm.pipeline.reusing import EarlierParts
from palm.pipeline.trial import Trial
from palm.workbench import Workbench

if TYPE_CHECKING:
    from palm.engines.model import ModelEngine


def model_engine(bench: Workbench, out: Path) -> ModelEngine | None:
    settings = bench.settings
    if settings.engine == "search" or (settings.engine == "auto" and not settings.model_configured):
        return None
    # Importing the endpoint's client takes about a second.
    from palm.engines.model import ModelEngine

    return ModelEngine(bench, out)


class Proposer:
    def __init__(
        self,
        bench: Workbench,
        change: Change,
        head: Project,
        base: Project | None,
        scope: Scope,
        model: ModelEngine | None,
        mishaps: Mishaps,
        memory: Memory,
    ) -> None:
        self._bench, self._change, self._head, self._base = bench, change, head, base
        self._scope, self._model, self._mishaps = scope, model, mishaps
        self._builder = Builder(bench, head)
        self._base_builder = Builder(bench, base, self._builder) if base else None
        self._dismissed = Dismissals(names=bench.settings.dismissed)
        self._memory = memory
        self._earlier = EarlierParts(memory, Locator(scope.scanner), has_base=base is not None)
        self._names = Names()
        self._recalled: list[Part] = []
        self._trials: list[Trial] = []

    def work_on(self, functions: Sequence[Function], configure_seconds: float) -> list[Part]:
        """Takes from the cache what it can, and does the rest batch by batch while there is time."""
        subjects = [self._without_dismissed(narrowed(subject, functions)) for subject in self._scope.subjects]
        done = {function for subject in subjects for function in self._recall(subject)}
        left = (narrowed(batch, set(batch.functions) - done) for batch in batches_of(subjects))
        if batches := [batch for batch in left if batch.functions]:
            self._run(batches, done, configure_seconds)
        return self._parts()

    def replace(self, is_withdrawn: Callable[[Candidate], bool]) -> list[Part]:
        for trial in self._trials:
            trial.replace(is_withdrawn)
        return self._parts()

    def _parts(self) -> list[Part]:
        return [*self._recalled, *(part for trial in self._trials for part in trial.parts)]

    def _recall(self, subject: Subject) -> list[Function]:
        """A model's work has files of its own, which the user may have edited."""
        parts = [] if self._model else [self._names.claim_all(part) for part in self._earlier.recall(subject)]
        self._recalled += parts
        for warning in (warning for part in parts for warning in part.warnings):
            self._bench.progress.warn(warning)
        if functions := [function for part in parts for function in part.shortlist.functions]:
            self._bench.progress.stage(f"Reusing the work on {len(functions)} of {subject.target}'s functions")
        return functions

    def _run(self, batches: Sequence[Subject], done: Iterable[Function], configure_seconds: float) -> None:
        deadline, started = self._bench.deadline, time.monotonic()
        finish = budget.time_to_finish(deadline.remaining(), configure_seconds)
        existing = ExistingTests(self._bench, self._head, [each for batch in batches for each in batch.functions])
        with deadline.within(deadline.remaining() - finish), self._mishaps.contained("The project's tests did not run"):
            _ = existing.without_faults
        project_build = configure_seconds + time.monotonic() - started
        pace = budget.Pace(finish, project_build, most_tests(self._bench.settings), done)
        for index, batch in enumerate(batches):
            seconds = pace.seconds_for_first(batches[index:], deadline.remaining())
            if seconds is None or (index and deadline.remaining() <= finish):
                self._mishaps.out_of_time(batch.functions)
                continue
            with self._mishaps.contained(f"`{batch.target}` could not be tested", batch.functions):
                self._complete(batch, existing, seconds, pace)

    def _complete(self, batch: Subject, existing: ExistingTests, seconds: float, pace: budget.Pace) -> None:
        accidents, warnings = self._mishaps.accidents, self._bench.progress.warnings
        warned, started = len(warnings), time.monotonic()
        with self._bench.deadline.within(seconds):
            trial = self._try(batch, existing)
        judged = time.monotonic()
        trial.settle()
        pace.record(batch, trying=judged - started, choosing=time.monotonic() - judged)
        self._trials.append(trial)
        is_complete = not (trial.gate.was_hindered or self._mishaps.accidents > accidents)
        if is_complete and not (self._model or self._bench.settings.findings_only):
            with self._mishaps.contained(f"The work on `{batch.target}` was not saved for the next run"):
                for part in trial.parts:
                    self._earlier.keep(
                        batch, part.model_copy(update={"warnings": tuple(warnings[warned:])}), trial.gate
                    )
        self._mishaps.accidents += trial.gate.was_hindered

    def _try(self, subject: Subject, existing: ExistingTests) -> Trial:
        bench, name = self._bench, f"`{subject.target}`"
        bench.progress.stage(f"Building {subject.target}")
        faults, base = Faults(), None
        with self._mishaps.contained(f"No faults were seeded in {name}"):
            faults = (
                Faults()
                if bench.settings.findings_only
                else seed_faults(bench, self._scope.scanner, self._head, subject)
            )
        with self._mishaps.contained(f"{name} is not compared with the base"):
            base = self._on_base(subject)
        gate = Gate(bench, self._head, self._builder, subject, faults, existing)
        trial = Trial(bench, self._mishaps, subject, gate, base)
        if bench.settings.engine != "model":
            with self._mishaps.contained(f"The search in {name} failed", subject.functions):
                self._accept(trial, self._search(trial, faults))
        if not bench.settings.findings_only:
            bench.progress.stage(f"Judging {len(trial.candidates)} tests of {subject.target}")
            trial.judge()
        if self._model:
            with self._mishaps.contained(f"The model's tests of {name} were lost", subject.functions):
                self._accept(trial, self._ask(self._model, trial))
        return trial

    def _search(self, trial: Trial, faults: Faults) -> Proposal:
        """It is the longest step, so a run that is killed later need not repeat it."""
        subject = trial.subject
        name = subject.target, repr(subject.functions), repr(subject.shims), len(faults.mutants), trial.base is None
        if earlier := self._memory.recall(Proposal, *name):
            return earlier
        self._bench.progress.stage(f"Searching {subject.target}")
        warned = len(self._bench.progress.warnings)
        seconds = self._bench.deadline.remaining() * budget.ENGINE_SHARE / (2 if self._model else 1)
        proposal = search.propose(self._bench, self._head, self._builder, subject, faults, trial.base, seconds)
        if proposal.bug:
            self._mishaps.record_bug(f"Some tests of `{subject.target}` were lost", (), proposal.bug)
        if proposal.stopped_by != "time_budget" and len(self._bench.progress.warnings) == warned:
            self._memory.keep(proposal, *name)
        return proposal

    def _ask(self, model: ModelEngine, trial: Trial) -> Proposal:
        from palm.engines.model import Assignment

        gate = trial.gate
        return model.propose(
            Assignment(
                project=self._head,
                subject=trial.subject,
                scanner=self._scope.scanner,
                judge=gate.judge,
                build=gate.build,
                coverable=lambda: gate.coverable,
                on_base=trial.on_base if trial.base else None,
                known=gate.judge(trial.candidates),
                covered=(gate.baseline.coverage or Coverage()) if self._bench.settings.engine == "auto" else None,
            )
        )

    def _on_base(self, subject: Subject) -> tuple[Builder, Subject] | None:
        earlier = on_base(self._bench, subject, self._base, self._change) if self._base else None
        return (self._base_builder, earlier) if self._base_builder and earlier else None

    def _accept(self, trial: Trial, proposal: Proposal) -> None:
        trial.proposals.append(proposal)
        named = map(self._names.claim, proposal.candidates)
        trial.candidates += (test for test in named if not self._dismissed.has_test(*test.possible_ids))

    def _without_dismissed(self, subject: Subject) -> Subject:
        dismissed = [function for function in subject.functions if self._dismissed.has_function(function.name)]
        self._mishaps.explain("it was dismissed", dismissed)
        faked = [function for function in subject.functions if function.name in self._bench.settings.fakes]
        self._mishaps.explain("it is listed in `fakes`", faked)
        left = tuple(function for function in subject.functions if function not in (*dismissed, *faked))
        return subject.model_copy(update={"functions": left})
