"""Finished work in the cache, with the content of the files that it was made from. No file's time counts."""

import os
import shlex
import shutil
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import TypeVar

from palm.change import fingerprints
from palm.domain.change import Change
from palm.domain.value import Value
from palm.resources import own_files
from palm.sandbox.policy import environment
from palm.settings import Settings
from palm.settings.github import GitHubSettings
from palm.workspace import Cache, digest, digest_file

Stored = TypeVar("Stored", bound=Value)

_NO_BEARING_ON_RESULTS = {
    *("base", "out", "jobs", "cache_dir", "reuse", "time_budget", "shard", "shards"),
    *("merge_target", "warm_budget"),
    *(GitHubSettings.model_fields.keys() - {"dismissed", "memory_errors"}),
}
_PROSE_SUFFIXES = (".md", ".rst", ".adoc")
_PROSE_FOLDERS = ("doc", "docs", ".github")


class _Inputs(Value):
    """Digests by path."""

    repository: dict[str, str]
    machine: dict[str, str]


class Memory:
    """Recalls only what the same palm made, against the same base, with the same settings and compilers."""

    def __init__(self, store: Cache, change: Change, settings: Settings) -> None:
        self._store, self._change, self._settings = store, change, settings
        self._machine: dict[str, str] = {}
        self._changed_since = cache(self._compare)
        # Read before the run copies them, so that an edit during the run makes the next one start afresh.
        files = fingerprints(change, settings)
        self._files = {_printable(path): content for path, content in files.items() if not _is_prose(path)}

    def depends_on(self, paths: Iterable[Path]) -> None:
        """For what is kept from now on. Files in palm's own folder follow from palm's version and the repository."""
        outside = (path for path in paths if not path.is_relative_to(self._settings.cache_dir))
        self._machine |= {str(path): digest_file(path) for path in outside if str(path) not in self._machine}

    def keep(self, value: Value, *name: object) -> None:
        inputs = _Inputs(repository=self._files, machine=self._machine).model_dump_json().encode()
        self._store.put(digest(inputs), inputs)
        self._store.put(self._key(type(value), name), f"{digest(inputs)}\n{value.model_dump_json()}".encode())

    def recall(self, kind: type[Stored], *name: object) -> Stored | None:
        """Only if no file has changed since."""
        found = self.recall_with_changes(kind, *name)
        return found[0] if found and not found[1] else None

    def recall_with_changes(self, kind: type[Stored], *name: object) -> tuple[Stored, frozenset[str]] | None:
        """With the repository's files that were edited, added or deleted since."""
        entry = self._store.get(self._key(kind, name)) if self._settings.reuse else None
        if entry is None:
            return None
        inputs, _, value = entry.read_bytes().partition(b"\n")
        changed = self._changed_since(inputs.decode())
        return None if changed is None else (kind.model_validate_json(value), changed)

    def _compare(self, key: str) -> frozenset[str] | None:
        entry = self._store.get(key)
        if entry is None:
            return None
        then = _Inputs.model_validate_json(entry.read_bytes())
        if any(digest_file(Path(path)) != content for path, content in then.machine.items()):
            return None
        return frozenset(path for path, _ in then.repository.items() ^ self._files.items())

    def _key(self, kind: type, name: Iterable[object]) -> str:
        return digest(self._circumstances, kind.__name__, *name)

    @cached_property
    def _circumstances(self) -> str:
        settings, change, variables = self._settings, self._change, environment([])
        named = (settings.coverage_file, settings.compile_commands)
        return digest(
            [digest_file(path) for path in own_files()],
            settings.model_dump_json(exclude=_NO_BEARING_ON_RESULTS),
            [digest_file(path) for path in named if path],
            sorted(variables.items()),
            _usual_compilers(variables),
            change.base_commit,
            change.project_folder,
        )


def _usual_compilers(variables: Mapping[str, str]) -> list[str]:
    """The PATH itself differs from job to job, so what counts is where it leads."""
    names = [word for name, usual in (("CC", "cc"), ("CXX", "c++")) for word in shlex.split(variables.get(name, usual))]
    return [os.path.realpath(found) for name in names if (found := shutil.which(name))]


def _is_prose(path: str) -> bool:
    """Elsewhere, such a file may be what a test reads."""
    file = PurePosixPath(path)
    return file.suffix in _PROSE_SUFFIXES and (len(file.parts) == 1 or file.parts[0] in _PROSE_FOLDERS)


def _printable(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
