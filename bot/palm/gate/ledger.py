"""One subject's account: what the existing tests leave open, and what each kept test adds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Set
from itertools import groupby
from pathlib import PurePosixPath

from palm.domain.candidate import TOO_ODD
from palm.domain.coverage import Branch, Coverage, FunctionFigures, Line, LineFigure, LineState, Tally
from palm.domain.function import Function
from palm.domain.verdict import KeptTest, Shortlist, Survivor, Verdict

LINE_WORTH, BRANCH_WORTH, FAULT_WORTH = 3, 1, 2
CHANGED_FACTOR = 20
MOST_RANGES = 3


class Ledger:
    def __init__(self, known: Shortlist) -> None:
        self._functions = known.functions
        self._baseline = known.baseline
        self._all = known.coverable
        self._before = known.baseline.coverage or Coverage()
        self._mutants = {mutant.number: mutant for mutant in known.mutants}
        self._changed = {(each.path, line) for each in known.functions for line in _changed_lines(each)}
        requested = [each for each in known.functions if each.cause == "requested"]
        self._asked_for = self._changed | {line for line in self._all.lines if any(_holds(f, line) for f in requested)}
        self._lines: set[Line] = set(self._before.lines)
        self._branches: set[Branch] = set(self._before.branches)
        self._caught = set(known.baseline.caught or ())
        self._served: defaultdict[str, list[str]] = defaultdict(list)
        self.worth = dict(self._open_gains())

    def gains(self, verdict: Verdict) -> frozenset[Hashable]:
        found = (*verdict.coverage.lines, *verdict.coverage.branches, *map(self._fault, verdict.caught))
        gains = frozenset(self.worth.keys() & found)
        if verdict.candidate.oddness < TOO_ODD:
            return gains
        faults = (self._fault(number) for number in verdict.caught if self._is_in_changed_line(number))
        return gains & self._asked_for.union(faults if verdict.candidate.oddness == TOO_ODD else ())

    def _is_in_changed_line(self, number: int) -> bool:
        return number in self._mutants and self._place(number) in self._changed

    def keep(self, verdict: Verdict) -> KeptTest:
        lines = (verdict.coverage.lines & self._all.lines) - self._lines
        branches = (verdict.coverage.branches & self._all.branches) - self._branches
        faults = (verdict.caught & self._mutants.keys()) - self._caught
        self._lines |= lines
        self._branches |= branches
        self._caught |= faults
        places = {*lines, *(branch[:2] for branch in branches), *map(self._place, faults)}
        for function in self._functions:
            if function.id == verdict.candidate.function or any(_holds(function, place) for place in places):
                self._served[function.id].append(verdict.candidate.id)
        adds = self._describe(lines, len(branches), len(faults))
        return KeptTest(
            candidate=verdict.candidate, adds=adds, lines=len(lines), branches=len(branches), faults=len(faults)
        )

    def figures(self) -> Iterator[FunctionFigures]:
        known = self._baseline.coverage is not None
        lines_before = self._before.lines if known else None
        branches_before = self._before.branches if known and self._baseline.has_branches else None
        for function in self._functions:
            lines = {line for line in self._all.lines if _holds(function, line)}
            branches = {branch for branch in self._all.branches if branch[:2] in lines}
            faults = {number for number, mutant in self._mutants.items() if mutant.function == function.id}
            yield FunctionFigures(
                function=function.id,
                lines=_tally(lines, lines_before, self._lines),
                changed_lines=_tally(lines & self._changed, lines_before, self._lines),
                branches=_tally(branches, branches_before, self._branches),
                faults=_tally(faults, self._baseline.caught, self._caught),
                tests=tuple(self._served[function.id]),
                line_states=tuple(self._line_figures(lines, branches)),
            )

    def survivors(self) -> Iterator[Survivor]:
        """Those on changed lines first."""
        for number in sorted(
            self._mutants.keys() - self._caught, key=lambda n: (self._place(n) not in self._changed, n)
        ):
            mutant = self._mutants[number]
            yield Survivor(
                function=mutant.function,
                path=mutant.path,
                line=mutant.line,
                original=mutant.original,
                replacement=mutant.replacement,
                before=mutant.before,
                after=mutant.after,
                reached=self._place(number) in self._lines,
            )

    def _open_gains(self) -> Iterator[tuple[Hashable, int]]:
        """What the existing tests may well do, unmeasured, on an unchanged line that they run is no gain."""
        far = {
            (function.path, line)
            for function in self._functions
            for line in range(function.first_line, function.last_line + 1)
            if not function.is_near_its_change(line)
        }

        def worth(place: Line, base: int, measured: bool) -> int:
            if place in self._changed:
                return base * CHANGED_FACTOR
            if place in far:
                return 0
            return base if measured or place not in self._before.lines else 0

        found: dict[Hashable, int] = {line: worth(line, LINE_WORTH, True) for line in self._all.lines - self._lines}
        for branch in self._all.branches - self._branches:
            found[branch] = worth(branch[:2], BRANCH_WORTH, self._baseline.has_branches)
        for number in self._mutants.keys() - self._caught:
            found[self._fault(number)] = worth(self._place(number), FAULT_WORTH, self._baseline.caught is not None)
        return ((gain, value) for gain, value in found.items() if value)

    def _fault(self, number: int) -> Hashable:
        return self, number

    def _place(self, number: int) -> Line:
        return self._mutants[number].path, self._mutants[number].line

    def _line_figures(self, lines: Set[Line], branches: Set[Branch]) -> Iterator[LineFigure]:
        totals = Counter(branch[:2] for branch in branches)
        covered = Counter(branch[:2] for branch in branches & self._branches)
        for line in sorted(lines):
            state: LineState = "newly_covered" if line in self._lines else "missed"
            yield LineFigure(
                line=line[1],
                state="covered_before" if line in self._before.lines else state,
                changed=line in self._changed,
                branches_covered=covered[line],
                branches=totals[line],
            )

    def _describe(self, lines: Collection[Line], branches: int, faults: int) -> str:
        covers = [self._name_lines(lines)] if lines else []
        covers += [_count(branches, "branch", "branches")] if branches else []
        clauses = [f"covers {' and '.join(covers)}"] if covers else []
        clauses += [f"catches {_count(faults, 'seeded fault', 'seeded faults')}"] if faults else []
        sentence = (", and " if len(covers) > 1 else " and ").join(clauses)
        return f"{sentence[:1].upper()}{sentence[1:]}."

    def _name_lines(self, lines: Collection[Line]) -> str:
        """A range runs on across lines that hold no code."""
        paths = {path for path, _ in lines}
        code = sorted(line for line in self._all.lines if line[0] in paths)
        runs = [[number for _, number in run] for new, run in groupby(code, key=lines.__contains__) if new]
        if len(paths) > 1 or len(runs) > MOST_RANGES:
            return f"{len(lines)} lines"
        ranges = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
        return f"{'line' if len(lines) == 1 else 'lines'} {ranges} of {PurePosixPath(min(paths)).name}"


def _changed_lines(function: Function) -> Collection[int]:
    whole = function.cause == "added" and not function.changed_lines
    return range(function.first_line, function.last_line + 1) if whole else function.changed_lines


def _holds(function: Function, line: Line) -> bool:
    return line[0] == function.path and function.first_line <= line[1] <= function.last_line


def _tally(total: Set[Hashable], before: Set[Hashable] | None, after: Set[Hashable]) -> Tally:
    return Tally(before=None if before is None else len(total & before), after=len(total & after), total=len(total))


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"
