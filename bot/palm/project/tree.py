"""A copy of the repository, and what its files say before anything is built."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from palm.domain.project import Target
from palm.project import flags
from palm.project.layout import (
    HEADER_SUFFIXES,
    SOURCE_SUFFIXES,
    files_under,
    is_auxiliary,
    is_test_path,
    product_headers,
    read_text,
    wiring_folder,
)

_REMOVED_IN_CXX17 = re.compile(r"\)\s*(const\s*)?throw\s*\(\s*[\w:]|^\s*register\s+\w+\s+\**\w+\s*[=;,]", re.MULTILINE)
_TEST_NAME = re.compile(r"(?i:(unit)?tests?|check)([-_].*)?|.*(?i:(?<!la)(?<!con)(?<!at)(?<!pro)tests?)")
_MAIN = re.compile(r"(?m)^\s*(?:(?:int|auto|void)\s+)?main\s*\([^;]*?\{")


def defines_main(source: Path) -> bool:
    return bool(_MAIN.search(read_text(source)))


@dataclass(frozen=True)
class SourceTree:
    root: Path
    project_folder: str

    @property
    def folder(self) -> Path:
        return self.root / self.project_folder

    @cached_property
    def files(self) -> list[Path]:
        return list(files_under(self.folder))

    def relative(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    @cached_property
    def test_files(self) -> list[Path]:
        code = SOURCE_SUFFIXES | HEADER_SUFFIXES
        return [path for path in self.files if path.suffix in code and is_test_path(self.relative(path))]

    def product_files(self, suffixes: frozenset[str]) -> list[Path]:
        return [path for path in self.files if path.suffix in suffixes and not is_auxiliary(self.relative(path))]

    def are_tests(self, name: str, sources: Sequence[Path]) -> bool:
        """Whether a target of this name and these sources exists only to test or show the product."""
        if name.startswith("palm_") and wiring_folder(self.folder):
            return True
        auxiliary = [is_auxiliary(self.relative(path)) for path in sources if path.is_relative_to(self.folder)]
        if auxiliary and all(auxiliary):
            return True
        return bool(_TEST_NAME.fullmatch(name)) and (any(auxiliary) or any("test" in path.stem for path in sources))

    def test_flags(self, unit_flags: Sequence[str]) -> tuple[str, ...]:
        is_old = (flags.standard_of(unit_flags) or flags.DEFAULT_STANDARD) < flags.DEFAULT_STANDARD
        least = flags.OLDEST_STANDARD if is_old and self._headers_reject_cxx17 else flags.DEFAULT_STANDARD
        return flags.flags_for_tests(unit_flags, self.folder, least_standard=least)

    def usual_include_flags(self) -> tuple[str, ...]:
        """A guess, for code that no build file describes."""
        parents = {parent for header in self.product_files(HEADER_SUFFIXES) for parent in header.parents}
        inside = (parent for parent in parents if parent.is_relative_to(self.folder))
        return tuple(f"-I{folder}" for folder in sorted(inside) if folder.name.lower() in {"include", "inc", "src"})

    def header_target(self, unit_flags: Sequence[str] = ()) -> Target:
        """Stands for the headers of a project that compiles nothing of its own, or only tests."""
        test_flags = self.test_flags((*unit_flags, *self.usual_include_flags()))
        return Target(
            name="headers",
            kind="interface",
            test_flags=test_flags,
            public_headers=product_headers([self.folder], self.root, self.folder),
            wired_flags=test_flags,
        )

    @cached_property
    def _headers_reject_cxx17(self) -> bool:
        return any(_REMOVED_IN_CXX17.search(read_text(path)) for path in self.product_files(HEADER_SUFFIXES))
