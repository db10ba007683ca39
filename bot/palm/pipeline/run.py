"""The main job, from a checkout to a patch and its reports."""

from pathlib import Path, PurePosixPath

from palm.change import find_change
from palm.domain.change import Change
from palm.domain.errors import InputError
from palm.domain.report import Report
from palm.pipeline.results import empty_report, store
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES
from palm.settings import Settings
from palm.toolchain.analysis_tools import NEEDED_BY_EVERY_RUN
from palm.workbench import Progress, open_workbench
from palm.workspace import results_folder

# Fragments and templates of headers reach a function through an #include.
_CODE_SUFFIXES = SOURCE_SUFFIXES | HEADER_SUFFIXES | {".inc", ".def", ".in", ".cmake_in", ".cppm", ".ixx"}


def generate(path: Path, settings: Settings, progress: Progress) -> Report:
    """Leaves `tests.patch` and the reports in `settings.out`, or in the checkout's results folder."""
    progress.stage("Finding the change")
    change = find_change(path, settings)
    out = settings.out or results_folder(settings.cache_dir, change.repository)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is not a folder.", "Choose another --out.")
    if not settings.names_scope and not _touches_code(change):
        return store(empty_report(change, settings, progress), b"", out)

    # The stages take a while to import, and most pushes to most repositories never need them.
    from palm.pipeline.stages import run_stages

    with open_workbench(change.repository, settings, progress, tools=[NEEDED_BY_EVERY_RUN]) as bench:
        out.mkdir(parents=True, exist_ok=True)
        return run_stages(bench, change, out)


def _touches_code(change: Change) -> bool:
    paths = (path for file in change.files for path in (file.base_path, file.head_path) if path)
    return any(PurePosixPath(path).suffix.lower() in _CODE_SUFFIXES for path in paths)
