"""A file of candidates, and the way from one of its lines back to a candidate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from palm.domain.candidate import Candidate, Include
from palm.domain.failure import Place
from palm.testcode.compose import TestFile, test_text
from palm.testcode.frameworks import Framework

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"([^(\s]*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<![0-9A-Fa-f])'(?:\\.|[^'\\\n])+'""", re.S
)
_BRACKETS = re.compile(r"\(\)|\[\]|\{\}")

Setup = tuple[frozenset[Include], tuple[str, ...]]


def bare_code(text: str) -> str:
    """Without comments, and with a zero for each string or character literal."""
    return _NOT_CODE.sub(lambda match: " " if match[0].startswith("/") else " 0", text)


def setup_of(candidate: Candidate) -> Setup:
    """All that a candidate puts at file level, where it can affect its neighbours."""
    return frozenset(candidate.includes), candidate.helpers


def _spills_over(candidate: Candidate) -> bool:
    """Whether an open bracket, comment or directive could change the meaning of the text after it."""
    if re.search(r"^\s*#", bare_code(candidate.body), re.M):
        return True
    for part in (candidate.body, *candidate.helpers):
        marks = "".join(re.findall(r'[][(){}"]|/\*', bare_code(part)))
        while (shorter := _BRACKETS.sub("", marks)) != marks:
            marks = shorter
        if marks:
            return True
    return False


def compatible_groups(candidates: Sequence[Candidate], framework: Framework) -> list[list[Candidate]]:
    """As few files as it takes for titles to differ, and for each suite to be a fixture throughout or not at all."""
    groups: list[tuple[list[Candidate], set[str], dict[str, bool]]] = []
    alone = []
    for candidate in candidates:
        if _spills_over(candidate):
            alone.append([candidate])
            continue
        title = framework.title(candidate.suite, candidate.name).casefold()
        for members, titles, fixtures in (*groups, ([], set(), {})):
            if title not in titles and fixtures.setdefault(candidate.suite, candidate.fixture) == candidate.fixture:
                if not members:
                    groups.append((members, titles, fixtures))
                members.append(candidate)
                titles.add(title)
                break
    return [members for members, _, _ in groups] + alone


@dataclass(frozen=True)
class Source:
    path: Path
    file: TestFile
    framework: Framework
    candidates: tuple[Candidate, ...]

    def title(self, candidate: Candidate) -> str:
        return self.framework.title(candidate.suite, candidate.name)

    def mentioned_lines(self, text: str) -> list[int]:
        """The lines of this file that a log points at, as `file:12` or `file(12)`."""
        return [int(number) for number in re.findall(rf"{re.escape(self.path.name)}[:(](\d+)", text)]

    def owners(self, line: int) -> list[Candidate]:
        """The candidates that a line of a test, a helper or an include belongs to."""
        if included := re.fullmatch(r'#include [<"](.*)[>"]', self._text(line)):
            spelling = included[1]
            asking = [each for each in self.candidates if any(one.spelling == spelling for one in each.includes)]
            if asking:
                return asking
        return [candidate for candidate in self.candidates if line in self.file.lines[candidate.id]]

    def place(self, candidate: Candidate, lines: Sequence[int]) -> Place | None:
        """The first of the lines that lies in the candidate's body or helpers."""
        body_start = self._start(test_text(candidate, self.framework)) + len(candidate.comment.splitlines()) + 1
        parts: list[tuple[int | None, int, str]] = [(None, body_start, candidate.body.strip())]
        parts += [(index, self._start(helper), helper) for index, helper in enumerate(candidate.helpers)]
        for line in lines:
            for helper, start, text in parts:
                own = text.split("\n")
                if 0 <= line - start < len(own):
                    return Place(line=line - start + 1, text=own[line - start].strip(), helper=helper)
        return None

    def _start(self, block: str) -> int:
        return self.file.text.count("\n", 0, self.file.text.find(f"\n\n{block}\n") + 2) + 1

    def _text(self, line: int) -> str:
        return "".join(self.file.text.split("\n", line)[line - 1 : line])
