"""Compile one file in the sandbox, unless the cache holds the result for the same command and the same inputs.

The cache has two kinds of entry. One, under the command alone, lists the files that the compiler read last time. The
other, under the command and the content of those files, holds the outcome. Outputs are copied back from the cache
before use, since project code may have written to a scratch folder in between.
"""

from __future__ import annotations

import hashlib
import os
import re
import stat
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from palm.builds.flags import precompiling_flags, refused_flags, without_forced_includes
from palm.builds.folders import empty_folder, folder_path
from palm.builds.mirror import Mirror
from palm.domain.errors import OutOfTime
from palm.domain.value import Value
from palm.sandbox import Command, Completed
from palm.workbench import Workbench
from palm.workspace import digest

FORMAT = "object-1"
COMPILE_SECONDS = 900
_PATHS = TypeAdapter(tuple[str, ...])
_DEPENDENCY = re.compile(r"(?:\\[ #]|[^ \n])+")


@dataclass(frozen=True)
class Job:
    """`flags` and `source` name the real files, so that a job's key does not depend on an overlay it never reads."""

    driver: tuple[str, ...]
    clang: bool
    flags: tuple[str, ...]
    source: Path
    language: str
    directory: Path
    output: str
    mirror: Mirror | None = None
    prefix: Path | None = None
    """A header to include first, which is precompiled on first need."""
    content_at: Callable[[str], str] = str
    """Where each file's content is taken from, to ask the cache about another commit's."""


class Outcome(Value):
    """`folder` names the scratch folder in which it was compiled, a path that coverage builds hold in the object."""

    ok: bool
    log: str
    folder: str
    files: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()


