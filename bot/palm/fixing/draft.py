"""The edits so far. They live in palm's memory, where no test can change them."""

import codecs
import re
from collections import defaultdict
from collections.abc import Mapping

from palm.delivery.patch import file_diff
from palm.fixing.permissions import Permissions
from palm.fixing.sources import text_of
from palm.repair.edits import EditRefused, apply_edit

_TEST_MACHINERY = re.compile(r"\b(?:_?pytest|gtest|unittest)\b|\b(?:PYTEST|GTEST|PALM)_|\btesting::|\bpalm_recorder\b")


class Draft:
    """A line can be replaced only if the model has seen it, in an earlier turn and since the file last changed."""

    def __init__(self, originals: Mapping[str, bytes], permissions: Permissions, most_lines: int) -> None:
        self.originals, self._permissions, self._most_lines = originals, permissions, most_lines
        self.replacements: dict[str, bytes] = {}
        self._seen: dict[str, set[str]] = defaultdict(set)
        self._viewed_this_turn: dict[str, set[str]] = defaultdict(set)
        self._edited_this_turn: set[str] = set()

    def text(self, path: str) -> str:
        if path not in self.originals:
            close = [name for name in self.originals if name.rpartition("/")[2] == path.rpartition("/")[2]]
            raise EditRefused(f"The project has no text file {path}." + (f" It has {close[0]}." if close else ""))
        return text_of(self.replacements.get(path, self.originals[path]))

    def note_viewed(self, path: str, lines: list[str]) -> None:
        self._viewed_this_turn[path].update(line.strip() for line in lines)

    def end_turn(self) -> None:
        for path in self._edited_this_turn:
            self._seen.pop(path, None)
        for path, lines in self._viewed_this_turn.items():
            self._seen[path] |= lines
        self._viewed_this_turn.clear()
        self._edited_this_turn.clear()

    def edit(self, path: str, old: str, new: str) -> None:
        before = self.text(path)
        if refusal := self._permissions.refusal(path, text_of(self.originals[path])):
            raise EditRefused(refusal)
        content = _edited(self.replacements.get(path, self.originals[path]), old, new, path)
        if not {line.strip() for line in old.strip().split("\n")} <= self._seen[path]:
            raise EditRefused(f"View these lines of {path} as they are now, and edit them in a later reply.")
        if _TEST_MACHINERY.search(new) and not _TEST_MACHINERY.search(before) and self._permissions.is_product(path):
            raise EditRefused("The project's code must not know that it is being tested.")
        changed = {
            name: one for name, one in (self.replacements | {path: content}).items() if one != self.originals[name]
        }
        if sum(changed_lines(self._patch_of(changed))) > self._most_lines:
            raise EditRefused(f"The patch would add and remove more than {self._most_lines} lines.")
        self.replacements = changed
        self._edited_this_turn.add(path)
        self._viewed_this_turn.pop(path, None)

    @property
    def patch(self) -> bytes:
        return self._patch_of(self.replacements)

    def _patch_of(self, replacements: Mapping[str, bytes]) -> bytes:
        return b"".join(file_diff(path, self.originals[path], replacements[path]) for path in sorted(replacements))


def changed_lines(patch: bytes) -> tuple[int, int]:
    """Added and removed."""
    files = patch.count(b"\ndiff --git ") + bool(patch)
    return patch.count(b"\n+") - files, patch.count(b"\n-") - files


def _edited(content: bytes, old: str, new: str, path: str) -> bytes:
    """The file keeps its byte order mark, its line ends, and any bytes that are not UTF-8."""
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    text = content.removeprefix(mark).decode(errors="surrogateescape")
    ending = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    lines = new.replace("\r\n", "\n").strip("\n").split("\n") if new.strip() else []
    edited = apply_edit(text, old, "".join(line + ending for line in lines), path)
    return mark + edited.encode(errors="surrogateescape")
