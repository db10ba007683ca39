"""What a file is for, as far as its name and place tell."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from palm.domain.project import Language

SOURCE_SUFFIXES = frozenset({".c", ".cc", ".cpp", ".cxx", ".c++", ".C"})
HEADER_SUFFIXES = frozenset({".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".inl", ".ipp", ".tpp", ".tcc", ".txx"})
BUILD_PREFIX = "<build>/"
WIRING_FOLDERS = ("palm", "palm_tests")
TEST_MARKER = "palm tests, format 1"
WIRING_MARKER = "palm wiring, format 1"

TEST_FOLDER = re.compile(r"(unit[-_]?)?tests?|testing|test[-_]?suite|specs?|.+[-_]tests", re.IGNORECASE)
_TEST_STEM = re.compile(r"(?i:(unit)?tests?([-_].*)?|.*[-_.](unit)?tests?)|.*[a-z0-9]Tests?")
_DEMO_FOLDER = re.compile(r"examples?|samples?|demos?|bench(marks?)?|(oss[-_]?)?fuzz(ing|ers?)?", re.IGNORECASE)


def is_test_path(path: str) -> bool:
    """`path` is relative to the project's folder."""
    *folders, name = PurePosixPath(path).parts
    return any(map(TEST_FOLDER.fullmatch, folders)) or bool(_TEST_STEM.fullmatch(PurePosixPath(name).stem))


def is_auxiliary(path: str) -> bool:
    """Whether the file is a test, an example, a benchmark or a fuzzer, and so no part of the product."""
    return is_test_path(path) or any(map(_DEMO_FOLDER.fullmatch, PurePosixPath(path).parts[:-1]))


def language_of(source: Path) -> Language:
    return "c" if source.suffix == ".c" else "c++"


def files_under(folder: Path) -> Iterator[Path]:
    """Regular files in a fixed order, without hidden folders. Links are left out: they may lead anywhere."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (path for name in sorted(names) if not (path := Path(parent, name)).is_symlink() and path.is_file())


def read_text(path: Path) -> str:
    """The text of a project's file, for searching it. Empty if it is not a regular file."""
    if path.is_symlink() or not path.is_file():
        return ""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def absolute(path: str | Path, directory: Path) -> Path:
    return Path(os.path.normpath(directory / path))


def unit_path(source: Path, root: Path, build_folder: Path) -> str:
    """A name for a source that is the same in every copy of the repository."""
    if source.is_relative_to(root):
        return source.relative_to(root).as_posix()
    if source.is_relative_to(build_folder):
        return BUILD_PREFIX + source.relative_to(build_folder).as_posix()
    # What FetchContent downloaded may lie in the build folder of another copy.
    _, fetched, rest = source.as_posix().partition("/_deps/")
    return f"{BUILD_PREFIX}_deps/{rest}" if fetched else source.as_posix()


def product_headers(folders: Iterable[Path], root: Path, source_folder: Path) -> tuple[str, ...]:
    """The headers in those of the folders that belong to the project, from the repository's root."""
    headers = {
        path.relative_to(root).as_posix()
        for folder in folders
        if folder.is_relative_to(source_folder)
        for path in files_under(folder)
        if path.suffix in HEADER_SUFFIXES and not is_auxiliary(path.relative_to(source_folder).as_posix())
    }
    return tuple(sorted(headers))


def wiring_folder(source_folder: Path) -> Path | None:
    """Where an earlier run put the build rules of its tests."""
    for name in WIRING_FOLDERS:
        for pattern in (f"{name}/*", f"*/{name}/*", f"*/*/{name}/*"):
            for path in sorted(source_folder.glob(pattern)):
                if path.name in {"CMakeLists.txt", "meson.build", "Makefile"} and WIRING_MARKER in read_text(path):
                    return path.parent
    return None
