"""Chooses among the judged tests, and makes a patch of them that is known to work."""

from collections.abc import Sequence
from dataclasses import dataclass

from palm.delivery import deliver, verify
from palm.domain.candidate import Candidate
from palm.domain.change import Change
from palm.domain.delivery import Delivery
from palm.domain.finding import Finding
from palm.domain.project import Project
from palm.domain.verdict import BaseComparison, Selection
from palm.gate import choose
from palm.pipeline.matrix import MatrixStage
from palm.pipeline.mishaps import LOG_FILE, Mishaps
from palm.pipeline.proposing import Trial
from palm.workbench import Workbench

REPLACING_ROUNDS = 2
"""How often other candidates may take the place of dropped tests. After that the set only shrinks."""


@dataclass(frozen=True)
class Kept:
    selection: Selection
    delivery: Delivery | None
    findings: tuple[Finding, ...]

    @property
    def patch(self) -> bytes:
        return self.delivery.patch if self.delivery else b""


def keep_and_deliver(
    bench: Workbench, change: Change, head: Project, trials: Sequence[Trial], mishaps: Mishaps, matrix: MatrixStage
) -> Kept:
    return _Keeper(bench, change, head, trials, mishaps, matrix).keep()


class _Keeper:
    def __init__(
        self,
        bench: Workbench,
        change: Change,
        head: Project,
        trials: Sequence[Trial],
        mishaps: Mishaps,
        matrix: MatrixStage,
    ) -> None:
        self._bench, self._change, self._head, self._mishaps = bench, change, head, mishaps
        self._trials, self._matrix = list(trials), matrix
        self._on_offer = {candidate.id for trial in trials for candidate in trial.candidates}
        self._functions = {function.id: function for trial in trials for function in trial.subject.functions}

    def keep(self) -> Kept:
        """Every round but the last takes at least one test off offer, and the figures describe what is left."""
        findings: list[Finding] = []
        rounds = 0
        while True:
            selection = self._choose()
            tests = [kept.candidate for kept in selection.tests]
            comparisons = self._compare(tests)
            findings += (finding for comparison in comparisons for finding in comparison.findings)
            delivery, dropped = None, self._withheld(comparisons)
            if tests and not dropped:
                dropped = self._matrix.vet(self._head, [trial.subject for trial in self._trials], tests)
            if tests and not dropped:
                selection = self._matrix.guard(selection)
                delivery, dropped = self._deliver([kept.candidate for kept in selection.tests])
            if not dropped:
                differing = {test for comparison in comparisons for test in comparison.differing}
                return Kept(self._only_delivered(selection.pinning(differing), delivery), delivery, tuple(findings))
            rounds += 1
            if rounds > REPLACING_ROUNDS:
                self._on_offer = {test.id for test in tests}
            self._on_offer -= dropped

    def _choose(self) -> Selection:
        if not self._trials:
            return Selection()
        self._bench.progress.stage("Choosing the tests to keep")
        with self._mishaps.contained("Choosing among the tests failed"):
            return self._choose_from(self._trials)
        sound = []
        for trial in self._trials:
            with self._mishaps.contained(f"`{trial.subject.target}` could not be judged", trial.subject.functions):
                self._choose_from([trial])
                sound.append(trial)
        self._trials = sound
        return self._choose_from(sound)

    def _choose_from(self, trials: Sequence[Trial]) -> Selection:
        offers = [(trial.gate, [one for one in trial.candidates if one.id in self._on_offer]) for trial in trials]
        return choose(self._bench, offers)

    def _compare(self, tests: Sequence[Candidate]) -> list[BaseComparison]:
        comparisons = []
        for trial in self._trials:
            ids = {candidate.id for candidate in trial.candidates}
            if trial.base and (own := [test for test in tests if test.id in ids]):
                self._bench.progress.stage(f"Running the tests of {trial.subject.target} on the base")
                with self._mishaps.contained(f"The tests of `{trial.subject.target}` did not run on the base"):
                    comparisons.append(trial.on_base(own))
        return comparisons

    def _withheld(self, comparisons: Sequence[BaseComparison]) -> set[str]:
        """A test that makes a memory error on the base shows how to attack code that is already published."""
        if self._bench.settings.memory_errors != "withhold":
            return set()
        return {test for comparison in comparisons for test in comparison.memory_errors}

    def _deliver(self, tests: Sequence[Candidate]) -> tuple[Delivery | None, set[str]]:
        """The verified delivery, or else the ids of the tests to drop."""
        self._bench.progress.stage("Verifying the patch in a clean copy")
        functions = [self._functions[name] for name in dict.fromkeys(test.function for test in tests)]
        with self._mishaps.contained("The tests could not be added to the project", functions):
            delivery = deliver(self._bench, self._head, [trial.subject for trial in self._trials], tests)
            result = verify(self._bench, self._change, delivery)
            if result.failed_earlier:
                self._bench.progress.warn(
                    f"Tests that the project already has fail: {', '.join(result.failed_earlier)}."
                )
            if result.ok:
                return delivery, set()
            if failed := {test.id for test in tests if test.id in result.failed}:
                self._mishaps.record("Tests that failed in the project's own build are left out.", (), result.log)
                return None, failed
            return None, self._blame_files(tests, delivery, result.log)
        return None, set(self._on_offer)

    def _blame_files(self, tests: Sequence[Candidate], delivery: Delivery, log: str) -> set[str]:
        """No one test is named, so the build failed. Each file then gets a try of its own."""
        files: dict[str, list[Candidate]] = {}
        for test in (test for test in tests if test.id in delivery.files):
            files.setdefault(delivery.files[test.id], []).append(test)
        broken = [file for file in files.values() if len(files) > 1 and self._deliver(file)[0] is None]
        sources = {self._functions[test.function].path for file in broken or files.values() for test in file}
        lost = {name: function for name, function in self._functions.items() if function.path in sources}
        if not broken:
            summary = f"The project's own build fails with {', '.join(files)}; {LOG_FILE} has its output."
            self._mishaps.record(summary, lost.values(), log)
        return {one.id for trial in self._trials for one in trial.candidates if one.function in lost}

    def _only_delivered(self, selection: Selection, delivery: Delivery | None) -> Selection:
        """A test that its file already holds is not in the patch."""
        delivered = delivery.files if delivery else {}
        held = [kept.candidate for kept in selection.tests if kept.candidate.id not in delivered]
        self._mishaps.explain("the project already has its tests", (self._functions[test.function] for test in held))
        figures = tuple(
            one.model_copy(update={"tests": tuple(test for test in one.tests if test in delivered)})
            for one in selection.functions
        )
        tests = tuple(kept for kept in selection.tests if kept.candidate.id in delivered)
        return selection.model_copy(update={"tests": tests, "functions": figures})
