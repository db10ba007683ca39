"""Run the pipeline on one commit in palm's clone."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from palm.delivery.report.store import PATCH_FILE
from palm.delivery.report.wording import is_withheld
from palm.domain.errors import InputError
from palm.domain.report import Report
from palm.github.clone import Clone
from palm.github.job import Job
from palm.github.packages import install_packages
from palm.github.payloads import PullRequest
from palm.github.results import Results
from palm.pipeline.mishaps import LOG_FILE
from palm.pipeline.shards import SHARD_FILES
from palm.settings import SETTINGS_FILE, Settings, load_settings

Pipeline = Callable[[Path, Settings], Report]
"""Generates tests for the project in a folder, and leaves `tests.patch` in `settings.out`."""


def generate_for_pull(job: Job, pull: PullRequest, pipeline: Pipeline, **choices: Any) -> Results:
    """Tests the head itself and not GitHub's trial merge, whose line numbers are not those of the diff."""
    dismissed = job.conversation(pull.number).dismissals().names
    with job.clone() as clone:
        job.runner.log(f"Fetching pull request {pull.number} at {pull.head.sha}")
        base = clone.merge_base(pull.head.sha, pull.base.ref)
        refs = {"base": base, "merge_target": clone.text("rev-parse", "FETCH_HEAD")}
        return _generate(job, pipeline, clone, pull.head.sha, dismissed, {**refs, **choices})


def generate_for_commit(job: Job, commit: str, pipeline: Pipeline) -> Results:
    """Compares with the first parent, unless the workflow names a base or a scope."""
    settings = job.settings
    with job.clone() as clone:
        clone.fetch(commit, depth=2)
        if settings.base:
            base = clone.merge_base(commit, settings.base)
        elif settings.names_scope:
            base = None
        else:
            base = clone.git.commit(f"{commit}^") or commit
        return _generate(job, pipeline, clone, commit, (), {"base": base})


def prepare_checkout(job: Job, clone: Clone, head: str, fixed: dict[str, Any]) -> tuple[Path, Settings]:
    """The project's folder at that commit, and its settings without the token."""
    clone.check_out(head)
    clone.borrow_submodules(job.variables.workspace)
    own_file = clone.git.attempt("cat-file", "blob", f"{head}:{SETTINGS_FILE}").stdout
    settings = load_settings(fixed, file=own_file, trusted_file=job.trusted_file, warn=job.warn)
    project = (clone.git.root / settings.project_folder).resolve()
    if not (project.is_relative_to(clone.git.root) and project.is_dir()):
        raise InputError(
            f"`{settings.project_folder}` is not a folder of this repository.", "Correct `project_folder`."
        )
    install_packages(settings.packages)
    return project, settings.model_copy(update={"github_token": None})


def _generate(
    job: Job, pipeline: Pipeline, clone: Clone, head: str, dismissed: tuple[str, ...], choices: dict[str, Any]
) -> Results:
    with tempfile.TemporaryDirectory(prefix="palm-") as out:
        fixed = {"out": out, "memory_errors": "withhold" if job.withholds_memory_errors else "show", **choices}
        project, settings = prepare_checkout(job, clone, head, fixed)
        settings = settings.model_copy(update={"dismissed": (*settings.dismissed, *dismissed)})
        report = pipeline(project, settings)
        errors = Path(out) / LOG_FILE
        # The output of a failed step could show what a withheld finding keeps back.
        if errors.exists() and not any(map(is_withheld, report.findings)):
            job.runner.log(f"{LOG_FILE}:\n{errors.read_text('utf-8')}")
        shard_files = {file.name: file.read_bytes() for file in Path(out).glob(SHARD_FILES)}
        return Results(report, (Path(out) / PATCH_FILE).read_bytes() if report.tests else b"", shard_files)
