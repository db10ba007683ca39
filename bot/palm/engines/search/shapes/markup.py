"""Texts with tags in angle brackets: what is wrong with one, what it holds, and how a person would write it."""

import html
import re
from collections.abc import Iterator, Sequence

_HAS_MARKUP = re.compile(rb"<[\w/?!]|\A<(?:\s+\w|[:\x80-\xff])")
_TOKEN = re.compile(
    rb"""(?P<declaration><\?.*?\?>)|(?P<comment><!--.*?-->)|(?P<cdata><!\[CDATA\[.*?\]\]>)|(?P<directive><![^<>]*>)
    |(?P<end></[\w:.-]+\s*>)|(?P<tag><[A-Za-z_][\w:.-]*(?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*/?>)
    |(?P<text>[^<]+)|(?P<broken><)""",
    re.DOTALL | re.VERBOSE,
)
_BARE_ATTRIBUTE = re.compile(rb"<[A-Za-z_][\w:.-]*(?:\s+[\w:.-]+\s*=\s*\"[^\"]*\")*\s+[\w:.-]+\s*(?:[^=\s\w:.-]|\Z)")
_ODD_NAME = re.compile(rb"</?[^A-Za-z_/?!\s]")
_REFERENCE = re.compile(rb"&(?P<mark>#x|#|)\w*(?P<end>;?)")
_SOUND_REFERENCE = re.compile(rb"&(?:#x[0-9a-fA-F]+|#[0-9]+|[A-Za-z]{2,});")
_REFERENCES = {b"#x": "hex character reference", b"#": "character reference", b"": "entity"}
_EXAMPLE_REFERENCES = {b"#x": b"&#x41;", b"#": b"&#65;", b"": b"&lt;"}
BARE_REFERENCE = re.compile(rb"\A\w(?=#(?:[^;]*;)?\Z)")
"""The first character of a reference, where the code skips it unseen."""
CONTROL_REFERENCE = re.compile(rb"&(?P<mark>#x?)\d?;")
"""With so few digits, it stands for nothing that could be printed."""
_STRAY_IN_A_TAG = re.compile(rb"<[A-Za-z_][\w:.-]*(?:\s+[\w:.-]+\s*=\s*\"[^\"]*\")*\s*[!-,;?@^`{-~]")
_SPACE_IN_A_TAG = re.compile(rb"</?[\w:.-]+\s+/?>")
_LINE_BREAKS = {b"\r": "lone carriage return", b"\r\n": "windows line break", b"\n\r": "reversed line break"}
_OPENINGS = {
    b"<?": "declaration",
    b"<!--": "comment",
    b"<![CDATA[": "cdata",
    b"<!": "directive",
    b"</": "end tag",
    b"<": "tag",
}


