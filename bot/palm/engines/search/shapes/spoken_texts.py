"""Put a text into a few words, by what stands out in it."""

import codecs
import re

from palm.engines.search.shapes.scalars import spoken_character
from palm.engines.search.shapes.spoken_json import describe_json

PLAIN_WORDS = (b"abc", b"key", b"name", b"xyz")
_MOST_SPELLED_TOKENS = 5
_KEYWORDS = re.compile(rb'"([a-z]{2,12})" ?[:=] ?"([a-z]{3,12})"')
"""Whole words are left in a shrunk text only where the code asks for them."""
_EMPTY_VALUE = re.compile(rb'"([a-z]{2,12})" ?[:=] ?""')
_PAIRS = {b'""': "quote", b"[]": "bracket", b"{}": "brace", b"<>": "angle bracket"}
_MARKUP = re.compile(
    rb"""(?P<declaration><\?.*?\?>)|(?P<comment><!--.*?-->)|(?P<cdata><!\[CDATA\[.*?\]\]>)|(?P<directive><![^<>]*>)
    |(?P<end></\w+\s*>)|(?P<tag><[A-Za-z_]\w*(?:\s+\w+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>)|(?P<text>[^<]+)|(?P<broken><)""",
    re.DOTALL | re.VERBOSE,
)
BROKEN_ESCAPE = re.compile(rb"\\u(?![0-9a-fA-F]{4})")
_QUOTED = re.compile(rb'"(?:\\.|[^"\\])*"', re.DOTALL)
_UTF8_LENGTHS = {1: "ascii", 2: "two byte", 3: "three byte"}
_ESCAPES = {
    b'"': "escaped quote",
    b"\\": "escaped backslash",
    b"/": "escaped slash",
    b"b": "escaped backspace",
    b"f": "escaped form feed",
    b"n": "escaped newline",
    b"r": "escaped carriage return",
    b"t": "escaped tab",
}
_REFERENCE = re.compile(rb"&(?P<mark>#x|#|)\w*(?P<end>;?)")
_REFERENCES = {b"#x": "hex character reference", b"#": "character reference", b"": "entity"}
_OPENINGS = {
    b"<?": "declaration",
    b"<!--": "comment",
    b"<![CDATA[": "cdata",
    b"<!": "directive",
    b"</": "end tag",
    b"<": "tag",
}


def has_keyword(text: bytes) -> bool:
    return any(not {*pair} & {*PLAIN_WORDS} for pair in _KEYWORDS.findall(text))


def describe_text(text: bytes) -> str:
    if not text:
        return "is empty"
    if text.startswith(codecs.BOM_UTF8):
        return "starts with byte order mark"
    if text in (b"true", b"false", b"null"):
        return f"is text {text.decode()}"
    if keyword := next((pair for pair in _KEYWORDS.findall(text) if not {*pair} & {*PLAIN_WORDS}), None):
        empty = b"".join(b" with empty " + key for key in _EMPTY_VALUE.findall(text)[:1])
        return f"has {(b' '.join(keyword) + empty).decode()}"
    if text.isalpha() and text.isupper():
        return "is upper case"
    if structure := _describe_quoted(text) or describe_json(text) or _describe_markup(text):
        return structure
    if len(text) <= 10 and text.isalnum() and (len(text) < 5 or len(set(text)) > 1 or text.isdigit()):
        return f"is {text.decode()}"
    marks = list(dict.fromkeys(spoken_character(byte) for byte in text if not bytes([byte]).isalnum()))
    if not marks:
        return f"has {len(text)} characters"
    if len(text) == 1:
        return f"is {marks[0]}"
    for pair, name in _PAIRS.items():
        if text == pair:
            return f"is empty {name}s"
        surplus = text.count(pair[:1]) % 2 if pair[0] == pair[1] else text.count(pair[:1]) - text.count(pair[1:])
        if surplus and text[-1:] not in b",:=\\":
            return f"has {'unclosed' if surplus > 0 else 'stray'} {name}"
    if not text[-1:].isalnum() and text[-1:] not in b"]})>\"'":
        return f"ends in {spoken_character(text[-1])}"
    if len(marks) == 1 and not text[:1].isalnum():
        return f"starts with {marks[0]}"
    if around := _PAIRS.get(text[:1] + text[-1:]):
        inner = describe_text(text[1:-1])
        if around != "quote" and re.search(rb'"[A-Z]+"', text):
            return "has upper case text"
        if around != "quote" and (inside := re.search(rb"[\[{]", text[1:-1])):
            return f"has nested {'bracket' if inside[0] == b'[' else 'brace'}s"
        if around != "quote" and b'""' in text:
            return "has empty quotes"
        if around != "quote" and re.search(rb"[^\s,]\s*,\s*[^\s,]", text[1:-1]):
            return "has several items"
        if text[1:-1].isspace():
            return f"has only space in {around}s"
        return f"is in {around}s" if inner.startswith("is ") else inner.replace("ends in", "has")
    telling = [mark for mark in marks if not mark.startswith("closing")] or marks
    return "has " + " and ".join(mark.removeprefix("opening") for mark in telling[-2:])


