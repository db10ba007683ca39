"""Judges the candidates for one subject, and remembers what it learned."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from palm.builds import Builder
from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage
from palm.domain.errors import MachineError, ProjectError
from palm.domain.failure import Failure
from palm.domain.function import Function, Subject
from palm.domain.mutant import Faults, Mutant
from palm.domain.project import Project
from palm.domain.verdict import BaseComparison, Baseline, Verdict
from palm.gate.assertions import CallLinks
from palm.gate.base import compare_with_base
from palm.gate.baseline import ExistingTests
from palm.gate.checks import Checked, Checks, sanitized_builder
from palm.gate.mutation import Effort, Mutation
from palm.workbench import Workbench

ONE_BATCH = 100
"""Up to this, parsing the framework and linking once more cost more than a second core saves."""
LARGEST_BATCH = 200
FIRST_EFFORT = Effort(catchers=3, share_of_time=0.4)
_OUT_OF_TIME = Failure(stage="infrastructure", summary="the time budget ran out before it was judged")
_INSENSITIVE = Failure(stage="no_assertion", summary="its assertions hold whatever its function does")


class Gate:
    """A candidate is known by its whole content, so an edited one is judged again and an equal one is not."""

    def __init__(
        self,
        bench: Workbench,
        project: Project,
        builder: Builder,
        subject: Subject,
        faults: Faults,
        existing: ExistingTests | None = None,
    ) -> None:
        self.subject = subject
        self._bench = bench
        self._project = project
        self._faults = faults
        self._existing = existing or ExistingTests(bench, project, subject.functions)
        self._checks = Checks(bench, builder, subject)
        self._mutation = Mutation(bench, builder, subject, faults)
        self._links = CallLinks(subject)
        self._known = Checked()
        self.was_hindered = False
        """Whether something other than the tests kept some of them from being judged."""
        self._countable: dict[tuple[object, ...], Coverage] = {}

    @cached_property
    def baseline(self) -> Baseline:
        baseline = self._existing.baseline(self.subject, self._faults)
        if baseline.note:
            self._bench.progress.warn(baseline.note)
        return baseline

    @property
    def cut_short(self) -> bool:
        return self._mutation.cut_short or _OUT_OF_TIME in self._known.failures.values()

    def judge(self, candidates: Sequence[Candidate]) -> tuple[Verdict, ...]:
        """One verdict for each, in order."""
        known = self._known
        if new := [
            each for each in dict.fromkeys(candidates) if each not in known.sound and each not in known.failures
        ]:
            self._check(new)
            self.try_faults([*known.sound], FIRST_EFFORT)
            unproven = [each for each in new if each in known.sound and not self._links.asserts_on_call(each)]
            self._reject(dict.fromkeys(self._mutation.insensitive(unproven), _INSENSITIVE))
        return tuple(map(self._verdict, candidates))

    def build(self, candidates: Sequence[Candidate]) -> tuple[Verdict, ...]:
        """Stops after compiling and linking, so a verdict without a failure says only that the test builds."""
        try:
            failures = self._checks.build(list(dict.fromkeys(candidates)))
        except (ProjectError, MachineError) as error:
            failures = dict.fromkeys(candidates, self._infrastructure(error))
        return tuple(Verdict(candidate=candidate, failure=failures.get(candidate)) for candidate in candidates)

    def build_ahead(self, base: tuple[Builder, Subject] | None) -> None:
        """What `confirm` and `on_base` will need, for a core that judging leaves idle. They report any failure."""
        with suppress(ProjectError, MachineError):
            if base:
                sanitized_builder(self._bench, *base).precompile()
            self._checks.prepare_confirming()

    def on_base(self, builder: Builder, subject: Subject, candidates: Sequence[Candidate]) -> BaseComparison:
        return compare_with_base(self._bench, builder, subject, self.subject.functions, self.judge(candidates))

    def try_faults(self, candidates: Sequence[Candidate], effort: Effort) -> None:
        """Goes on until a few of these very tests catch each fault that the existing tests miss."""
        if candidates:
            settled = (self.baseline.caught or frozenset()) | self.baseline.untried
            self._mutation.hunt(candidates, settled, effort)

    def confirm(self, candidates: Sequence[Candidate]) -> bool:
        """Checks tests as the one file that they would be delivered in. Those that spoil it fail from now on."""
        try:
            failures = self._checks.confirm(candidates)
        except (ProjectError, MachineError) as error:
            failures = dict.fromkeys(candidates, self._infrastructure(error))
        self._reject(failures)
        return not failures

    @property
    def coverable(self) -> Coverage:
        """The lines and branches that all figures are shares of."""
        programs = {program.object: program for program, _ in self._known.sound.values()}
        if (key := tuple(programs)) not in self._countable:
            try:
                self._countable[key] = self._checks.countable([*programs.values()])
            except (ProjectError, MachineError) as error:
                self._infrastructure(error)
                self._countable[key] = Coverage()
        return self._countable[key]

    def sources_behind(
        self, functions: Sequence[Function], confirmed: Sequence[Candidate], symbols: Sequence[str]
    ) -> set[str]:
        """The paths of the linked units that can have a bearing on these functions, tests and symbols."""
        linked = self._project.linked_units(self.subject.target)
        units = {function.unit for function in functions}
        # Who calls a function in a header cannot be told from symbols.
        if not units <= {unit.id for unit in linked}:
            return {unit.path for unit in linked}
        behind = self._checks.units_behind(units, confirmed, symbols)
        return {unit.path for unit in linked if unit.id in behind}

    def tried_mutants(self) -> list[Mutant]:
        """Without those that the existing tests, or new tests that reach them, had no time for."""
        armed = self._mutation.armed.values()
        pending = {number for each in armed for number in each.reached} if self._mutation.cut_short else set()
        pending -= {number for each in armed for number in each.outcomes} | (self.baseline.caught or set())
        return [mutant for mutant in self._mutation.mutants if mutant.number not in pending | self.baseline.untried]

    def _check(self, candidates: Sequence[Candidate]) -> None:
        size = _batch_size(len(candidates))
        try:
            steps = (self._checks.prepare_screen, self._checks.prepare_libraries, self._mutation.prepare)
            self._bench.map(lambda prepare: prepare(), steps)
            results = self._bench.map(
                lambda start: self._check_batch(candidates, start, size), range(0, len(candidates), size)
            )
        except (ProjectError, MachineError) as error:
            results = [Checked(failures=dict.fromkeys(candidates, self._infrastructure(error)))]
        for result in results:
            self._known.sound |= result.sound
            self._known.failures |= result.failures
            for failure in (each for each in result.failures.values() if each.stage == "infrastructure"):
                self._warn(failure)

    def _check_batch(self, candidates: Sequence[Candidate], start: int, size: int) -> Checked:
        batch = candidates[start : start + size]
        if start >= size * self._bench.jobs and self._bench.deadline.remaining() <= 0:
            return Checked(failures=dict.fromkeys(batch, _OUT_OF_TIME))
        result = self._checks.check(batch)
        for program in {program.path: program for program, _ in result.sound.values()}.values():
            self._mutation.arm(program, [each for each in program.source.candidates if each in result.sound])
        return result

    def _reject(self, failures: dict[Candidate, Failure]) -> None:
        self._known.failures |= failures
        for candidate in failures:
            self._known.sound.pop(candidate, None)

    def _verdict(self, candidate: Candidate) -> Verdict:
        if candidate in self._known.failures:
            return Verdict(candidate=candidate, failure=self._known.failures[candidate])
        armed = self._mutation.armed.get(candidate)
        caught = armed.caught if armed else frozenset()
        return Verdict(candidate=candidate, coverage=self._known.sound[candidate][1], caught=caught)

    def _infrastructure(self, error: ProjectError | MachineError) -> Failure:
        failure = Failure(stage="infrastructure", summary=str(error), log=error.log)
        self._warn(failure)
        return failure

    def _warn(self, failure: Failure) -> None:
        self.was_hindered = True
        self._bench.progress.warn(f"Some tests of {self.subject.target} were not judged: {failure.summary}")


def spoiling_their_file(bench: Workbench, builder: Builder, subject: Subject, tests: Sequence[Candidate]) -> set[str]:
    """For tests that have passed different gates. The ids of those that keep the others from passing as one file."""
    return {test.id for test in Checks(bench, builder, subject).confirm(tests)}


def _batch_size(candidates: int) -> int:
    """An even number of equal batches. Neighbours can change a verdict, so the number of cores has no say."""
    batches = 1 if candidates <= ONE_BATCH else 2 * math.ceil(candidates / (2 * LARGEST_BATCH))
    return math.ceil(candidates / batches)
