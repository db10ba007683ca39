"""Measure what the project's own tests already cover and catch."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from palm.builds.flags import patterned_stack
from palm.domain.coverage import Coverage
from palm.domain.function import Function, Subject
from palm.domain.mutant import LOG_VARIABLE, SWITCH_VARIABLE, Faults
from palm.domain.project import Project
from palm.domain.verdict import Baseline
from palm.execution.gcov import Gcov
from palm.execution.variants import PATTERNED_HEAP, coverage_flags
from palm.gate.coverage_file import entries_for, read_coverage_file
from palm.gate.mutation import by_priority
from palm.project import NO_TESTS, BuiltSuite, ExistingSuite
from palm.workbench import Workbench
from palm.workspace import remove_tree

SHARE_OF_TIME = 0.25
"""Of what is left of the time budget, for each step."""
LEAST_SECONDS = 5
"""A quick suite is measured even when the time has run out."""
SLOWDOWN = 5
GRACE_SECONDS = 2
MOST_GROUPS = 64
"""Each test starts alone to show which faults it reaches. Past this many tests, neighbours start together."""
_QUICK = {"GCOV_PREFIX": "/dev/null", "GCOV_ERROR_FILE": "/dev/null", "GTEST_FAIL_FAST": "1"}
"""Nobody reads the coverage of runs with faults, and a prefix that cannot be a folder saves writing it."""


class ExistingTests:
    """They run once for the coverage of all `functions`, and again for each subject's faults. Not for threads."""

    def __init__(self, bench: Workbench, project: Project, functions: Sequence[Function]) -> None:
        self._bench, self._project, self._functions = bench, project, functions
        self._flags = suite_flags(project)
        self._passed: Collection[str] = ()
        self._seconds = 0.0

    def baseline(self, subject: Subject, faults: Faults) -> Baseline:
        bench = self._bench
        if bench.settings.coverage_file and not bench.settings.ignore_existing_tests:
            return _from_file(bench.settings.coverage_file, subject)
        if self.without_faults.coverage is None:
            return self.without_faults
        coverage, note = self.without_faults.coverage.within(subject.functions), self.without_faults.note
        if not faults.mutants or not coverage.lines:
            return Baseline(coverage=coverage, note=note.strip())
        if _allowance(bench) < self._seconds:
            note += "There was no time to try seeded faults on the project's own tests."
            return Baseline(coverage=coverage, caught=None, note=note)

        bench.progress.stage("Trying seeded faults on the project's own tests")
        mutated = ExistingSuite(bench, self._project).build(self._flags, faults.overlay.files)
        trial = None if isinstance(mutated, str) else _FaultTrial(bench, mutated, self._passed)
        if trial is None or not trial.runs:
            note += "The project's own tests do not run with faults seeded, so what they catch is unknown."
            return Baseline(coverage=coverage, caught=None, note=note)
        caught, untried = trial.try_all([mutant.number for mutant in by_priority(faults.mutants, subject)])
        if untried:
            note += f"The project's own tests had no time for {len(untried)} seeded faults, which are left out."
        return Baseline(coverage=coverage, caught=caught, untried=untried, note=note.strip())

    @cached_property
    def without_faults(self) -> Baseline:
        bench = self._bench
        if bench.settings.ignore_existing_tests or bench.settings.coverage_file or bench.settings.findings_only:
            return Baseline()
        bench.progress.stage("Running the project's own tests")
        built = ExistingSuite(bench, self._project).build(self._flags, {})
        if isinstance(built, str):
            return Baseline() if built == NO_TESTS else _unknown(built)

        prefix = built.build_folder / ".palm-coverage"
        remove_tree(prefix)
        started = time.monotonic()
        run = built.run({"GCOV_PREFIX": str(prefix)}, _allowance(bench))
        self._seconds = time.monotonic() - started
        gcov = Gcov(bench, self._project.compilers, built.root, self._functions)
        measured, counters = prefix.is_dir(), gcov.collect(prefix)
        remove_tree(prefix)
        if run.timed_out:
            return _unknown("The project's own tests ran out of time. Raise --test-timeout, or give --coverage-file.")
        if not run.passed:
            return _unknown("None of the project's own tests passes.")
        if not measured:
            return _unknown("The project's own tests wrote no coverage data.")
        self._passed = run.passed
        failing = ", ".join(sorted(run.failed)[:5])
        note = f"{len(run.failed)} of the project's own tests fail: {failing}. " if run.failed else ""
        return Baseline(coverage=gcov.covered([counters])[0], note=note)


