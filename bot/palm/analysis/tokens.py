"""Source text without its comments and layout, so that two versions can be compared."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

MAX_TOKENS_ALIGNED = 4000
"""A replaced block with more tokens counts as changed throughout, since aligning takes quadratic time."""

_TOKEN = re.compile(
    rb"""(?P<blank>(?:\s|\\[ \t]*\r?\n|^\xef\xbb\xbf)+|//(?:\\[ \t]*\r?\n|[^\n])*|/\*.*?(?:\*/|\Z))
    | (?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"
    | (?:u8|[uUL])?(?:"(?:\\\r?\n|\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')
    | \.?\d(?:[eEpP][+-]|'\w|[\w.])*
    | [\w$\x80-\xff]+
    | \+\+|--|->|&&|\|\||<<|::|\#\#|[-+*/%&|^<>=!]=
    | .""",
    re.VERBOSE | re.DOTALL,
)
_CONDITIONALS = frozenset({b"if", b"ifdef", b"ifndef", b"elif", b"elifdef", b"elifndef", b"else", b"endif"})


class Token(NamedTuple):
    text: bytes
    offset: int
    line: int
    is_code: bool = True
    """False within `#if`, `#else` and their like."""


class Edit(NamedTuple):
    """A token that is new, or with `is_gap` the token before which something was removed."""

    token: Token
    is_gap: bool = False

    def lies_in(self, begin: int, end: int) -> bool:
        return begin + self.is_gap <= self.token.offset < end


def tokenize(source: bytes) -> list[Token]:
    tokens: list[Token] = []
    line, line_start, is_code = 1, 0, True
    for match in _TOKEN.finditer(source):
        text = match[0]
        if match.lastgroup != "blank":
            if len(tokens) == line_start + 1 and tokens[-1].text == b"#" and text in _CONDITIONALS:
                tokens[-1], is_code = tokens[-1]._replace(is_code=False), False
            tokens.append(Token(text.replace(b"\r\n", b"\n"), match.start(), line, is_code))
        elif not text.startswith(b"/") and text.count(b"\n") > text.count(b"\\"):
            line_start, is_code = len(tokens), True
        line += text.count(b"\n")
    return tokens


def texts(tokens: Sequence[Token]) -> tuple[bytes, ...]:
    return tuple(token.text for token in tokens)


def between(tokens: Sequence[Token], begin: int, end: int) -> Sequence[Token]:
    first, last = (bisect_left(tokens, offset, key=lambda token: token.offset) for offset in (begin, end))
    return tokens[first:last]


def edits(base: Sequence[Token], head: Sequence[Token]) -> list[Edit]:
    """Where the head's tokens differ. Lines are aligned first, then the tokens of the lines that differ."""
    base_lines, head_lines = _lines(base), _lines(head)
    matcher = SequenceMatcher(None, [texts(line) for line in base_lines], [texts(line) for line in head_lines])
    found: list[Edit] = []
    for tag, base_from, base_to, head_from, head_to in matcher.get_opcodes():
        if tag != "equal":
            old = [token for line in base_lines[base_from:base_to] for token in line]
            new = [token for line in head_lines[head_from:head_to] for token in line]
            following = head_lines[head_to][0] if head_to < len(head_lines) else None
            found += _block_edits(old, new, following)
    return found


def _lines(tokens: Sequence[Token]) -> list[list[Token]]:
    return [list(line) for _, line in groupby(tokens, key=lambda token: token.line)]


def _block_edits(old: Sequence[Token], new: Sequence[Token], following: Token | None) -> Iterator[Edit]:
    if texts(old) == texts(new):
        return
    if len(old) + len(new) > MAX_TOKENS_ALIGNED and new:
        yield from map(Edit, new)
        return
    for tag, _, _, first, last in SequenceMatcher(None, texts(old), texts(new), autojunk=False).get_opcodes():
        if tag == "delete":
            if after := new[first] if first < len(new) else following:
                yield Edit(after, is_gap=True)
        elif tag != "equal":
            yield from map(Edit, new[first:last])
