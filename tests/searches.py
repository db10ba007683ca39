"""Runs the search engine on small pull requests, and the gate on what it proposes."""

import math
from dataclasses import dataclass

from palm.builds import Builder
from palm.domain.candidate import Proposal
from palm.engines import search
from palm.gate import Gate
from palm.mutants import seed_faults
from scopes import analysed


@dataclass
class Searched:
    proposal: Proposal
    functions: dict
    failures: dict

    def bodies(self, name):
        return [test.body for test in self.proposal.candidates if self.functions[test.function] == name]

    def text(self, name):
        return "\n".join(self.bodies(name))

    def findings(self, name):
        return [finding for finding in self.proposal.findings if finding.function == name]

    def reason(self, name):
        (reason,) = (gap.reason for gap in self.proposal.unreached if self.functions[gap.function] == name)
        return reason


def searched(repository, *, judge=True, **options):
    with analysed(repository, **{"step_budget": 60_000, "ignore_existing_tests": True, **options}) as run:
        bench, subject = run.bench, run.subject
        builder = Builder(bench, run.head)
        faults = seed_faults(bench, run.scope.scanner, run.head, subject)
        earlier = run.subject_on_base() if run.base else None
        base = (Builder(bench, run.base), earlier) if earlier else None
        proposal = search.propose(bench, run.head, builder, subject, faults, base, math.inf)
        verdicts = Gate(bench, run.head, builder, subject, faults).judge(proposal.candidates) if judge else ()
        failures = {verdict.candidate.body: verdict.failure for verdict in verdicts if not verdict.passed}
        return Searched(proposal, {function.id: function.name for function in subject.functions}, failures)
