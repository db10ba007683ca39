"""Keep the project's text as text: no markup, mention, terminal escape or workflow command comes out of it."""

import re

_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_WORKFLOW_COMMAND = re.compile(
    r"^(\s*::)(?=(?:(?:add|remove|set|save|stop|internal)-[\w-]+|debug|notice|warning|error|group|endgroup|echo)\b)",
    re.MULTILINE | re.IGNORECASE,
)
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$!]")
_OPENS_BLOCK = re.compile(r"^(\d*)([-+=.)])")
# GitHub links these after it has removed Markdown's escapes, so only a code span stops it.
_LINKED = re.compile(r"[@#]|://|www\.|gh-\d", re.IGNORECASE)


def printable(text: str) -> str:
    """Safe in a terminal, in XML and in a workflow's log."""
    text = _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))
    return _WORKFLOW_COMMAND.sub(r"\1 ", text).replace("##[", "## [")


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def one_line(text: str, limit: int = 600) -> str:
    return printable(clipped(" ".join(text.split()), limit))


def code_span(text: str) -> str:
    text = one_line(text, 300) or " "
    ticks = _more_backticks_than(text)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def code_block(text: str, language: str = "", limit: int = 4000) -> str:
    text = printable(clipped(text.rstrip(), limit))
    fence = max("```", _more_backticks_than(text), key=len)
    return f"{fence}{language}\n{text}\n{fence}"


def split_code(sentence: str) -> list[tuple[str, bool]]:
    """The pieces of a sentence, each with whether it stood between backticks."""
    pieces = re.split(r"`([^`]+)`", one_line(sentence))
    return [(text, index % 2 == 1) for index, text in enumerate(pieces) if text]


def prose(sentence: str) -> str:
    """One line of Markdown. What stands between backticks stays code."""
    pieces: list[tuple[str, bool]] = []
    for text, is_code in split_code(sentence):
        words = [text] if is_code else re.split(r"( )", text)
        for word in filter(None, words):
            as_code = is_code or bool(_LINKED.search(word))
            # Two code spans that touch would read as one longer fence.
            if pieces and pieces[-1][1] == as_code:
                word = pieces.pop()[0] + word
            pieces.append((word, as_code))
    line = "".join(code_span(text) if is_code else _MARKUP.sub(r"\\\g<0>", text) for text, is_code in pieces)
    return _OPENS_BLOCK.sub(r"\1\\\2", line)


def _more_backticks_than(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
