"""The main job, from a checkout to a patch and its reports."""

from pathlib import Path, PurePosixPath

from palm.change import find_change
from palm.domain.change import Change
from palm.domain.errors import InputError
from palm.domain.report import Report
from palm.pipeline.memory import Memory
from palm.pipeline.results import Finished, empty_report, leave
from palm.pipeline.shards import read_shards, require_same_commits
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES
from palm.settings import Settings
from palm.workbench import Progress, open_workbench
from palm.workspace import checkout_cache, results_folder

# Fragments and templates of headers reach a function through an #include.
_CODE_SUFFIXES = SOURCE_SUFFIXES | HEADER_SUFFIXES | {".inc", ".def", ".in", ".cmake_in", ".cppm", ".ixx"}


def generate(path: Path, settings: Settings, progress: Progress) -> Report:
    """Leaves `tests.patch` and the reports in `settings.out`, or in the checkout's results folder."""
    if settings.shard and settings.shards:
        raise InputError("A run cannot both be a shard and join shards.", "Leave out `shard` where they are joined.")
    shards = read_shards(settings.shards) if settings.shards else []
    if shards and not settings.base:
        settings = settings.model_copy(update={"base": shards[0].base_commit})
    progress.stage("Finding the change")
    change = find_change(path, settings)
    if shards:
        require_same_commits(shards[0], change)
    out = settings.out or results_folder(settings.cache_dir, change.repository)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is not a folder.", "Choose another --out.")
    if not (settings.names_scope or settings.warm_budget or _touches_code(change)):
        return leave(Finished(report=empty_report(change, settings, progress)), change, settings, out)
    memory = Memory(checkout_cache(settings.cache_dir, change.repository), change, settings)
    name = settings.shard, settings.time_budget, change.target_commit
    if not (shards or settings.warm_budget) and (finished := memory.recall(Finished, *name)):
        progress.stage("Reusing the last run, since nothing has changed")
        return leave(finished, change, settings, out)

    # The stages take a while to import, and most pushes to most repositories never need them.
    from palm.pipeline.stages import run_stages
    from palm.toolchain.analysis_tools import NEEDED_BY_EVERY_RUN

    with open_workbench(change.repository, settings, progress, tools=[NEEDED_BY_EVERY_RUN]) as bench:
        out.mkdir(parents=True, exist_ok=True)
        return run_stages(bench, change, out, memory, shards)


def _touches_code(change: Change) -> bool:
    paths = (path for file in change.files for path in (file.base_path, file.head_path) if path)
    return any(PurePosixPath(path).suffix.lower() in _CODE_SUFFIXES for path in paths)
