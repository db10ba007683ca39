"""What a compiler says about a file."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from palm.domain.value import Value

Severity = Literal["error", "warning", "note"]


class Diagnostic(Value):
    """`path` is empty and `line` 0 where the compiler names no place."""

    path: str
    line: int
    column: int
    severity: Severity
    message: str
    notes: tuple[Diagnostic, ...] = ()
    """Explanations, which may point at innocent code such as an earlier definition."""
    trail: tuple[Diagnostic, ...] = ()
    """The macro expansions and instantiations that led here, or else the includes; innermost first."""

    def lines_in(self, source: Path | str) -> tuple[int, ...]:
        """The lines of a file that hold or caused this, innermost first."""
        return tuple(dict.fromkeys(step.line for step in (self, *self.trail) if step.path == str(source)))