class ObjectCompiler:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._cache = bench.workspace.cache
        self._workspace = bench.workspace
        self._refused: frozenset[str] = frozenset()
        self._in_place: dict[str, str] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def compile(self, job: Job) -> tuple[Path | None, str]:
        """The output, if there is one, and what the compiler printed."""
        outcome = self._outcome(job)
        return folder_path(self._workspace, outcome.folder) / job.output if outcome.ok else None, outcome.log

    def precompile(self, job: Job) -> None:
        """Only its prefix header."""
        self._with_prefix(job)

    def compiled_already(self, job: Job) -> tuple[Path, tuple[str, ...]] | None:
        """The cache's own copy of the output, and the files that went into it."""
        found = self._look_up(job, _command_key(job))
        output = found and self._cache.get(digest(found[0], job.output))
        return (output, found[1].inputs) if found and output else None

    def _outcome(self, job: Job) -> Outcome:
        key = _command_key(job)
        with self._locks[key]:
            return self._recall(job, key) or self._build(job, key)

    def _look_up(self, job: Job, command_key: str) -> tuple[str, Outcome] | None:
        listed = self._cache.get(command_key)
        if listed is None:
            return None
        key = _content_key(job, command_key, _PATHS.validate_json(listed.read_bytes()))
        stored = self._cache.get(key)
        return (key, Outcome.model_validate_json(stored.read_bytes())) if stored else None

    def _recall(self, job: Job, command_key: str) -> Outcome | None:
        if (found := self._look_up(job, command_key)) is None:
            return None
        key, outcome = found
        if self._in_place.get(outcome.folder) != key:
            files = {name: path for name in outcome.files if (path := self._cache.get(digest(key, name)))}
            if len(files) < len(outcome.files):
                return None
            for name, path in files.items():
                self._workspace.write(folder_path(self._workspace, outcome.folder) / name, path.read_bytes())
            self._in_place[outcome.folder] = key
        return outcome

    def _build(self, job: Job, command_key: str) -> Outcome:
        if not self._bench.deadline.until_cutoff():
            raise OutOfTime
        flags, inherited = self._with_prefix(job)
        name = digest(command_key, str(job.mirror and job.mirror.folder))[:20]
        self._in_place.pop(name, None)
        folder = empty_folder(self._workspace, name)
        completed = self._run(job, flags, folder)
        if job.clang and not completed.ok and (refused := refused_flags(completed.text) & set(flags)):
            self._refused |= refused
            completed = self._run(job, flags, folder)
        log = job.mirror.original(completed.text) if job.mirror else completed.text
        if completed.limit:
            log += f"\nerror: the compiler went over its {completed.limit} limit\n"

        depfile = self._workspace.read(folder / "inputs.d")
        if depfile is None or completed.limit or completed.status not in (0, 1):
            return Outcome(ok=completed.ok, log=log, folder=name)
        inputs = tuple(dict.fromkeys((*_inputs(job, depfile), *inherited)))
        key = _content_key(job, command_key, inputs)
        wanted = (job.output, Path(job.output).with_suffix(".gcno").name) if completed.ok else ()
        files = {file: content for file in wanted if (content := self._workspace.read(folder / file)) is not None}
        outcome = Outcome(ok=job.output in files, log=log, folder=name, files=tuple(files), inputs=inputs)
        for file, content in files.items():
            self._cache.put(digest(key, file), content)
        self._cache.put(key, outcome.model_dump_json().encode())
        self._cache.put(command_key, _PATHS.dump_json(inputs))
        self._in_place[name] = key
        return outcome

    def _with_prefix(self, job: Job) -> tuple[list[str], tuple[str, ...]]:
        """The job's flags with its prefix header, and the files that the precompiled header stands for."""
        if job.prefix is None:
            return list(job.flags), ()
        flags = (*job.flags, *precompiling_flags(clang=job.clang))
        header = replace(job, flags=flags, source=job.prefix, language="c++-header", output="prefix.h.gch", prefix=None)
        outcome = self._outcome(header)
        if not outcome.ok:
            return [*job.flags, "-include", str(job.prefix)], ()
        # Both drivers look for NAME.gch when told to include NAME.
        included = folder_path(self._workspace, outcome.folder) / "prefix.h"
        return ["-include", str(included), *without_forced_includes(job.flags)], outcome.inputs

    def _run(self, job: Job, flags: list[str], folder: Path) -> Completed:
        kept = [flag for flag in flags if not (job.clang and flag in self._refused)]
        source = job.source
        if job.mirror:
            kept = job.mirror.flags(kept)
            source = mirrored if (mirrored := job.mirror.path(source)).exists() else source
        outputs = ("-MD", "-MT", "output", "-MF", str(folder / "inputs.d"), "-o", str(folder / job.output))
        argv = (*job.driver, *kept, *outputs, "-c", "-x", job.language, str(source))
        command = Command(argv, job.directory, COMPILE_SECONDS, {"LC_ALL": "C"}, writable=(folder,))
        return self._bench.sandbox.run(command)


def _command_key(job: Job) -> str:
    # A precompiled header remembers where it found each file, so it serves one mirror only.
    bound_to = job.mirror.folder if job.mirror and job.language.endswith("-header") else None
    places = (job.source, job.directory, job.prefix, bound_to)
    contents = (_content(job, path) for path in (job.driver[0], str(job.source)))
    return digest(FORMAT, *job.driver, *job.flags, job.language, job.output, *map(str, places), *contents)


def _content_key(job: Job, command_key: str, inputs: tuple[str, ...]) -> str:
    return digest(command_key, "inputs", *(f"{path} {_content(job, path)}" for path in inputs))


def _content(job: Job, path: str) -> str:
    if job.mirror and (replacement := job.mirror.replacement(path)) is not None:
        return digest("replaced", replacement)
    path = job.content_at(path)
    try:
        status = os.stat(path)  # noqa: PTH116 - Path would take most of the time, for each of a thousand headers.
    except OSError:
        return "missing"
    if not stat.S_ISREG(status.st_mode):
        return "missing"
    return _file_digest(path, status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=100_000)
def _file_digest(path: str, *_version: int) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _inputs(job: Job, depfile: bytes) -> list[str]:
    rule = os.fsdecode(depfile).replace("\\\n", " ").partition(":")[2].partition("\n")[0]
    names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in _DEPENDENCY.findall(rule))
    paths = (
        name if name.startswith("/") else str(job.directory / name)
        for name in names
        if not name.endswith((".gch", ".pch"))
    )
    return [job.mirror.original(path) if job.mirror else path for path in paths]
