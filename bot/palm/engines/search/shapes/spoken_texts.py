"""Put a text into a few words, by what stands out in it."""

import codecs
import operator
import re
from difflib import SequenceMatcher
from string import ascii_lowercase

from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.scalars import spoken_character
from palm.engines.search.shapes.spoken_json import KEY, describe_json

PLAIN_WORDS = (b"abc", b"key", b"name", b"xyz")
EMPTY_FORMS = (b"[]", b"{}")
_LITERAL_WORDS = (b"true", b"false", b"null")
_LONGEST_WORD = 24
_ENOUGH_TO_GO_ON = 3
_MOST_SPELLED_TOKENS = 5
_KEYWORDS = re.compile(rb'"([a-z]{2,12})" ?[:=] ?"([a-z]{3,12})"')
"""Whole words are left in a shrunk text only where the code asks for them."""
_SETTING = re.compile(rb'"([a-z]{2,12})" ?[:=] ?"([^"]*)"')
_TOKEN = re.compile(rb"[A-Za-z0-9]+|.", re.DOTALL)
_REPEAT = re.compile(rb"(.{4}).*\1")
_LONGEST_PATTERN = 30
"""In a longer text even the plain alphabet repeats."""
_EMPTY_VALUE = re.compile(rb'"([a-z]{2,12})" ?[:=] ?""')
_PAIRS = {b'""': "quote", b"[]": "bracket", b"{}": "brace", b"<>": "angle bracket"}
_END_TAG = re.compile(rb"</\w+>")
_MISMATCH = re.compile(rb'\[[^][{}"]*\}|\{[^][{}"]*\]')
_ESCAPE = re.compile(rb"\\(?:u[0-9a-fA-F]{4}|.)")
_COMMENT = re.compile(rb"(?<![^\s,;\d])(?://|/\*(?:.*?\*/)?)", re.DOTALL)
_QUOTED = re.compile(rb'"(?:\\.|[^"\\])*"', re.DOTALL)
_UTF32 = re.compile(rb"(?:[ -~]\0\0\0)+|(?:\0\0\0[ -~])+")
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_UTF8_LENGTHS = {1: "ascii", 2: "two byte", 3: "three byte", 4: "four byte"}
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


def has_keyword(text: bytes) -> bool:
    return any(not {*pair} & {*PLAIN_WORDS} for pair in _KEYWORDS.findall(text))


def is_padded(text: bytes) -> bool:
    """To whole groups of four, as in base64."""
    return len(text) % 4 == 0 and re.fullmatch(rb"[A-Za-z0-9]{2,}={1,2}", text) is not None


def has_broken_escape(text: bytes) -> bool:
    return any(b"\\u" in _ESCAPE.findall(quoted) for quoted in _QUOTED.findall(text))


