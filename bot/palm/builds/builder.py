"""Build the project's code, and tests of it, in a variant."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from palm.builds.diagnostics import parse_diagnostics
from palm.builds.flags import base_flags, patterned_stack, project_flags, silence
from palm.builds.folders import empty_folder
from palm.builds.linking import Linker
from palm.builds.mirror import Mirror
from palm.builds.objects import Job, ObjectCompiler
from palm.builds.symbols import Symbols, nearest_first
from palm.builds.twins import Twins
from palm.builds.values import FIRST_DEFINITION_WINS, Compiled, Library, Linked, Variant
from palm.domain.errors import ProjectError
from palm.domain.function import Subject
from palm.domain.mutant import Overlay
from palm.domain.project import Language, Project, Unit
from palm.workbench import Workbench
from palm.workspace import digest

INSTRUMENTED_UNITS = 60
"""Past this many, units that hold no function in scope are compiled plainly, once for all variants."""


class Builder:
    """Safe to use from several threads. The base's builder reuses what this or an earlier `head` compiled."""

    def __init__(self, bench: Workbench, project: Project, head: Builder | None = None) -> None:
        self.project = project
        self.plain = Variant("plain", "project", patterned_stack(project.compilers))
        self._bench = bench
        self.head: Builder = head or self
        self._twins = Twins(project, head.project) if head else None
        self._compiler = ObjectCompiler(bench)
        self._linker = Linker(bench)
        self._mirrors: dict[str, Mirror] = {}
        self._mirror_lock = threading.Lock()
        self._libraries: dict[str, Library] = {}
        self._library_lock = threading.Lock()
        self._orders: dict[tuple[str, ...], list[Unit]] = {}

    def library(self, subject: Subject, variant: Variant, overlay: Overlay | None = None) -> Library:
        """Raises ProjectError if a unit that holds a function in scope does not compile."""
        key = digest(subject.target, *self._holders(subject), repr(subject.shims), repr(variant), _identity(overlay))
        with self._library_lock:
            if key not in self._libraries:
                self._libraries[key] = self._build_library(subject, variant, overlay)
            return self._libraries[key]

    def compile(
        self,
        subject: Subject,
        variant: Variant,
        source: Path,
        *,
        flags: Sequence[str] = (),
        overlay: Overlay | None = None,
        precompiled: str | None = None,
    ) -> Compiled:
        """Compile a C++ file that uses the subject. `precompiled` is text that is included before it."""
        return self._compile(self._test_job(subject, variant, source, flags, overlay, precompiled))

    def precompile(self, subject: Subject, variant: Variant, text: str, flags: Sequence[str]) -> None:
        """Gets ready what `compile` will be given as `precompiled`."""
        self._compiler.precompile(self._test_job(subject, variant, self._store(text), flags, None, text))

    def compile_unit(self, subject: Subject, variant: Variant, unit: Unit, overlay: Overlay | None = None) -> Compiled:
        """Compile one of the project's units, followed by the subject's shims for it."""
        job = self._unit_job(variant, unit, overlay)
        if shims := [shim.text for shim in subject.shims if shim.unit == unit.id]:
            # The unit stays a file of its own, so that no line of a shim is ever counted as one of its lines.
            flags = (*job.flags, "-iquote", str(unit.source.parent), "-include", str(unit.source))
            return self._compile(replace(job, flags=flags, source=self._store("\n".join(shims))))
        return (None if overlay else self._from_head(subject, variant, unit)) or self._compile(job)

    def compile_ahead(self, units: Sequence[Unit], variant: Variant) -> None:
        """Only fills the cache."""
        self._bench.map(lambda unit: self._compile(self._unit_job(variant, unit)), units)

    def link(
        self,
        variant: Variant,
        objects: Sequence[Path],
        library: Library,
        *,
        flags: Sequence[str] = (),
        shared: bool = False,
    ) -> Linked:
        """`objects` come first, so their copy of an inline function is the one that runs. `flags` come last."""
        faking = [FIRST_DEFINITION_WINS] if library.undefined.intersection(self._bench.settings.fakes) else []
        arguments = (*map(str, objects), *library.link_inputs, *variant.link_flags, *faking, *flags)
        return self._linker.link(self._driver(variant, "c++"), arguments, shared=shared)

    def _test_job(
        self,
        subject: Subject,
        variant: Variant,
        source: Path,
        flags: Sequence[str],
        overlay: Overlay | None,
        precompiled: str | None,
    ) -> Job:
        own = project_flags((*self.project.target(subject.target).test_flags, *subject.extra_test_flags))
        clang = self._is_clang(variant)
        return Job(
            driver=self._driver(variant, "c++"),
            clang=clang,
            flags=(*own, *base_flags(clang=clang), *variant.flags, *flags),
            source=source,
            language="c++",
            directory=self.project.root,
            output=_object_name(source, source),
            mirror=self._mirror(overlay),
            prefix=self._store(precompiled) if precompiled else None,
        )

    def _unit_job(self, variant: Variant, unit: Unit, overlay: Overlay | None = None) -> Job:
        clang = self._is_clang(variant)
        return Job(
            driver=self._driver(variant, unit.language),
            clang=clang,
            flags=(*project_flags(unit.flags), *base_flags(clang=clang), *variant.flags, silence(clang=clang)),
            source=unit.source,
            language=unit.language,
            directory=unit.directory,
            output=_object_name(unit.source, unit.id),
            mirror=self._mirror(overlay),
        )

    def _from_head(self, subject: Subject, variant: Variant, unit: Unit) -> Compiled | None:
        if self._twins is None or (twin := self._twins.of(unit)) is None:
            return None
        found = self._compiler.compiled_already(
            replace(self.head._unit_job(variant, twin), content_at=self._twins.on_base)
        )
        # Each side finds its functions in scope by their file's path, which the object holds.
        in_scope = {str(self.head.project.root / function.path) for function in subject.functions}
        return Compiled(found[0]) if found and in_scope.isdisjoint(map(os.path.normpath, found[1])) else None

    def _build_library(self, subject: Subject, variant: Variant, overlay: Overlay | None) -> Library:
        holders = self._holders(subject)
        units = self._nearest_first(subject)
        # A function in a header is compiled into units that do not count as holding it.
        is_in_sources = {function.path for function in subject.functions} <= {unit.path for unit in units}
        near = units[: max(0 if variant.only_in_scope and is_in_sources else INSTRUMENTED_UNITS, len(holders))]
        results = self._bench.map(lambda unit: self.compile_unit(subject, variant, unit, overlay), near)
        instrumented: dict[str, Path] = {}
        for unit, compiled in zip(near, results, strict=True):
            failure = f"{unit.path} does not compile in palm's {variant.name} build"
            if compiled.object:
                instrumented[unit.id] = compiled.object
            elif unit.id in holders:
                raise ProjectError(f"{failure}.", "Fix the error in the log, or exclude the file.", compiled.log)
            else:
                self._bench.progress.warn(f"{failure}, so it runs without that build's checks.")
        plain = self._plain_objects(subject, [unit for unit in units if unit.id not in instrumented])
        return self._assemble(subject, instrumented, plain)

    def _assemble(self, subject: Subject, instrumented: Mapping[str, Path], plain: Mapping[str, Path]) -> Library:
        objects = {**instrumented, **plain}
        tables = self._linker.symbols(list(objects.values()))
        holders = self._holders(subject)
        direct: list[Path] = []
        archived: list[Path] = []
        for unit, path in objects.items():
            linkable = self._linker.without_main(path) if "main" in tables[path].defined else path
            (direct if unit in holders else archived).append(linkable)
        if archived:
            direct.append(self._linker.archive(archived))

        external = self.project.target(subject.target).external_links
        defined = frozenset(symbol for table in tables.values() for symbol in table.defined) - {"main"}
        needed = {symbol for table in tables.values() for symbol in table.needed} - defined
        undefined = self._linker.unresolved(self._driver(self.plain, "c++"), needed, external)
        faked = self._faked(subject, defined | needed)
        symbols = {unit: tables[path] for unit, path in objects.items()}
        return Library((*map(str, direct), *external), defined, undefined | faked, instrumented, symbols)

    def _faked(self, subject: Subject, symbols: frozenset[str]) -> frozenset[str]:
        listed = symbols.intersection(self._bench.settings.fakes)
        declared = {function.symbol for function in subject.api.callables if not function.inline}
        for name in sorted(listed - declared):
            self._bench.progress.warn(f"`{name}` is not faked, because no header of the project declares it.")
        return listed & declared

    def _holders(self, subject: Subject) -> tuple[str, ...]:
        """The linked units that hold a function in scope or have a shim."""
        wanted = {function.unit for function in subject.functions} | {shim.unit for shim in subject.shims}
        return tuple(unit.id for unit in self.project.linked_units(subject.target) if unit.id in wanted)

    def _nearest_first(self, subject: Subject) -> list[Unit]:
        holders = self._holders(subject)
        key = (subject.target, *holders)
        if key not in self._orders:
            units = {unit.id: unit for unit in self.project.linked_units(subject.target)}
            symbols = dict.fromkeys(units, Symbols())
            if len(units) > INSTRUMENTED_UNITS:
                objects = self._plain_objects(subject, list(units.values()))
                tables = self._linker.symbols(list(objects.values()))
                symbols |= {unit: tables[path] for unit, path in objects.items()}
            self._orders[key] = [units[unit] for unit in nearest_first(holders, symbols)]
        return self._orders[key]

    def _plain_objects(self, subject: Subject, units: Sequence[Unit]) -> dict[str, Path]:
        """A unit that the project's own compiler rejects is left out, and its symbols count as undefined."""
        objects = self._bench.map(lambda unit: self.compile_unit(subject, self.plain, unit).object, units)
        return {unit.id: path for unit, path in zip(units, objects, strict=True) if path}

    def _compile(self, job: Job) -> Compiled:
        path, log = self._compiler.compile(job)
        return Compiled(path, parse_diagnostics(log), log)

    def _is_clang(self, variant: Variant) -> bool:
        return variant.compiler == "clang" or self.project.compilers.family == "clang"

    def _driver(self, variant: Variant, language: Language) -> tuple[str, ...]:
        compilers = self.project.compilers
        if variant.compiler == "project":
            return (str(compilers.c if language == "c" else compilers.cxx),)
        clang = self._bench.toolchain.tool("clang" if language == "c" else "clang++")
        return (str(clang), *self._bench.toolchain.clang_flags(compilers.cxx))

    def _store(self, text: str) -> Path:
        cache, key = self._bench.workspace.cache, digest("source", text)
        return cache.get(key) or cache.put(key, f"{text}\n".encode())

    def _mirror(self, overlay: Overlay | None) -> Mirror | None:
        if overlay is None or not overlay.files:
            return None
        key = _identity(overlay)
        with self._mirror_lock:
            if key not in self._mirrors:
                folder = empty_folder(self._bench.workspace, f"mirror-{digest(self.project.root, key)}")
                mirror = Mirror(self.project.root, folder, overlay)
                mirror.create()
                self._mirrors[key] = mirror
            return self._mirrors[key]


def _identity(overlay: Overlay | None) -> str:
    return digest(sorted(overlay.files.items()) if overlay else [])


def _object_name(source: Path, identity: object) -> str:
    """Unique in a program, so that its coverage files can share one folder."""
    return f"{source.stem}-{digest(identity)[:8]}.o"
