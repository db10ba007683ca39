"""One batch's candidates, and the parts that they come to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from palm.builds import Builder
from palm.domain.candidate import Candidate, Proposal
from palm.domain.coverage import Coverage
from palm.domain.dismissal import finding_name
from palm.domain.finding import Finding
from palm.domain.function import Subject
from palm.domain.verdict import BaseComparison, Baseline, Shortlist
from palm.domain.work import Part
from palm.gate import Gate, shortlist
from palm.pipeline.mishaps import Mishaps
from palm.pipeline.parts import split
from palm.workbench import Workbench

REPLACING_ROUNDS = 2
"""How often other candidates may take the place of dropped tests. After that the set only shrinks."""


@dataclass
class Trial:
    bench: Workbench
    mishaps: Mishaps
    subject: Subject
    gate: Gate
    base: tuple[Builder, Subject] | None
    proposals: list[Proposal] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    _findings: list[Finding] = field(default_factory=list)

    def on_base(self, candidates: Sequence[Candidate]) -> BaseComparison:
        return self.gate.on_base(*self.base, candidates) if self.base and candidates else BaseComparison()

    def judge(self) -> None:
        if self.candidates:
            steps: list[Callable[[], object]] = [
                partial(self.gate.judge, self.candidates),
                partial(self.gate.build_ahead, self.base),
            ]
            self.bench.map(lambda step: step(), steps)

    def settle(self) -> None:
        """Sets `parts`, with the tests that are worth keeping and how they do on the base."""
        chosen, comparison = self._no_tests() if self.bench.settings.findings_only else self._best_tests()
        stops = ["time_budget" if chosen.cut_short else "", *(proposal.stopped_by for proposal in self.proposals)]
        whole = Part(
            target=self.subject.target,
            shortlist=chosen,
            pinning=comparison.differing,
            findings=tuple(self._all_findings()),
            unreached=tuple(gap for proposal in self.proposals for gap in proposal.unreached),
            inputs_compared=sum(proposal.inputs_compared for proposal in self.proposals),
            stopped_by=next(filter(None, stops), ""),
        )
        self.parts = split(whole)

    def replace(self, is_withdrawn: Callable[[Candidate], bool]) -> None:
        self.candidates = [one for one in self.candidates if not is_withdrawn(one)]
        if any(is_withdrawn(verdict.candidate) for part in self.parts for verdict in part.shortlist.verdicts):
            with self.mishaps.contained(f"No other tests of `{self.subject.target}` could be chosen"):
                self.settle()

    def _best_tests(self) -> tuple[Shortlist, BaseComparison]:
        rounds = 0
        while True:
            self.bench.progress.stage(f"Choosing among the tests of {self.subject.target}")
            chosen = shortlist(self.bench, self.gate, self.candidates)
            tests = [verdict.candidate for verdict in chosen.verdicts]
            comparison = self._compare(tests)
            # A test that makes a memory error on the base shows how to attack code that is already published.
            if self.bench.settings.memory_errors != "withhold" or not comparison.memory_errors:
                return chosen, comparison
            rounds += 1
            on_offer = self.candidates if rounds <= REPLACING_ROUNDS else tests
            self.candidates = [one for one in on_offer if one.id not in comparison.memory_errors]

    def _no_tests(self) -> tuple[Shortlist, BaseComparison]:
        """A model's tests show a difference only when they run on the base."""
        self._compare([candidate for candidate in self.candidates if candidate.engine == "model"])
        nothing = Shortlist(functions=self.subject.functions, baseline=Baseline(), coverable=Coverage(), mutants=())
        return nothing, BaseComparison()

    def _compare(self, tests: Sequence[Candidate]) -> BaseComparison:
        comparison = BaseComparison()
        if self.base and tests:
            self.bench.progress.stage(f"Running the tests of {self.subject.target} on the base")
            with self.mishaps.contained(f"The tests of `{self.subject.target}` did not run on the base"):
                comparison = self.on_base(tests)
        self._findings += comparison.findings
        return comparison

    def _all_findings(self) -> list[Finding]:
        """An engine's reproducer is shrunk, so a failing test adds a finding only where no engine has that one."""
        findings = [finding for proposal in self.proposals for finding in proposal.findings]
        for finding in self._findings:
            if finding_name(finding) not in map(finding_name, findings):
                findings.append(finding)
        return findings
