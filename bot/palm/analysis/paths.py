"""Which files are the product's own, and which of them the user asked for."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from palm.analysis.scanner import Scanner
from palm.domain.errors import InputError
from palm.project.layout import BUILD_PREFIX, HEADER_SUFFIXES, SOURCE_SUFFIXES, is_auxiliary

CODE_SUFFIXES = SOURCE_SUFFIXES | HEADER_SUFFIXES | {".inc", ".def"}

_VENDORED_FOLDER = re.compile(
    r"vendor(ed)?|(third|3rd)[-_]?party|extern(als?)?|_?deps|subprojects|node_modules|generated", re.IGNORECASE
)
_GENERATED_NAME = re.compile(r".*(\.pb\.\w+|\.pb-c\.[ch]|[._]generated\.\w+|\.tab\.[ch]\w*)|lex\.yy\.c+|moc_.*")
_GENERATED_NOTICE = re.compile(
    rb"@generated|generated (?:automatically|file|code|by|from|with)(?s:.{0,300}?)do not (?:edit|modify)"
    rb"|do not (?:edit|modify)(?s:.{0,300}?)generated"
    rb"|(?:file|code) (?:is|was|has been) auto(?:matically |-)?generated",
    re.IGNORECASE,
)
_NOTICE_BYTES = 2000
_FOREIGN_ATTRIBUTE = re.compile(r"^(\S+)\s(?:.*\s)?linguist-(?:generated|vendored)(?:=true)?(?!\S)", re.MULTILINE)
_SUBMODULE = re.compile(r"^\s*path\s*=\s*(.+?)\s*$", re.MULTILINE)


def is_code(path: str) -> bool:
    return PurePosixPath(path).suffix in CODE_SUFFIXES


def is_header(path: str) -> bool:
    return PurePosixPath(path).suffix not in SOURCE_SUFFIXES


class PathFilter:
    """A pattern may start from the repository's root or from the project's folder."""

    def __init__(self, scanner: Scanner) -> None:
        settings, project = scanner.bench.settings, scanner.project
        self._scanner = scanner
        self._folder = PurePosixPath(project.folder)
        self._include = compiled_patterns("include", settings.include)
        self._exclude = compiled_patterns("exclude", settings.exclude)
        self._named = compiled_patterns("file", settings.files) if settings.files else None
        attributes, modules = (
            scanner.read(name).decode("utf-8-sig", errors="replace") for name in (".gitattributes", ".gitmodules")
        )
        submodules = [path for path in _SUBMODULE.findall(modules) if not self._folder.is_relative_to(path)]
        self._foreign = GitIgnoreSpec.from_lines(
            [*_FOREIGN_ATTRIBUTE.findall(attributes), *(f"/{path}/" for path in submodules)]
        )
        targets = {target.name: target for target in project.targets}
        self._in_library = {
            unit.path
            for unit in project.units
            if targets[unit.target].kind == "library" and not targets[unit.target].is_test
        }
        self._only_in_tests = {unit.path for unit in project.units if targets[unit.target].is_test} - {
            unit.path for unit in project.units if not targets[unit.target].is_test
        }
        self._verdicts: dict[str, bool] = {}

    def admits(self, path: str) -> bool:
        if path not in self._verdicts:
            in_repository = not path.startswith((BUILD_PREFIX, "/"))
            self._verdicts[path] = (
                in_repository
                and not self._matches(self._exclude, path)
                and (self._matches(self._include, path) or not self._is_left_out(path))
            )
        return self._verdicts[path]

    def is_named(self, path: str) -> bool:
        """Whether `--file` allows it."""
        return self._named is None or self._matches(self._named, path)

    def is_in_project(self, path: str) -> bool:
        return PurePosixPath(path).is_relative_to(self._folder)

    def is_auxiliary(self, path: str) -> bool:
        own = self._from_project(path)
        # A library's `hit_test.cpp` is no test, whatever its name suggests.
        return path in self._only_in_tests or is_auxiliary(str(own.with_name("_") if path in self._in_library else own))

    def _is_left_out(self, path: str) -> bool:
        own = self._from_project(path)
        return (
            self.is_auxiliary(path)
            or any(map(_VENDORED_FOLDER.fullmatch, own.parts[:-1]))
            or self._foreign.match_file(path)
            or bool(_GENERATED_NAME.fullmatch(own.name))
            or bool(_GENERATED_NOTICE.search(self._scanner.read(path)[:_NOTICE_BYTES]))
        )

    def _from_project(self, path: str) -> PurePosixPath:
        return PurePosixPath(path).relative_to(self._folder) if self.is_in_project(path) else PurePosixPath(path)

    def _matches(self, patterns: GitIgnoreSpec, path: str) -> bool:
        return patterns.match_file(path) or patterns.match_file(self._from_project(path))


def compiled_patterns(flag: str, lines: Iterable[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(line.removeprefix(".") if line.startswith("./") else line for line in lines)
    except (ValueError, re.error) as error:
        raise InputError(f"A --{flag} pattern is not valid: {error}.", "Write it as in a .gitignore file.") from error
