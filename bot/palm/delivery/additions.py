"""Fit candidates into a test file that may already hold tests and helpers."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from palm.delivery.cpp_text import declared_names, essence, is_found_by_name, renamed, tests_in
from palm.domain.candidate import Candidate
from palm.testcode.compose import test_text
from palm.testcode.frameworks import Framework


@dataclass
class Additions:
    blocks: list[str] = field(default_factory=list)
    """Helpers, then tests."""
    titles: dict[str, str] = field(default_factory=dict)
    """Of the candidates that are new to the file, by id."""
    names: dict[str, str] = field(default_factory=dict)


def fit(existing: str, candidates: Sequence[Candidate], framework: Framework) -> Additions:
    file = _File(existing, framework)
    additions = Additions()
    helpers, tests = [], []
    for proposed in candidates:
        candidate = file.without_clashes(proposed)
        if file.holds(candidate):
            continue
        candidate = file.with_free_name(candidate)
        helpers += file.add(candidate)
        tests.append(test_text(candidate, framework))
        additions.titles[proposed.id] = framework.title(candidate.suite, candidate.name)
        additions.names[proposed.id] = candidate.name
    additions.blocks = [*helpers, *tests]
    return additions


class _File:
    def __init__(self, text: str, framework: Framework) -> None:
        self._framework = framework
        self._essence = essence(text)
        self._names = declared_names(text)
        tests = list(tests_in(text))
        self._titles = {test.title for test in tests}
        self._bodies = {essence(test.body) for test in tests}
        self._fixture_suites = {test.title.partition(".")[0]: test.is_fixture for test in tests}

    def without_clashes(self, candidate: Candidate) -> Candidate:
        """Give new names to helpers whose names the file uses for something else."""
        for number in itertools.count(2):
            names: set[str] = set()
            result = candidate
            # Renaming a helper changes the text of those that use it, which then need new names too.
            while clashing := self._clashing(result):
                if any(map(is_found_by_name, clashing)):
                    return candidate
                more = {name for helper in clashing for name in declared_names(helper)}
                if any(f"{name}{number}" in more for name in names):
                    break
                names |= more
                result = _with_names(candidate, {name: f"{name}{number}" for name in names})
            else:
                return result
        return candidate

    def holds(self, candidate: Candidate) -> bool:
        return essence(candidate.body) in self._bodies

    def with_free_name(self, candidate: Candidate) -> Candidate:
        suite = candidate.suite
        # GoogleTest refuses a suite in which only some tests have a fixture.
        if self._fixture_suites.get(suite, candidate.fixture) != candidate.fixture:
            suite = f"{suite.removesuffix('Test')}{'Fixture' if candidate.fixture else 'Plain'}Test"
            alias = (f"using {suite} = {candidate.suite};",) if candidate.fixture else ()
            candidate = candidate.model_copy(update={"suite": suite, "helpers": (*candidate.helpers, *alias)})
        names = itertools.chain(
            candidate.preferred_names, [candidate.name], (f"{candidate.name}{number}" for number in itertools.count(2))
        )
        name = next(name for name in names if self._framework.title(suite, name) not in self._titles)
        return candidate.model_copy(update={"name": name})

    def add(self, candidate: Candidate) -> list[str]:
        """Returns the helpers that the file lacked. Where it has another fake of the same name, that one serves."""
        missing = [helper for helper in candidate.helpers if not self._has(helper) and not self._is_taken(helper)]
        for helper in missing:
            self._essence += essence(helper)
            self._names |= declared_names(helper)
        self._titles.add(self._framework.title(candidate.suite, candidate.name))
        self._fixture_suites[candidate.suite] = candidate.fixture
        return missing

    def _has(self, helper: str) -> bool:
        return essence(helper) in self._essence

    def _is_taken(self, helper: str) -> bool:
        # A function may be declared any number of times.
        is_declaration = bool(re.fullmatch(r'(extern"C"\{?)?[^{=]*\);\}?', essence(helper)))
        return not is_declaration and not self._names.isdisjoint(declared_names(helper))

    def _clashing(self, candidate: Candidate) -> list[str]:
        return [helper for helper in candidate.helpers if not self._has(helper) and self._is_taken(helper)]


def _with_names(candidate: Candidate, names: dict[str, str]) -> Candidate:
    return candidate.model_copy(
        update={
            "suite": names.get(candidate.suite, candidate.suite) if candidate.fixture else candidate.suite,
            "body": renamed(candidate.body, names),
            "helpers": tuple(renamed(helper, names) for helper in candidate.helpers),
        }
    )
