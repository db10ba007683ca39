"""What a test of a function needs to see, from the `context` sections of its unit and of a few others."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from palm.analysis.scanner import Scanner
from palm.domain.context import Context, Example, Piece
from palm.domain.errors import ProjectError
from palm.domain.function import Function
from palm.domain.project import Unit

MAX_EXAMPLES = 5
MAX_UNITS_WITH_EXAMPLES = 3
"""Besides the function's own. Each costs one parse, which all functions share."""


def context_of(scanner: Scanner, function: Function) -> Context:
    section = scanner.section(function.unit, "context")
    if function.id not in section["functions"]:
        lines = scanner.read(function.path).splitlines()[function.first_line - 1 : function.last_line]
        return Context(source=b"\n".join(lines).decode("utf-8-sig", errors="replace"))
    own, declared_in, parameters, specialisations, ranking, factories = section["functions"][function.id]
    itself = _piece(section["pieces"][own], distance=0, is_factory=False)
    others = _sections(scanner, _likely_callers(scanner, function))
    for other in others:
        if same := other["functions"].get(function.id):
            specialisations = [*specialisations, *same[3]]
    return Context(
        source=itself.text,
        namespace=itself.namespace,
        includes=section["includes"].get(itself.path, ()),
        declared_in=declared_in,
        template_parameters=parameters,
        specialisations=tuple(dict.fromkeys(specialisations)),
        pieces=tuple(
            _piece(section["pieces"][index], distance, is_factory=index in factories)
            for index, distance in zip(ranking[::2], ranking[1::2], strict=True)
        ),
        examples=_best_examples(row for each in (section, *others) for row in each["examples"].get(function.id, ())),
    )


def _piece(row: list[Any], distance: int, *, is_factory: bool) -> Piece:
    kind, name, namespace, path, line, text, brief = row
    return Piece(
        kind="factory" if is_factory else kind,
        name=name,
        namespace=namespace,
        path=path,
        line=line,
        text=text,
        brief=brief,
        distance=distance,
    )


def _likely_callers(scanner: Scanner, function: Function) -> list[Unit]:
    """Guessed from the text, which is cheap: tests first, and then by how often they seem to call it."""
    name = function.name.rpartition("::")[2]
    if not name.isidentifier():
        return []
    call = re.compile(re.escape(name.encode()) + rb"\s*[(<]")
    tests = {target.name for target in scanner.project.targets if target.is_test}
    own_path = scanner.unit(function.unit).path
    units = {unit.path: unit for unit in reversed(scanner.project.units) if unit.path != own_path}
    counts = {path: len(call.findall(scanner.read(path))) for path in units}
    callers = sorted(filter(counts.get, units), key=lambda path: (units[path].target not in tests, -counts[path], path))
    return [units[path] for path in callers[:MAX_UNITS_WITH_EXAMPLES]]


def _sections(scanner: Scanner, units: list[Unit]) -> list[Any]:
    def section_of(unit: Unit) -> Any:
        # Examples are a help, so a unit that does not parse only costs its own.
        with suppress(ProjectError):
            return scanner.section(unit, "context")

    return list(filter(None, scanner.bench.map(section_of, units)))


def _best_examples(rows: Iterable[list[Any]]) -> tuple[Example, ...]:
    examples = dict.fromkeys(
        Example(kind="test" if is_test else "call_site", path=path, line=line, text=text)
        for is_test, path, line, text in rows
    )
    return tuple(sorted(examples, key=lambda example: (example.kind != "test", len(example.text)))[:MAX_EXAMPLES])
