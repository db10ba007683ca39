"""The stages in their order."""

import time
from pathlib import Path

from palm.analysis import find_scope
from palm.change import copy_base, copy_head
from palm.domain.change import Change
from palm.domain.errors import ProjectError
from palm.domain.project import Project
from palm.domain.report import Report
from palm.gate.coverage_file import read_coverage_file
from palm.pipeline.assembly import full_report
from palm.pipeline.keeping import keep_and_deliver
from palm.pipeline.matrix import MatrixStage
from palm.pipeline.mishaps import Mishaps
from palm.pipeline.proposing import Proposer, model_engine
from palm.pipeline.results import store
from palm.project import load_project
from palm.sandbox import Command
from palm.workbench import Workbench


def run_stages(bench: Workbench, change: Change, out: Path) -> Report:
    mishaps = Mishaps(bench.progress, out)
    # Both can refuse a setting, which should not wait for the build.
    model = model_engine(bench, out)
    if bench.settings.coverage_file:
        read_coverage_file(bench.settings.coverage_file)

    bench.progress.stage("Configuring the project")
    started = time.monotonic()
    root = copy_head(bench, change)
    matrix = MatrixStage(bench, change, root, _load, mishaps)
    head = _load(bench, change, root)
    configure_seconds = time.monotonic() - started
    base = _load_base(bench, change)

    bench.progress.stage("Finding the functions")
    scope = find_scope(bench, change, head, base)

    matrix.build_rows(head, scope)
    if in_another_row := matrix.bench_for_left_out_code(head, base, scope):
        bench = in_another_row
        head, base = _load(bench, change, root), _load_base(bench, change)
        scope = find_scope(bench, change, head, base)

    trials = Proposer(bench, change, head, base, scope, model, mishaps).try_subjects(configure_seconds)
    kept = keep_and_deliver(bench, change, head, trials, mishaps, matrix)

    usage = model.finish() if model else None
    report = store(
        matrix.add_to(full_report(bench, change, head, scope, trials, kept, mishaps, usage)), kept.patch, out
    )
    if model and model.refusal and bench.settings.engine == "model":
        raise model.refusal
    return report


def _load(bench: Workbench, change: Change, root: Path) -> Project:
    if script := bench.settings.setup_command:
        command = Command(
            ["sh", "-c", script],
            root / change.project_folder,
            bench.settings.build_timeout,
            writable=[root],
            network=True,
        )
        done = bench.sandbox.run(command)
        if not done.ok:
            raise ProjectError(
                f"The set-up command {f'ran into its {done.limit} limit' if done.limit else 'failed'}.",
                "It runs in the project's folder, without root or secrets, and can write only in the repository.",
                done.text,
            )
    return load_project(bench, root, change.project_folder)


def _load_base(bench: Workbench, change: Change) -> Project | None:
    if change.base_commit is None:
        return None
    bench.progress.stage("Configuring the base")
    root = copy_base(bench, change)
    if not (root / change.project_folder).is_dir():
        return None
    try:
        return _load(bench, change, root)
    except ProjectError as error:
        bench.progress.warn(f"Behaviour is not compared with the base, which does not build here. {error.cause}")
        return None
