"""Where delivered tests go, and what their files are called."""

import itertools
import re
import unicodedata
from collections import Counter
from functools import cached_property
from pathlib import Path, PurePosixPath

from palm.domain.project import Project
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES, TEST_FOLDER, TEST_MARKER, read_text, wiring_folder
from palm.project.make import BUILD_FILE, MAKEFILES
from palm.project.tree import SourceTree

_MARKER = re.compile(rf"{TEST_MARKER}: `([^`]+)`")
_CXX_SUFFIXES = (".cpp", ".cc", ".cxx")
_FLAT_SEARCH = re.compile(r"(?i)file\s*\(\s*GLOB\s[^)]*|aux_source_directory[^)]*|\$\(wildcard\s[^\n]*")
_DEEP_SEARCH = re.compile(r"(?i)file\s*\(\s*GLOB_RECURSE\s[^)]*|shell\s+find\s[^\n]*")
_FROM_THE_TOP = re.compile(r"""[\s"](\$\{\w*SOURCE_DIR\}/|\./)?\*\.|find\s+\.\s|(?i:test)""")


def marker(source: str) -> str:
    """The first line of a test file that palm began."""
    return f"// {TEST_MARKER}: `{_plain(source)}`.\n// Edit freely: later runs only add to this file.\n"


def identifier(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text.replace("ß", "ss")).encode("ascii", "ignore").decode()
    return re.sub(r"\W+", "_", plain).strip("_") or "source"


class TestFolders:
    def __init__(self, project: Project) -> None:
        self._tree = SourceTree(project.root, project.folder)
        self.wiring = wiring_folder(project.source_folder) or self._new_wiring_folder()
        self.tests = self.wiring.parent if self.wiring.name == "palm" else self.wiring
        self._taken = {path.stem for path in self._begun.values()}

    def file_for(self, source: str, includes: set[str]) -> Path:
        """`source` is from the repository's root. The file is one that palm began for it, or else a new one."""
        if begun := self._begun.get(_plain(source)):
            return begun
        # Beside the project's tests, a file could be swept into their program, or get their header of the same name.
        is_apart = self._is_searched(_FLAT_SEARCH) or any((self.tests / name).exists() for name in includes)
        stem = self._stem(source)
        names = itertools.chain([f"{stem}_test"], (f"{stem}_more{number or ''}_test" for number in (0, *range(2, 99))))
        name = next(name for name in names if name not in self._taken and not self._is_used(name))
        self._taken.add(name)
        return (self.wiring if is_apart else self.tests) / f"{name}{self.suffix}"

    def main_source(self, path: str) -> str:
        """A header shares the test file of the one source of the same name, if there is one."""
        if PurePosixPath(path).suffix not in HEADER_SUFFIXES:
            return path
        namesakes = self._namesakes(path)
        sources = [other for other in namesakes if PurePosixPath(other).suffix in SOURCE_SUFFIXES]
        beside = [other for other in sources if PurePosixPath(other).parent == PurePosixPath(path).parent]
        return (beside or (sources if len(namesakes) == 2 else []) or [path])[0]

    @cached_property
    def suffix(self) -> str:
        """The project's usual one, unless its build would then take the new files for its own."""
        files = self._tree.test_files or self._tree.product_files(SOURCE_SUFFIXES)
        counts = Counter(path.suffix for path in files)
        usual_first = sorted(_CXX_SUFFIXES, key=lambda suffix: -counts[suffix])
        return next((suffix for suffix in usual_first if not self._is_searched(_DEEP_SEARCH, suffix)), usual_first[0])

    @cached_property
    def _begun(self) -> dict[str, Path]:
        files = sorted(path for folder in (self.tests, self.wiring) for path in folder.glob("*"))
        marks = ((_marked_source(read_text(path)), path) for path in files if path.suffix in _CXX_SUFFIXES)
        return {source: path for source, path in marks if source}

    @cached_property
    def _products(self) -> list[str]:
        files = self._tree.product_files(SOURCE_SUFFIXES | HEADER_SUFFIXES)
        return [path.relative_to(self._tree.root).as_posix() for path in files]

    def _new_wiring_folder(self) -> Path:
        top = self._tree.folder
        folders = [
            path
            for path in (*sorted(top.glob("*")), *sorted(top.glob("src/*")))
            if TEST_FOLDER.fullmatch(path.name) and path.is_dir() and not path.is_symlink()
        ]
        counts = {folder: sum(path.is_relative_to(folder) for path in self._tree.test_files) for folder in folders}
        if folders:
            wiring = max(folders, key=lambda folder: counts[folder]) / "palm"
            return top / "palm_tests" if wiring.exists() else wiring
        # A folder of a goal's name would make that goal look done.
        is_goal = any(re.search(r"(?m)^tests\s*:", read_text(top / name)) for name in MAKEFILES)
        return top / "palm_tests" if is_goal or (top / "tests").exists() else top / "tests" / "palm"

    def _namesakes(self, path: str) -> list[str]:
        stem = identifier(PurePosixPath(path).stem).lower()
        return [other for other in self._products if identifier(PurePosixPath(other).stem).lower() == stem]

    def _stem(self, source: str) -> str:
        """With as many folders in front as set it apart. It depends on the repository, and not on what changed."""
        rivals = {self.main_source(other) for other in self._namesakes(source)} - {source}

        def name(path: str, depth: int) -> str:
            return identifier("_".join(PurePosixPath(path).with_suffix("").parts[-depth:]))

        for depth in range(1, len(PurePosixPath(source).parts) + 1):
            if all(name(source, depth).lower() != name(rival, depth).lower() for rival in rivals):
                return name(source, depth)
        return identifier(source)

    def _is_used(self, name: str) -> bool:
        return any(path.stem == name for folder in (self.tests, self.wiring) for path in folder.glob(f"{name}*"))

    def _is_searched(self, search: re.Pattern[str], suffix: str = "") -> bool:
        """Whether a build file gathers sources by a pattern that reaches the folder of the tests."""
        for folder in dict.fromkeys((self._tree.folder, self.tests)):
            text = "\n".join(read_text(path) for path in sorted(folder.glob("*")) if BUILD_FILE.fullmatch(path.name))
            for call in search.findall(text) if folder != self.wiring else ():
                reaches = _FROM_THE_TOP.search(call) if suffix else re.search(r"(?i)test|[\s\"]\*/", call)
                if (folder == self.tests or reaches) and (not suffix or re.search(rf"\{suffix}\b|\.c\*", call)):
                    return True
        return False


def _marked_source(text: str) -> str | None:
    """A formatter may have wrapped the marker."""
    match = _MARKER.search(re.sub(r"\s*\n\s*//\s*", " ", text[:4000]))
    return match[1] if match else None


def _plain(source: str) -> str:
    """Fit for a comment."""
    return re.sub(r"[\s`]+", " ", source)
