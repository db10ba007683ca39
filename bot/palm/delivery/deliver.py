"""Turn the kept tests into a patch that belongs in the project."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from pathlib import Path

from palm.delivery import cpp_text
from palm.delivery.additions import fit
from palm.delivery.folders import TestFolders, identifier, marker
from palm.delivery.notes import notes_for
from palm.delivery.patch import Edits
from palm.delivery.wiring import cmake, make, meson
from palm.delivery.wiring.plan import Commands, Plan, Program, relative
from palm.domain.candidate import Candidate, Include
from palm.domain.delivery import Delivery, Place
from palm.domain.function import Subject
from palm.domain.project import Project, Unit
from palm.project.runner import BuildRunner
from palm.testcode.compose import include_block, macro_lines
from palm.testcode.frameworks import FRAMEWORKS
from palm.workbench import Workbench

_WIRINGS: dict[str, Callable[[Plan], Commands]] = {"cmake": cmake.wire, "meson": meson.wire}
_STYLE_FILES = (".clang-format", "_clang-format")


def deliver(bench: Workbench, project: Project, subjects: Sequence[Subject], tests: Sequence[Candidate]) -> Delivery:
    """One test file and one test program for each source file. Nothing is written to the project's folder."""
    writer = _Writer(bench, project)
    programs = [
        program
        for source, subject, candidates in _by_source(writer.folders, subjects, tests)
        if (program := writer.write_program(source, subject, candidates))
    ]
    if not programs:
        return Delivery(framework=project.framework)
    plan = Plan(project, writer.edits, writer.folders.wiring, writer.folders.suffix, tuple(programs))
    commands = _wire(plan)
    notes, runs_in_ci = notes_for(project, plan.place)
    return Delivery(
        patch=writer.edits.patch(),
        build_command=commands.build,
        test_command=commands.test,
        framework=project.framework,
        places=tuple(writer.places),
        names=writer.names,
        notes=notes,
        runs_in_ci=runs_in_ci,
    )


def wired_commands(bench: Workbench, project: Project) -> Commands:
    """Those for all the tests that palm has delivered so far."""
    folders = TestFolders(project)
    return _wire(Plan(project, Edits(bench.workspace, project.root), folders.wiring, folders.suffix, ()))


def _wire(plan: Plan) -> Commands:
    """The commands start at the repository's root."""
    project = plan.project
    commands = _WIRINGS.get(project.build_system, make.wire)(plan)
    if project.source_folder == project.root:
        return commands
    return Commands(*(f"(cd {shlex.quote(f'./{project.folder}')} && {command})" for command in astuple(commands)))


def _by_source(
    folders: TestFolders, subjects: Sequence[Subject], tests: Sequence[Candidate]
) -> list[tuple[str, Subject, list[Candidate]]]:
    """Tests are in the order of their functions."""
    homes = {function.id: (function, subject) for subject in reversed(subjects) for function in subject.functions}
    groups: defaultdict[str, list[Candidate]] = defaultdict(list)
    owners: dict[str, Subject] = {}
    # A source claims its name before a header that would share it.
    paths = {function.path: folders.main_source(function.path) for function, _ in homes.values()}

    def order(test: Candidate) -> tuple[bool, str, int]:
        function, _ = homes[test.function]
        return paths[function.path] != function.path, function.path, function.first_line

    for test in sorted(tests, key=order):
        function, subject = homes[test.function]
        names = (paths[function.path], function.path, f"{function.path} in {subject.target}")
        source = next((name for name in names if owners.setdefault(name, subject).target == subject.target), names[-1])
        groups[source].append(test)
    return [(source, owners[source], groups[source]) for source in sorted(groups)]


