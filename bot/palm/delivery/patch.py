"""Gather new and changed files, and write them as a patch for `git apply`."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from palm.workspace import Workspace

_NO_NEWLINE = b"\n\\ No newline at end of file\n"


class Edits:
    """Text goes in and out with plain line ends. A file keeps the line ends, and all other bytes, that it had."""

    def __init__(self, workspace: Workspace, root: Path) -> None:
        self._workspace = workspace
        self._root = root
        self._changed: dict[Path, bytes] = {}

    def exists(self, path: Path) -> bool:
        return path in self._changed or os.path.lexists(path)

    def read(self, path: Path) -> str:
        return self._content(path).decode(errors="surrogateescape").replace("\r\n", "\n")

    def create(self, path: Path, text: str) -> None:
        """Leaves a file that is already there as it is."""
        if not self.exists(path):
            self._changed[path] = text.encode(errors="surrogateescape")

    def insert(self, path: Path, after_line: int, text: str) -> None:
        lines = _lines(self._content(path))
        ending = b"\r\n" if 2 * sum(line.endswith(b"\r\n") for line in lines) >= max(len(lines), 1) else b"\n"
        before = b"".join(lines[:after_line])
        if before and not before.endswith(b"\n"):
            before += ending
        added = text.encode(errors="surrogateescape").replace(b"\n", ending)
        self._changed[path] = before + added + b"".join(lines[after_line:])

    def append(self, path: Path, text: str) -> None:
        self.insert(path, len(_lines(self._content(path))), text)

    def patch(self) -> bytes:
        return b"".join(
            file_diff(path.relative_to(self._root).as_posix(), self._workspace.read(path), content)
            for path, content in sorted(self._changed.items())
        )

    def _content(self, path: Path) -> bytes:
        return self._changed[path] if path in self._changed else self._workspace.read(path) or b""


def file_diff(path: str, old: bytes | None, new: bytes) -> bytes:
    if old == new:
        return b""
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    # As git does, so that `patch` sees where a name with spaces ends.
    tab = b"\t" if " " in path else b""
    origin = b"new file mode 100644\n--- /dev/null" if old is None else b"--- " + before + tab
    header = b"diff --git %b %b\n%b\n+++ %b%b\n" % (before, after, origin, after, tab)
    return header + b"".join(_hunks(_lines(old or b""), _lines(new)))


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    for group in difflib.SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes():
        yield b"@@ -%b +%b @@\n" % (_range(group[0][1], group[-1][2]), _range(group[0][3], group[-1][4]))
        for kind, old_start, old_end, new_start, new_end in group:
            marked = [(b" " if kind == "equal" else b"-") + line for line in old[old_start:old_end]]
            marked += (b"+" + line for line in new[new_start:new_end] if kind != "equal")
            yield from (line if line.endswith(b"\n") else line + _NO_NEWLINE for line in marked)


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _lines(content: bytes) -> list[bytes]:
    """Only a line feed ends a line for git."""
    return re.findall(rb"[^\n]*\n|[^\n]+", content)


def _quoted(name: str) -> bytes:
    raw = os.fsencode(name)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], raw)
    return raw if escaped == raw else b'"%b"' % escaped
