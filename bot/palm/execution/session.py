"""Run the tests of one program, each time in a fresh fork of one sandboxed process."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from palm.domain.candidate import Candidate
from palm.execution.folders import temporary_folder
from palm.execution.junit import failures_by_test
from palm.execution.runners import RUNNERS
from palm.execution.source import Source
from palm.sandbox import Command
from palm.sandbox import Session as Server
from palm.workbench import Workbench

START_ATTEMPTS = 5
"""ASan can crash at start-up where the kernel randomises addresses widely."""
START_SECONDS = 20
LIFETIME_SECONDS = 24 * 3600
MEMORY_MB = 2048
PATIENCE = 25
"""A little over the fork server's own patience with a test that is waiting for a core."""


class DoesNotStart(Exception):
    """The program ends or hangs before `main`. Holds what it printed."""


@dataclass(frozen=True)
class Program:
    path: Path
    source: Source
    object: Path


@dataclass(frozen=True)
class Limits:
    """Seconds. CPU time ends a test that spins, and wall time one that waits."""

    cpu: float
    wall: float
    steps: int = 0
    """If set, a test also counts as spinning once it has passed seeded faults this often."""

    def times(self, factor: float) -> Limits:
        return Limits(self.cpu * factor, self.wall * factor)


@dataclass(frozen=True)
class Outcome:
    ending: str
    """`finished`, `exited` early, ended by a `signal`, `spinning`, `blocked`, or `lost` with its server."""
    status: int = 0
    cpu: float = 0
    wall: float = 0
    steps: int = 0
    reached: frozenset[int] = frozenset()
    reported: Mapping[str, list[str]] = field(default_factory=dict)
    """The failures of each test that the framework's report names as run, by title."""
    output: str = ""

    @property
    def ok(self) -> bool:
        return self.ending == "finished" and self.status == 0

    @property
    def timed_out(self) -> bool:
        return self.ending in ("spinning", "blocked")


class Session:
    """For one thread. The process starts on first use, and again if a test takes it down."""

    def __init__(self, bench: Workbench, program: Program, environment: Mapping[str, str] | None = None) -> None:
        self.program = program
        self._bench = bench
        self._environment = environment or {}
        self._runner = RUNNERS[program.source.framework.name]
        self._process = ExitStack()
        self._server: Server | None = None
        self._cleanup = ExitStack()
        self.folder = self._cleanup.enter_context(temporary_folder(bench))

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.close()
        self._cleanup.close()

    def run(
        self,
        candidates: Sequence[Candidate],
        limits: Limits,
        *,
        repeats: int = 1,
        seed: int | None = None,
        coverage: Path | None = None,
    ) -> Outcome:
        """A whole run, with a fresh report and the checks at exit. A seed shuffles the tests."""
        titles = [self.program.source.title(candidate) for candidate in candidates]
        report = self.folder / ".report.xml"
        arguments = self._runner.arguments(titles, report, repeats, seed)
        return self._request(0, limits, (str(report), str(coverage or ""), *arguments), titles)

    def run_quickly(self, candidate: Candidate, limits: Limits, mutant: int = 0) -> Outcome:
        """Gives only the ending, the times, the steps and, with no mutant on, the mutants reached."""
        arguments = self._runner.arguments([self.program.source.title(candidate)], None, 1, None)
        return self._request(mutant, limits, ("", "", *arguments), ())

    def start(self) -> Server:
        if self._server:
            return self._server
        command = Command(
            [self.program.path], self.folder, LIFETIME_SECONDS, self._environment, [self.folder], memory_mb=MEMORY_MB
        )
        printed = b""
        for _ in range(START_ATTEMPTS):
            server = self._process.enter_context(self._bench.sandbox.start(command))
            if server.request(b"ready?", START_SECONDS) is not None:
                self._server = server
                return server
            printed = server.stderr()
            self._process.close()
            if "ASAN_OPTIONS" not in self._environment:
                break
        raise DoesNotStart(printed.decode(errors="replace"))

    def _request(self, mutant: int, limits: Limits, fields: Sequence[str], titles: Sequence[str]) -> Outcome:
        numbers = (mutant, round(limits.cpu * 1000), round(limits.wall * 1000), limits.steps)
        line = "\t".join((*map(str, numbers), *fields))
        reply = self.start().request(line.encode(), limits.wall * PATIENCE)
        try:
            ending, status, cpu, wall, steps, reached, report, output = (reply or b"").decode().rstrip("\n").split(" ")
            return Outcome(
                ending,
                int(status),
                int(cpu) / 1e6,
                int(wall) / 1e6,
                int(steps),
                frozenset(map(int, reached.split(",")[:-1])),
                failures_by_test(bytes.fromhex(report), frozenset(titles)) if report else {},
                bytes.fromhex(output).decode(errors="replace"),
            )
        except ValueError:
            self._process.close()
            self._server = None
            return Outcome("lost")
