"""A suite that one shell command runs: pytest, or tests that the command builds for itself."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from palm.domain.errors import ProjectError
from palm.domain.failure import Stage
from palm.fixing.logs import failures_in, settle
from palm.fixing.logs.cleaning import cleaned
from palm.fixing.logs.native import ctest_runs, named_after, unexplained
from palm.fixing.suites.googletest import GoogleTestReports
from palm.fixing.suites.pytest_events import PytestRun, install_plugin, read_run
from palm.fixing.suites.result import SuiteResult, Traces
from palm.fixing.values import FailedTest
from palm.project.mirror import mirror
from palm.project.runner import BuildRunner
from palm.project.set_up import run_setup_command
from palm.sandbox import Command, Completed
from palm.sandbox.policy import python_folders
from palm.workbench import Workbench
from palm.workspace import is_open_to_others, remove_tree

_NO_TEST_SELECTED = 5


class CommandSuite:
    """Every run starts from the files that the set-up left, so that none passes on what an earlier one wrote."""

    def __init__(self, bench: Workbench, head: Path, folder: str, files: Collection[str], command: str) -> None:
        self._bench, self._head, self._files, self._command = bench, head, files, command
        self._root = bench.workspace.scratch("fix/source", empty=True)
        self._folder = self._root / folder
        self._reports = GoogleTestReports(bench.workspace)
        self._python_is_closed = bench.workspace.owner is not None and not all(map(is_open_to_others, python_folders()))
        self._is_one_test = False
        mirror(bench.workspace, head, self._root)
        run_setup_command(bench, self._root, folder)
        self._after_set_up = set(_entries(self._root))

    def run(self, replacements: Mapping[str, bytes], only: Collection[FailedTest] = ()) -> SuiteResult:
        workspace, folder = self._bench.workspace, self._reset(replacements)
        names = [] if any(failure.phase == "build" for failure in only) else [failure.test for failure in only]
        done = self._start(folder, install_plugin(workspace, folder, names) | self._reports.variables(folder, only))
        log, python = cleaned(done.text), read_run(workspace, folder)
        by_status = [name for name, result, _ in ctest_runs(log) if result == "Passed"]
        passed = python.passed | self._reports.passes(folder, log, by_status)
        failures = self._failures(done, log, python)
        # In a part of the suite, a check of the whole, such as a bar for coverage, may well fail.
        if not (done.ok or failures or (only and (passed or done.status == _NO_TEST_SELECTED))):
            if not (passed or replacements or done.limit):
                raise ProjectError(f"`{self._command}` fails, and shows no test that palm knows.", self._advice(), log)
            stage: Stage = "timeout" if done.limit == "time" else "not_run"
            failure = unexplained(self._command, stage, _ending(done), log)
            failures.append(failure.model_copy(update={"phase": "build"}))
        self._is_one_test |= any(one.test == self._command and one.phase == "call" for one in failures)
        passed |= {self._command} if self._is_one_test and done.ok else set()
        settled = settle(failures, self._files, [str(self._root)])
        passed -= {failure.test for failure in settled}
        return SuiteResult(frozenset(passed), tuple(settled), log)

    def trace(self, tests: Collection[str]) -> Traces:
        if not any(".py::" in test for test in tests):
            return {}
        workspace, folder = self._bench.workspace, self._reset({})
        self._start(folder, install_plugin(workspace, folder, tests, trace=True))
        own = {str(self._root / path): path for path in self._files}
        return {
            test: {(own[file], line) for file, line in functions if file in own}
            for test, functions in read_run(workspace, folder).executed.items()
        }

    def _reset(self, replacements: Mapping[str, bytes]) -> Path:
        """Gives an empty folder for reports."""
        for path in sorted(set(_entries(self._root)) - self._after_set_up, reverse=True):
            remove_tree(path)
        mirror(self._bench.workspace, self._head, self._root, replacements)
        return self._bench.workspace.scratch("fix/reports", empty=True)

    def _start(self, reports: Path, variables: Mapping[str, str]) -> Completed:
        settings = self._bench.settings
        # An editable install leads to the checkout, and the copy must come first.
        python_path = os.pathsep.join(map(str, (reports, self._folder, self._folder / "src")))
        script = f"({settings.build_command}) && {self._command}" if settings.build_command else self._command
        return self._bench.sandbox.run(
            Command(
                ["sh", "-c", script],
                self._folder,
                settings.test_timeout,
                env={**variables, "PYTHONPATH": python_path, "PYTHONDONTWRITEBYTECODE": "1"},
                writable=[self._root, reports],
                network=True,
                readable=self._interpreter(),
                own_python=settings.pass_closed_folders or not self._python_is_closed,
            )
        )

    def _interpreter(self) -> list[Path]:
        """A virtual environment's Python is a link, often into the home folder, which the sandbox hides."""
        program = BuildRunner(self._bench).which("python3")
        return [program.resolve(), program.resolve().parents[1] / "lib"] if program else []

    def _failures(self, done: Completed, log: str, python: PytestRun) -> list[FailedTest]:
        stage: Stage = "timeout" if done.limit == "time" else "crash"
        unfinished = [unexplained(test, stage, _ending(done), log) for test in sorted(python.unfinished)]
        if done.ok or python.failures or unfinished:
            return python.failures + unfinished
        logged = named_after(self._command, failures_in(log))
        if not python.passed and any(".py::" in failure.test for failure in logged):
            raise ProjectError(
                f"`{self._command}` hides palm's variables from pytest, so palm cannot tell which tests pass.",
                "Call pytest directly, or pass PYTEST_PLUGINS and PYTHONPATH on to it.",
            )
        # What is left of pytest's failures came before any test, as in conftest.py.
        return [
            failure.model_copy(update={"phase": "build"}) if failure.phase == "collection" else failure
            for failure in logged
        ]

    def _advice(self) -> str:
        if self._python_is_closed and not self._bench.settings.pass_closed_folders:
            return (
                f"As root, palm runs tests as another user, who cannot reach the Python in {sys.base_prefix}. "
                "Put another on the PATH, run palm as an ordinary user, or see --pass-closed-folders."
            )
        return "It runs in a copy without ignored files. Activate the project's environment, or give --setup-command."


def _ending(done: Completed) -> str:
    return f"The run reached its {done.limit} limit." if done.limit else f"The run ended with status {done.status}."


def _entries(root: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(root):
        yield from (Path(parent, name) for name in (*folders, *files))
