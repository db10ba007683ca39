"""The files of a checkout that a diagnosis and a repair may read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from palm.analysis.paths import CODE_SUFFIXES
from palm.change import open_repository
from palm.change.listing import project_files
from palm.settings import Settings
from palm.workspace.files import open_regular_file

LARGEST_FILE = 1 << 20
_CODE = CODE_SUFFIXES | {".py", ".pyi", ".pyx"}


def is_code(path: str) -> bool:
    return PurePosixPath(path).suffix in _CODE


@dataclass(frozen=True)
class Sources:
    """Text files by their paths from the repository's root. Hidden files may hold secrets, and are left out."""

    root: Path
    contents: dict[str, bytes]

    @classmethod
    def read(cls, path: Path, settings: Settings, warn: Callable[[str], None]) -> "Sources":
        git = open_repository(path)
        contents = {}
        for source in sorted(project_files(git, settings, warn)):
            name = source.relative_to(git.root).as_posix()
            if "/." not in f"/{name}" and name.isprintable() and (file := open_regular_file(git.root, source)):
                with file:
                    content = file.read(LARGEST_FILE + 1)
                if len(content) <= LARGEST_FILE and b"\0" not in content:
                    contents[name] = content
        return cls(git.root, contents)

    @cached_property
    def code(self) -> dict[str, str]:
        return {path: text_of(content) for path, content in self.contents.items() if is_code(path)}


def text_of(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
