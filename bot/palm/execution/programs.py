"""Build many candidates into as few programs as possible, so that a bad one never costs a good one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path

from palm.builds import Builder, Compiled, Library, Linked, Variant
from palm.domain.candidate import Candidate
from palm.domain.diagnostic import Diagnostic
from palm.domain.errors import MachineError
from palm.domain.failure import Failure
from palm.domain.function import Subject
from palm.domain.mutant import Overlay
from palm.execution.diagnosis import compile_failure, link_failure
from palm.execution.runners import RUNNERS
from palm.execution.session import DoesNotStart, Program, Session
from palm.execution.source import Setup, Source, compatible_groups, setup_of
from palm.sandbox import Command
from palm.testcode.compose import compose
from palm.testcode.frameworks import FRAMEWORKS
from palm.workbench import Workbench
from palm.workspace import digest

SUPPORT = Variant("support", "project", ("-O0", "-w"))
"""palm's own objects are the same in every program, and no instrument looks at them."""
_LENIENT = ("-Wl,--warn-unresolved-symbols",)


@dataclass
class Assembly:
    programs: list[Program] = field(default_factory=list)
    failures: dict[Candidate, Failure] = field(default_factory=dict)


@dataclass(frozen=True)
class _Setback:
    """`traced` holds the candidates whose own lines the tools pointed at."""

    failure_of: Callable[[Candidate], Failure]
    traced: dict[Candidate, Failure] = field(default_factory=dict)
    program: Program | None = None
    """Linked all the same, and good for the tests that are not traced."""


