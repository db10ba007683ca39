"""Run a project's own tests once they are built."""

import json
import re
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from palm.project.runner import BuildRunner
from palm.sandbox import Completed

_CTEST_RESULT = re.compile(r"(?m)^ *\d+/\d+ +Test +#(\d+): .*?(Passed|\*\*\*\w+|Subprocess|Child)[^\n]* sec$")


@dataclass(frozen=True)
class SuiteRun:
    """A test that was skipped, or that the time limit cut off, is in neither set."""

    passed: frozenset[str]
    failed: frozenset[str]
    timed_out: bool
    log: str


@dataclass(frozen=True)
class TestCommand:
    argv: Sequence[str | Path]
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    judge: "TestCommand | None" = None
    """A slower way to run it, which knows whether a failure is the expected one."""


@dataclass(frozen=True)
class CTest:
    """CTest runs its own tests, since only it knows their fixtures and what output counts as a pass."""

    program: Path
    folder: Path
    numbers: Mapping[str, int]

    @classmethod
    def discover(cls, runner: BuildRunner, program: Path, build_folder: Path) -> "CTest | None":
        """A project may enable testing in a subfolder only."""
        for listing in sorted(build_folder.rglob("CTestTestfile.cmake"), key=lambda path: (len(path.parts), path)):
            completed = runner.run([program, "--show-only=json-v1"], listing.parent, [build_folder])
            if tests := json.loads(completed.stdout)["tests"] if completed.ok else []:
                return cls(program, listing.parent, {test["name"]: number for number, test in enumerate(tests, 1)})
        return None

    def command(self, names: Collection[str]) -> TestCommand:
        chosen = ",".join(["0,0,0", *(str(self.numbers[name]) for name in names)])
        selection = [] if len(names) == len(self.numbers) else ["-I", chosen]
        return TestCommand([self.program, "--output-on-failure", *selection], self.folder)

    def outcomes(self, completed: Completed) -> dict[str, bool]:
        results = {int(number): result for number, result in _CTEST_RESULT.findall(completed.text)}
        return {
            name: results[number] == "Passed"
            for name, number in self.numbers.items()
            if results.get(number, "***Skipped") != "***Skipped"
        }


@dataclass(frozen=True)
class BuiltSuite:
    """`root` is the copy of the repository that was compiled, and `build_folder` holds the objects."""

    runner: BuildRunner
    root: Path
    build_folder: Path
    commands: Mapping[str, TestCommand] = field(default_factory=dict)
    ctest: CTest | None = None

    @property
    def tests(self) -> tuple[str, ...]:
        return (*(self.ctest.numbers if self.ctest else ()), *self.commands)

    def run(
        self,
        env: Mapping[str, str],
        timeout: float,
        only: Collection[str] | None = None,
        writable: Sequence[Path] = (),
    ) -> SuiteRun:
        """One test at a time, since they may share files and ports. `timeout` is for all of them together."""
        end = time.monotonic() + min(timeout, self.runner.bench.settings.test_timeout)
        chosen = [name for name in self.tests if only is None or name in only]
        outcomes: dict[str, bool] = {}
        runs: list[Completed] = []

        def start(command: TestCommand) -> Completed:
            folders = [self.root, self.build_folder, *writable]
            seconds = max(end - time.monotonic(), 0.001)
            runs.append(
                self.runner.run(command.argv, command.folder, folders, env={**command.env, **env}, timeout=seconds)
            )
            return runs[-1]

        if self.ctest and (names := [name for name in chosen if name in self.ctest.numbers]):
            outcomes |= self.ctest.outcomes(start(self.ctest.command(names)))
        for name in (name for name in chosen if name in self.commands):
            if (runs and runs[-1].limit == "time") or start(self.commands[name]).limit == "time":
                break
            judge = self.commands[name].judge
            outcomes[name] = runs[-1].ok or (judge is not None and start(judge).ok)
        return SuiteRun(
            passed=frozenset(name for name, passed in outcomes.items() if passed),
            failed=frozenset(name for name, passed in outcomes.items() if not passed),
            timed_out=any(run.limit == "time" for run in runs),
            log="".join(run.text for run in runs),
        )
