"""Decides which parts of earlier runs still hold for this commit."""

import math
import re
from collections.abc import Iterator

from palm.analysis.locator import Locator
from palm.analysis.paths import is_code
from palm.domain.api import Callable
from palm.domain.function import Function, Subject
from palm.domain.value import Value
from palm.domain.work import Part
from palm.gate import Gate
from palm.pipeline.memory import Memory


class _StoredPart(Value):
    part: Part
    sources: frozenset[str]
    """The code that its functions and tests use, and the code that uses its functions."""
    time_budget: float | None


class EarlierParts:
    def __init__(self, memory: Memory, locator: Locator, *, has_base: bool) -> None:
        self._memory, self._locator, self._has_base = memory, locator, has_base
        self._settings = locator.scanner.bench.settings

    def keep(self, subject: Subject, part: Part, gate: Gate) -> None:
        functions, tests = part.shortlist.functions, [verdict.candidate for verdict in part.shortlist.verdicts]
        spellings = {include.spelling for test in tests for include in test.includes}
        called = _symbols_in_reproducers(subject, part)
        sources = {function.path for function in functions} | gate.sources_behind(functions, tests, called)
        sources |= {header.path for header in subject.api.headers if header.spelling in spellings}
        stored = _StoredPart(part=part, sources=frozenset(sources), time_budget=self._settings.time_budget)
        self._memory.keep(stored, *self._name(subject, functions[0]))

    def recall(self, subject: Subject) -> Iterator[Part]:
        """No two of them share a function."""
        left = set(subject.functions)
        for function in (function for function in subject.functions if function in left):
            found = self._memory.recall_with_changes(_StoredPart, *self._name(subject, function))
            if found is None:
                continue
            stored, changed = found
            functions = stored.part.shortlist.functions
            if left.issuperset(functions) and self._had_as_much_time(stored) and self._is_untouched(stored, changed):
                left.difference_update(functions)
                yield stored.part

    def _name(self, subject: Subject, first: Function) -> tuple[object, ...]:
        return subject.target, repr(subject.shims), subject.extra_test_flags, self._has_base, repr(first)

    def _had_as_much_time(self, stored: _StoredPart) -> bool:
        now = self._settings.time_budget or math.inf
        return stored.part.stopped_by != "time_budget" or now <= (stored.time_budget or math.inf)

    def _is_untouched(self, stored: _StoredPart, changed: frozenset[str]) -> bool:
        """Only the product's own code can be shown to be unrelated. A build file or a test may change anything."""
        locator = self._locator
        names = [function.name for function in stored.part.shortlist.functions]
        for path in changed:
            if not is_code(path) or locator.paths.is_auxiliary(path):
                return False
            readers = locator.includers(path)
            if not any(map(locator.is_source, readers)) or not stored.sources.isdisjoint(readers):
                return False
            # It may have become a caller.
            if locator.mentions(path, names):
                return False
        return True


def _symbols_in_reproducers(subject: Subject, part: Part) -> list[str]:
    """A reproducer is never linked, so this goes by the names of functions and classes in it."""
    words = {word for finding in part.findings for word in re.findall(r"\w+", finding.reproducer)}
    return [each.symbol for each in subject.api.callables if not words.isdisjoint(_short_names(each))]


def _short_names(callable: Callable) -> list[str]:
    return [name.partition("<")[0].rpartition("::")[2] for name in (callable.name, callable.owner)]
