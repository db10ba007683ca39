"""Which of the project's files a file imports or includes."""

import ast
import posixpath
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES

MOST_STEPS = 4
_INCLUDE = re.compile(r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)')


class ImportGraph:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self._known: dict[str, set[str]] = {}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for path in sources:
            self._by_stem[PurePosixPath(path).stem].append(path)

    def reached_from(self, start: str) -> dict[str, int]:
        """Each file with the number of imports that lead to it."""
        steps, frontier = {start: 0}, {start} & self._sources.keys()
        for step in range(1, MOST_STEPS + 1):
            frontier = {path for one in frontier for path in self._imported_by(one)} - steps.keys()
            steps |= dict.fromkeys(frontier, step)
        return {path: step for path, step in steps.items() if step}

    def _imported_by(self, path: str) -> set[str]:
        if path not in self._known:
            self._known[path] = set(self._modules(path) if path.endswith(".py") else self._includes(path))
        return self._known[path]

    def _ending_in(self, name: str) -> list[str]:
        return [path for path in self._by_stem[PurePosixPath(name).stem] if f"/{path}".endswith(f"/{name}")]

    def _includes(self, path: str) -> Iterator[str]:
        """A header brings the source file of the same name."""
        for name in _INCLUDE.findall(self._sources[path]):
            for header in self._ending_in(posixpath.normpath(name).replace("../", "")):
                yield header
                if PurePosixPath(header).suffix in HEADER_SUFFIXES:
                    namesakes = self._by_stem[PurePosixPath(header).stem]
                    yield from (one for one in namesakes if PurePosixPath(one).suffix in SOURCE_SUFFIXES)

    def _modules(self, path: str) -> Iterator[str]:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self._sources[path])
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return
        modules: list[str] = []
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                modules += (alias.name.replace(".", "/") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                parents = PurePosixPath(path).parts[: -node.level] if node.level else ()
                package = posixpath.join(*parents, *(node.module or "").split(".")).rstrip("/")
                modules += (package, *(posixpath.join(package, alias.name) for alias in node.names))
        for module in modules:
            yield from self._ending_in(f"{module}.py") or self._ending_in(f"{module}/__init__.py")
