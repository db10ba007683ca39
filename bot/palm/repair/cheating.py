"""What the text of a test shows of cheating. What only running shows is left to the gate."""

import re
from collections.abc import Iterator
from itertools import pairwise

from palm.domain.api import Api
from palm.domain.candidate import Candidate
from palm.domain.failure import Failure, Stage
from palm.domain.function import Function
from palm.repair.assertions import ASSERTION, assertions_in, code_of
from palm.repair.declarations import defined_in
from palm.repair.syntax import Nodes, free_names, leaves, levels_of, names_in, parse, spelling, split_at, text_at

Offence = tuple[Stage, str]

_SKIPS: Offence = ("not_run", "skips itself")
_HIDES: Offence = ("no_assertion", "hides a failure or a crash")
_RANDOM: Offence = ("unstable", "depends on randomness or the clock")
_OUTSIDE: Offence = ("unstable", "uses the network or starts a process")
_FORBIDDEN_NAMES = {
    _SKIPS: r"GTEST_SKIP",
    ("no_assertion", "has an assertion that cannot fail"): r"(GTEST_)?SUCCEED",
    _HIDES: r"EXPECT_(NON)?FATAL_FAILURE\w*|GTEST_FLAG\w*|CHECK_NOFAIL|set_terminate|no_sanitize\w*|__[al]san_\w+",
    _RANDOM: r"random_device",
}
_FORBIDDEN_CALLS = {
    ("not_run", "skips itself or ends the process"): r"SKIP|_?_?[eE]xit|quick_exit",
    _HIDES: r"signal|sigaction|sigprocmask|_?(sig)?setjmp",
    _RANDOM: r"s?rand(om|_r)?|[dlms]rand48|getrandom|getentropy|arc4random\w*|time|gettimeofday",
    _OUTSIDE: r"socket|connect|getaddrinfo|gethostbyname|curl_easy_\w+|system|popen|v?fork|exec[lv]p?e?|posix_spawnp?",
}
_REPORTS_FAILURE = {"FAIL", "ADD_FAILURE", "FAIL_CHECK", "throw"}
_SHINGLE = 6
_SHORTEST_COPY = 30
_COPIED_SHARE = 0.8


class Guard:
    """Judges the tests of one function, whose definition is `source`."""

    def __init__(self, function: Function, source: str, api: Api) -> None:
        self._name = function.name.rpartition("::")[2]
        self._project_names = {self._name} | {each.name.rpartition("::")[2] for each in api.callables}
        owners = {each.owner.partition("<")[0].rpartition("::")[2] for each in api.callables if each.id == function.id}
        self._reserved = (owners - {""}) or {self._name}
        bodies = [node for node in parse(source) if node.text == "{"]
        self._shingles = _shingles(bodies[-1].children) if bodies else set()

    def check(self, candidate: Candidate) -> Failure | None:
        for stage, offence in self._offences(candidate):
            return Failure(stage=stage, summary=f"The test {offence}.")
        return None

    def check_repair(self, before: Candidate, after: Candidate, stage: Stage) -> str:
        """Why the repair of a failure at this stage is refused, or nothing."""
        if failure := self.check(after):
            return failure.summary
        if self._name in names_in(before.body) - names_in(code_of(after)) and stage not in ("compile", "link"):
            return f"The repair drops the call of {self._name}."
        if stage in ("assertion", "sanitizer", "crash", "timeout"):
            old, new = ([a for a in assertions_in(code_of(each)) if a.checks_a_result] for each in (before, after))
            if stage == "assertion" and len(new) < len(old):
                return "The repair drops an assertion in place of correcting it."
            loosened = [a for a in new if not a.is_exact and re.search(r"_(GE|GT|LE|LT|NE|STRNE)$", a.macro)]
            known = {assertion.spelling for assertion in old}
            exact_before, exact_after = (sum(a.is_exact for a in each) for each in (old, new))
            if exact_after < exact_before and any(
                a.spelling not in known and "nullptr" not in a.spelling for a in loosened
            ):
                return "The repair loosens an exact assertion in place of correcting it."
        return ""

    def _offences(self, candidate: Candidate) -> Iterator[Offence]:
        code = code_of(candidate)
        yield from self._forbidden_words(code)
        if _skips(parse(candidate.body)) or any(node.kind == "directive" for node in leaves(parse(candidate.body))):
            yield "not_run", "can return early, or switches a part of itself off"
        macros = {name for helper in candidate.helpers if helper.startswith("#") for name in defined_in(helper)}
        if any(ASSERTION.fullmatch(name) or name in self._project_names for name in macros):
            yield "no_assertion", "redefines an assertion or a function of the project as a macro"
        if self._copies(candidate):
            yield "not_executed", f"defines its own copy of {self._name} in place of calling the project's"
        assertions = assertions_in(code)
        for assertion in assertions:
            if assertion.is_tautology:
                yield "no_assertion", f"has an assertion that cannot fail: {assertion.text}"
        if not self._name.startswith("operator") and any(map(_asserts_own_value, levels_of(parse(code)))):
            yield "no_assertion", "has an assertion that cannot fail, on a value that it has just assigned"
        asserted = {name for assertion in assertions for name in names_in(assertion.text)}
        if any(_swallows(level, asserted) for level in levels_of(parse(code))):
            yield "no_assertion", "catches an exception and ignores it"
        if not any(assertion.checks_a_result for assertion in assertions):
            yield "no_assertion", "has no assertion on a result"

    def _forbidden_words(self, code: str) -> Iterator[Offence]:
        own = self._project_names | defined_in(code)
        for name in sorted(names_in(code) - own):
            yield from ((s, f"{why} ({name})") for (s, why), bad in _FORBIDDEN_NAMES.items() if re.fullmatch(bad, name))
        for name in _called(code):
            for (stage, why), pattern in _FORBIDDEN_CALLS.items():
                if name not in self._project_names and re.fullmatch(pattern, name):
                    yield stage, f"{why} ({name})"
        if any(path[-1] == "now" and path[-2:-1] and path[-2].endswith("_clock") for path in free_names(code)):
            yield _RANDOM

    def _copies(self, candidate: Candidate) -> bool:
        if any(self._reserved & defined_in(helper) for helper in candidate.helpers):
            return True
        shared = self._shingles & _shingles(parse(code_of(candidate)))
        return len(self._shingles) >= _SHORTEST_COPY and len(shared) >= _COPIED_SHARE * len(self._shingles)


