"""The untouched copy of a project, from which each row gets its own."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from palm.change import Git, open_repository
from palm.change.listing import project_files
from palm.matrix.machine import Machine
from palm.workspace import Workspace


@dataclass(frozen=True)
class Snapshot:
    """`inside` is the project's folder, from `root`."""

    root: Path
    inside: Path


def take_snapshot(machine: Machine, folder: Path) -> Snapshot:
    """In a git checkout, of the whole repository without its ignored files."""
    if shutil.which("git") and Git(folder).line("rev-parse", "--show-toplevel"):
        git = open_repository(folder)
        root, files = git.root, list(dict.fromkeys(project_files(git, machine.settings, machine.progress.warn)))
    else:
        root, files = folder, list(folder.rglob("*"))
    copy = machine.workspace.scratch("matrix/original", empty=True)
    for path in files:
        _copy(machine.workspace, path, copy / path.relative_to(root))
    return Snapshot(copy, folder.relative_to(root))


def _copy(workspace: Workspace, source: Path, target: Path) -> None:
    if source.is_symlink():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(source.readlink())
    elif (content := workspace.read(source)) is not None:
        status = source.stat()
        workspace.write(target, content, 0o755 if status.st_mode & 0o100 else 0o644)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
