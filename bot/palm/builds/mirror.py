"""A view of the repository in which some files are replaced. gcc has no virtual file system, so it is made of links."""

import codecs
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from palm.domain.mutant import Overlay

_INCLUDE_OPTION = r"-I|-isystem|-iquote|-idirafter|-include|-imacros"


@dataclass(frozen=True)
class Mirror:
    root: Path
    folder: Path
    overlay: Overlay

    def create(self) -> None:
        """Every folder is a real one, or `#include "../x.h"` would lead back to the original."""
        for parent, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name != ".git"]
            (self.folder / Path(parent).relative_to(self.root)).mkdir(exist_ok=True)
            linked_folders = [name for name in folders if Path(parent, name).is_symlink()]
            for name in (*files, *linked_folders):
                self._add(Path(parent, name))

    def _add(self, original: Path) -> None:
        path = original.relative_to(self.root).as_posix()
        if original.is_symlink():
            (self.folder / path).symlink_to(self.path(original.readlink()))
        elif path in self.overlay.files:
            text = self.overlay.files[path].removeprefix(codecs.BOM_UTF8)
            name = os.fsencode(original).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
            (self.folder / path).write_bytes(b'#line 1 "%b"\n%b' % (name, text))
        else:
            (self.folder / path).symlink_to(original)

    def path(self, original: Path) -> Path:
        return self.folder / original.relative_to(self.root) if original.is_relative_to(self.root) else original

    def flags(self, flags: Iterable[str]) -> list[str]:
        """Point include options at the mirror, while `__FILE__`, debug information and coverage name the real files."""
        inside = re.compile(rf"^({_INCLUDE_OPTION})?{re.escape(str(self.root))}(?=/|$)")
        moved = [inside.sub(lambda match: f"{match[1] or ''}{self.folder}", flag) for flag in flags]
        return [*moved, f"-ffile-prefix-map={self.folder}={self.root}"]

    def original(self, text: str) -> str:
        """A path or a log, as it would read without the mirror."""
        return text.replace(str(self.folder), str(self.root))

    def replacement(self, original: str) -> bytes | None:
        if not original.startswith(str(self.root)):
            return None
        return self.overlay.files.get(os.path.relpath(os.path.realpath(original), os.path.realpath(self.root)))
