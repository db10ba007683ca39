"""Identifiers as words, and back."""

import re

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_WORD_WITH_DIGITS = re.compile(r"(?:[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9])(?:[0-9]+[a-z]*)?")


def words_of(identifier: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(identifier)]


def camel_case(text: str) -> str:
    return "".join(word.capitalize() for word in words_of(text))


def snake_case(text: str) -> str:
    """A digit stays with its word, as in `utf8_text`."""
    return "_".join(_WORD_WITH_DIGITS.findall(text)).lower()


def unqualified(name: str) -> str:
    """`geo::Box<int>::area` gives `area`, and `std::vector<int>` gives `vector`."""
    if operator := re.search(r"(?:^|::)(operator\b.*)", name):
        return operator[1]
    while "<" in name and (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name.rpartition("::")[2].removeprefix("struct ").removeprefix("enum ").removeprefix("union ")


def has_word(identifier: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(words_of(identifier))


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())
