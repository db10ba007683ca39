"""Find out which tests catch which seeded faults, in far fewer runs than one for every pair."""

from __future__ import annotations

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TypeVar

from palm.builds import Builder
from palm.domain.candidate import Candidate
from palm.domain.errors import ProjectError
from palm.domain.function import Subject
from palm.domain.mutant import Faults, Mutant
from palm.execution.programs import ProgramBuilder
from palm.execution.session import DoesNotStart, Limits, Outcome, Program, Session
from palm.execution.variants import PATTERNED_HEAP, mutated_variant
from palm.gate.checks import LIMITS, has_code_in_headers
from palm.workbench import Workbench

FIRST_TRIES = 5
"""Every mutant gets this many before any gets more, so that a deadline takes the least promising runs."""
MOST_TRIES = 60
SLOWDOWN = 20
"""A mutant may make a test this many times slower before that counts as a hang."""
SPARE_STEPS = 2_000_000
"""Steps need no allowance for noise, so they show a loop that never ends long before the clock does."""

_Item = TypeVar("_Item")
_Run = Callable[["Armed", int], Outcome]


@dataclass(frozen=True)
class Effort:
    """How many catchers are enough for a mutant, and what share of the time that is left may go into finding them."""

    catchers: int
    share_of_time: float


@dataclass(eq=False)
class Armed:
    """A test in a program that holds the mutants."""

    candidate: Candidate
    program: Program
    limits: Limits = LIMITS
    reached: frozenset[int] = frozenset()
    outcomes: dict[int, str] = field(default_factory=dict)
    """For each mutant tried: `survived`, `assertion`, `crash` or `timeout`."""

    @cached_property
    def hints(self) -> frozenset[int]:
        return frozenset(self.candidate.catches)

    @property
    def caught(self) -> frozenset[int]:
        return frozenset(number for number, outcome in self.outcomes.items() if outcome != "survived")


def plainness(candidate: Candidate) -> tuple[int, int, int, str]:
    """Sorts the tests that a maintainer would rather read first."""
    size = len(candidate.body) + sum(map(len, candidate.helpers))
    return candidate.oddness, candidate.body.count("\n"), size, candidate.id


def by_priority(mutants: Iterable[Mutant], subject: Subject) -> list[Mutant]:
    """Those on changed lines first, and the functions in turn, so that a cut leaves a fair sample."""
    changed = {(function.path, line) for function in subject.functions for line in function.changed_lines}
    turns: Counter[tuple[bool, str]] = Counter()
    keys = {}
    for mutant in mutants:
        unchanged = (mutant.path, mutant.line) not in changed
        turns[unchanged, mutant.function] += 1
        keys[mutant] = (unchanged, turns[unchanged, mutant.function], mutant.number)
    return sorted(keys, key=keys.__getitem__)


