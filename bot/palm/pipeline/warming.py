"""Compiles ahead what a later run on this checkout would have to, whatever that run's change is."""

from dataclasses import replace

from palm.builds import Builder
from palm.delivery import build_project_alone
from palm.domain.change import Change
from palm.domain.errors import OutOfTime
from palm.domain.project import Project
from palm.engines.search.harness import search_variant
from palm.execution.variants import PROJECT_SANITIZED, SCREEN
from palm.gate.baseline import suite_flags
from palm.project import ExistingSuite
from palm.project.runner import BuildRunner
from palm.workbench import Deadline, Workbench


def warm_caches(bench: Workbench, change: Change, head: Project) -> None:
    """What every run needs comes first. The next call goes on where the budget ended this one."""
    bench.progress.stage("Filling the caches for later runs")
    bench = replace(bench, deadline=Deadline(bench.settings.warm_budget, has_grace=False))
    builder = Builder(bench, head)
    units = [unit for unit in head.units if not head.target(unit.target).is_test]
    try:
        builder.compile_ahead(units, builder.plain)
        if BuildRunner(bench).which("ccache"):
            build_project_alone(bench, change, head)
            if not (bench.settings.ignore_existing_tests or bench.settings.coverage_file):
                ExistingSuite(bench, head).build(suite_flags(head), {})
        for variant in (search_variant(bench), SCREEN, PROJECT_SANITIZED):
            builder.compile_ahead(units, variant)
    except OutOfTime:
        bench.progress.stage("The budget `warm_budget` ended this early")
