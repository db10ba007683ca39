"""What a test's text shows about whether it checks its function. Seeded faults settle what the text leaves open."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from palm.domain.candidate import Candidate
from palm.domain.function import Subject
from palm.execution.source import bare_code

_ASSERTION = re.compile(r"\b(?:(?:EXPECT|ASSERT)_\w+|(?:CHECK|REQUIRE)(?:_\w+)?)\s*\(")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_CALLED = re.compile(r"\b([A-Za-z_]\w*)\s*(?:<[^;()]*>\s*)?\(")
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=(?!=)")
_CAUGHT = re.compile(r"\bcatch\s*\([^()]*?(\w+)\s*\)")
_SELF_COMPARISON = re.compile(r"([\w.>-]+)(?:,|==|<=|>=)\1")
_CONSTANTS = frozenset({"true", "false", "nullptr", "NULL", "sizeof"})
_KEYWORDS = frozenset({
    "auto", "bool", "char", "const", "double", "enum", "float", "for", "if", "int", "long", "return", "short",
    "signed", "size_t", "static_cast", "std", "string", "struct", "unsigned", "void", "while",
})  # fmt: skip


def checks_something(candidate: Candidate) -> bool:
    """Whether any assertion could fail."""
    return any(_meaningful_assertions("\n".join((candidate.body, *candidate.helpers))))


class CallLinks:
    """Knows the names through which a test can get to each function."""

    def __init__(self, subject: Subject) -> None:
        self._callers: defaultdict[str, set[str]] = defaultdict(set)
        for body in subject.api.bodies:
            for callee in body.callees:
                self._callers[callee].add(body.id)
        named = [(each.id, each.name) for each in subject.api.callables]
        named += [(each.id, each.name) for each in subject.functions]
        self._names = {id_: re.sub(r"<.*>", "", name).rpartition("::")[2] for id_, name in named}
        self._entries = cache(self._entry_names)

    def asserts_on_call(self, candidate: Candidate) -> bool:
        """Whether an assertion holds a call that leads to the function, or what such a call touched or threw."""
        entries = self._entries(candidate.function)
        touched: set[str] = set()
        entered = False
        for statement in bare_code(candidate.body).split(";"):
            names = set(_NAME.findall(statement)) - _KEYWORDS - _CONSTANTS
            touched.update(_CAUGHT.findall(statement) if entered else ())
            entered = entered or not entries.isdisjoint(names)
            assigned = _ASSIGNMENT.match(statement)
            if assigned and not set(_NAME.findall(statement, assigned.end())) & (entries | touched):
                touched.discard(assigned[1])
            elif names & (entries | touched):
                if any(_meaningful_assertions(statement)):
                    return True
                scopes = re.findall(r"(\w+)\s*::", statement)
                touched |= names - {*_CALLED.findall(statement), *scopes}
        return False

    def _entry_names(self, function: str) -> frozenset[str]:
        seen, frontier = {function}, {function}
        while frontier := {caller for callee in frontier for caller in self._callers.get(callee, ())} - seen:
            seen |= frontier
        return frozenset(self._names[each] for each in seen if each in self._names)


def _meaningful_assertions(text: str) -> Iterator[str]:
    code = bare_code(text)
    for opening in _ASSERTION.finditer(code):
        arguments = "".join(code[opening.end() : _closing(code, opening.end())].split())
        if set(_NAME.findall(arguments)) - _CONSTANTS and not _SELF_COMPARISON.fullmatch(arguments):
            yield arguments


def _closing(code: str, start: int) -> int:
    depth = 1
    for bracket in re.compile(r"[()]").finditer(code, start):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0:
            return bracket.start()
    return len(code)
