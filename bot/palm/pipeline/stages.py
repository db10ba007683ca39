"""The stages in their order."""

import time
from collections.abc import Sequence
from pathlib import Path

from palm.analysis import Scope, find_scope
from palm.change import copy_base, copy_head
from palm.domain.change import Change
from palm.domain.errors import ProjectError
from palm.domain.project import Project
from palm.domain.report import Report
from palm.domain.work import Shard, Work
from palm.gate.coverage_file import read_coverage_file
from palm.pipeline.assembly import full_report, work_to_merge
from palm.pipeline.dividing import shards_of
from palm.pipeline.keeping import Keeper
from palm.pipeline.matrix import MatrixStage
from palm.pipeline.memory import Memory
from palm.pipeline.mishaps import Mishaps
from palm.pipeline.proposing import Proposer, model_engine
from palm.pipeline.results import Finished, leave
from palm.pipeline.shards import join, missing_shards, scope_digest
from palm.pipeline.warming import warm_caches
from palm.project import load_project
from palm.project.set_up import run_setup_command
from palm.toolchain.analysis_tools import NEEDED_BY_EVERY_RUN
from palm.workbench import Workbench


def run_stages(bench: Workbench, change: Change, out: Path, memory: Memory, shards: Sequence[Shard]) -> Report:
    """With `shards`, their work takes the place of the engines and the gate."""
    mishaps = Mishaps(bench.progress, out)
    # Both can refuse a setting, which should not wait for the build.
    model = None if shards else model_engine(bench, out)
    if bench.settings.coverage_file:
        read_coverage_file(bench.settings.coverage_file)

    bench.progress.stage("Configuring the project")
    started = time.monotonic()
    root = copy_head(bench, change)
    matrix = MatrixStage(bench, change, root, _load, mishaps)
    head = _load(bench, change, root)
    configure_seconds = time.monotonic() - started
    base = _load_base(bench, change, mishaps)

    bench.progress.stage("Finding the functions")
    scope = find_scope(bench, change, head, base)

    matrix.build_rows(head, scope)
    if in_another_row := matrix.bench_for_left_out_code(head, base, scope):
        bench = in_another_row
        head, base = _load(bench, change, root), _load_base(bench, change, mishaps)
        scope = find_scope(bench, change, head, base)

    functions = scope.functions
    if shards:
        work, replace = _take_over(bench, join(shards, functions), mishaps), None
    else:
        if shard := bench.settings.shard_of:
            own = set(shards_of(functions, shard[1])[shard[0] - 1])
            functions = tuple(function for function in functions if function in own)
        memory.depends_on(_machine_files(bench, head, scope))
        proposer = Proposer(bench, change, head, base, scope, model, mishaps, memory)
        parts, replace = proposer.work_on(functions, configure_seconds), proposer.replace
        work = Work(parts=tuple(parts), model=model.finish() if model else None)
    kept = Keeper(bench, change, head, scope.subjects, mishaps, matrix).keep(work.parts, replace)

    report = matrix.add_to(full_report(bench, change, head, functions, scope.unreached, kept, mishaps, work.model))
    finished = Finished(
        report=report.model_copy(update={"missing_shards": missing_shards(shards)}) if shards else report,
        patch=kept.patch,
        errors=mishaps.log,
        scope=scope_digest(scope.functions),
        work=work_to_merge(bench, report, kept, mishaps) if bench.settings.shard else Work(),
    )
    if not (model or shards or mishaps.accidents or mishaps.ran_out_of_time):
        memory.keep(finished, bench.settings.shard, bench.settings.time_budget, change.target_commit)
    report = leave(finished, change, bench.settings, out)
    if bench.settings.warm_budget:
        with mishaps.contained("The caches were not filled"):
            warm_caches(bench, change, head)
    if model and model.refusal and bench.settings.engine == "model":
        raise model.refusal
    return report


def _take_over(bench: Workbench, work: Work, mishaps: Mishaps) -> Work:
    for warning in work.warnings:
        bench.progress.warn(warning)
    mishaps.unreached += work.unreached
    mishaps.ran_out_of_time |= work.ran_out_of_time
    return work


def _machine_files(bench: Workbench, head: Project, scope: Scope) -> list[Path]:
    links = (Path(link) for target in head.targets for link in target.external_links if link.startswith("/"))
    tools = (head.compilers.c, head.compilers.cxx, bench.toolchain.analysis_tool(NEEDED_BY_EVERY_RUN))
    return [*tools, *links, *scope.scanner.files_read]


def _load(bench: Workbench, change: Change, root: Path) -> Project:
    run_setup_command(bench, root, change.project_folder)
    return load_project(bench, root, change.project_folder)


def _load_base(bench: Workbench, change: Change, mishaps: Mishaps) -> Project | None:
    if change.base_commit is None:
        return None
    bench.progress.stage("Configuring the base")
    root = copy_base(bench, change)
    if not (root / change.project_folder).is_dir():
        return None
    try:
        return _load(bench, change, root)
    except ProjectError as error:
        mishaps.accidents += 1
        bench.progress.warn(f"Behaviour is not compared with the base, which does not build here. {error.cause}")
        return None
