"""Finds the units through which a file is best seen, parsing as few of them as it can."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath

from palm.analysis.definitions import UnitView
from palm.analysis.paths import PathFilter, is_code, is_header
from palm.analysis.scanner import Scanner
from palm.domain.project import Target, Unit
from palm.project.layout import files_under

MAX_UNITS_TRIED = 6
"""For one file: a unit may fail to parse, or leave the file or the changed lines out by a condition."""

_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]', re.MULTILINE)
_WORD = re.compile(rb"[A-Za-z_]\w*")
_KIND_ORDER = {"library": 0, "interface": 1, "executable": 2}


class Locator:
    """Guesses from the text of `#include` lines, which is cheap, and lets Clang confirm each guess."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.project = scanner.project
        self.paths = PathFilter(scanner)
        self._targets = {target.name: target for target in self.project.targets if not target.is_test}
        self._units_of: dict[str, list[Unit]] = defaultdict(list)
        for unit in sorted((unit for unit in self.project.units if unit.target in self._targets), key=self._rank):
            self._units_of[unit.path].append(unit)
        self._views: dict[str, UnitView] = {}
        self._words: dict[str, frozenset[bytes]] = {}

    def view(self, unit: Unit) -> UnitView | None:
        """None if the unit does not parse."""
        if self.scanner.errors(unit):
            return None
        return self._views.setdefault(unit.id, UnitView(self.scanner, unit))

    def views(self, units: Collection[Unit]) -> list[UnitView]:
        self.scanner.prefetch(units)
        return [view for unit in units if (view := self.view(unit))]

    def views_of(self, path: str) -> Iterator[UnitView]:
        """Units that really read the file, best first. Each is parsed only when it is asked for."""
        for unit in self.candidates(path):
            if (view := self.view(unit)) and path in view.files:
                yield view

    def candidates(self, path: str) -> list[Unit]:
        if own := self._units_of.get(path):
            return own[:MAX_UNITS_TRIED]
        includers = self.includers(path)
        stem = PurePosixPath(path).stem
        units = sorted(
            (unit for includer in includers for unit in self._units_of.get(includer, ())),
            key=lambda unit: (self._rank(unit), PurePosixPath(unit.path).stem != stem, includers[unit.path]),
        )[:MAX_UNITS_TRIED]
        # A header that is not self-contained parses only through one that includes it.
        headers = (file for file in includers if is_header(file) and not self.paths.is_auxiliary(file))
        probes = [probe for header in islice(headers, 3) if (probe := self.probe(header))] if is_header(path) else []
        return sorted([*units, *probes], key=lambda unit: self._targets[unit.target].kind == "executable")

    def users_of(self, path: str, names: Collection[str]) -> list[Unit]:
        """A unit for each of the product's files that includes this one: those that mention a name, nearest first."""
        includers = self.includers(path)
        files = sorted(filter(self.paths.admits, includers), key=lambda file: not self.mentions(file, names))
        units = []
        for file in files:
            if own := self._units_of.get(file):
                units.append(own[0])
            elif is_header(file) and not any(other in self._units_of for other in self.includers(file)):
                units += filter(None, [self.probe(file)])
        return units

    def probe(self, header: str) -> Unit | None:
        """Through the target that exports the header, or else the one whose sources lie nearest."""
        if not self._targets or not self.paths.is_in_project(header):
            return None
        owner = min(
            self._targets.values(),
            key=lambda target: (
                header not in target.public_headers,
                -self._nearness(target, header),
                _KIND_ORDER[target.kind],
                len(target.depends_on),
            ),
        )
        return self.scanner.probe(owner.name, header)

    def is_source(self, path: str) -> bool:
        """Whether a target other than a test compiles it."""
        return path in self._units_of

    def mentions(self, path: str, names: Iterable[str]) -> int:
        """How many of the names appear in a file, each without its scopes."""
        if path not in self._words:
            self._words[path] = frozenset(_WORD.findall(self.scanner.read(path)))
        return sum(name.rpartition("::")[2].lstrip("~").encode() in self._words[path] for name in names)

    def includers(self, path: str) -> dict[str, int]:
        """The file, and those that seem to include it, directly or not, each with its distance. Nearest first."""
        distances = {path: 0}
        pending = [path]
        for file in pending:
            for includer, written in self._included_as.get(PurePosixPath(file).name, ()):
                if includer not in distances and f"/{file}".endswith(f"/{written}"):
                    distances[includer] = distances[file] + 1
                    pending.append(includer)
        return distances

    @cached_property
    def code_files(self) -> list[str]:
        """Every C and C++ file of the project, and what its targets compile from elsewhere in the repository."""
        root = self.project.root
        found = (path.relative_to(root).as_posix() for path in files_under(self.project.source_folder))
        return sorted({*filter(is_code, found), *self._units_of})

    @cached_property
    def _included_as(self) -> dict[str, list[tuple[str, str]]]:
        """For a file name, who includes it and by which path, less any leading `./` and `../`."""
        index = defaultdict(list)
        for includer in self.code_files:
            for operand in _INCLUDE.findall(self.scanner.read(includer)):
                written = operand.decode(errors="surrogateescape").rpartition("./")[2]
                index[written.rpartition("/")[2]].append((includer, written))
        return index

    def _rank(self, unit: Unit) -> int:
        return _KIND_ORDER[self._targets[unit.target].kind]

    def _nearness(self, target: Target, path: str) -> int:
        """The depth of the deepest folder that holds both the file and one of the target's sources."""
        folders = set(PurePosixPath(path).parents)
        own = (unit for unit in self.project.units if unit.target == target.name)
        return max((len(folders.intersection(PurePosixPath(unit.path).parents)) for unit in own), default=len(folders))
