"""What every run reports and stores, even one with nothing to test."""

import hashlib
from pathlib import Path

from palm.delivery.report import write_reports
from palm.delivery.report.store import PATCH_FILE
from palm.domain.change import Change
from palm.domain.report import Report
from palm.settings import Settings
from palm.workbench import Progress
from palm.workspace import write_atomically


def empty_report(change: Change, settings: Settings, progress: Progress) -> Report:
    return Report(
        head_commit=change.head_commit,
        base_commit=change.base_commit,
        has_uncommitted_edits=change.has_uncommitted_edits,
        seed=settings.seed,
        warnings=tuple(progress.warnings),
    )


def store(report: Report, patch: bytes, out: Path) -> Report:
    """The report is written last and names its patch by digest, so a run killed in between cannot be misread."""
    sealed = report.model_copy(update={"patch_digest": hashlib.sha256(patch).hexdigest()})
    write_atomically(out / PATCH_FILE, patch)
    write_reports(sealed, out)
    return sealed
