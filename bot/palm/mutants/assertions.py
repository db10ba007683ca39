"""Find a file's assertions in its text, since those that a build leaves out are not in the syntax tree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from palm.domain.mutant import Assertion
from palm.mutants.sites import Span, on_one_line

_TOKEN = re.compile(
    rb"(?P<skipped>//[^\n]*|/\*.*?\*/|^[ \t]*#(?:\\[ \t]*\r?\n|[^\n])*)"
    rb"""|R"(?P<mark>\w*)\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\w']*|\w+|\S""",
    re.DOTALL | re.MULTILINE,
)
_MACRO = re.compile(rb"(?i:(?!\w*(?:static|compile|deassert))\w*assert(?:_?(?:m|msg|message|f))?)|(?:\w+_)?DCHECK")
_SURELY_A_MACRO = re.compile(rb"assert|\w*(?:ASSERT|DCHECK)\w*")
"""`reset_assert(line)` may be a function that drives a signal, so there only a comparison counts."""
_COMPARISON = re.compile(r"[=!]=|<|(?<!-)>|&&|\|\|")
_BEFORE_A_STATEMENT = (b";", b"{", b"}", b":", b")", b"else")
_DEPTHS = {b"(": 1, b"[": 1, b"{": 1, b")": -1, b"]": -1, b"}": -1}
_LITERAL = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_CHANGES_A_VARIABLE = re.compile(r"\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)")
_CALLEE = re.compile(r"(\w+) ?\(")
_ONLY_ASKS = re.compile(
    r"(?:is|get)?_?(?:size|length|count|capacity|empty|full)|has_value|begin|end|sizeof|strn?len|strn?cmp|memcmp",
    re.IGNORECASE,
)
"""Another function may have an effect, or be defined only in a debug build."""


@dataclass(frozen=True)
class AssertionSite:
    """`span` is the whole statement, with its semicolon."""

    path: str
    span: Span
    lines: range
    condition: str

    def as_assertion(self, number: int) -> Assertion:
        text = self.condition.encode(errors="replace").decode()
        return Assertion(number=number, path=self.path, line=self.lines[0], text=text)


def assertions_in(path: str, source: bytes) -> Iterator[AssertionSite]:
    """Only those that are a statement of their own, and whose condition can be worked out once more with no effect."""
    if not re.search(rb"(?i)assert|dcheck", source):
        return
    tokens = [token for token in _TOKEN.finditer(source) if not token["skipped"]]
    for index, name in enumerate(tokens[1:-1], start=1):
        if not _MACRO.fullmatch(name[0]) or tokens[index - 1][0] not in _BEFORE_A_STATEMENT:
            continue
        bounds = _argument_bounds(tokens, index + 1)
        if not bounds or bounds[-1] + 1 == len(tokens) or (semicolon := tokens[bounds[-1] + 1])[0] != b";":
            continue
        texts = (source[tokens[one].end() : tokens[after].start()] for one, after in pairwise(bounds))
        arguments = (on_one_line(text.decode(errors="surrogateescape")).strip() for text in texts)
        # Some take their message first.
        condition = next((one for one in arguments if _LITERAL.sub("", one).strip()), "")
        is_a_claim = _SURELY_A_MACRO.fullmatch(name[0]) or _COMPARISON.search(condition)
        if condition and is_a_claim and _has_no_effect(_LITERAL.sub("", condition)):
            span = name.start(), semicolon.end()
            first, last = (source.count(b"\n", 0, offset) + 1 for offset in span)
            yield AssertionSite(path, span, range(first, last + 1), condition)


def _argument_bounds(tokens: Sequence[re.Match[bytes]], opening: int) -> list[int]:
    """The places of a call's two parentheses and of the commas between them. Empty if there is no whole call."""
    bounds, depth = [opening], 0
    for index in range(opening, len(tokens)) if tokens[opening][0] == b"(" else ():
        depth += _DEPTHS.get(tokens[index][0], 0)
        if depth == 0:
            return [*bounds, index]
        if depth == 1 and tokens[index][0] == b",":
            bounds.append(index)
    return []


def _has_no_effect(condition: str) -> bool:
    return not _CHANGES_A_VARIABLE.search(condition) and all(map(_ONLY_ASKS.fullmatch, _CALLEE.findall(condition)))