class Markup:
    """Any other text has no tokens, and so nothing wrong with it."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._tokens = list(_TOKEN.finditer(text)) if _HAS_MARKUP.search(text) else []
        self._open_names: list[bytes] = []
        self._kinds: list[str] = []
        self._errors: list[str] = []
        self._liberties = sum(not _SOUND_REFERENCE.fullmatch(one[0]) for one in self._references())
        for token in self._tokens:
            if token.lastgroup == "broken":
                self._errors += _errors_of_broken(text[token.start() :])
                break
            self._read(token)
        if self._open_names:
            unclosed = "ends in white space inside element" if text[-1:].isspace() else "has unclosed element"
            self._errors.append("ends inside text" if self._kinds[-1] == "text" else unclosed)

    @property
    def flaws(self) -> int:
        """Also counts what a lenient parser lets pass, such as text outside any element."""
        return len(self._errors) + self._liberties

    @property
    def has_whole_tag(self) -> bool:
        """Without one, `a<b` may as well be arithmetic."""
        return any(token.lastgroup not in ("text", "broken") for token in self._tokens)

    def describe(self) -> str:
        if self._text.startswith(b"&#") and self._text.endswith(b";") and self._text.count(b";") == 1:
            kind = _REFERENCES[b"#x" if self._text.startswith(b"&#x") else b"#"]
            return f"is {'' if _SOUND_REFERENCE.fullmatch(self._text) else 'malformed '}{kind}"
        if self._errors or not self._tokens:
            return "".join(self._errors[:1])
        if reference := next(self._references(), None):
            return f"has {'' if reference['end'] else 'unfinished '}{_REFERENCES[reference['mark']]}"
        # Shrinking leaves such white space only where it matters.
        if spaced := _SPACE_IN_A_TAG.search(self._text):
            return f"has space in {'end ' * spaced[0].startswith(b'</')}tag"
        if line_break := re.search(rb"\r\n?|\n\r", self._text):
            return f"has {_LINE_BREAKS[line_break[0]]}"
        if self._text[:1].isspace():
            return "starts with white space"
        if len(self._kinds) == 1:
            return "has empty element" if self._kinds == ["element"] else f"has {self._kinds[0]}"
        before, last = self._kinds[-2:]
        ends_in_text = self._tokens[-1].lastgroup == "text" and self._tokens[-1][0].strip()
        if ends_in_text and any(token.lastgroup == "tag" for token in self._tokens):
            return "has text after root element"
        if last.startswith("nested"):
            # Only elements nest in their own kind.
            return (
                f"has {last}"
                if last.endswith(("element", "attribute"))
                else f"has {last.removeprefix('nested ')} in element"
            )
        if before == last:
            return f"has several {last}s"
        return "has element with text" if (before, last) == ("element", "text") else f"has {last} after {before}"

    def describe_reading(self, texts: Sequence[bytes]) -> str:
        """What became of its first reference in the texts that a parser read from it."""
        reference = next((one[0] for one in self._references() if _SOUND_REFERENCE.fullmatch(one[0])), b"")
        if reference and any(reference in text for text in texts):
            return "leaves text undecoded"
        return "decodes text" if reference and html.unescape(reference.decode()).encode() in texts else ""

    def mended(self) -> Iterator[bytes]:
        """Texts that keep a part of this one, and may have fewer flaws."""
        if not self.flaws:
            return
        text = self._text
        yield from (b"<a>%b</a>" % token[0] for token in self._tokens if token.lastgroup in ("text", "cdata", "tag"))
        yield b"<a>%b</a>" % text
        yield b"<a>" + text
        yield text + b">"
        yield text + b"".join(b"</%b>" % name for name in reversed(self._open_names))
        yield _REFERENCE.sub(example_reference, text)
        for token in self._tokens:
            if token.lastgroup == "directive":
                others = (b"<b/>", b"<!--b-->", b"<!DOCTYPE a>")
                yield from (text[: token.start()] + other + text[token.end() :] for other in others)

    def _references(self) -> Iterator[re.Match[bytes]]:
        return (
            one for token in self._tokens if token.lastgroup in ("text", "tag") for one in _REFERENCE.finditer(token[0])
        )

    def _read(self, token: re.Match[bytes]) -> None:
        kind, name = str(token.lastgroup), b"".join(re.findall(rb"[\w:.-]+", token[0])[:1])
        if kind == "end":
            if not self._open_names or self._open_names.pop() != name:
                self._errors.append(f"has {'mismatched' if 'element' in ' '.join(self._kinds) else 'stray'} end tag")
            return
        is_closed = token[0].endswith(b"/>")
        if kind == "tag":
            kind = "attribute" if b"=" in token[0] else "self closing element" if is_closed else "element"
        if token[0].removeprefix(b"\xef\xbb\xbf").strip():
            self._kinds.append(f"nested {kind}" if self._open_names and kind != "text" else kind)
            self._liberties += kind in ("text", "cdata") and not self._open_names
            self._liberties += kind == "directive" and not re.match(rb"<![A-Z]{4}", token[0])
        if token.lastgroup == "tag" and not is_closed:
            self._open_names.append(name)


def example_reference(found: re.Match[bytes]) -> bytes:
    return _EXAMPLE_REFERENCES[found["mark"]]


def _errors_of_broken(rest: bytes) -> list[str]:
    """A tag that is cut short as well as wrong has two, and either could be why it is refused."""
    what = next(words for opening, words in _OPENINGS.items() if rest.startswith(opening))
    is_closed = what.endswith("tag") and b">" in rest
    errors = ["has invalid tag name"] if _ODD_NAME.match(rest) else []
    errors += ["has invalid character in tag"] if _STRAY_IN_A_TAG.match(rest) else []
    errors += ["has attribute without value"] if _BARE_ATTRIBUTE.match(rest) else []
    errors += [] if is_closed else [f"has unfinished {what}"]
    return errors or [f"has malformed {what}"]