class ProgramBuilder:
    """Builds in one variant. Safe to use from several threads.

    Only `as_delivered` do GoogleTest's tests get the real `TEST`, which is slow to compile.
    """

    def __init__(
        self,
        bench: Workbench,
        builder: Builder,
        subject: Subject,
        variant: Variant,
        *,
        test_flags: Sequence[str] = (),
        overlay: Overlay | None = None,
        environment: dict[str, str] | None = None,
        as_delivered: bool = False,
    ) -> None:
        self.environment = environment or {}
        self._bench = bench
        self._builder = builder
        self._subject = subject
        self._variant = variant
        self._test_flags = test_flags
        self._overlay = overlay
        # The tests are the head's, and the base may have had another framework, or none.
        self.framework = FRAMEWORKS[builder.head.project.framework]
        self._runner = RUNNERS[builder.head.project.framework]
        self._compile_flags, self._link_flags = _framework_flags(bench, builder.head)
        is_light = self.framework.name == "googletest" and not as_delivered
        self._prelude = _resource("light_tests.h") if is_light else f"#include <{self.framework.header}>"

    @cached_property
    def library(self) -> Library:
        return self._builder.library(self._subject, self._variant, self._overlay)

    def precompile(self) -> None:
        """Gets the framework's header ready, so that the first batches need not wait for it."""
        if self._variant.compiler == "clang":
            flags = (*self._compile_flags, *self._test_flags)
            self._builder.precompile(self._subject, self._variant, self._prelude, flags)

    def session(self, program: Program) -> Session:
        return Session(self._bench, program, self.environment)

    def assemble(self, candidates: Sequence[Candidate], *, lenient: bool = False) -> Assembly:
        """`lenient` saves a compile when tests do not link, but may miss some of them: linkers name only a few."""
        assembly = Assembly()
        groups = compatible_groups(candidates, self.framework)
        while groups:
            assembly.programs += self._salvage(groups.pop(), assembly.failures, groups, lenient=lenient)
        return assembly

    def relink(self, program: Program) -> Program | None:
        """The tests that another variant compiled, with this variant's library."""
        path = self._link(program.object).path
        return Program(path, program.source, program.object) if path else None

    def _salvage(
        self,
        group: list[Candidate],
        failures: dict[Candidate, Failure],
        apart: list[list[Candidate]],
        *,
        lenient: bool = False,
    ) -> list[Program]:
        """Records the failures that are certain, and adds to `apart` those that deserve a try in other company."""
        while isinstance(result := self._build(group, lenient=lenient), _Setback) and result.traced:
            doubtful: dict[Setup, list[Candidate]] = {}
            for candidate, failure in result.traced.items():
                if _is_own_fault(candidate, failure, group):
                    failures[candidate] = failure
                else:
                    doubtful.setdefault(setup_of(candidate), []).append(candidate)
            apart += doubtful.values()
            if not (group := [candidate for candidate in group if candidate not in result.traced]):
                return []
            if result.program:
                return [replace(result.program, source=replace(result.program.source, candidates=tuple(group)))]
        if isinstance(result, Program):
            return [result]
        if self.broken_foundation or len(group) == 1 or self._fails_without_tests(group):
            failures |= {candidate: self.broken_foundation or result.failure_of(candidate) for candidate in group}
            return []
        return self._bisect(group, failures, apart)

    def _bisect(
        self, group: list[Candidate], failures: dict[Candidate, Failure], apart: list[list[Candidate]]
    ) -> list[Program]:
        setups = list(dict.fromkeys(map(setup_of, group)))
        ordered = sorted(group, key=lambda candidate: setups.index(setup_of(candidate)))
        halves = ordered[: len(group) // 2], ordered[len(group) // 2 :]
        programs = [program for half in halves for program in self._salvage(half, failures, apart)]
        # Every later build pays for each program, so what is left of the halves is joined again.
        left = [candidate for program in programs for candidate in program.source.candidates]
        if len(programs) > 1 and len(left) < len(group) and isinstance(joined := self._build(left), Program):
            return [joined]
        return programs

    def _fails_without_tests(self, group: Sequence[Candidate]) -> bool:
        if len(set(map(setup_of, group))) > 1:
            return False
        blank = group[0].model_copy(update={"suite": "Blank", "name": "Blank", "body": "", "fixture": False})
        return isinstance(self._build([blank]), _Setback)

    @cached_property
    def broken_foundation(self) -> Failure | None:
        """Why not even an empty test builds. Symbols that the project lacks do not count: a test may fake them."""
        blank = Candidate(function="", suite="Blank", name="Blank", body="", engine="search")
        result = self._build([blank])
        if isinstance(result, Program) or (self.library.undefined and result.failure_of(blank).undefined):
            return None
        failure = result.failure_of(blank)
        summary = f"an empty {self.framework.name} test fails in the {self._variant.name} build: {failure.summary}"
        return Failure(stage="infrastructure", summary=summary, log=failure.log)

    def _build(self, group: Sequence[Candidate], *, lenient: bool = False) -> Program | _Setback:
        file = compose(group, self.framework)
        path = self._store(file.text + (self._runner.entry if self._runner.entry_is_light else ""))
        source = Source(path, file, self.framework, tuple(group))
        compiled = self._compile(path)
        if compiled.object is None:
            return _compile_setback(source, compiled)
        linked = self._link(compiled.object, _LENIENT if lenient else ())
        if linked.path is None:
            return self._link_setback(source, linked)
        program = Program(linked.path, source, compiled.object)
        try:
            with self.session(program) as session:
                session.start()
        except DoesNotStart as error:
            failure = Failure(stage="crash", summary="the program ends or hangs before any test runs", log=str(error))
            return self._link_setback(source, linked) if linked.undefined else _Setback(lambda _: failure)
        return replace(self._link_setback(source, linked), program=program) if lenient and linked.undefined else program

    def _compile(self, path: Path) -> Compiled:
        # gcc takes longer to precompile the framework than to parse it the few times that it has to.
        precompiles = self._variant.compiler == "clang"
        forced = () if precompiles else ("-include", str(self._store(self._prelude)))
        return self._builder.compile(
            self._subject,
            self._variant,
            path,
            flags=(*self._compile_flags, *self._test_flags, *forced),
            overlay=self._overlay,
            precompiled=self._prelude if precompiles else None,
        )

    def _link(self, tests: Path, flags: Sequence[str] = ()) -> Linked:
        return self._builder.link(
            self._variant, (tests, *self.support), self.library, flags=(*self._link_flags, *flags)
        )

    def _link_setback(self, source: Source, linked: Linked) -> _Setback:
        symbols = sorted(linked.undefined)
        demangler = self._bench.toolchain.tool("llvm-cxxfilt")
        command = Command([demangler], source.path.parent, 60, stdin="\n".join(symbols).encode())
        names = dict(zip(symbols, self._bench.sandbox.run(command).text.splitlines(), strict=False))

        def failure(log: str) -> Failure:
            return link_failure(source, [name for symbol, name in names.items() if f"{symbol}'" in log], log)

        lines: dict[Candidate, str] = {}
        for text in linked.log.splitlines():
            for line in source.mentioned_lines(text) if "undefined" in text else ():
                for candidate in source.owners(line):
                    lines[candidate] = f"{lines.get(candidate, '')}{text}\n"
        return _Setback(lambda _: failure(linked.log), {candidate: failure(log) for candidate, log in lines.items()})

    @cached_property
    def support(self) -> tuple[Path, ...]:
        texts = [_resource("fork_server.cpp")]
        texts += [] if self._runner.entry_is_light else [self._runner.entry]
        objects = []
        for text in texts:
            compiled = self._builder.head.compile(self._subject, SUPPORT, self._store(text), flags=self._compile_flags)
            if compiled.object is None:
                cause = f"The main program for {self.framework.name} tests does not compile."
                raise MachineError(cause, "Install that framework where the project's compiler finds it.", compiled.log)
            objects.append(compiled.object)
        return tuple(objects)

    def _store(self, text: str) -> Path:
        return self._bench.workspace.cache.put(f"{digest('tests', text)}.cpp", text.encode())


def _resource(name: str) -> str:
    return (files("palm.execution") / name).read_text()


def _framework_flags(bench: Workbench, builder: Builder) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if builder.project.framework == "googletest":
        return bench.toolchain.googletest.include_flags, bench.toolchain.googletest.link_flags
    return builder.project.framework_flags, builder.project.framework_links


def _compile_setback(source: Source, compiled: Compiled) -> _Setback:
    errors: dict[Candidate, list[Diagnostic]] = {}
    for error in compiled.errors:
        owners = next((found for line in error.lines_in(source.path) if (found := source.owners(line))), [])
        for candidate in owners:
            errors.setdefault(candidate, []).append(error)
    traced = {each: compile_failure(source, each, errors[each]) for each in source.candidates if each in errors}
    return _Setback(lambda candidate: compile_failure(source, candidate, compiled.errors, compiled.log), traced)


def _is_own_fault(candidate: Candidate, failure: Failure, group: Sequence[Candidate]) -> bool:
    """Otherwise a neighbour's helper or include may be the cause, and it gets a try away from them."""
    if all(setup_of(other) == setup_of(candidate) for other in group):
        return True
    in_body = all(error.place and error.place.helper is None for error in failure.errors)
    return in_body and all(set(other.helpers) <= set(candidate.helpers) for other in group)
