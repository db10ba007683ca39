"""The places where a fault can go, as the "mutants" section of palm-scan reports them."""

import re
from dataclasses import dataclass

from palm.domain.value import Value

Span = tuple[int, int]
"""Byte offsets in a file, without the end."""

_TOKEN = re.compile(
    r"""(?P<kept>\w+(?:'\w+)+(?!')|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|(?:\s|//[^\n]*|/\*.*?\*/)+""", re.DOTALL
)


class Site(Value):
    kind: str
    span: Span
    parts: tuple[Span, ...] = ()
    value: str = ""
    traits: frozenset[str] = frozenset()


class FunctionSites(Value):
    """A site is listed before those inside it."""

    id: str
    path: str
    sites: tuple[Site, ...]


@dataclass(frozen=True)
class Place:
    """A site with its text. Bytes that are not UTF-8 pass through unchanged."""

    site: Site
    source: bytes

    @property
    def text(self) -> str:
        return self._between(*self.site.span)

    @property
    def parts(self) -> list[str]:
        return [self._between(*part) for part in self.site.parts]

    def has(self, trait: str) -> bool:
        return trait in self.site.traits

    def with_part(self, index: int, text: str) -> str:
        (begin, end), (part_begin, part_end) = self.site.span, self.site.parts[index]
        return self._between(begin, part_begin) + text + self._between(part_end, end)

    def _between(self, begin: int, end: int) -> str:
        return self.source[begin:end].decode(errors="surrogateescape")


def on_one_line(code: str) -> str:
    """Without comments and line breaks, so that a copy of it moves no later line."""
    return _TOKEN.sub(lambda match: match["kept"] or " ", re.sub(r"\\[ \t]*\r?\n", "", code))
