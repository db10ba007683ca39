"""What objects define and need, and which of them lie nearest to the changed code."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_LISTING = re.compile(r"^(?P<path>.+): (?P<symbol>\S+) (?P<kind>\S) \S+ \S+$", re.MULTILINE)
_NOT_THE_PROJECTS = re.compile(
    r"_{2,3}(?:asan|lsan|ubsan|tsan|msan|sanitizer|sancov|gcov|llvm|start|stop)_|llvm_gc"
    r"|palm_mutant|palm_decide|palm_assert"
    r"|_GLOBAL_OFFSET_TABLE_|__dso_handle|_DYNAMIC|_?(?:end|etext|edata)$|__ehdr_start|__executable_start"
)


@dataclass(frozen=True)
class Symbols:
    defined: frozenset[str] = frozenset()
    needed: frozenset[str] = frozenset()


def parse_listing(listing: str) -> dict[Path, Symbols]:
    """Read the output of `nm --portability --print-file-name --extern-only`."""
    defined: dict[str, set[str]] = defaultdict(set)
    needed: dict[str, set[str]] = defaultdict(set)
    for path, symbol, kind in _LISTING.findall(listing):
        if kind not in "wv" and not _NOT_THE_PROJECTS.match(symbol):
            (needed if kind == "U" else defined)[path].add(symbol)
    return {Path(path): Symbols(frozenset(defined[path]), frozenset(needed[path])) for path in {*defined, *needed}}


def nearest_first(start: Sequence[str], symbols: Mapping[str, Symbols]) -> list[str]:
    """Order units by how many calls lie between them and `start`, with callees before callers at each distance."""
    definers: dict[str, str] = {}
    for unit, table in symbols.items():
        for symbol in table.defined:
            definers.setdefault(symbol, unit)
    callees = {
        unit: sorted({definers[symbol] for symbol in table.needed if symbol in definers})
        for unit, table in symbols.items()
    }
    callers: dict[str, list[str]] = defaultdict(list)
    for unit, called in callees.items():
        for callee in called:
            callers[callee].append(unit)

    order = dict.fromkeys(start)
    ring: Iterable[str] = list(order)
    while ring:
        neighbours = [other for edges in (callees, callers) for unit in ring for other in edges.get(unit, ())]
        ring = dict.fromkeys(unit for unit in neighbours if unit not in order)
        order.update(ring)
    return list({**order, **dict.fromkeys(symbols)})


def connected(start: Collection[str], needed: Iterable[str], symbols: Mapping[str, Symbols]) -> set[str]:
    """The units that `start` and the `needed` symbols lead to, and those that lead to `start`."""
    definers: dict[str, list[str]] = defaultdict(list)
    for unit, table in symbols.items():
        for symbol in table.defined:
            definers[symbol].append(unit)
    callees: dict[str, set[str]] = defaultdict(set)
    callers: dict[str, set[str]] = defaultdict(set)
    for unit, table in symbols.items():
        for callee in (callee for symbol in table.needed for callee in definers[symbol]):
            callees[unit].add(callee)
            callers[callee].add(unit)

    def closure(ring: set[str], edges: Mapping[str, set[str]]) -> set[str]:
        found = set(ring)
        while ring := {other for unit in ring for other in edges[unit]} - found:
            found |= ring
        return found

    used = {unit for symbol in needed for unit in definers[symbol]}
    return closure({*start, *used}, callees) | closure(set(start), callers)
