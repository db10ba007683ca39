"""Decide what to ask about one function."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from palm.domain.candidate import Candidate
from palm.domain.coverage import Coverage
from palm.domain.function import Function
from palm.domain.verdict import Verdict
from palm.engines.model.focus import Focus
from palm.engines.model.prompting import CANDIDATES_PER_CHAIN, Prompter, Versions
from palm.repair.assertions import code_of

CHAIN_MODES = ("req", "req-cxt")
INTENTION = "intention"
MOST_TESTS_PER_REPLY = 20


@dataclass(frozen=True)
class Ask:
    """One prompt. `label` names its files, and `path` holds the lines that its tests are meant to run."""

    label: str
    versions: Versions
    path: tuple[int, ...] = ()
    most_tests: int = MOST_TESTS_PER_REPLY


def lines_of(function: Function, coverage: Coverage) -> set[int]:
    return {line for path, line in coverage.lines if path == function.path and _inside(function, line)}


def branches_of(function: Function, coverage: Coverage) -> set[tuple[int, int]]:
    return {(line, n) for path, line, n in coverage.branches if path == function.path and _inside(function, line)}


def _inside(function: Function, line: int) -> bool:
    return function.first_line <= line <= function.last_line


def first_asks(
    focus: Focus,
    prompter: Prompter,
    mode: str,
    most_chains: int,
    wanted: set[int] | None = None,
    known: Sequence[Verdict] = (),
) -> list[Ask]:
    """With `wanted`, only the chains that lead to one of those lines are asked for."""
    if wanted is not None and not wanted:
        return []
    if mode == "chattester":
        return [Ask(INTENTION, prompter.intention(), most_tests=0)]
    if mode not in CHAIN_MODES or not focus.chains:
        return [Ask("whole", prompter.whole())]
    asks = []
    left = None if wanted is None else set(wanted)
    for number, chain in enumerate(focus.chains, 1):
        if left is None or left.intersection(chain.lines):
            versions = prompter.chain(chain, nearest(focus.function, known, chain.lines))
            asks.append(Ask(f"{number:03}", versions, chain.lines, CANDIDATES_PER_CHAIN))
            left = None if left is None else left.difference(chain.lines)
    return asks[:most_chains]


def nearest(function: Function, verdicts: Iterable[Verdict], path: Collection[int]) -> Candidate | None:
    """The shortest of the passing tests that run most of a path."""
    shared = [(len(lines_of(function, v.coverage).intersection(path)), v.candidate) for v in verdicts if v.passed]
    ranked = [(-count, len(code_of(test)), test.id, test) for count, test in shared if count]
    return min(ranked, key=lambda entry: entry[:3])[3] if ranked else None
