"""From addresses in a harness to the functions in scope and their lines."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from palm.domain.function import Function
from palm.engines.search.harness import run_tool
from palm.workbench import Workbench


@dataclass(frozen=True)
class Place:
    function: Function
    line: int

    @property
    def is_changed(self) -> bool:
        return self.line in self.function.changed_lines


def edited_edges(places: Sequence[Place | None]) -> list[int]:
    """For each edited line, the edges on it, or else those on the last line before it that has any."""
    by_line: defaultdict[Function, defaultdict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for edge, place in enumerate(places):
        if place and place.function.cause == "edited":
            by_line[place.function][place.line].append(edge)
    return sorted(
        {
            edge
            for function, edges in by_line.items()
            for changed in function.changed_lines
            for edge in edges.get(max((line for line in edges if line <= changed), default=0), ())
        }
    )


class SourceMap:
    def __init__(self, bench: Workbench, harness: Path, root: Path, functions: Sequence[Function]) -> None:
        self._bench = bench
        self._harness = harness
        self._functions: dict[str, list[Function]] = defaultdict(list)
        for function in functions:
            self._functions[str(root / function.path)].append(function)
        self._places: dict[int, Place | None] = {0: None}
        self._symbols: dict[int, str] = {}

    def places(self, offsets: Sequence[int]) -> list[Place | None]:
        """None for an address outside the functions in scope."""
        if unknown := sorted(set(offsets) - self._places.keys()):
            argv: list[str | Path] = ["llvm-symbolizer", "--output-style=JSON", "--no-demangle", "--obj", self._harness]
            answers = run_tool(self._bench, argv, "".join(f"{offset:#x}\n" for offset in unknown).encode())
            for offset, answer in zip(unknown, answers.splitlines(), strict=False):
                frames = json.loads(answer).get("Symbol", [])
                self._places[offset] = next(filter(None, (self._place(frame) for frame in frames)), None)
                self._symbols[offset] = frames[0]["FunctionName"] if frames else ""
        return [self._places.get(offset) for offset in offsets]

    def lie_in(self, offsets: Sequence[int], names: Collection[str]) -> list[bool]:
        """Whether each is in a function with one of these unqualified names, as C or C++ mangles it."""
        self.places(offsets)
        symbols = [self._symbols.get(offset, "") for offset in offsets]
        named = {one for one in set(symbols) if one in names or any(f"{len(name)}{name}" in one for name in names)}
        return [symbol in named for symbol in symbols]

    def _place(self, frame: dict[str, str]) -> Place | None:
        start = int(frame["StartLine"])
        line = int(frame["Line"]) or start
        around = [
            f
            for f in self._functions.get(os.path.normpath(frame["FileName"]), ())
            if f.first_line <= line <= f.last_line
        ]
        return Place(min(around, key=lambda f: f.last_line - f.first_line), line) if around else None
