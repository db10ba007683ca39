"""List the faults that a function could hold, and choose among them when there are too many."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from palm.domain.function import Function
from palm.domain.mutant import Mutant
from palm.mutants.operators import Fault, faults_at
from palm.mutants.sites import Place, Site, on_one_line

PER_FUNCTION = 150
OVERALL = 4000
LONGEST_COPY = 1000
"""In characters. Each fault in a chain such as `a && b && ...` copies the chain, so their size grows as a square."""
_CANNOT_BE_COPIED = re.compile(r'\n\s*#|R"[^\s(]*\(')
_MOST_TELLING = ("boundary", "dropped operand", "constant", "arithmetic", "dropped statement", "returned value")


@dataclass(frozen=True)
class Seed:
    """`order` is the site's position among those of its function. `line` is the first that the fault alters."""

    function: Function
    place: Place
    order: int
    fault: Fault
    line: int
    before: str
    after: str

    @property
    def lines(self) -> range:
        """All the lines of its site."""
        source, (begin, end) = self.place.source, self.place.site.span
        first = source.count(b"\n", 0, begin) + 1
        return range(first, first + source.count(b"\n", begin, end) + 1)

    def as_mutant(self, number: int) -> Mutant:
        return Mutant(
            number=number,
            function=self.function.id,
            path=self.function.path,
            line=self.line,
            operator=self.fault.operator,
            original=_printable(on_one_line(self.place.text)),
            replacement=_printable(on_one_line(self.fault.shown)),
            before=self.before,
            after=self.after,
        )


def seeds_in(function: Function, sites: Iterable[Site], source: bytes) -> list[Seed]:
    seeds = []
    for order, site in enumerate(sites):
        place = Place(site, source)
        if not _CANNOT_BE_COPIED.search(place.text):
            faults = [fault for fault in faults_at(place) if len(fault.code) <= LONGEST_COPY]
            seeds += [Seed(function, place, order, fault, *_difference(place, fault)) for fault in faults]
    return seeds


def choose(by_function: Sequence[Sequence[Seed]]) -> list[Seed]:
    """Changed lines come first. Every line gets a fault before any gets a second, in whichever function it is."""
    ranked = [entry for seeds in by_function for entry in _ranked(seeds)[:PER_FUNCTION]]
    kept = [seed for _, seed in sorted(ranked, key=lambda entry: entry[0])[:OVERALL]]
    return sorted(kept, key=lambda seed: (seed.function.path, seed.function.first_line, seed.order))


def _ranked(seeds: Sequence[Seed]) -> list[tuple[tuple[bool, int, int], Seed]]:
    def worth(seed: Seed) -> int:
        operator = seed.fault.operator
        return _MOST_TELLING.index(operator) if operator in _MOST_TELLING else len(_MOST_TELLING)

    on_line: Counter[int] = Counter()
    in_round: Counter[int] = Counter()
    ranked = []
    for seed in sorted(seeds, key=worth):
        on_line[seed.line] += 1
        in_round[on_line[seed.line]] += 1
        changed = seed.function.changed_lines
        elsewhere = bool(changed) and seed.line not in changed
        ranked.append(((elsewhere, on_line[seed.line], in_round[on_line[seed.line]]), seed))
    return sorted(ranked, key=lambda entry: entry[0])


def _difference(place: Place, fault: Fault) -> tuple[int, str, str]:
    """The number of the first line that the fault alters, and the altered lines before and after."""
    source, (begin, end) = place.source, place.site.span
    start = source.rfind(b"\n", 0, begin) + 1
    stop = len(source) if (found := source.find(b"\n", end)) < 0 else found
    head, tail = (text.decode("utf-8-sig", errors="replace") for text in (source[start:begin], source[end:stop]))
    before, after = (
        [line.rstrip() for line in _printable(head + middle + tail).split("\n")] for middle in (place.text, fault.shown)
    )
    line = source.count(b"\n", 0, start) + 1
    while len(before) > 1 and len(after) > 1 and before[0] == after[0]:
        before, after, line = before[1:], after[1:], line + 1
    while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
        before, after = before[:-1], after[:-1]
    altered = "\n".join(after)
    return line, "\n".join(before), "" if altered.strip() == ";" else altered


def _printable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")