def describe_text(text: bytes) -> str:
    if not text:
        return "is empty"
    if text.startswith(codecs.BOM_UTF8):
        return "starts with byte order mark"
    if len(text) == len(codecs.BOM_UTF8) and sum(map(operator.ne, text, codecs.BOM_UTF8)) == 1:
        return "is byte order mark with one wrong byte"
    if text in _LITERAL_WORDS:
        return f"is text {text.decode()}"
    if word := next((one for one in _LITERAL_WORDS if text.startswith(one[:-1]) and len(text) <= len(one)), None):
        return f"is {'unfinished' if len(text) < len(word) else 'misspelled'} {word.decode()}"
    if keyword := next((pair for pair in _KEYWORDS.findall(text) if not {*pair} & {*PLAIN_WORDS}), None):
        empty = b"".join(b" with empty " + key for key in _EMPTY_VALUE.findall(text)[:1])
        return f"has {(b' '.join(keyword) + empty).decode()}"
    if lone := re.fullmatch(rb'\[\{"([a-z]{2,12})":"\w?"\}\]', text):
        return f"has entry with only {lone[1].decode()}"
    if text.isalpha() and text.isupper():
        return "is upper case" if text[1:] else f"is {spoken_character(text[0])}"
    if structure := _describe_quoted(text) or describe_json(text) or Markup(text).describe():
        return structure
    if _UTF32.fullmatch(text):
        return "is utf32"
    if not text.isascii():
        return _describe_utf16(text) or _describe_encoding(text)
    if is_padded(text):
        return "ends in padding"
    if comment := _COMMENT.search(text):
        return (
            f"has {'line' if comment[0] == b'//' else 'block' if comment[0].endswith(b'*/') else 'unfinished'} comment"
        )
    if len(text) > len(PLAIN_WORDS[0]) and ascii_lowercase.encode().startswith(text):
        return f"has {len(text)} characters"
    if len(text) <= 10 and text.isalnum() and (len(text) < 5 or len(set(text)) > 1 or text.isdigit()):
        return f"is {text.decode()}"
    marks = list(dict.fromkeys(spoken_character(byte) for byte in text if not bytes([byte]).isalnum()))
    if not marks:
        is_varied = len(set(text[1:-1])) > 1 and len(text) < _LONGEST_PATTERN
        return "has repeated sequence" if is_varied and _REPEAT.search(text) else f"has {len(text)} characters"
    if len(text) == 1:
        return f"is {marks[0]}"
    if text.isspace() and text.endswith(b"\n") and text.count(b"\n") == 1:
        return "is blank line"
    if _MISMATCH.search(text):
        return "has mismatched brackets"
    if re.fullmatch(rb'"[^"]*"\w+', text):
        return "has text after closing quote"
    if re.fullmatch(rb'"[^"]*" +"', text):
        return "has stray quote after closing quote"
    if re.fullmatch(rb'"\w+"\w+"\W?', text):
        return "has stray quote"
    if re.fullmatch(rb'"\w+" +\w+"\W?', text):
        return "has text after inner quote"
    if mark := _bracket_in_quotes(text):
        return f"has {mark} inside quotes"
    for pair, name in _PAIRS.items():
        if text == pair:
            return f"is empty {name}s"
        surplus = text.count(pair[:1]) % 2 if pair[0] == pair[1] else text.count(pair[:1]) - text.count(pair[1:])
        if surplus and text[-1:] not in b",:=\\":
            opens_nothing = surplus < 0 or re.fullmatch(rb'[^"]*\w"\w*', text)
            return f"has {'stray' if opens_nothing else 'unclosed'} {name}"
    if not text[-1:].isalnum() and text[-1:] not in b"]})>\"'":
        return f"ends in {spoken_character(text[-1])}"
    if len(marks) == 1 and not text[:1].isalnum():
        return f"starts with {marks[0]}"
    if around := _PAIRS.get(text[:1] + text[-1:]):
        inner = describe_text(text[1:-1])
        if around != "quote" and re.search(rb'"[A-Z]+"', text):
            return "has upper case text"
        if around != "quote" and (inside := re.search(rb"[\[{]", text[1:-1])):
            kind = "bracket" if inside[0] == b"[" else "brace"
            return f"has nested {kind}s" if kind == around else f"has {kind}s in {around}s"
        if around != "quote" and b'""' in text:
            return "has empty quotes"
        if around != "quote" and re.search(rb"[^\s,]\s*,\s*[^\s,]", text[1:-1]):
            return "has several items"
        if text[1:-1].isspace():
            return f"has only space in {around}s"
        return f"is in {around}s" if inner.startswith("is ") else re.sub("ends in|starts with", "has", inner)
    telling = [mark for mark in marks if not mark.startswith("closing")] or marks
    return "has " + " and ".join(mark.removeprefix("opening") for mark in telling[-2:])


def _bracket_in_quotes(text: bytes) -> str:
    """It opens nothing, where all outside the quotes is closed."""
    outside, inside = _QUOTED.sub(b"", text), b"".join(_QUOTED.findall(text))
    pairs = [pair for pair in _PAIRS if pair != b'""']
    if b'"' in outside or any(outside.count(pair[:1]) != outside.count(pair[1:]) for pair in pairs):
        return ""
    return next((_PAIRS[pair] for pair in pairs if inside.count(pair[:1]) != inside.count(pair[1:])), "")


def describe_removal(before: bytes, after: bytes) -> str:
    """What an edit took out of a text, where that has a name and nothing else changed."""
    if not before or after is None or len(after) >= len(before):
        return ""
    if b"".join(before.split()) == b"".join(after.split()):
        return "whitespace"
    comment = _COMMENT.search(before)
    if comment and after.startswith(before[: comment.start()].strip()):
        rest = before[comment.end() :].partition(b"\n")[2] if comment[0] == b"//" else before[comment.end() :]
        kind = "line comment" if comment[0] == b"//" else "block comment"
        if comment[0] == b"/*":
            return "unfinished comment" if after == before[: comment.start()].strip() else ""
        head, rest = before[: comment.start()].strip(), rest.strip()
        if len(kept := after.removeprefix(head).strip()) > len(rest):
            return f"only start of {kind}"
        if kept == rest or (kept and not rest.endswith(kept)):
            return kind if len(kept) >= len(b"".join(rest.split())) else f"{kind} and part of what follows"
        return f"{kind} and next character" if len(rest) - len(kept) == 1 else f"{kind} and what follows"
    return ""


