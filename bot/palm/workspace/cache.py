"""Finished work, stored under a digest of everything that it depends on."""

import hashlib
import time
import zlib
from collections.abc import Collection
from pathlib import Path

from palm.workspace.files import open_regular_file, write_atomically


def digest(*parts: object) -> str:
    """Bytes count as they are, lists and tuples by their items, and anything else (paths too) by its text."""
    hasher = hashlib.sha256()
    for part in parts:
        text = f"({digest(*part)})" if isinstance(part, list | tuple) else part
        data = text if isinstance(text, bytes) else str(text).encode(errors="surrogateescape")
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def digest_file(path: Path) -> str:
    """Of its content. Empty for anything but a readable file."""
    try:
        return digest(path.read_bytes()) if path.is_file() else ""
    except OSError:
        return ""


def digest_folder(folder: Path, leaving_out: Collection[str] = ()) -> str:
    """Of the names and contents of all files, except those under the named top-level entries."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return digest(*((name, (folder / name).read_bytes()) for name in names if name.parts[0] not in leaving_out))


class Cache:
    """Only palm writes here. Sandboxed processes can read and run what it holds.

    A key is a digest, with a suffix where a tool needs one. An entry counts only while its checksum, which is
    written last, matches.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._intact: set[str] = set()

    def get(self, key: str) -> Path | None:
        entry = self.folder / key
        if key not in self._intact:
            try:
                if self._seal(key).read_bytes() != _checksum(entry.read_bytes()):
                    return None
                self._seal(key).touch()
            except OSError:
                return None
            self._intact.add(key)
        return entry

    def put(self, key: str, content: Path | bytes) -> Path:
        if isinstance(content, Path):
            file = open_regular_file(Path(content.anchor), content)
            if file is None:
                raise FileNotFoundError(f"{content} is not a regular file")
            with file:
                data = file.read()
        else:
            data = content
        entry = self.folder / key
        # Clang rejects a precompiled header once the time of one of its inputs changes.
        if self.get(key) is None or entry.read_bytes() != data:
            write_atomically(entry, data, 0o755)
            write_atomically(self._seal(key), _checksum(data))
            self._intact.add(key)
        return entry

    def drop_unused(self, seconds: float) -> None:
        for seal in self.folder.rglob("*.crc"):
            if seal.stat().st_mtime < time.time() - seconds:
                seal.unlink()
                seal.with_suffix("").unlink(missing_ok=True)

    def _seal(self, key: str) -> Path:
        return self.folder / f"{key}.crc"


def _checksum(data: bytes) -> bytes:
    return b"%d %d" % (len(data), zlib.crc32(data))