def spell_out_text(text: bytes) -> str:
    tokens = re.findall(rb"[A-Za-z0-9]+|.", text, re.DOTALL)
    words = [
        token.decode()
        if token.isalnum()
        else spoken_character(token[0]).removesuffix(" than").removesuffix(" mark").split()[-1]
        for token in tokens
    ]
    return f"is {' '.join(words)}" if 0 < len(words) <= _MOST_SPELLED_TOKENS else ""


def _describe_quoted(text: bytes) -> str:
    """For a whole string in double quotes, with the escapes that C and JSON share."""
    if not _QUOTED.fullmatch(text):
        return ""
    escapes = re.findall(rb"\\(?:u[0-9a-fA-F]{4}|.)", text)
    if not escapes:
        return "is empty quotes" if text == b'""' else "is quoted text"
    if b"\\u" in escapes:
        return "has malformed unicode escape"
    halves = sum(bool(re.match(rb"\\u[dD][89a-fA-F]", escape)) for escape in escapes)
    if halves:
        return "has lone surrogate" if halves == 1 else "has two surrogates"
    if len(escapes[0]) > 2:
        return f"has {_UTF8_LENGTHS[len(chr(int(escapes[0][2:], 16)).encode())]} unicode escape"
    return f"has {_ESCAPES.get(escapes[0][1:], 'unknown escape')}"


def _describe_markup(text: bytes) -> str:
    """For a text with tags in angle brackets: what is wrong with it, or else what it holds."""
    if not re.search(rb"<[\w/?!]", text):
        return ""
    if reference := _REFERENCE.search(text):
        return f"has {'' if reference['end'] else 'unfinished '}{_REFERENCES[reference['mark']]}"
    open_names: list[bytes] = []
    kinds: list[str] = []
    for token in _MARKUP.finditer(text):
        kind, name = str(token.lastgroup), b"".join(re.findall(rb"\w+", token[0])[:1])
        if kind == "broken":
            rest = text[token.start() :]
            if re.match(rb"</?[^A-Za-z_:/?!\s]", rest):
                return "has invalid tag name"
            what = next(words for opening, words in _OPENINGS.items() if rest.startswith(opening))
            return f"has {'malformed' if what.endswith('tag') and b'>' in rest else 'unfinished'} {what}"
        if kind == "end":
            if not open_names or open_names.pop() != name:
                return f"has {'mismatched' if 'element' in ' '.join(kinds) else 'stray'} end tag"
            continue
        if kind == "tag":
            is_closed = token[0].endswith(b"/>")
            kind = "attribute" if b"=" in token[0] else "self closing element" if is_closed else "element"
        if token[0].strip():
            kinds.append(f"nested {kind}" if open_names and kind != "text" else kind)
        if token.lastgroup == "tag" and not token[0].endswith(b"/>"):
            open_names.append(name)
    if open_names:
        return "ends inside text" if kinds[-1] == "text" else "has unclosed element"
    return _describe_contents(kinds)


def _describe_contents(kinds: list[str]) -> str:
    if len(kinds) == 1:
        return "has empty element" if kinds == ["element"] else f"has {kinds[0]}"
    before, last = kinds[-2:]
    if last.startswith("nested"):
        return f"has {last}"
    if before == last:
        return f"has several {last}s"
    return "has element with text" if (before, last) == ("element", "text") else f"has {last} after {before}"
