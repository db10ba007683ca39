"""Repairs that need no model: includes, namespaces, C linkage and redefinitions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from palm.domain.api import Api
from palm.domain.candidate import Candidate, Include
from palm.domain.failure import Failure
from palm.repair.assertions import code_of
from palm.repair.declarations import defined_in
from palm.repair.names import with_name_changed
from palm.repair.standard_names import MOCK_MACROS, MOCK_NAMES, STANDARD_HEADER
from palm.repair.syntax import free_names, names_in, parse
from palm.testcode.frameworks import Framework
from palm.testcode.opt_ins import with_opt_ins

_FRAMEWORK_HEADER = re.compile(r"(gtest|gmock|catch2?|doctest)[/.]")
_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")
_MISSING_FILE = re.compile(r"'([^']+)' file not found|([^\s:]+): No such file")
_UNKNOWN_NAME = re.compile(
    r"(?:undeclared identifier|unknown type name|no template named) '(\w+)'|['‘](\w+)['’] (?:was not declared|does not name)"  # noqa: E501, RUF001
)
_UNKNOWN_NAMESPACE = re.compile(r"expected namespace name|is not a namespace-name")
_REDEFINED = re.compile(r"redefinition of ['‘](?:class |struct |enum )?(\w+)")  # noqa: RUF001


class Rules:
    """`headers` are the paths that every test of the function includes."""

    def __init__(self, api: Api, framework: Framework, headers: Iterable[str]) -> None:
        self._framework = framework
        self._headers = {header.path: header for header in api.headers if header.valid_cxx}
        self._always = [path for path in headers if path in self._headers]
        self._c_functions = {each.name for each in api.callables if each.c_linkage}
        records = {record.name.partition("<")[0] for record in api.records}
        declared = [
            *((each.name, each.header) for each in api.callables if each.kind == "function"),
            *((each.name.partition("<")[0], each.header) for each in api.records),
            *((each.name, each.header) for each in api.enumerations),
        ]
        self._header_of: dict[str, str] = {}
        self._scopes: defaultdict[str, set[str]] = defaultdict(set)
        for name, header in declared:
            scope, _, short = name.rpartition("::")
            if scope not in records and not name.startswith("std::"):
                self._scopes[short].add(scope)
                if header in self._headers:
                    self._header_of[name] = header

    def tidy(self, candidate: Candidate) -> Candidate:
        """Gives a test all that it uses. It must not build only thanks to a neighbour in the same file."""
        paths = sorted(set(free_names(code_of(candidate))))
        own = {name for helper in candidate.helpers for name in defined_in(helper)}
        helpers = (*self._missing_usings(candidate, {path[0] for path in paths} - own), *candidate.helpers)
        written = [self._corrected(include) for include in candidate.includes]
        includes = [*map(self._include, self._always), *filter(None, written)]
        reached = {
            path
            for header in self._headers.values()
            if self._include(header.path) in includes
            for path in (header.path, *header.includes)
        }
        includes += [self._include(path) for path in self._project_headers(paths, own) if path not in reached]
        includes += self._standard_headers(paths)
        if self._framework.mock_header and _uses_mocks(paths, helpers):
            includes.append(Include(spelling=self._framework.mock_header, system=True))
        unique = with_opt_ins(
            list(dict.fromkeys(includes)), self._headers.values(), "\n".join((*helpers, candidate.body))
        )
        return candidate.model_copy(update={"includes": unique, "helpers": helpers})

    def fix(self, candidate: Candidate, failure: Failure) -> Candidate:
        """The same candidate, where no rule applies."""
        before = candidate
        for error in failure.errors:
            if missing := _MISSING_FILE.search(error.message):
                includes = tuple(each for each in candidate.includes if each.spelling not in missing.groups())
                candidate = candidate.model_copy(update={"includes": includes})
            elif unknown := _UNKNOWN_NAME.search(error.message):
                candidate = self._declare(candidate, unknown[1] or unknown[2], error.message)
            elif _UNKNOWN_NAMESPACE.search(error.message) and error.place:
                candidate = _with_helpers(candidate, (h for h in candidate.helpers if h != error.place.text.strip()))
            elif redefined := _REDEFINED.search(error.message):
                candidate = self._without_clash(candidate, redefined[1])
        for symbol in failure.undefined:
            if (name := symbol.partition("(")[0]) in self._c_functions:
                candidate = _with_helpers(candidate, (_with_c_linkage(helper, name) for helper in candidate.helpers))
        return before if candidate == before else self.tidy(candidate)

    def _include(self, path: str) -> Include:
        return Include(spelling=self._headers[path].spelling, extern_c=self._headers[path].needs_extern_c)

    def _corrected(self, include: Include) -> Include | None:
        written = PurePosixPath(include.spelling)
        if _FRAMEWORK_HEADER.match(include.spelling) or written.suffix in _SOURCE_SUFFIXES:
            return None
        exact = [path for path, header in self._headers.items() if include.spelling in (path, header.spelling)]
        alike = [path for path in self._headers if PurePosixPath(path).name == written.name and not include.system]
        if exact or len(alike) == 1:
            return self._include((exact or alike)[0])
        return None if written.is_absolute() or ".." in written.parts else include

    def _missing_usings(self, candidate: Candidate, first_names: set[str]) -> list[str]:
        code = " ".join(node.text for helper in candidate.helpers for node in parse(helper)) + " " + candidate.body
        usings = []
        for name in sorted(first_names):
            scopes = self._scopes.get(name, set())
            if len(scopes) == 1 and (scope := min(scopes)) and name not in _variables(code_of(candidate)):
                bare = code.replace(" :: ", "::")
                if f"namespace {scope}" not in bare and f"{scope}::{name} ;" not in bare:
                    usings.append(f"using {scope}::{name};")
        return usings

    def _project_headers(self, paths: list[tuple[str, ...]], own: set[str]) -> Iterator[str]:
        for name in dict.fromkeys(name for path in paths for name in path if name not in own):
            for scope in self._scopes[name] if len(self._scopes.get(name, ())) == 1 else ():
                if header := self._header_of.get(f"{scope}::{name}" if scope else name):
                    yield header

    def _standard_headers(self, paths: list[tuple[str, ...]]) -> Iterator[Include]:
        for path in paths:
            qualified = path[0] == "std" and len(path) > 1
            header = STANDARD_HEADER.get(path[1] if qualified else path[0], "")
            from_c = header.startswith("c") and header != "chrono" and path[0] not in self._scopes
            if header and (qualified or from_c):
                yield Include(spelling=header, system=True)

    def _declare(self, candidate: Candidate, name: str, message: str) -> Candidate:
        suggested = re.search(rf"did you mean ['‘]([\w:]+::{name})['’]", message)  # noqa: RUF001
        if suggested:
            qualified = suggested[1]
        elif name in MOCK_NAMES and self._framework.mock_header:
            qualified = f"testing::{name}"
        elif name in STANDARD_HEADER:
            qualified = f"std::{name}"
        else:
            return candidate
        return _with_helpers(candidate, (f"using {qualified};", *candidate.helpers))

    def _without_clash(self, candidate: Candidate, name: str) -> Candidate:
        if not any(name in defined_in(helper) for helper in candidate.helpers):
            return candidate
        if name in self._scopes:
            return _with_helpers(candidate, (helper for helper in candidate.helpers if name not in defined_in(helper)))
        return with_name_changed(candidate, name, f"{name}ForTest")


def _with_helpers(candidate: Candidate, helpers: Iterable[str]) -> Candidate:
    return candidate.model_copy(update={"helpers": tuple(dict.fromkeys(helpers))})


def _with_c_linkage(helper: str, name: str) -> str:
    prototype = name in names_in(helper) and not defined_in(helper) and '"C"' not in helper
    return f'extern "C" {helper.removeprefix("extern ")}' if prototype else helper


def _uses_mocks(paths: list[tuple[str, ...]], helpers: Iterable[str]) -> bool:
    everywhere = (*paths, *(path for helper in helpers for path in free_names(helper)))
    return any(path[0] in MOCK_MACROS or (path[0] == "testing" and path[-1] in MOCK_NAMES) for path in everywhere)


def _variables(code: str) -> set[str]:
    """A rough list of the names that follow a type, and so are declared by the test itself."""
    return set(
        re.findall(
            r"\b(?!return\b|new\b|const\b|else\b|struct\b|public\b|using\b)\w+>?[*&]? +[*&]?(\w+) *[=;({\[]", code
        )
    )