def describe_reordering(before: object, after: object) -> str:
    """For two texts that have the same words and marks in another order."""
    if not isinstance(before, bytes) or not isinstance(after, bytes):
        return ""
    old, new = (_TOKEN.findall(text) for text in (before, after))
    moved = next(((was, now) for was, now in zip(old, new, strict=False) if was != now), ())
    if sorted(old) != sorted(new) or not moved or not all(word.isalnum() for word in moved):
        return ""
    was, now = moved
    if (now < was) != (now.lower() < was.lower()):
        return "sorts capitals first" if now < was else "sorts ignoring case"
    return f"puts {now.decode()} before {was.decode()}"


def edits_between(old: list[bytes], new: list[bytes]) -> list[tuple[str, int, int, int, int]]:
    """As `difflib` gives them, without the stretches that are equal."""
    return [one for one in SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if one[0] != "equal"]


def describe_amendment(before: object, after: object) -> str:
    """For two texts that differ in one value of a key, by words that are gone, or by a mark that only one has."""
    if not isinstance(before, bytes) or not isinstance(after, bytes) or not before or not after:
        return ""
    if (setting := _own_setting(after, before)) and _SETTING.sub(b"", before) == _SETTING.sub(b"", after):
        key, value = setting
        spoken = spell_out_text(value).removeprefix("is ")
        return f"gives empty {key.decode()}" if not value else spoken and f"gives {key.decode()} {spoken}"
    if space := _outer_space_amended(before, after):
        return space
    if wide := _wide_character_amended(before, after):
        return wide
    if tag := _end_tag_amended(before, after):
        return tag
    old, new = (_TOKEN.findall(text) for text in (before, after))
    edits = edits_between(old, new)
    lost = [token for token in old if token.isalnum() and token not in new]
    if lost and all(kind == "delete" for kind, *_ in edits):
        if set(lost) <= set(KEY.findall(before)):
            return "drops keys" if len(lost) > 1 else "drops key"
        if len(lost) == 1 and len(lost[0]) > _LONGEST_WORD:
            return "omits long text"
        if len(lost) > 2 or all(token in PLAIN_WORDS or not 1 < len(token) <= _LONGEST_WORD for token in lost):
            return "omits values" if len(lost) > 1 else "omits value"
        return f"omits {b' and '.join(lost).decode()}"
    gained = [token for token in new if token.isalpha() and token not in old and 1 < len(token) <= _LONGEST_WORD]
    if len(gained) == 1 and gained[0] not in PLAIN_WORDS:
        if re.fullmatch(rb"\W+%b\W+%b\W+" % (gained[0], re.escape(before)), after):
            return f"wraps text in {gained[0].decode()}"
        if not lost and any(kind == "insert" and gained[0] in new[start:end] for kind, _, _, start, end in edits):
            return f"writes extra {gained[0].decode()}"
        if len(lost) == len(edits) == 1 and lost[0].isalpha() and len(lost[0]) <= _LONGEST_WORD:
            return f"writes {gained[0].decode()} instead of {lost[0].decode()}"
    if lost and after.isascii() and not any(map(bytes.isalnum, new)):
        return "loses values" if len(lost) > 1 else "loses value"
    if after in EMPTY_FORMS and b"".join(before.split()) != after:
        return "gives empty result"
    if len(edits) != 1 or edits[0][0] == "replace":
        return _first_mark_amended(before, after)
    kind, start, end, new_start, new_end = edits[0]
    if pair := _PAIRS.get(b"".join(old[start:end] + new[new_start:new_end])):
        return f"{'omits' if kind == 'delete' else 'adds'} empty {pair}s"
    tokens = set(old[start:end] + new[new_start:new_end])
    if len(tokens) != 1 or (token := tokens.pop()).isalnum():
        return ""
    mark = b"".join(old[:start])[-1:]
    place = f" after {spoken_character(mark[0])}" if token == b" " and mark and mark in b":,;=" else ""
    return f"{'omits' if kind == 'delete' else 'writes extra'} {spoken_character(token[0])}{place}"


