"""What every run reports and stores, even one with nothing to test."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from palm.delivery.report import write_reports
from palm.delivery.report.store import PATCH_FILE
from palm.domain.change import Change
from palm.domain.report import Report
from palm.domain.value import Value
from palm.domain.work import Shard, Work
from palm.pipeline.mishaps import LOG_FILE
from palm.pipeline.shards import scope_digest, write_shard
from palm.project.compilers import describe_machine
from palm.settings import Settings
from palm.workbench import Progress
from palm.workspace import write_atomically


class Finished(Value):
    """All that a run leaves. `scope` and `work` are for a shard's file."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    report: Report
    patch: bytes = b""
    errors: bytes = b""
    scope: str = scope_digest([])
    work: Work = Work()


def empty_report(change: Change, settings: Settings, progress: Progress) -> Report:
    return Report(
        **_commits(change),
        seed=settings.seed,
        findings_only=settings.findings_only,
        machine=describe_machine(),
        warnings=tuple(progress.warnings),
    )


def leave(finished: Finished, change: Change, settings: Settings, out: Path) -> Report:
    """`finished` may come from another commit with the same files."""
    if finished.errors:
        write_atomically(out / LOG_FILE, finished.errors)
    else:
        (out / LOG_FILE).unlink(missing_ok=True)
    if settings.shard_of:
        index, count = settings.shard_of
        commits = {"head_commit": change.head_commit, "base_commit": change.base_commit}
        write_shard(Shard(index=index, count=count, scope=finished.scope, work=finished.work, **commits), out)
    return store(finished.report.model_copy(update=_commits(change)), finished.patch, out)


def store(report: Report, patch: bytes, out: Path) -> Report:
    """The report is written last and names its patch by digest, so a run killed in between cannot be misread."""
    sealed = report.model_copy(update={"patch_digest": hashlib.sha256(patch).hexdigest()})
    write_atomically(out / PATCH_FILE, patch)
    write_reports(sealed, out)
    return sealed


def _commits(change: Change) -> dict[str, Any]:
    return change.model_dump(include={"head_commit", "base_commit", "has_uncommitted_edits"})