class Mutation:
    def __init__(self, bench: Workbench, builder: Builder, subject: Subject, faults: Faults) -> None:
        self.armed: dict[Candidate, Armed] = {}
        self.cut_short = False
        self.mutants = by_priority(faults.mutants, subject)
        self._bench = bench
        variant = mutated_variant(builder.project.compilers)
        self._programs = ProgramBuilder(
            bench, builder, subject, variant, overlay=faults.overlay, environment=PATTERNED_HEAP
        )
        self._in_headers = has_code_in_headers(builder.project, subject)

    def prepare(self) -> None:
        try:
            _ = self.mutants and self._programs.library
        except ProjectError as error:
            self._bench.progress.warn(f"No faults are seeded, because {error.cause}")
            self.mutants = []

    def arm(self, program: Program, candidates: Sequence[Candidate]) -> None:
        """Learns which mutants each test reaches, and how long it takes with none of them on."""
        if not self.mutants:
            return
        relinked = None if self._in_headers else self._programs.relink(program)
        for mutated in [relinked] if relinked else self._programs.assemble(candidates).programs:
            with self._programs.session(mutated) as session:
                for candidate in filter(set(mutated.source.candidates).__contains__, candidates):
                    outcome = _run(session, candidate, LIMITS.times(5), 0)
                    if outcome.ok:
                        self.armed[candidate] = Armed(candidate, mutated, _limits_after(outcome), outcome.reached)

    def hunt(self, candidates: Iterable[Candidate], skipping: Collection[int], effort: Effort) -> None:
        """Tries each mutant on the most promising of the tests that reach it, until enough of them catch it."""
        reaching: defaultdict[int, list[Armed]] = defaultdict(list)
        for candidate in sorted(self.armed.keys() & set(candidates), key=plainness):
            for number in self.armed[candidate].reached:
                reaching[number].append(self.armed[candidate])
        mutants = [mutant for mutant in self.mutants if mutant.number in reaching and mutant.number not in skipping]
        mutants = [mutant for mutant in mutants if _evidence(reaching[mutant.number], mutant.number) < effort.catchers]
        for mutant in mutants:
            reaching[mutant.number].sort(key=partial(_promise, mutant=mutant))

        def pursue(task: tuple[int, int], run: _Run) -> None:
            number, most = task
            evidence = _evidence(reaching[number], number)
            for armed in reaching[number][:most]:
                if evidence < effort.catchers and number not in armed.outcomes:
                    evidence += _weight(_try(armed, number, run))

        stop = time.monotonic() + self._bench.deadline.remaining() * effort.share_of_time
        for most in (FIRST_TRIES, MOST_TRIES):
            self._spread([(mutant.number, most) for mutant in mutants], pursue, stop)

    def insensitive(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """Those whose assertions hold with any one of the faults in their way switched on."""
        found: list[Candidate] = []

        def probe(armed: Armed, run: _Run) -> None:
            mutants = [mutant for mutant in self.mutants if mutant.number in armed.reached]
            mutants.sort(key=partial(_promise, armed))
            outcomes = (_try(armed, mutant.number, run) for mutant in mutants[:MOST_TRIES])
            if mutants and "assertion" not in armed.outcomes.values() and "assertion" not in outcomes:
                found.append(armed.candidate)

        self._spread([self.armed[each] for each in candidates if each in self.armed], probe, float("inf"))
        return found

    def _spread(self, tasks: Sequence[_Item], work: Callable[[_Item, _Run], None], stop: float) -> None:
        """Each worker has its own fork servers. Tasks are independent, so the core count changes no result."""
        queue, lock = iter(tasks), threading.Lock()

        def worker(_: int) -> None:
            with ExitStack() as stack:
                sessions: dict[object, Session] = {}

                def run(armed: Armed, number: int) -> Outcome:
                    if armed.program.path not in sessions:
                        sessions[armed.program.path] = stack.enter_context(self._programs.session(armed.program))
                    return _run(sessions[armed.program.path], armed.candidate, armed.limits, number)

                while True:
                    with lock:
                        task = next(queue, None)
                    if task is None:
                        return
                    if time.monotonic() > stop:
                        self.cut_short = True
                        return
                    work(task, run)

        self._bench.map(worker, range(min(self._bench.jobs, len(tasks))))


def _limits_after(faultless: Outcome) -> Limits:
    return Limits(0.1 + SLOWDOWN * faultless.cpu, 1 + 5 * faultless.wall, SPARE_STEPS + SLOWDOWN * faultless.steps)


def _run(session: Session, candidate: Candidate, limits: Limits, number: int) -> Outcome:
    try:
        return session.run_quickly(candidate, limits, number)
    except DoesNotStart:
        return Outcome("exited")


def _try(armed: Armed, number: int, run: _Run) -> str:
    if number not in armed.outcomes:
        outcome = run(armed, number)
        if outcome.timed_out:
            armed.outcomes[number] = "timeout"
        elif outcome.ending in ("finished", "exited") and outcome.status == 0:
            armed.outcomes[number] = "survived"  # A build server takes even an early exit(0) for a pass.
        else:
            armed.outcomes[number] = "assertion" if outcome.ending == "finished" else "crash"
    return armed.outcomes[number]


def _evidence(tests: Iterable[Armed], number: int) -> int:
    return sum(_weight(armed.outcomes[number]) for armed in tests if number in armed.outcomes)


def _weight(outcome: str) -> int:
    """A time-out is slow to see, and the next test most likely hangs as well."""
    return {"survived": 0, "timeout": 2}.get(outcome, 1)


def _promise(armed: Armed, mutant: Mutant) -> tuple[bool, bool]:
    return mutant.number not in armed.hints, armed.candidate.function != mutant.function
