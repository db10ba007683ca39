"""Chooses among the tests of all parts, and makes a patch of them that is known to work."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from palm.builds import Builder
from palm.delivery import deliver, try_on_merge, verify, where_it_fails
from palm.delivery.refresh import find_broken_tests
from palm.domain.candidate import Candidate
from palm.domain.change import Change
from palm.domain.delivery import BrokenTest, Delivery
from palm.domain.dismissal import Dismissals
from palm.domain.function import Subject
from palm.domain.project import Project
from palm.domain.verdict import Selection
from palm.domain.work import Part
from palm.gate import choose, most_tests, spoiling_their_file
from palm.pipeline.dividing import narrowed
from palm.pipeline.matrix import MatrixStage
from palm.pipeline.mishaps import LOG_FILE, Mishaps
from palm.pipeline.trial import REPLACING_ROUNDS
from palm.workbench import Workbench

Replacer = Callable[[Callable[[Candidate], bool]], Sequence[Part]]
"""Gives all parts anew, with other tests in the place of those that are withdrawn."""


@dataclass(frozen=True)
class Kept:
    selection: Selection
    delivery: Delivery | None
    parts: tuple[Part, ...]
    """Without the tests that were dropped."""
    broken_tests: tuple[BrokenTest, ...] = ()

    @property
    def patch(self) -> bytes:
        return self.delivery.patch if self.delivery else b""


class Keeper:
    def __init__(
        self,
        bench: Workbench,
        change: Change,
        head: Project,
        subjects: Sequence[Subject],
        mishaps: Mishaps,
        matrix: MatrixStage,
    ) -> None:
        self._bench, self._change, self._head, self._mishaps = bench, change, head, mishaps
        self._subjects, self._matrix = subjects, matrix
        self._builder = Builder(bench, head)
        self._functions = {function.id: function for subject in subjects for function in subject.functions}
        self._dismissed = Dismissals(names=bench.settings.dismissed)
        self._broken: tuple[BrokenTest, ...] = ()
        self._dropped: set[str] = set()
        self._lost_functions: set[str] = set()

    def keep(self, parts: Sequence[Part], replace: Replacer | None) -> Kept:
        """Every round but the last withdraws at least one test, and the figures describe what is left."""
        self._run_earlier_tests(parts)
        rounds = 0
        while True:
            parts = [part.without(self._is_withdrawn) for part in parts]
            selection = choose([part.shortlist for part in parts], most_tests(self._bench.settings))
            tests = [kept.candidate for kept in selection.tests]
            delivery, dropped = None, self._clashing(parts, tests)
            if tests and not dropped:
                dropped = self._matrix.vet(self._head, self._subjects, tests)
            if tests and not dropped:
                selection = self._matrix.guard(selection)
                delivery, dropped = self._deliver([kept.candidate for kept in selection.tests])
            if delivery:
                delivery, dropped = self._on_merge(delivery)
            if not dropped:
                break
            self._dropped |= dropped
            rounds += 1
            if replace and rounds <= REPLACING_ROUNDS:
                parts = replace(self._is_withdrawn)
        selection = selection.pinning({test for part in parts for test in part.pinning})
        self._explain_limit(parts, tests)
        return Kept(self._only_delivered(selection, delivery), delivery, tuple(parts), self._broken)

    def _run_earlier_tests(self, parts: Sequence[Part]) -> None:
        settings = self._bench.settings
        all_passed = parts and not any(part.shortlist.baseline.may_hide_failures for part in parts)
        if not (all_passed or settings.ignore_existing_tests or settings.findings_only or settings.shard):
            with self._mishaps.contained("The tests that palm wrote earlier did not run"):
                self._broken = find_broken_tests(self._bench, self._change, self._head, self._subjects)

    def _on_merge(self, delivery: Delivery) -> tuple[Delivery | None, set[str]]:
        """Only a test that is known to fail there is dropped. Any other trouble is the change's own."""
        with self._mishaps.contained("The patch was not tried on the merge with the base branch"):
            trial = try_on_merge(self._bench, self._change, delivery)
            if trial.problem:
                self._mishaps.record(trial.problem, (), trial.log)
            if trial.failed:
                return None, set(trial.failed)
            if trial.note:
                return delivery.model_copy(update={"notes": (*delivery.notes, trial.note)}), set()
        return delivery, set()

    def _is_withdrawn(self, test: Candidate) -> bool:
        is_dismissed = self._dismissed.has_test(*test.possible_ids)
        return is_dismissed or test.id in self._dropped or test.function in self._lost_functions

    def _clashing(self, parts: Sequence[Part], tests: Sequence[Candidate]) -> set[str]:
        """The gate has seen the tests of one part together, but not those that meet only in a file."""
        homes = {verdict.candidate: number for number, part in enumerate(parts) for verdict in part.shortlist.verdicts}
        files: defaultdict[tuple[str, str], list[Candidate]] = defaultdict(list)
        for test in tests:
            files[parts[homes[test]].target, self._functions[test.function].path].append(test)

        def spoilers(file: tuple[str, str]) -> set[str]:
            subject = next(subject for subject in self._subjects if subject.target == file[0])
            subject = narrowed(subject, (self._functions[test.function] for test in files[file]))
            return spoiling_their_file(self._bench, self._builder, subject, files[file])

        if mixed := [file for file, own in files.items() if len({homes[test] for test in own}) > 1]:
            self._bench.progress.stage("Running the tests that share a file together")
            with self._mishaps.contained("Tests that share a file were not run together under sanitizers"):
                return set().union(*self._bench.map(spoilers, mixed))
        return set()

    def _deliver(self, tests: Sequence[Candidate]) -> tuple[Delivery | None, set[str]]:
        """The verified delivery, or else the ids of the tests to drop."""
        self._bench.progress.stage("Verifying the patch in a clean copy")
        functions = [self._functions[name] for name in dict.fromkeys(test.function for test in tests)]
        with self._mishaps.contained("The tests could not be added to the project", functions):
            delivery = deliver(self._bench, self._head, self._subjects, tests)
            if waiting := self._beside_broken_tests(tests, delivery):
                return None, waiting
            result = verify(self._bench, self._change, delivery)
            if earlier := ", ".join(result.failed_earlier):
                self._bench.progress.warn(f"Tests that the project already has fail: {earlier}.")
            if result.ok:
                return delivery, set()
            if failed := {test.id for test in tests if test.id in result.failed}:
                self._mishaps.record("Tests that failed in the project's own build are left out.", (), result.log)
                return None, failed
            return None, self._blame_files(tests, delivery, result.log)
        self._lost_functions |= self._functions.keys()
        return None, {test.id for test in tests}

    def _beside_broken_tests(self, tests: Sequence[Candidate], delivery: Delivery) -> set[str]:
        """New tests in such a file would repeat the broken ones as they will be once refreshed."""
        files = {test.file for test in self._broken}
        waiting = {test.function for test in tests if delivery.files.get(test.id) in files}
        self._mishaps.explain("its failing tests have to be updated first", map(self._functions.__getitem__, waiting))
        self._lost_functions |= waiting
        return {test.id for test in tests if test.function in waiting}

    def _blame_files(self, tests: Sequence[Candidate], delivery: Delivery, log: str) -> set[str]:
        """No one test is named, so the build failed. Each file then gets a try of its own."""
        files: dict[str, list[Candidate]] = {}
        for test in (test for test in tests if test.id in delivery.files):
            files.setdefault(delivery.files[test.id], []).append(test)
        broken = [file for file in files.values() if len(files) > 1 and self._deliver(file)[0] is None]
        sources = {self._functions[test.function].path for file in broken or files.values() for test in file}
        lost = {name: function for name, function in self._functions.items() if function.path in sources}
        if not broken:
            summary = f"The project's own build fails {where_it_fails(list(files), log)}; {LOG_FILE} has its output."
            self._mishaps.record(summary, lost.values(), log)
            self._mishaps.accidents += 1
        self._lost_functions |= lost.keys()
        return {test.id for test in tests if test.function in lost}

    def _explain_limit(self, parts: Sequence[Part], tests: Sequence[Candidate]) -> None:
        if len(tests) == most_tests(self._bench.settings):
            offered = (verdict.candidate.function for part in parts for verdict in part.shortlist.verdicts)
            reason = f"its tests are past the limit of {len(tests)} (`max_tests`)"
            self._mishaps.explain(reason, map(self._functions.__getitem__, dict.fromkeys(offered)))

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
