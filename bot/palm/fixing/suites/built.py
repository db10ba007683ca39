"""A C or C++ suite, which palm builds with the project's own build system."""

from collections.abc import Collection, Mapping
from pathlib import Path

from palm.domain.errors import ProjectError
from palm.fixing.logs import failures_in, settle
from palm.fixing.logs.cleaning import cleaned
from palm.fixing.logs.native import BUILD, ctest_runs, named_after, unexplained
from palm.fixing.suites.googletest import GoogleTestReports
from palm.fixing.suites.result import SuiteResult, Traces
from palm.fixing.values import FailedTest
from palm.project import BuiltSuite, ExistingSuite, load_project
from palm.project.set_up import run_setup_command
from palm.workbench import Workbench

_FIRST_ERROR = "The first error: "


class BuildSystemSuite:
    def __init__(self, bench: Workbench, head: Path, folder: str, files: Collection[str]) -> None:
        self._bench, self._files = bench, files
        run_setup_command(bench, head, folder)
        self._suite = ExistingSuite(bench, load_project(bench, head, folder))
        self._reports = GoogleTestReports(bench.workspace)
        self._last: tuple[Mapping[str, bytes], BuiltSuite | str] | None = None
        self._failing_programs: frozenset[str] = frozenset()

    def run(self, replacements: Mapping[str, bytes], only: Collection[FailedTest] = ()) -> SuiteResult:
        if self._last is None or self._last[0] != replacements:
            self._last = dict(replacements), self._suite.build(["-g1"], replacements)
        built = self._last[1]
        if isinstance(built, str):
            return self._not_built(built, replacements)
        folder = self._bench.workspace.scratch("fix/reports", empty=True)
        programs = self._failing_programs if only and self._failing_programs else None
        run = built.run(self._reports.variables(folder, only), self._bench.settings.test_timeout, programs, [folder])
        if not (only or replacements):
            self._failing_programs |= run.failed
        log = cleaned(run.log)
        failures = named_after(min(run.failed), failures_in(log)) if run.failed else []
        if run.timed_out:
            cut_off = [name for name in programs or built.tests if name not in run.passed | run.failed]
            failures += (
                unexplained(name, "timeout", "It ran into --test-timeout.", "") for name in sorted(cut_off)[:1]
            )
        elif not failures:
            failures += (unexplained(name, "assertion", "It failed.", log) for name in sorted(run.failed))
        by_status = run.passed | {name for name, result, _ in ctest_runs(log) if result == "Passed"}
        passed = self._reports.passes(folder, log, by_status) - {failure.test for failure in failures}
        return SuiteResult(frozenset(passed), tuple(settle(failures, self._files, [str(built.root)])), log)

    def trace(self, tests: Collection[str]) -> Traces:
        return {}

    def _not_built(self, reason: str, replacements: Mapping[str, bytes]) -> SuiteResult:
        failures = failures_in(reason.partition(_FIRST_ERROR)[2])
        if not (failures or replacements):
            raise ProjectError(reason, "Check that the tests build, or name them with --test-command.")
        unplaced = FailedTest(test=BUILD, stage="compile", phase="build", exception="compile error", summary=reason)
        return SuiteResult(frozenset(), tuple(settle(failures or [unplaced], self._files)), reason)
