"""The parts of a header that its users ask for by defining a macro, such as an experimental interface."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from palm.analysis.header_probe import HeaderProbe
from palm.domain.api import Callable, Header, OptIn, Record

MAX_MACROS_TRIED = 3
_TESTED = re.compile(rb"^[ \t]*#[ \t]*if(?:def[ \t]+|[ \t]+defined[ \t(]+)([A-Z]\w*)", re.MULTILINE)
_SWITCHED_ON = re.compile(rb"^[ \t]*#[ \t]*define[ \t]+(\w+)(?:[ \t]+1)?[ \t]*(?:/[/*].*)?\r?$", re.MULTILINE)
_NOT_FOR_USERS = re.compile(rb"INTERNAL|PRIVATE|IMPL|BUILD|EXPORT|COMPIL|INSIDE|SOURCE|_[CH]_*$")
_LINE_MARKER = re.compile(r'^# \d+ "(.*)"[ \d]*$', re.MULTILINE)
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w*")


class OptIns:
    """Only a macro that one of the library's own `sources` defines can hide what the analysis saw."""

    def __init__(
        self, probe: HeaderProbe, sources: Iterable[str], callables: Sequence[Callable], records: Sequence[Record]
    ) -> None:
        self._probe = probe
        self._scanner = probe.scanner
        self._sources = list(sources)
        self._callables = callables
        self._records = records

    def of(self, header: Header) -> tuple[OptIn, ...]:
        text = self._scanner.read(header.path)
        tested = (macro for macro in dict.fromkeys(_TESTED.findall(text)) if not _NOT_FOR_USERS.search(macro))
        macros = [macro.decode() for macro in tested if macro in self._switched_on][:MAX_MACROS_TRIED]
        usual = set().union(*self._words(header, "")) if macros else set()
        found = []
        for macro in macros if usual else ():
            own, elsewhere = self._words(header, macro)
            names = self._declared(header, own - elsewhere - usual)
            only_adds = names and not self._declared(header, usual - own - elsewhere)
            if only_adds and self._probe.defines_symbols(header, _including(header, macro)) is False:
                found.append(OptIn(macro=macro, names=tuple(sorted(names))))
        return tuple(found)

    @cached_property
    def _switched_on(self) -> set[bytes]:
        return {macro for path in self._sources for macro in _SWITCHED_ON.findall(self._scanner.read(path))}

    def _declared(self, header: Header, hidden: set[str]) -> set[str]:
        """Functions, types and constants, and the names of a struct that only the macro completes."""
        callables = [one for one in self._callables if one.header == header.path]
        outer = (type for one in callables for type in (one.result, *(parameter.type for parameter in one.parameters)))
        types = [type for one in outer for type in one.parts()]
        known = {
            word
            for text in (*(one.name for one in callables), *(one.spelling for one in types))
            for word in _IDENTIFIER.findall(text)
        }
        records = (one for one in self._records if one.header == header.path)
        completed = {one.name for one in records if any(field.name in hidden for field in one.fields)}
        aliases = {_IDENTIFIER.findall(type.spelling)[-1] for type in types if type.canonical in completed}
        return {word for word in hidden if word in known or word[0].isupper()} | aliases

    def _words(self, header: Header, macro: str) -> tuple[set[str], set[str]]:
        """Of the preprocessed text: those from the header itself, and those from other files."""
        _, *parts = _LINE_MARKER.split(self._probe.preprocessed(header, _including(header, macro)))
        own: set[str] = set()
        elsewhere: set[str] = set()
        for file, text in zip(parts[::2], parts[1::2], strict=True):
            (own if Path(file).name == Path(header.path).name else elsewhere).update(_IDENTIFIER.findall(text))
        return own, elsewhere


def _including(header: Header, macro: str) -> str:
    lines = [f"#define {macro}"] if macro else []
    lines += (f"#include {operand}" for operand in (*header.prerequisites, f'"{header.spelling}"'))
    return "".join(f"{line}\n" for line in lines)
