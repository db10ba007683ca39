"""Choose the tests that are worth a maintainer's time: first for each subject, then across all of them."""

from collections.abc import Hashable, Mapping, Sequence

from palm.domain.candidate import Candidate
from palm.domain.function import Subject
from palm.domain.verdict import Selection, Shortlist, Verdict
from palm.gate.cover import Offer, cover
from palm.gate.gate import Gate
from palm.gate.ledger import Ledger
from palm.gate.mutation import Effort, plainness
from palm.settings import Settings
from palm.workbench import Workbench

TESTS_PER_PULL_REQUEST = 40
SHORT_TEST_LINES = 12
REFINEMENTS = 2
LATER_EFFORT = Effort(catchers=2, share_of_time=0.1)


def most_tests(settings: Settings) -> int | None:
    return settings.max_tests or (None if settings.all else TESTS_PER_PULL_REQUEST)


def shortlist(bench: Workbench, gate: Gate, candidates: Sequence[Candidate]) -> Shortlist:
    """The result passes, file by file, under the project's compiler with sanitizers, shuffled and repeated."""
    # The gate may have stopped trying a fault because drafts that are not on offer caught it.
    gate.try_faults([verdict.candidate for verdict in gate.judge(candidates) if verdict.passed], LATER_EFFORT)
    blank = Shortlist(
        functions=gate.subject.functions,
        baseline=gate.baseline,
        coverable=gate.coverable,
        mutants=tuple(gate.tried_mutants()),
    )
    ledger, most = Ledger(blank), most_tests(bench.settings)

    def pick() -> list[Candidate]:
        return [verdict.candidate for _, verdict in _picks({ledger: gate.judge(candidates)}, most)]

    confirmed: set[tuple[Candidate, ...]] = set()
    while True:
        picks = pick()
        # Trying the faults on the picked tests shows which of them the others make redundant.
        for _ in range(REFINEMENTS):
            gate.try_faults(picks, LATER_EFFORT)
            picks = pick()
        files = [file for file in _by_file(gate.subject, picks) if file not in confirmed]
        sound = bench.map(gate.confirm, files)
        if all(sound):
            break
        confirmed.update(file for file, passed in zip(files, sound, strict=True) if passed)

    if gate.cut_short:
        bench.progress.warn("The time budget ran out, so fewer tests and seeded faults were tried.")
    return blank.model_copy(update={"verdicts": gate.judge(picks), "cut_short": gate.cut_short})


def choose(shortlists: Sequence[Shortlist], most: int | None) -> Selection:
    """Runs nothing, so the shortlists may come from the cache or from other machines."""
    offered = {Ledger(each): each.verdicts for each in shortlists}
    tests = tuple(ledger.keep(verdict) for ledger, verdict in _picks(offered, most))
    return Selection(
        tests=tests,
        functions=tuple(figures for ledger in offered for figures in ledger.figures()),
        survivors=tuple(survivor for ledger in offered for survivor in ledger.survivors()),
    )


def _picks(offered: Mapping[Ledger, Sequence[Verdict]], most: int | None) -> list[tuple[Ledger, Verdict]]:
    offers: dict[Offer, tuple[Ledger, Verdict]] = {}
    worth: dict[Hashable, int] = {}
    for ledger, verdicts in offered.items():
        worth |= ledger.worth
        for verdict in sorted(verdicts, key=lambda verdict: plainness(verdict.candidate)):
            if verdict.passed and (gains := ledger.gains(verdict)):
                offers[Offer(verdict.candidate.function, gains, _cost(verdict.candidate))] = ledger, verdict
    return [offers[offer] for offer in cover(list(offers), worth, most)]


def _cost(candidate: Candidate) -> float:
    """One point of oddness weighs as much as doubling a short test's length."""
    lines = candidate.body.strip().count("\n") + 1 + len(candidate.helpers)
    return (1 + candidate.oddness) * (1 + (lines / SHORT_TEST_LINES) ** 2)


def _by_file(subject: Subject, tests: Sequence[Candidate]) -> list[tuple[Candidate, ...]]:
    """Delivery writes one test file for each source file."""
    paths = {function.id: function.path for function in reversed(subject.functions)}
    files: dict[str, list[Candidate]] = {}
    for test in tests:
        files.setdefault(paths[test.function], []).append(test)
    return [tuple(file) for file in files.values()]
