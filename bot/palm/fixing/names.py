"""Find the files that share names and words with a failing test."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from palm.fixing.values import FailedTest

Clue = tuple[str, float, str]
"""A path, a weight and the reason in words."""

_NAME = re.compile(r"[A-Za-z_]\w{2,}")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}")
_DEFINITION = re.compile(
    r"(?m)^[ \t]*(?:async def|def|class|struct|enum|#[ \t]*define) +(\w+)|^([A-Z_]{3,})\b.*="
    r"|^\w[^=(;\n]{0,200}?\b(\w+)\([^;\n]*\)[\w ]*(?:\{|$)"
)


class Names:
    """A name or a word counts for less the more files have it."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._paths = list(sources)
        self._definers: dict[str, set[str]] = defaultdict(set)
        self._users: dict[str, set[str]] = defaultdict(set)
        for path, text in sources.items():
            names = {"".join(found) for found in _DEFINITION.findall(text)}
            for name in names:
                self._definers[name].add(path)
            for word in _words(" ".join([PurePosixPath(path).stem, *names])):
                self._users[word].add(path)

    def clues(self, failure: FailedTest, home: str, body: str) -> Iterator[Clue]:
        """`home` is the test's file, and `body` its text."""
        names = set(_NAME.findall(f"{body}\n{failure.summary}"))
        for path, weight, name in _shared(names, self._definers):
            yield path, weight, f"it defines {name}"
        for path, weight, word in _shared(_words(failure.test.rpartition("::")[2]), self._users):
            yield path, 2 * weight, f"the test's name says '{word}'"
        subject = re.sub(r"(?i)^tests?[-_]|[-_.]?(unit)?tests?$", "", PurePosixPath(home).stem)
        namesakes = (path for path in self._paths if PurePosixPath(path).stem == subject)
        yield from ((path, 1, "the test's file is named after it") for path in namesakes)


def _shared(wanted: set[str], holders: Mapping[str, set[str]]) -> Iterator[Clue]:
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for name in sorted(wanted):
        for path in holders.get(name, ()):
            weights[path][name] = 1 / len(holders[name])
    for path, found in weights.items():
        yield path, math.log2(1 + sum(found.values())), max(found, key=found.__getitem__)


def _words(text: str) -> set[str]:
    return {word.lower().removesuffix("s") for word in _WORD.findall(text)} - {"test"}
