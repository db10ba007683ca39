"""What the pipeline asks of a build matrix. Without a matrix, every step does nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from palm.analysis import Scope
from palm.analysis.locator import Locator
from palm.analysis.scanner import Scanner
from palm.analysis.scope import select_functions
from palm.analysis.selection import NOT_COMPILED
from palm.change import copy_head
from palm.domain.candidate import Candidate
from palm.domain.change import Change
from palm.domain.dismissal import Dismissals
from palm.domain.errors import ProjectError
from palm.domain.finding import Finding
from palm.domain.function import Subject, Unreached
from palm.domain.project import Project
from palm.domain.report import Report
from palm.domain.verdict import Selection
from palm.matrix.configuration import Configuration
from palm.matrix.runner import RowRunner
from palm.pipeline.matrix.building import RowBuilds
from palm.pipeline.matrix.plan import Variation, guessed_model, variations_of, written_model
from palm.pipeline.matrix.vetting import Vetter
from palm.pipeline.mishaps import Mishaps
from palm.workbench import Workbench

Loader = Callable[[Workbench, Change, Path], Project]
_HAVE_OPTIONS = ("cmake", "meson")


class MatrixStage:
    def __init__(self, bench: Workbench, change: Change, root: Path, load: Loader, mishaps: Mishaps) -> None:
        """Raises InputError for a matrix file with a mistake."""
        self._findings: list[Finding] = []
        self._bench, self._change, self._load, self._mishaps = bench, change, load, mishaps
        self._model = written_model(bench, root)
        self._variations: list[Variation] = []
        self._own_arguments: tuple[str, ...] = ()
        self._vetter: Vetter | None = None

    def build_rows(self, head: Project, scope: Scope) -> None:
        with self._mishaps.contained("The build matrix was not built"):
            if self._bench.settings.matrix == "auto":
                self._model = guessed_model(self._bench, self._change, head, scope.functions)
            if self._model is None:
                return
            variations = variations_of(self._bench, self._model, head)
            if RowRunner.can_build(head.source_folder) and not self._bench.settings.build_command:
                self._findings = RowBuilds(self._bench, self._change, self._model, head.build_system).build(variations)
            self._variations = variations
            for variation in variations:
                if (
                    variation.configuration
                    and variation.configuration.options
                    and head.build_system not in _HAVE_OPTIONS
                ):
                    variation.give_up("not_run", "The new tests follow options only in CMake and Meson projects.")

    def bench_for_left_out_code(self, head: Project, base: Project | None, scope: Scope) -> Workbench | None:
        """Where the usual build leaves changed code out, one with the options of the row that compiles most."""
        best: tuple[str, ...] = ()
        fewest = _left_out(scope.unreached)
        rows = (one.configuration for one in self._variations if one.configuration and one.configuration.options)
        for arguments in dict.fromkeys(
            tuple(Configuration(options=one.options).arguments(head.build_system)) for one in rows
        ):
            if fewest == 0:
                break
            self._bench.progress.stage(f"Looking for the changed code with {' '.join(arguments)}")
            try:
                locator = Locator(Scanner(self._with(arguments), self._configured(arguments)))
                count = _left_out([gap for _, gap in select_functions(locator, self._change, base).unseen])
            except ProjectError:
                continue
            if count < fewest:
                best, fewest = arguments, count
        if not best:
            return None
        self._own_arguments = best
        # The tests then have to hold in the usual build too, whether or not that is a row.
        self._variations.insert(0, Variation(None, {}, Configuration()))
        warnings = self._bench.progress.warnings
        warnings[:] = [text for text in warnings if NOT_COMPILED not in text]
        self._bench.progress.warn(
            f"The usual build leaves changed code out, so the tests are made with {' '.join(best)}."
        )
        return self._with(best)

    def vet(self, head: Project, subjects: Sequence[Subject], tests: Sequence[Candidate]) -> set[str]:
        """The ids of the tests that hold in some rows only and cannot be guarded."""

        def load(configuration: Configuration) -> Project:
            return self._configured(configuration.without_compiler().arguments(head.build_system))

        if not self._variations:
            return set()
        self._vetter = self._vetter or Vetter(self._bench, self._change, head, self._own_arguments, subjects, load)
        with self._mishaps.contained("The tests were not run in the build matrix"):
            return self._vetter.vet(tests, self._variations)
        for variation in self._variations:
            if variation.configuration:
                variation.give_up("not_run", "The tests could not be run.")
        return set()

    def guard(self, selection: Selection) -> Selection:
        if self._vetter is None:
            return selection
        tests = (kept.model_copy(update={"candidate": self._vetter.guard(kept.candidate)}) for kept in selection.tests)
        return selection.model_copy(update={"tests": tuple(tests)})

    def add_to(self, report: Report) -> Report:
        rows = tuple(variation.as_reported() for variation in self._variations if variation.row is not None)
        dismissed = Dismissals(names=self._bench.settings.dismissed)
        findings = (finding for finding in self._findings if not dismissed.has_finding(finding))
        usual = (
            f"In the usual build: {one.as_reported().detail}" for one in self._variations if not one.row and one.notes
        )
        added = {"matrix": rows, "findings": (*findings, *report.findings), "warnings": (*report.warnings, *usual)}
        return report.model_copy(update=added)

    def _with(self, arguments: Sequence[str]) -> Workbench:
        settings = self._bench.settings
        changed = settings.model_copy(update={"configure_args": (*settings.configure_args, *arguments)})
        return replace(self._bench, settings=changed)

    def _configured(self, arguments: Sequence[str]) -> Project:
        return self._load(self._with(arguments), self._change, copy_head(self._bench, self._change, "matrix-probe"))


def _left_out(gaps: Sequence[Unreached]) -> int:
    return sum(gap.reason.startswith(NOT_COMPILED) for gap in gaps)
