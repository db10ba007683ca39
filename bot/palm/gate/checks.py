"""The checks that need no seeded fault: a test builds, passes, is clean, is steady and runs its function."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from palm.builds import Builder, Compiled
from palm.builds.linking import Linker
from palm.builds.symbols import connected
from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage
from palm.domain.errors import ProjectError
from palm.domain.failure import Failure
from palm.domain.function import Subject
from palm.domain.project import Project
from palm.execution.countable import countable
from palm.execution.diagnosis import run_failure
from palm.execution.gcov import Counters, Gcov
from palm.execution.programs import Assembly, ProgramBuilder
from palm.execution.session import Limits, Program, Session
from palm.execution.source import compatible_groups
from palm.execution.variants import LIGHTER_SCREEN, PROJECT_SANITIZED, SCREEN, coverage_variant, sanitizer_environment
from palm.gate.assertions import checks_something
from palm.gate.interference import spoilers
from palm.workbench import Workbench
from palm.workspace import remove_tree

LIMITS = Limits(cpu=0.5, wall=3)
"""For one test in a build without sanitizers."""
SANITIZED_SLOWDOWN = 10
SANITIZED_LIMITS = LIMITS.times(SANITIZED_SLOWDOWN)
SANITIZED_TOGETHER = 32
"""The search for leaks at exit costs more than most tests, so tests share it until one of them fails."""


@dataclass
class Checked:
    """`sound` has the program that holds each test, and the test's coverage."""

    sound: dict[Candidate, tuple[Program, Coverage]] = field(default_factory=dict)
    failures: dict[Candidate, Failure] = field(default_factory=dict)


def has_code_in_headers(project: Project, subject: Subject) -> bool:
    """Whether a test file may compile a function in scope itself."""
    return not {function.path for function in subject.functions} <= {unit.path for unit in project.units}


def sanitized_builder(bench: Workbench, builder: Builder, subject: Subject) -> ProgramBuilder:
    """With palm's clang, or with the project's compiler where only that one accepts the project."""
    screen = _clang_screen(bench, builder, subject)
    try:
        _ = screen.library
    except ProjectError as error:
        bench.progress.warn(f"{error.cause} The project's own compiler screens the tests instead.")
        return ProgramBuilder(bench, builder, subject, PROJECT_SANITIZED, environment=screen.environment)
    return screen


def _clang_screen(bench: Workbench, builder: Builder, subject: Subject) -> ProgramBuilder:
    environment = sanitizer_environment(bench.toolchain.tool("llvm-symbolizer"))
    flags = () if has_code_in_headers(builder.project, subject) else LIGHTER_SCREEN
    return ProgramBuilder(bench, builder, subject, SCREEN, test_flags=flags, environment=environment)


