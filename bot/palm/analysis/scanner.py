"""Runs palm-scan, which parses a unit once for all its sections, and caches what it says."""

import json
import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from palm.domain.errors import MachineError, ProjectError
from palm.domain.project import Project, Unit
from palm.sandbox import Command
from palm.toolchain.install import CURRENT_LLVM
from palm.workbench import Workbench
from palm.workspace import Workspace, digest, digest_file

FORMAT_VERSION = 1
PARSE_SECONDS = 600
PROBE_PREFIX = "probe:"
BASIC_SECTIONS = ("api", "definitions", "includes")
"""Enough for a unit that holds no function in scope."""
_EVERY_SECTION: tuple[str, ...] = ()
_WRONG_ENCODING = "but encoding is not supported"
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")


def read_source(workspace: Workspace, path: Path) -> bytes:
    """Compilers also end a line at a lone CR. It becomes a line feed, so that both offsets and lines match theirs."""
    return _LONE_CARRIAGE_RETURN.sub(b"\n", workspace.read(path) or b"")


@dataclass
class _Parse:
    """What is known of one unit so far. Sections stay encoded until someone asks for them."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    tried: set[tuple[str, ...]] = field(default_factory=set)
    errors: tuple[str, ...] = ()
    encoded: dict[str, bytes] = field(default_factory=dict)
    decoded: dict[str, Any] = field(default_factory=dict)


class Scanner:
    """Thread-safe. It expects the project's files to stay as they are while it lives."""

    def __init__(self, bench: Workbench, project: Project) -> None:
        self.bench = bench
        self.project = project
        self._units = {unit.id: unit for unit in project.units}
        self._parses: dict[str, _Parse] = {}
        self._fingerprints: dict[str, str] = {}
        self._lock = threading.Lock()

    def unit(self, unit_id: str) -> Unit:
        """One of the project's units, or a probe. Raises KeyError for any other id."""
        if unit_id not in self._units and unit_id.startswith(PROBE_PREFIX):
            target, _, header = unit_id.removeprefix(PROBE_PREFIX).rpartition(":")
            if any(known.name == target for known in self.project.targets):
                return self.probe(target, header)
        return self._units[unit_id]

    def probe(self, target: str, header: str) -> Unit:
        """A unit that only includes a file, as the target's users would. Nothing is ever built from it."""
        unit_id = f"{PROBE_PREFIX}{target}:{header}"
        with self._lock:
            if unit_id not in self._units:
                own = [unit for unit in self.project.units if unit.target == target]
                is_c = bool(own) and header.endswith((".h", ".c")) and all(unit.language == "c" for unit in own)
                text = f'#include "{self.project.root / header}"\n'.encode(errors="surrogateescape")
                self._units[unit_id] = Unit(
                    id=unit_id,
                    target=target,
                    path=header,
                    source=self.bench.workspace.cache.put(digest(text) + (".c" if is_c else ".cpp"), text),
                    language="c" if is_c else "c++",
                    directory=self.project.root,
                    flags=own[0].flags if is_c else self.project.target(target).test_flags,
                )
            return self._units[unit_id]

    def prefetch(self, units: Iterable[Unit], *, everything: bool = False) -> None:
        """Parses in parallel. Ask for `everything` where other sections will follow, to spare a second parse."""
        self.bench.map(lambda unit: self._parsed(unit, "definitions", everything=everything), units)

    def errors(self, unit: Unit) -> tuple[str, ...]:
        """Why the unit does not parse; nothing if it does."""
        return self._parsed(unit, "definitions", everything=False).errors

    def section(self, unit: Unit | str, name: str) -> Any:
        """Raises ProjectError if the unit does not parse. The result is shared, so leave it unchanged."""
        unit = self.unit(unit) if isinstance(unit, str) else unit
        parse = self._parsed(unit, name, everything=name not in BASIC_SECTIONS)
        with parse.lock:
            if parse.errors:
                raise self.parse_error(unit.path, parse.errors)
            if name not in parse.encoded:
                raise ProjectError(f"palm's {name} analysis failed on {unit.path}.", "Leave it out with --exclude.")
            if name not in parse.decoded:
                parse.decoded[name] = json.loads(parse.encoded[name])
            return parse.decoded[name]

    def parse_error(self, path: str, errors: Sequence[str]) -> ProjectError:
        fix = "Save that file as UTF-8" if errors[0].endswith(_WRONG_ENCODING) else "Fix that error"
        next_step = f"{fix}, or leave the file out with --exclude."
        if remedy := self.remedy_if_valid(errors):
            next_step += f" If your compiler accepts the file, {remedy}."
        return ProjectError(f"{path} does not parse ({errors[0]}).", next_step, "\n".join(errors))

    def remedy_if_valid(self, errors: Sequence[str]) -> str | None:
        """What to do if these errors only mean that the code is too new for this Clang."""
        version = self.bench.toolchain.version
        if errors[0].endswith(("file not found", _WRONG_ENCODING)):
            return None
        if version != CURRENT_LLVM:
            return f"it may be too new for Clang {version}: set `llvm_version: {CURRENT_LLVM}` (--llvm-version)"
        if "/include/c++/" in errors[0]:
            return f"its standard library is too new for Clang {version}: set CXX to an older g++"
        return None

    def arguments(self, unit: Unit) -> list[str]:
        """What any of the analysis tools needs to parse the unit."""
        project = self.project
        return [
            f"--project={project.root}",
            *([f"--build={project.build_folder}"] if project.build_folder.is_dir() else []),
            str(unit.source),
            "--",
            *self.bench.toolchain.clang_flags(project.compilers.cxx),
            *unit.flags,
            f"-x{unit.language}",
        ]

    @property
    def files_read(self) -> list[Path]:
        """By all parses so far, the system's headers included."""
        return [Path(name) for name in self._fingerprints]

    def read(self, path: str) -> bytes:
        """A file of the project, or nothing if it is missing or a link."""
        return read_source(self.bench.workspace, self.project.root / path)

    def _parsed(self, unit: Unit, name: str, *, everything: bool) -> _Parse:
        with self._lock:
            parse = self._parses.setdefault(unit.id, _Parse())
        # One section's crash must not cost the others, so each attempt asks for fewer.
        attempts = [_EVERY_SECTION] if everything else []
        attempts.append(BASIC_SECTIONS if name in BASIC_SECTIONS else (name,))
        with parse.lock:
            for sections in attempts:
                if name in parse.encoded or parse.errors or sections in parse.tried:
                    continue
                parse.tried.add(sections)
                summary, lines = self._scan(unit, sections)
                if lines or sections == BASIC_SECTIONS:
                    parse.errors = tuple(error.replace(f"{self.project.root}/", "") for error in summary["errors"])
                parse.encoded |= zip(summary["sections"], lines, strict=True)
        return parse

    def _scan(self, unit: Unit, sections: Sequence[str]) -> tuple[dict[str, Any], list[bytes]]:
        project, cache = self.project, self.bench.workspace.cache
        argv = [*(f"--section={name}" for name in sections), *self.arguments(unit)]
        key = digest("scan", self._tool_digest, unit.directory, argv)
        if stored := cache.get(key):
            fingerprint, first, *lines = stored.read_bytes().splitlines()
            summary = json.loads(first)
            if fingerprint.decode() == self._fingerprint(summary["inputs"]):
                return summary, lines

        tool = self.bench.toolchain.analysis_tool("palm-scan")
        directory = unit.directory if unit.directory.is_dir() else project.root
        done = self.bench.sandbox.run(Command([tool, *argv], directory, PARSE_SECONDS, readable=[tool.parent]))
        if done.status not in (0, 1) or done.limit or not done.stdout:
            cause = f"reached its {done.limit} limit" if done.limit else f"stopped with status {done.status}"
            log = done.stderr.decode(errors="replace").splitlines()[:5]
            return {"errors": [f"the analysis {cause}", *log], "sections": []}, []
        first, *lines = done.stdout.splitlines()
        summary = json.loads(first)
        if summary["version"] != FORMAT_VERSION:
            raise MachineError(f"{tool} is from another version of palm.", "Build it again, or leave out --tools-dir.")
        # An error may be a missing file, which is not among the inputs.
        if not summary["errors"]:
            cache.put(key, self._fingerprint(summary["inputs"]).encode() + b"\n" + done.stdout)
        return summary, lines

    @cached_property
    def _tool_digest(self) -> str:
        return digest(self.bench.toolchain.analysis_tool("palm-scan").read_bytes())

    def _fingerprint(self, inputs: Sequence[str]) -> str:
        for name in inputs:
            if name not in self._fingerprints:
                self._fingerprints[name] = self._file_fingerprint(Path(name))
        return digest([self._fingerprints[name] for name in inputs])

    def _file_fingerprint(self, path: Path) -> str:
        if path.is_relative_to(self.project.root) or path.is_relative_to(self.project.build_folder):
            return digest(self.bench.workspace.read(path))
        return digest_file(path)
