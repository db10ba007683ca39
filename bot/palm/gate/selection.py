"""Choose, across all subjects, the tests that are worth a maintainer's time."""

from collections.abc import Hashable, Sequence

from palm.domain.candidate import Candidate
from palm.domain.verdict import Selection
from palm.gate.cover import Offer, cover
from palm.gate.gate import Gate
from palm.gate.ledger import Ledger
from palm.gate.mutation import Effort, plainness
from palm.workbench import Workbench

TESTS_PER_PULL_REQUEST = 40
SHORT_TEST_LINES = 12
REFINEMENTS = 2
LATER_EFFORT = Effort(catchers=2, share_of_time=0.1)

Entry = tuple[Gate, Sequence[Candidate]]
_Pick = tuple[Gate, Candidate]


def choose(bench: Workbench, entries: Sequence[Entry]) -> Selection:
    """The result passes, file by file, under the project's compiler with sanitizers, shuffled and repeated."""
    most = bench.settings.max_tests or (None if bench.settings.all else TESTS_PER_PULL_REQUEST)
    for gate, candidates in entries:
        _ = gate.baseline  # One at a time, because all subjects share one build of the project's tests.
        # The gate may have stopped trying a fault because drafts that are not on offer caught it.
        gate.try_faults([verdict.candidate for verdict in gate.judge(candidates) if verdict.passed], LATER_EFFORT)
    ledgers = dict(bench.map(lambda entry: (entry[0], Ledger(entry[0])), entries))

    confirmed: set[tuple[_Pick, ...]] = set()
    while True:
        picks = _refined_picks(entries, ledgers, most)
        files = [file for file in _by_file(picks) if file not in confirmed]
        sound = bench.map(lambda file: file[0][0].confirm([candidate for _, candidate in file]), files)
        if all(sound):
            break
        confirmed.update(file for file, passed in zip(files, sound, strict=True) if passed)

    tests = tuple(ledgers[gate].keep(gate.judge([candidate])[0]) for gate, candidate in picks)
    cut_short = any(gate.cut_short for gate in ledgers)
    if cut_short:
        bench.progress.warn("The time budget ran out, so fewer tests and seeded faults were tried.")
    return Selection(
        tests=tests,
        functions=tuple(figures for ledger in ledgers.values() for figures in ledger.figures()),
        survivors=tuple(survivor for ledger in ledgers.values() for survivor in ledger.survivors()),
        stopped_by="time_budget" if cut_short else "",
    )


def _refined_picks(entries: Sequence[Entry], ledgers: dict[Gate, Ledger], most: int | None) -> list[_Pick]:
    """Trying the faults on the picked tests shows which of them the others make redundant."""
    picks = _picks(entries, ledgers, most)
    for _ in range(REFINEMENTS):
        for gate in ledgers:
            gate.try_faults([candidate for owner, candidate in picks if owner is gate], LATER_EFFORT)
        picks = _picks(entries, ledgers, most)
    return picks


def _picks(entries: Sequence[Entry], ledgers: dict[Gate, Ledger], most: int | None) -> list[_Pick]:
    offers: dict[Offer, _Pick] = {}
    worth: dict[Hashable, int] = {}
    for gate, candidates in entries:
        worth |= ledgers[gate].worth
        for verdict in gate.judge(sorted(dict.fromkeys(candidates), key=plainness)):
            if verdict.passed and (gains := ledgers[gate].gains(verdict)):
                offers[Offer(verdict.candidate.function, gains, _cost(verdict.candidate))] = gate, verdict.candidate
    return [offers[offer] for offer in cover(list(offers), worth, most)]


def _cost(candidate: Candidate) -> float:
    """One point of oddness weighs as much as doubling a short test's length."""
    lines = candidate.body.strip().count("\n") + 1 + len(candidate.helpers)
    return (1 + candidate.oddness) * (1 + (lines / SHORT_TEST_LINES) ** 2)


def _by_file(picks: Sequence[_Pick]) -> list[tuple[_Pick, ...]]:
    """Delivery writes one test file for each source file."""
    files: dict[tuple[Gate, str], list[_Pick]] = {}
    for gate, candidate in picks:
        path = next(function.path for function in gate.subject.functions if function.id == candidate.function)
        files.setdefault((gate, path), []).append((gate, candidate))
    return [tuple(file) for file in files.values()]
