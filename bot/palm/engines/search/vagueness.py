"""Whether a test's name would tell its reader nothing that the body does not."""

import re

from palm.engines.search.shapes.scalars import spoken_character
from palm.engines.search.words import vocabulary, words_of

_BLAND_OUTCOME = re.compile(
    r"(?:^| )(?:(?:writes|updates) (?!.* as it is$).*|calls .*|prints|accepts input|leaves .* unchanged"
    r"|passes (?:\d+ texts|text|empty text) to .*"
    r"|returns (?:text|expected value|result|new object|existing object))$"
)
_BARE_NUMBER = re.compile(r"returns (?:[2-9]|\d\d+)$")
_NAMES_ITS_MARK = re.compile(
    r"\b(?:keeps .* in(?:side)?|splits input at|strips|drops|turns|ends text at|escapes|omits(?! long)|writes extra"
    r"|passes extra|malformed|removes \w+(?= comment)"
    r"|(?:cuts|rounds|expands to|keeps all) \d+|rounds last|keeps trailing) "
)
_LOOKS = re.compile(r"\b(?P<verb>has|starts with|ends in|is in|is) (?P<what>.*)")
_MARKS = {spoken_character(byte) for byte in range(256) if not bytes([byte]).isalnum()}
_SURFACE = {word for mark in _MARKS for word in mark.split()} | vocabulary(
    "one bytes digits characters brackets braces and"
)


def is_vague(outcome: str, case: str) -> bool:
    """The outcome says only that something happened, and the case at most what a text looks like."""
    return bool(_BLAND_OUTCOME.search(" ".join(words_of(outcome)))) and (
        not case or case.startswith("called on ") or is_superficial(case)
    )


def says_little(outcome: str) -> bool:
    """It says that something was written or answered, and not what that means."""
    words = " ".join(words_of(outcome))
    return bool(_BLAND_OUTCOME.search(words) or _BARE_NUMBER.search(words)) and not words.endswith("accepts input")


def needs_no_case(outcome: str) -> bool:
    """It says already what in the input matters."""
    return bool(_NAMES_ITS_MARK.search(outcome))


def is_superficial(case: str) -> bool:
    """A text that is one mark and nothing else is a case."""
    looks = _LOOKS.search(case)
    if looks is None or (looks["verb"] == "is" and looks["what"] in _MARKS):
        return False
    words = looks["what"].split()
    is_number = looks["verb"] == "is" and all(word.isdigit() or word in ("minus", "zero") for word in words)
    return not is_number and all(word in _SURFACE or word.isdigit() or len(word) <= 2 for word in words)