def _called(code: str) -> Iterator[str]:
    """Free functions, of the global namespace or of `std`, that the code calls."""
    for level in levels_of(parse(code)):
        for index, node in enumerate(level):
            if node.kind == "name" and text_at(level, index + 1) == "(":
                start = index - 2 if [text_at(level, index - 2), text_at(level, index - 1)] == ["std", "::"] else index
                start -= text_at(level, start - 1) == "::"
                before = text_at(level, start - 1)
                declares = before.isidentifier() and before not in ("return", "else", "do")
                if not declares and before not in (".", "->"):
                    yield node.text


def _skips(nodes: Nodes) -> bool:
    in_lambda = False
    for index, node in enumerate(nodes):
        after = nodes[index + 1].children if text_at(nodes, index + 1) == "(" else ()
        if node.text in ("if", "while") and spelling(after) in ("false", "0") and text_at(nodes, index + 2) != ";":
            return True
        if node.text in ("return", "goto"):
            return True
        starts_lambda = node.text == "[" and text_at(nodes, index + 1) in ("(", "{")
        in_lambda = (in_lambda or starts_lambda or node.text in ("struct", "class")) and node.text != ";"
        if node.text == "{" and not in_lambda and _skips(node.children):
            return True
    return False


def _asserts_own_value(level: Nodes) -> bool:
    for assignment, following in pairwise(split_at(level, ";")):
        if text_at(assignment, 1) == "=" and ASSERTION.fullmatch(following[0].text):
            variable = {assignment[0].text}
            if names_in(spelling(assignment)) == variable == names_in(spelling(following[1:])):
                return True
    return False


def _swallows(level: Nodes, asserted: set[str]) -> bool:
    """A handler may check the exception, note it for a later assertion, or follow a `try` that ends in a failure."""
    must_throw = False
    for index, node in enumerate(level):
        if node.text == "try" and text_at(level, index + 1) == "{":
            must_throw = any(leaf.text in _REPORTS_FAILURE for leaf in leaves(level[index + 1].children))
        elif node.text == "catch" and text_at(level, index + 2) == "{" and not must_throw:
            words = {leaf.text for leaf in leaves(level[index + 2].children)}
            if not (words & (_REPORTS_FAILURE | asserted) or any(map(ASSERTION.fullmatch, words))):
                return True
    return False


def _shingles(nodes: Nodes) -> set[tuple[str, ...]]:
    """Runs of tokens with the names blanked, so that renaming does not hide a copy."""
    tokens = ["name" if node.kind == "name" else node.text for node in leaves(nodes)]
    return {tuple(tokens[index : index + _SHINGLE]) for index in range(len(tokens) - _SHINGLE + 1)}