def suite_flags(project: Project) -> tuple[str, ...]:
    """The same with and without the faults, and for every subject, so that each later build is incremental."""
    return ("-O0", *coverage_flags(project.compilers), *patterned_stack(project.compilers))


def _unknown(reason: str) -> Baseline:
    return Baseline(coverage=None, caught=None, note=f"Coverage before the new tests is unknown. {reason}")


def _allowance(bench: Workbench) -> float:
    return min(bench.settings.test_timeout, max(bench.deadline.remaining() * SHARE_OF_TIME, LEAST_SECONDS))


def _from_file(path: Path, subject: Subject) -> Baseline:
    """Branch numbers depend on the compiler and its flags, so only lines carry over."""
    files = read_coverage_file(path)
    entries = {source: entries_for(source, files) for source in {function.path for function in subject.functions}}
    if not any(entries.values()):
        return _unknown(f"{path.name} does not mention {min(entries)}.")
    lines = frozenset((source, line) for source, names in entries.items() for name in names for line in files[name])
    return Baseline(coverage=Coverage(lines=lines), caught=None, has_branches=False)


class _FaultTrial:
    """One run at a time, because a project's tests may share files and ports."""

    def __init__(self, bench: Workbench, suite: BuiltSuite, tests: Collection[str]) -> None:
        self._bench = bench
        self._suite = suite
        self._seconds: dict[frozenset[str], float] = {}
        self._reaching: defaultdict[int, list[frozenset[str]]] = defaultdict(list)
        log = suite.build_folder / ".palm-reached"
        names, size = sorted(tests), math.ceil(len(tests) / MOST_GROUPS)
        for group in (frozenset(names[first : first + size]) for first in range(0, len(names), size)):
            remove_tree(log)
            start = time.monotonic()
            passed = self._passing(group, {LOG_VARIABLE: str(log)}, _allowance(bench))
            self._seconds[passed] = time.monotonic() - start
            for word in set((bench.workspace.read(log) or b"").split()) if passed else ():
                if word.isdigit():
                    self._reaching[int(word)].append(passed)

    @property
    def runs(self) -> bool:
        return any(self._seconds)

    def try_all(self, numbers: Collection[int]) -> tuple[frozenset[int], frozenset[int]]:
        """Those that are caught, and those that there was no time for."""
        stop = time.monotonic() + _allowance(self._bench)
        caught, untried = set(), set()
        for number in (number for number in numbers if number in self._reaching):
            if time.monotonic() > stop:
                untried.add(number)
            elif self._catches(number):
                caught.add(number)
        return frozenset(caught), frozenset(untried)

    def _catches(self, number: int) -> bool:
        """Most faults fail the first test that reaches them, so the quickest goes alone."""
        groups = sorted(self._reaching[number], key=self._seconds.__getitem__)
        for part in (groups[:1], groups[1:]):
            tests = frozenset[str]().union(*part)
            limit = GRACE_SECONDS + SLOWDOWN * sum(self._seconds[group] for group in part)
            if tests and self._passing(tests, {SWITCH_VARIABLE: str(number)}, limit) != tests:
                return True
        return False

    def _passing(self, tests: frozenset[str], environment: Mapping[str, str], limit: float) -> frozenset[str]:
        return self._suite.run({**_QUICK, **PATTERNED_HEAP, **environment}, limit, only=tests).passed & tests
