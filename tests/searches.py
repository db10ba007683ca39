"""Runs the search engine on small pull requests, and the gate on what it proposes."""

import math
import subprocess
from dataclasses import dataclass

from palm.builds import Builder
from palm.domain.candidate import Proposal
from palm.domain.project import Project
from palm.engines import search
from palm.gate import Gate
from palm.mutants import seed_faults
from palm.testcode.compose import compose
from palm.testcode.frameworks import GOOGLETEST
from scopes import analysed


@dataclass
class Searched:
    proposal: Proposal
    functions: dict
    failures: dict
    project: Project

    def tests(self, name):
        return [test for test in self.proposal.candidates if self.functions[test.function] == name]

    def names(self, name):
        return [test.name for test in self.tests(name)]

    def pins(self, name):
        return [test for test in self.tests(name) if test.comment.startswith("Pins")]

    def bodies(self, name):
        return [test.body for test in self.tests(name)]

    def text(self, name):
        return "\n".join(self.bodies(name))

    def findings(self, name):
        return [finding for finding in self.proposal.findings if finding.function == name]

    def reason(self, name):
        (reason,) = (gap.reason for gap in self.proposal.unreached if self.functions[gap.function] == name)
        return reason


def searched(repository, *, judge=True, seconds=math.inf, may_meet_a_bug=False, **options):
    with analysed(repository, **{"step_budget": 60_000, "ignore_existing_tests": True, **options}) as run:
        bench, subject = run.bench, run.subject
        builder = Builder(bench, run.head)
        faults = seed_faults(bench, run.scope.scanner, run.head, subject)
        earlier = run.subject_on_base() if run.base else None
        base = (Builder(bench, run.base), earlier) if earlier else None
        proposal = search.propose(bench, run.head, builder, subject, faults, base, seconds)
        assert may_meet_a_bug or not proposal.bug, proposal.bug
        verdicts = Gate(bench, run.head, builder, subject, faults).judge(proposal.candidates) if judge else ()
        failures = {verdict.candidate.body: verdict.failure for verdict in verdicts if not verdict.passed}
        return Searched(proposal, {function.id: function.name for function in subject.functions}, failures, run.head)


STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror")


def run_strictly(found, toolchain, folder, compiler, level):
    """Builds all the proposed tests with warnings as errors, and the library at the same level, and runs them."""
    project, gtest = found.project, toolchain.googletest
    driver = (
        ["g++"] if compiler == "gcc" else [toolchain.tool("clang++"), *toolchain.clang_flags(project.compilers.cxx)]
    )
    (folder / "tests.cpp").write_text(compose(found.proposal.candidates, GOOGLETEST).text)
    (unit,) = project.units
    headers = ["-isystem", project.root, *gtest.include_flags]
    for command in (
        [*driver, level, "-w", "-c", "-x", unit.language, *unit.flags, unit.source, "-o", "library.o"],
        [*driver, level, "-std=c++17", *STRICT, *headers, "-c", "tests.cpp"],
        [*driver, "tests.o", "library.o", "-lgtest_main", *gtest.link_flags, "-pthread", "-o", "tests"],
        ["./tests"],
    ):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
