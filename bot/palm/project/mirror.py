"""Copies of the project that a build may write in."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from palm.workspace import Workspace, digest, write_atomically
from palm.workspace.files import open_folder, remove_tree


def mirror(workspace: Workspace, source: Path, copy: Path, replacements: Mapping[str, bytes] | None = None) -> None:
    """Only files that differ are written, and what a build added stays, so that the next build is incremental."""
    record = workspace.state / f"mirror-{digest(copy)}.json"
    names = list(_names(source))
    # With equal times, make does not regenerate the files that a project ships ready-made.
    now = time.time_ns()
    for name in names:
        original, path = source / name, copy / name
        if original.is_symlink():
            _link(workspace, path, original.readlink())
            continue
        content = (replacements or {}).get(name, workspace.read(original))
        if content is not None and content != workspace.read(path):
            workspace.write(path, content, original.stat().st_mode & 0o777 | 0o600)
            os.utime(path, ns=(now, now), follow_symlinks=False)
    for name in set(json.loads(record.read_bytes()) if record.exists() else ()).difference(names):
        with open_folder(workspace.scratch_root, (copy / name).parent, create=True, owner=workspace.owner):
            remove_tree(copy / name)
    write_atomically(record, json.dumps(names).encode())


def _names(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git")
        links = (name for name in folders if Path(parent, name).is_symlink())
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in (*sorted(files), *links))


def _link(workspace: Workspace, path: Path, destination: Path) -> None:
    with open_folder(workspace.scratch_root, path.parent, create=True, owner=workspace.owner) as parent:
        if not path.is_symlink() or path.readlink() != destination:
            remove_tree(path)
            os.symlink(destination, path.name, dir_fd=parent)
