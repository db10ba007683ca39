"""Gets each subject's candidates from the engines, and has the gate judge them."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from palm.analysis import Scope, on_base
from palm.builds import Builder
from palm.domain.candidate import Candidate, Proposal
from palm.domain.change import Change
from palm.domain.coverage import Coverage
from palm.domain.dismissal import Dismissals
from palm.domain.function import Subject
from palm.domain.mutant import Faults
from palm.domain.project import Project
from palm.domain.verdict import BaseComparison
from palm.engines import search
from palm.gate import Gate
from palm.mutants import seed_faults
from palm.pipeline import budget
from palm.pipeline.mishaps import Mishaps
from palm.workbench import Workbench

if TYPE_CHECKING:
    from palm.engines.model import ModelEngine


@dataclass
class Trial:
    """One subject's way through the engines and the gate."""

    subject: Subject
    gate: Gate
    base: tuple[Builder, Subject] | None
    proposals: list[Proposal] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)

    def on_base(self, candidates: Sequence[Candidate]) -> BaseComparison:
        return self.gate.on_base(*self.base, candidates) if self.base and candidates else BaseComparison()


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
    ) -> None:
        self._bench, self._change, self._head, self._base = bench, change, head, base
        self._scope, self._model, self._mishaps = scope, model, mishaps
        self._builder = Builder(bench, head)
        self._base_builder = Builder(bench, base) if base else None
        self._dismissed = Dismissals(names=bench.settings.dismissed)
        self._test_ids: set[str] = set()

    def try_subjects(self, configure_seconds: float) -> list[Trial]:
        deadline, trials = self._bench.deadline, []
        subjects = [subject for subject in map(self._without_dismissed, self._scope.subjects) if subject.functions]
        with deadline.within(budget.time_for_subjects(deadline.remaining(), configure_seconds)):
            for index, subject in enumerate(subjects):
                # Even a budget that configuring has used up gets an answer for one subject.
                if index and deadline.remaining() <= 0:
                    self._mishaps.out_of_time(subject.functions)
                    continue
                with (
                    deadline.within(budget.share_of_first(subjects[index:], deadline.remaining())),
                    self._mishaps.contained(f"`{subject.target}` could not be tested", subject.functions),
                ):
                    trials.append(self._try(subject))
        return trials

    def _try(self, subject: Subject) -> Trial:
        bench, name = self._bench, f"`{subject.target}`"
        bench.progress.stage(f"Building {subject.target}")
        faults, base = Faults(), None
        with self._mishaps.contained(f"No faults were seeded in {name}"):
            faults = seed_faults(bench, self._scope.scanner, self._head, subject)
        with self._mishaps.contained(f"{name} is not compared with the base"):
            base = self._on_base(subject)
        trial = Trial(subject, Gate(bench, self._head, self._builder, subject, faults), base)
        if bench.settings.engine != "model":
            with self._mishaps.contained(f"The search in {name} failed", subject.functions):
                self._accept(trial, self._search(trial, faults))
        bench.progress.stage(f"Judging {len(trial.candidates)} tests of {subject.target}")
        trial.gate.judge(trial.candidates)
        if self._model:
            with self._mishaps.contained(f"The model's tests of {name} were lost", subject.functions):
                self._accept(trial, self._ask(self._model, trial))
        return trial

    def _search(self, trial: Trial, faults: Faults) -> Proposal:
        self._bench.progress.stage(f"Searching {trial.subject.target}")
        seconds = self._bench.deadline.remaining() * budget.ENGINE_SHARE / (2 if self._model else 1)
        return search.propose(self._bench, self._head, self._builder, trial.subject, faults, trial.base, seconds)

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
        named = map(self._with_unique_name, proposal.candidates)
        trial.candidates += (candidate for candidate in named if not self._dismissed.has_test(candidate.id))

    def _with_unique_name(self, candidate: Candidate) -> Candidate:
        """An engine sees one subject at a time, and two subjects can have functions of one name."""
        renamed = (candidate.model_copy(update={"name": f"{candidate.name}{number}"}) for number in itertools.count(2))
        unique = next(one for one in itertools.chain([candidate], renamed) if one.id not in self._test_ids)
        self._test_ids.add(unique.id)
        return unique

    def _without_dismissed(self, subject: Subject) -> Subject:
        dismissed = [function for function in subject.functions if self._dismissed.has_function(function.name)]
        self._mishaps.explain("it was dismissed", dismissed)
        left = tuple(function for function in subject.functions if function not in dismissed)
        return subject.model_copy(update={"functions": left})