def _outer_space_amended(before: bytes, after: bytes) -> str:
    """A printer may put quotes around a text for that."""
    old, new = (text[1:-1] if _QUOTED.fullmatch(text) else text for text in (before, after))
    if old == new or old.strip(b" ") != new.strip(b" "):
        return ""
    side = "trailing" if old.lstrip(b" ") != new.lstrip(b" ") else "leading"
    return f"{'keeps' if len(new) > len(old) else 'drops'} {side} space"


def _wide_character_amended(before: bytes, after: bytes) -> str:
    """Where one text is the other without its only character beyond ASCII."""
    for verb, longer, shorter in (("writes", after, before), ("omits", before, after)):
        wide = _BEYOND_ASCII.findall(longer)
        if len(wide) == 1 and longer.replace(wide[0], b"") == shorter:
            if wide[0] == "\N{REPLACEMENT CHARACTER}".encode():
                return f"{verb} replacement character"
            return f"{verb} {_describe_encoding(wide[0]).removeprefix('has ')}"
    return ""


def _end_tag_amended(before: bytes, after: bytes) -> str:
    """Where all else that the two say is the same."""
    (old, had), (new, has) = (_END_TAG.subn(b"", text) for text in (before, after))
    if had == has or re.findall(rb"\w+", old) != re.findall(rb"\w+", new):
        return ""
    if has > had:
        return "writes extra end tag"
    return "writes self closing mark instead of end tag" if new.count(b"/>") > old.count(b"/>") else "omits end tag"


def _first_mark_amended(before: bytes, after: bytes) -> str:
    """Where two texts part at a mark in the middle that only one has, and go on alike after it."""
    place = next((at for at, (old, new) in enumerate(zip(before, after, strict=False)) if old != new), 0)
    for verb, longer, shorter in (("writes extra", after, before), ("omits", before, after)):
        mark, rest = longer[place : place + 1], shorter[place : place + _ENOUGH_TO_GO_ON]
        if place and not mark.isalnum() and len(rest) == _ENOUGH_TO_GO_ON and longer.startswith(rest, place + 1):
            return f"{verb} {spoken_character(mark[0])}"
    return ""


def describe_setting(text: bytes, other: bytes) -> str:
    """The one `"key":"value"` that sets a text apart from another."""
    setting = _own_setting(text, other)
    return f"{setting[0].decode()} {spoken}" if setting and (spoken := spell_out_text(setting[1])) else ""


def _own_setting(text: bytes, other: bytes) -> tuple[bytes, bytes] | None:
    own: list[tuple[bytes, bytes]] = [pair for pair in _SETTING.findall(text) if pair not in _SETTING.findall(other)]
    return own[0] if len(own) == 1 and own[0][0] not in PLAIN_WORDS else None


def spell_out_text(text: bytes) -> str:
    words = [
        token.decode()
        if token.isalnum()
        else spoken_character(token[0]).removesuffix(" than").removesuffix(" mark").split()[-1]
        for token in _TOKEN.findall(text)
    ]
    is_short = 0 < len(words) <= _MOST_SPELLED_TOKENS and max(map(len, words)) <= _LONGEST_WORD
    return f"is {' '.join(words)}" if is_short and text.isascii() else ""


def _describe_utf16(text: bytes) -> str:
    """Readers tell it by its mark, or by the zero in a first character that is ASCII."""
    starts = (("utf-16-le", rb"\xff\xfe|[ -~]\x00"), ("utf-16-be", rb"\xfe\xff|\x00[ -~]"))
    encoding = next((name for name, start in starts if re.match(start, text)), "")
    decoded = text.decode(encoding, errors="replace") if encoding else ""
    if not decoded or "\ufffd" in decoded:
        return ""
    return "has surrogate pair in utf16" if max(decoded) > "\uffff" else "is utf16"


def _describe_encoding(text: bytes) -> str:
    try:
        widest = max(len(character.encode()) for character in text.decode())
    except UnicodeDecodeError as error:
        is_cut = error.end == len(text) and error.reason == "unexpected end of data"
        return f"has {'truncated' if is_cut else 'invalid'} utf8"
    return f"has {_UTF8_LENGTHS[widest]} character"


def _describe_quoted(text: bytes) -> str:
    """For a whole string in double quotes, with the escapes that C and JSON share."""
    if not _QUOTED.fullmatch(text):
        return ""
    escapes = _ESCAPE.findall(text)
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
