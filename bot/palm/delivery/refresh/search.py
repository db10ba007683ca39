"""Run the tests that palm delivered earlier, and work out what would make those that fail pass again."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from palm.delivery import cpp_text
from palm.delivery.clean_copy import Attempt, CleanCopy
from palm.delivery.deliver import wired_commands
from palm.delivery.patch import file_diff
from palm.delivery.refresh.restating import families_of, restated
from palm.delivery.verify import BLAMED_LINE, blamed
from palm.domain.change import Change
from palm.domain.delivery import BrokenTest, Delivery, Place
from palm.domain.function import Subject
from palm.domain.project import Project
from palm.execution.runners import RUNNERS
from palm.project.layout import TEST_MARKER, read_text, wiring_folder
from palm.project.tree import SourceTree
from palm.workbench import Workbench

MOST_ROUNDS = 6
"""A build error or a fatal assertion hides the failures behind it, so one round is not always enough."""
_END_OF_MESSAGE = re.compile(r"\n\s*\n(?!\s*with expansion)|\n\[  FAILED  \]")
_CRASH = re.compile(r"fatal error condition|test case CRASHED")


@dataclass
class _Test:
    """`text` is the test as it is to be, and empty once it is to go."""

    name: str
    file: str
    line: int
    original: str
    text: str
    problem: str = ""
    crashes: bool = False


@dataclass
class _File:
    """`gaps` holds the text before each test, and after the last."""

    path: str
    gaps: list[str] = field(default_factory=list)
    tests: list[_Test] = field(default_factory=list)

    def text(self) -> str:
        texts = (test.text for test in self.tests)
        return "".join(gap + text for gap, text in zip(self.gaps, (*texts, ""), strict=True))

    def places(self) -> Iterator[tuple[Place, _Test]]:
        line = 1
        for gap, test in zip(self.gaps, self.tests, strict=False):
            first = line + gap.count("\n")
            line = first + test.text.count("\n")
            for written in cpp_text.tests_in(test.text):
                yield Place(test=None, title=written.title, path=self.path, first_line=first, last_line=line), test


def find_broken_tests(
    bench: Workbench, change: Change, project: Project, subjects: Sequence[Subject]
) -> tuple[BrokenTest, ...]:
    """A refreshed text is offered only once the project's own build has run it."""
    files = list(_palms_files(project)) if wiring_folder(project.source_folder) else []
    if not files:
        return ()
    bench.progress.stage("Running the tests that palm wrote earlier")
    commands, families = wired_commands(bench, project), families_of(subject.api for subject in subjects)
    delivery = Delivery(build_command=commands.build, test_command=commands.test)
    for _ in range(MOST_ROUNDS):
        patch = b"".join(_diff(bench, project, file) for file in files)
        attempt = CleanCopy(bench, change, patch).attempt(delivery)
        places = dict(pair for file in files for pair in file.places())
        failing = [] if attempt.last.ok else [one for one in blamed([*places], attempt.log) if not places[one].crashes]
        for place in failing:
            file = next(file for file in files if file.path == place.path)
            _refresh(places[place], place, attempt, project, partial(restated, families=families, file=file.text()))
        if all(places[place].crashes for place in failing):
            break
    else:
        bench.progress.warn("Tests that palm wrote earlier fail in more ways than it could follow.")
        return _broken(files, is_verified=False)
    is_verified = attempt.last.ok or (attempt.built and any(test.crashes for test in places.values()))
    if not is_verified:
        bench.progress.warn("The tests that palm wrote earlier do not build or run, and palm cannot refresh them.")
    return _broken(files, is_verified=is_verified)


def _palms_files(project: Project) -> Iterator[_File]:
    for path in SourceTree(project.root, project.folder).test_files:
        text = read_text(path)
        if TEST_MARKER not in text:
            continue
        file, lines, done = _File(path.relative_to(project.root).as_posix()), text.split("\n"), 0
        for written in cpp_text.tests_in(text):
            first = written.first_line - 1
            while first > done and lines[first - 1].lstrip().startswith("//"):
                first -= 1
            own = "\n".join(lines[first : written.last_line])
            file.gaps.append("\n" * bool(file.tests) + "".join(f"{line}\n" for line in lines[done:first]))
            file.tests.append(_Test(written.title, file.path, written.first_line, own, own))
            done = written.last_line
        file.gaps.append("\n" * bool(file.tests) + "\n".join(lines[done:]))
        yield file


def _diff(bench: Workbench, project: Project, file: _File) -> bytes:
    if all(test.text == test.original for test in file.tests):
        return b""
    return file_diff(file.path, bench.workspace.read(project.root / file.path), file.text().encode())


def _refresh(
    test: _Test, place: Place, attempt: Attempt, project: Project, restate: Callable[[str, dict[int, str]], str | None]
) -> None:
    """A crash is never made the expected outcome."""
    messages = dict(_messages(place, attempt.log))
    ended = f"[  FAILED  ] {place.title} " in attempt.log or project.framework != "googletest"
    if attempt.built and (not ended or any(map(_CRASH.search, messages.values()))):
        test.problem, test.crashes, test.text = "it crashes or hangs", True, test.original
        return
    if not attempt.built:
        test.problem, test.text = "it no longer builds", ""
        return
    seen = {line - place.first_line: _actual(message, project) for line, message in messages.items()}
    text = restate(test.text, seen)
    # An assertion that fails again on what it has just seen has no steady value.
    if text is None or text == test.text or _same_lines_again(test, text):
        test.problem, test.text = "it fails, and its new outcome is no plain value", ""
    else:
        test.problem, test.text = "it gets another result", text


def _actual(message: str, project: Project) -> str:
    matches = (pattern.search(message) for pattern in RUNNERS[project.framework].comparisons)
    return next((match["actual"] for match in matches if match), "")


def _same_lines_again(test: _Test, text: str) -> bool:
    versions = zip(test.original.split("\n"), test.text.split("\n"), text.split("\n"), strict=False)
    return any(original != second != third for original, second, third in versions if "TEST" not in original)


def _messages(place: Place, log: str) -> Iterator[tuple[int, str]]:
    """What the log says of each line of the test."""
    matches = list(BLAMED_LINE.finditer(log))
    for match, end in zip(matches, [*(later.start() for later in matches[1:]), len(log)], strict=False):
        if match[1] == PurePosixPath(place.path).name and place.first_line <= int(match[2]) <= place.last_line:
            yield int(match[2]), _END_OF_MESSAGE.split(log[match.end() : end])[0]


def _broken(files: Sequence[_File], *, is_verified: bool) -> tuple[BrokenTest, ...]:
    return tuple(
        BrokenTest(
            name=test.name,
            file=test.file,
            line=test.line,
            problem=test.problem,
            before=test.original,
            after=test.text if is_verified else test.original,
        )
        for file in files
        for test in file.tests
        if test.problem
    )
