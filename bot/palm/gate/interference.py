"""Find the tests that spoil others when they share a process, and blame those and not their victims."""

from collections.abc import Callable, Sequence

from palm.domain.candidate import Candidate
from palm.domain.failure import Failure
from palm.execution.session import Limits, Outcome, Session

SHUFFLES = 2
FEW = 3

GroupLimits = Callable[[Sequence[Candidate]], Limits]


def spoilers(
    session: Session, candidates: Sequence[Candidate], limits: GroupLimits, seed: int
) -> dict[Candidate, Failure]:
    """Without these, the rest pass together, shuffled and repeated. Each must be known to pass alone."""
    blamed: dict[Candidate, Failure] = {}
    shuffle = 0
    while shuffle < SHUFFLES and len(rest := [each for each in candidates if each not in blamed]) > 1:
        company = _Company(session, limits, (seed + shuffle) % 99_999 + 1)  # GoogleTest's range of seeds.
        outcome = company.run(rest)
        if company.passed(rest, outcome):
            shuffle += 1
        else:
            blamed |= company.blame(rest, outcome)
    return blamed


class _Company:
    def __init__(self, session: Session, limits: GroupLimits, seed: int) -> None:
        self._session = session
        self._limits = limits
        self._seed = seed
        self._title = session.program.source.title

    def run(self, group: Sequence[Candidate]) -> Outcome:
        """In the second round each test follows every other, whatever the order."""
        return self._session.run(group, self._limits(group), repeats=2, seed=self._seed)

    def passed(self, group: Sequence[Candidate], outcome: Outcome) -> bool:
        return outcome.ok and all(outcome.reported.get(self._title(each)) == [] for each in group)

    def blame(self, group: Sequence[Candidate], outcome: Outcome) -> dict[Candidate, Failure]:
        """Never empty, so the search ends."""
        suspect = next(iter(self._failed(group, outcome)), None) or self._first_to_break(group)
        others = [each for each in group if each != suspect]
        culprits = []
        for other in others if self.passed([suspect], self.run([suspect])) else ():
            pair = self.run([other, suspect])
            if self.passed([other, suspect], pair):
                continue
            if self._victim(other, suspect, pair) == other:
                return {suspect: _unstable(f"it leaves state behind that makes {other.id} fail", pair)}
            culprits.append(other)
        # A test that most others break is the fragile one.
        if not culprits or len(culprits) > max(FEW, len(others) // 2):
            return {suspect: _unstable("it fails when other tests run in the same process", outcome)}
        return dict.fromkeys(culprits, _unstable(f"it leaves state behind that makes {suspect.id} fail", outcome))

    def _failed(self, group: Sequence[Candidate], outcome: Outcome) -> list[Candidate]:
        return [each for each in group if outcome.reported.get(self._title(each))]

    def _victim(self, other: Candidate, suspect: Candidate, pair: Outcome) -> Candidate:
        """A crash or a hang leaves no report, but a framework that announces each test names the victim last."""
        failed = self._failed([suspect, other], pair)
        return failed[0] if failed else max(other, suspect, key=lambda one: pair.output.rfind(f"{self._title(one)}\n"))

    def _first_to_break(self, group: Sequence[Candidate]) -> Candidate:
        good, bad = 0, len(group)
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if self.passed(group[:middle], self.run(group[:middle])) else (good, middle)
        return group[bad - 1]


def _unstable(summary: str, outcome: Outcome) -> Failure:
    return Failure(stage="unstable", summary=summary, log="\n".join(map("\n".join, outcome.reported.values())).strip())
