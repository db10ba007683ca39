"""Read the text that gcc and clang print, keeping the way from each error back to its cause."""

import re
from dataclasses import dataclass, field

from palm.domain.diagnostic import Diagnostic, Severity

_PLACE = r"(?P<path>[^\s].*?):(?P<line>\d+)(?::(?P<column>\d+))?"
_MESSAGE = re.compile(rf"{_PLACE}: (?:fatal )?(?P<severity>error|warning|note|sorry, unimplemented): (?P<text>.*)")
_UNPLACED = re.compile(r"(?:[\w+.<>/-]+: )?(?:fatal )?(?P<severity>error|warning): (?P<text>.*)")
_INCLUDED = re.compile(rf"(?:In file included| {{16}}) from {_PLACE}[:,]")
_GCC_STEP = re.compile(rf"{_PLACE}: {{3}}(?P<text>\S.*)")
_GCC_SCOPE = re.compile(r"(?:\S.*?: )?(?:In \w.*|At global scope|At top level):")
_CAUSE = re.compile(
    r"in expansion of macro|while (?:substituting|checking)|(?:requested|required) here"
    r"|in (?:instantiation|implicit|defaulted|call to|evaluation)"
)
_SEVERITIES: dict[str, Severity] = {"warning": "warning", "note": "note"}


def parse_diagnostics(log: str) -> tuple[Diagnostic, ...]:
    reader = _Reader()
    for line in log.split("\n"):
        reader.read(line.rstrip())
    return tuple(entry.finish() for entry in reader.entries)


@dataclass
class _Entry:
    head: Diagnostic
    instantiations: tuple[Diagnostic, ...]
    includes: tuple[Diagnostic, ...]
    notes: list[Diagnostic] = field(default_factory=list)

    def finish(self) -> Diagnostic:
        causes = (*(note for note in self.notes if _CAUSE.search(note.message)), *self.instantiations)
        return self.head.model_copy(update={"notes": tuple(self.notes), "trail": causes or self.includes})


@dataclass
class _Reader:
    """Compilers print an include or instantiation stack only when it changes, so both are remembered."""

    entries: list[_Entry] = field(default_factory=list)
    includes: dict[str, tuple[Diagnostic, ...]] = field(default_factory=dict)
    pending_includes: list[Diagnostic] = field(default_factory=list)
    instantiations: list[Diagnostic] = field(default_factory=list)

    def read(self, line: str) -> None:
        if match := _INCLUDED.fullmatch(line):
            # clang starts every line alike and lists the outermost first; gcc indents, and ends with the outermost.
            position = len(self.pending_includes) if line.startswith(" ") else 0
            self.pending_includes.insert(position, _placed(match, "note", "included from here"))
        elif match := _MESSAGE.fullmatch(line):
            self._add(_placed(match, _SEVERITIES.get(match["severity"], "error"), match["text"]))
        elif match := _GCC_STEP.fullmatch(line):
            self.instantiations.append(_placed(match, "note", match["text"]))
        elif match := _UNPLACED.fullmatch(line):
            severity = _SEVERITIES.get(match["severity"], "error")
            self._add(Diagnostic(path="", line=0, column=0, severity=severity, message=match["text"]))
        elif _GCC_SCOPE.fullmatch(line):
            self.instantiations = []

    def _add(self, diagnostic: Diagnostic) -> None:
        if self.pending_includes:
            self.includes[diagnostic.path] = tuple(self.pending_includes)
            self.pending_includes = []
        if diagnostic.severity != "note":
            self.entries.append(_Entry(diagnostic, tuple(self.instantiations), self.includes.get(diagnostic.path, ())))
        elif self.entries:
            self.entries[-1].notes.append(diagnostic)


def _placed(match: re.Match[str], severity: Severity, message: str) -> Diagnostic:
    line, column = int(match["line"]), int(match["column"] or 0)
    return Diagnostic(path=match["path"], line=line, column=column, severity=severity, message=message)