class _Writer:
    def __init__(self, bench: Workbench, project: Project) -> None:
        self._bench, self._project = bench, project
        self._usual = FRAMEWORKS[project.framework]
        self._framework = (
            replace(self._usual, header=project.framework_use.header) if project.framework_use else self._usual
        )
        self.edits = Edits(bench.workspace, project.root)
        self.folders = TestFolders(project)
        self.places: list[Place] = []
        self.names: dict[str, str] = {}

    def write_program(self, source: str, subject: Subject, candidates: Sequence[Candidate]) -> Program | None:
        spellings = {include.spelling for candidate in candidates for include in candidate.includes}
        file = self.folders.file_for(source, spellings)
        additions = fit(self.edits.read(file), candidates, self._framework)
        if not additions.titles:
            return None
        includes = [include for test in candidates if test.id in additions.titles for include in test.includes]
        self._write_tests(file, source, includes, "\n\n".join(additions.blocks) + "\n")

        text = self.edits.read(file)
        self.names |= additions.names
        ids = {title: test for test, title in additions.titles.items()}
        path = file.relative_to(self._project.root).as_posix()
        self.places += (
            Place(
                test=ids.get(test.title),
                title=test.title,
                path=path,
                first_line=test.first_line,
                last_line=test.last_line,
            )
            for test in cpp_text.tests_in(text)
        )
        return Program(
            name=file.stem,
            file=file,
            target=self._project.target(subject.target),
            uses_mocks=any(include.spelling.startswith("gmock/") for include in includes),
            has_listed_fakes=not cpp_text.declared_names(text).isdisjoint(self._bench.settings.fakes),
            extra_flags=subject.extra_test_flags,
            exposers=self._write_exposers(file, source, subject, cpp_text.words_of(text)),
        )

    def _write_tests(self, file: Path, source: str, includes: Sequence[Include], code: str) -> None:
        existing = self.edits.read(file)
        is_new = not self.edits.exists(file)
        missing = include_block(
            include if is_new else include.model_copy(update={"macros": ()})
            for include in includes
            if include.spelling not in {self._usual.header, self._framework.header}
            and not any(form.format(include.spelling) in existing for form in ("<{}>", '"{}"'))
        )
        if is_new:
            blocks = filter(None, (marker(source).rstrip(), f"#include <{self._framework.header}>", missing, code))
            self.edits.create(file, self._formatted(file, "\n\n".join(blocks)))
            return
        if missing:
            self.edits.insert(file, cpp_text.end_of_includes(existing), "\n" + self._formatted(file, f"{missing}\n"))
        # A header that the file has already would not see a macro that comes after it.
        if macros := [line for line in macro_lines(includes) if not re.search(rf"{line}\b", existing)]:
            self.edits.insert(file, cpp_text.start_of_includes(existing), "".join(f"{line}\n" for line in macros))
        self.edits.append(file, "\n" + self._formatted(file, code))

    def _write_exposers(
        self, file: Path, source: str, subject: Subject, words: set[str]
    ) -> tuple[tuple[Unit, Path], ...]:
        units = {unit.id: unit for unit in self._project.units}
        exposers: dict[Unit, Path] = {}
        for shim in subject.shims:
            names = cpp_text.declared_names(shim.text)
            if names.isdisjoint(words):
                continue
            unit = units[shim.unit]
            other = "" if unit.path == source else f"_{identifier(unit.path)}"
            suffix = ".c" if unit.language == "c" else self.folders.suffix
            path = exposers[unit] = self.folders.wiring / f"{file.stem}{other}_internals{suffix}"
            opening = f"/* Gives {file.name} a way to call what this source keeps to itself. */\n"
            self.edits.create(path, f'{opening}#include "{relative(unit.source, path.parent)}"\n')
            if names.isdisjoint(cpp_text.declared_names(self.edits.read(path))):
                self.edits.append(path, "\n" + self._formatted(path, f"{shim.text.strip()}\n"))
        return tuple(exposers.items())

    def _formatted(self, file: Path, text: str) -> str:
        folders = (folder for folder in file.parents if folder.is_relative_to(self._project.root))
        style = next((path for folder in folders for name in _STYLE_FILES if (path := folder / name).is_file()), None)
        if style is None:
            return text
        formatter = self._bench.toolchain.tool("clang-format")
        options = [f"--style=file:{style}", f"--assume-filename={file}", "--Wno-error=unknown"]
        formatted = BuildRunner(self._bench).ask([formatter, *options], text)
        if not formatted:
            self._bench.progress.warn(f"clang-format cannot use {style.name}, so the tests keep palm's own layout.")
        return formatted.replace("\r\n", "\n") or text
