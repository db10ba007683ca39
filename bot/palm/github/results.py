"""A finished run, and its way from one job to another as a workflow artifact."""

import hashlib
import io
import os
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from palm.delivery.report.store import PATCH_FILE, REPORT_FILE, parse_report, report_files
from palm.domain.errors import InputError
from palm.domain.report import Report
from palm.github.api import Api
from palm.workspace.files import open_folder, open_regular_file, replace_in

ARTIFACT = "palm"
FOLDER = "palm-out"
MAX_BYTES = 32 << 20
_AGAIN = "Generate the tests again."


@dataclass(frozen=True)
class Results:
    """The patch is always the one that the report describes."""

    report: Report
    patch: bytes
    shard_files: dict[str, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.report.tests and hashlib.sha256(self.patch).hexdigest() != self.report.patch_digest:
            raise InputError(f"{PATCH_FILE} is not the patch that {REPORT_FILE} describes.", _AGAIN)

    @property
    def digest(self) -> str:
        return self.report.patch_digest if self.report.tests else ""

    @classmethod
    def read(cls, folder: Path) -> Self:
        def content(name: str) -> bytes:
            file = open_regular_file(folder, folder / name)
            if file is None:
                raise InputError(f"{folder} has no {name}.", "Name the folder that palm wrote.")
            with file:
                return _within_limit(file.read(MAX_BYTES + 1))

        return cls(parse_report(content(REPORT_FILE), REPORT_FILE), content(PATCH_FILE))

    @classmethod
    def download(cls, api: Api, run: int) -> Self | None:
        """None where the run has no artifact any more. A fork may have made it, so nothing in it touches the disk."""
        artifact = api.artifact(run, ARTIFACT)
        if artifact is None or artifact.expired:
            return None
        packed = _within_limit(api.download(artifact, MAX_BYTES))
        try:
            with zipfile.ZipFile(io.BytesIO(packed)) as archive:
                report, patch = _member(archive, REPORT_FILE), _member(archive, PATCH_FILE)
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
            raise InputError(
                f"The artifact `{ARTIFACT}` is not one of palm's.", f"Upload the folder `{FOLDER}` under that name."
            ) from error
        return cls(parse_report(report, REPORT_FILE), patch)

    def export(self, workspace: Path) -> None:
        """Leaves files that the workspace's owner can remove, and follows no link that a pull request put there."""
        owner = workspace.stat().st_uid if os.geteuid() == 0 else None
        with open_folder(workspace, workspace / FOLDER, create=True, owner=owner) as folder:
            for name, content in {**self.shard_files, PATCH_FILE: self.patch, **report_files(self.report)}.items():
                replace_in(folder, name, content, 0o644, owner)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # The other methods unpack without a bound, however little is asked for.
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(name)
    with archive.open(name) as file:
        return _within_limit(file.read(MAX_BYTES + 1))


def _within_limit(content: bytes | None) -> bytes:
    if content is None or len(content) > MAX_BYTES:
        raise InputError(f"The results are larger than {MAX_BYTES >> 20} MB.", "Narrow the scope with `exclude`.")
    return content
