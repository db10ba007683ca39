"""Merges what the base branch has gained since the merge base into a private copy."""

import os
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from palm.change.git import Git, open_repository
from palm.domain.change import Change
from palm.workbench import Workbench
from palm.workspace.files import open_folder, remove_tree

_ABSENT = "000000"
_FILE_MODES = {_ABSENT, "100644", "100755"}


@dataclass(frozen=True)
class Merge:
    """Paths from the repository's root."""

    changed: tuple[str, ...]
    conflicts: tuple[str, ...]


def merge_target_into(bench: Workbench, change: Change, copy: Path) -> Merge:
    """File by file, because `git merge` would run the drivers that attributes name. Links and submodules stay."""
    git, workspace, now = open_repository(change.repository), bench.workspace, time.time_ns()
    fields = git.names("diff-tree", "-r", "-z", "--no-renames", str(change.base_commit), str(change.target_commit))
    changed, conflicts = [], []
    for header, name in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old, new, _ = header.removeprefix(":").split()
        if not _FILE_MODES.issuperset((old_mode, new_mode)):
            continue
        path = copy / name
        ours, base, theirs = workspace.read(path), _blob(git, old_mode, old), _blob(git, new_mode, new)
        if theirs in (ours, base):
            continue
        merged = theirs if ours == base else _merged(git, ours, base, theirs)
        if merged is None and ours != base:
            conflicts.append(name)
            continue
        changed.append(name)
        with open_folder(workspace.scratch_root, path.parent, create=True, owner=workspace.owner):
            remove_tree(path)
        if merged is not None:
            os.utime(workspace.write(path, merged, int(new_mode, 8) & 0o777), ns=(now, now))
    return Merge(tuple(changed), tuple(conflicts))


def _blob(git: Git, mode: str, name: str) -> bytes | None:
    return None if mode == _ABSENT else git.output("cat-file", "blob", name)


def _merged(git: Git, ours: bytes | None, base: bytes | None, theirs: bytes | None) -> bytes | None:
    """None for a conflict."""
    if ours is None or theirs is None:
        return None
    with tempfile.TemporaryDirectory(prefix="palm-") as folder:
        sides = {Path(folder, "ours"): ours, Path(folder, "base"): base or b"", Path(folder, "theirs"): theirs}
        for path, content in sides.items():
            path.write_bytes(content)
        done = git.attempt("merge-file", "--stdout", *map(str, sides))
    return done.stdout if done.ok else None