class Checks:
    def __init__(self, bench: Workbench, builder: Builder, subject: Subject) -> None:
        self._bench = bench
        self._builder = builder
        self._subject = subject
        self._root = builder.project.root
        self._took: dict[Candidate, Limits] = {}
        self._confirmed_in: dict[Candidate, Path] = {}
        self._functions = {function.id: function for function in subject.functions}
        self._gcov = Gcov(bench, builder.project.compilers, self._root, subject.functions)
        variant = coverage_variant(builder.project.compilers, (function.path for function in subject.functions))
        self._measured = ProgramBuilder(bench, builder, subject, variant)
        environment = sanitizer_environment(None)
        self._final = ProgramBuilder(
            bench, builder, subject, PROJECT_SANITIZED, environment=environment, as_delivered=True
        )

    def prepare_screen(self) -> None:
        """The slowest step of all, so it does not wait to see whether clang accepts the project."""
        _clang_screen(self._bench, self._builder, self._subject).precompile()

    def prepare_libraries(self) -> None:
        _ = self._screen.support, self._measured.support, self._measured.library

    def prepare_confirming(self) -> None:
        _ = self._final.library

    def build(self, candidates: Sequence[Candidate]) -> dict[Candidate, Failure]:
        return self._screen.assemble(candidates).failures

    def check(self, candidates: Sequence[Candidate]) -> Checked:
        """clang goes first, because it finds the candidates that do not compile in a fraction of the time."""
        screened = self._screen.assemble(candidates, lenient=True)
        result = Checked(failures=screened.failures)
        for sanitized in screened.programs:
            measured = self._measured.assemble(sanitized.source.candidates)
            result.failures |= measured.failures
            for program in measured.programs:
                self._check_program(program, sanitized, result)
        return result

    def confirm(self, candidates: Sequence[Candidate]) -> dict[Candidate, Failure]:
        """Those that keep the others, as one file, from passing under the project's compiler and its sanitizers.

        Of two that clash, the earlier one stays.
        """
        framework = self._screen.framework
        together, *apart = compatible_groups(candidates, framework)
        final, assembly = self._assemble_finally(together)
        programs = sorted(assembly.programs, key=lambda program: -len(program.source.candidates))
        apart += [list(program.source.candidates) for program in programs[1:]]
        clash = Failure(stage="compile", summary="its name or helpers clash with those of another kept test")
        failures = assembly.failures | {candidate: clash for group in apart for candidate in group}
        for program in programs[:1]:
            self._confirmed_in |= dict.fromkeys(program.source.candidates, program.object)
            with final.session(program) as session:
                failures |= self._under_sanitizers(program, program.source.candidates)
                rest = [each for each in program.source.candidates if each not in failures]
                failures |= spoilers(
                    session, rest, partial(self._limits_for, slowdown=SANITIZED_SLOWDOWN), self._bench.settings.seed
                )
        return failures

    def units_behind(self, units: Collection[str], confirmed: Sequence[Candidate], symbols: Sequence[str]) -> set[str]:
        """These units, what they, the tests and the symbols link, and what links them."""
        tables = Linker(self._bench).symbols([*{self._confirmed_in[test] for test in confirmed}])
        needed = [*symbols, *(symbol for table in tables.values() for symbol in table.needed)]
        return connected(units, needed, self._measured.library.symbols)

    def countable(self, programs: Sequence[Program]) -> Coverage:
        """A function in a header may be compiled only in the tests."""
        objects = [*self._measured.library.objects.values(), *(program.object for program in programs)]
        return countable(self._bench, self._gcov, self._root, objects)

    @cached_property
    def _screen(self) -> ProgramBuilder:
        return sanitized_builder(self._bench, self._builder, self._subject)

    def _assemble_finally(self, candidates: Sequence[Candidate]) -> tuple[ProgramBuilder, Assembly]:
        assembly = self._final.assemble(candidates)
        if assembly.programs or self._final.broken_foundation is None:
            return self._final, assembly
        self._bench.progress.warn(
            "The project's compiler has no working sanitizers, so only clang's checked the tests."
        )
        return self._measured, self._measured.assemble(candidates)

    def _check_program(self, program: Program, sanitized: Program, result: Checked) -> None:
        failures: dict[Candidate, Failure] = {}
        counters: dict[Candidate, list[Counters]] = {}
        notes = (*self._measured.library.notes, *Compiled(program.object).notes)
        with self._measured.session(program) as session:
            for index, candidate in enumerate(program.source.candidates):
                prefix = session.folder / f"coverage-{index}"
                outcome = session.run([candidate], LIMITS, coverage=prefix)
                self._took[candidate] = Limits(outcome.cpu, outcome.wall)
                if failure := run_failure(program.source, candidate, outcome, self._root):
                    failures[candidate] = failure
                elif not checks_something(candidate):
                    failures[candidate] = Failure(stage="no_assertion", summary="it has no assertion that can fail")
                else:
                    counters[candidate] = self._gcov.collect_flat(prefix, notes)
                remove_tree(prefix)
            failures |= self._explain_crashes(sanitized, failures)
            failures |= self._under_sanitizers(sanitized, list(counters))
            clean = [candidate for candidate in counters if candidate not in failures]
            coverage = dict(zip(clean, self._gcov.covered([counters[each] for each in clean]), strict=True))
            failures |= {each: failure for each in clean if (failure := self._not_executed(each, coverage[each]))}
            rest = [candidate for candidate in clean if candidate not in failures]
            failures |= spoilers(session, rest, self._limits_for, self._bench.settings.seed)
        result.failures |= failures
        result.sound |= {each: (program, coverage[each]) for each in clean if each not in failures}

    def _explain_crashes(self, sanitized: Program, failures: dict[Candidate, Failure]) -> dict[Candidate, Failure]:
        """A sanitizer says where."""
        with self._screen.session(sanitized) as session:
            crashed = [candidate for candidate, failure in failures.items() if failure.stage == "crash"]
            explained = {candidate: self._alone(session, candidate, repeats=1) for candidate in crashed}
        return {candidate: failure for candidate, failure in explained.items() if failure and failure.sanitizer}

    def _under_sanitizers(self, program: Program, candidates: Sequence[Candidate]) -> dict[Candidate, Failure]:
        """Runs each twice. All of them have passed once in another build."""
        failures = {}
        with (
            Session(self._bench, program, sanitizer_environment(None)) as quiet,
            self._screen.session(program) as explaining,
        ):
            starts = range(0, len(candidates), SANITIZED_TOGETHER)
            groups = [candidates[start : start + SANITIZED_TOGETHER] for start in starts]
            while groups:
                group = groups.pop()
                if len(group) > 1:
                    outcome = quiet.run(group, self._limits_for(group, SANITIZED_SLOWDOWN), repeats=2)
                    if not outcome.ok or len(outcome.reported) < len(group):
                        groups += [group[: len(group) // 2], group[len(group) // 2 :]]
                elif failure := self._alone(explaining, group[0], repeats=2):
                    if failure.stage in ("assertion", "not_run"):
                        summary = f"it fails when repeated or built another way: {failure.summary}"
                        failure = failure.model_copy(update={"stage": "unstable", "summary": summary})
                    failures[group[0]] = failure
        return failures

    def _limits_for(self, group: Sequence[Candidate], slowdown: float = 1) -> Limits:
        """Twice what it should take to run each of them twice."""
        cpu = LIMITS.cpu + 4 * sum(self._took.get(each, LIMITS).cpu for each in group)
        wall = LIMITS.wall + 4 * sum(self._took.get(each, LIMITS).wall for each in group)
        return Limits(cpu, wall).times(slowdown)

    def _alone(self, session: Session, candidate: Candidate, repeats: int) -> Failure | None:
        outcome = session.run([candidate], SANITIZED_LIMITS, repeats=repeats)
        return run_failure(session.program.source, candidate, outcome, self._root)

    def _not_executed(self, candidate: Candidate, coverage: Coverage) -> Failure | None:
        function = self._functions.get(candidate.function)
        if function is None:
            return Failure(stage="not_executed", summary="its function is not in scope")
        lines = ((function.path, number) for number in range(function.first_line, function.last_line + 1))
        if coverage.lines.isdisjoint(lines):
            return Failure(stage="not_executed", summary=f"it never runs {function.name}")
        return None
