"""Private copies of the head and the base, brought up to date in place so that builds stay incremental."""

import io
import os
import stat
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from palm.change.diff import as_on_disk, differences
from palm.change.git import Git, open_repository
from palm.change.listing import SUBMODULE_MODE, open_submodule, project_files
from palm.domain.change import Change
from palm.domain.errors import InputError
from palm.settings import Settings
from palm.workbench import Workbench
from palm.workspace import Workspace, digest, remove_tree
from palm.workspace.files import open_folder, open_regular_file


@dataclass(frozen=True)
class _Entry:
    """A link's content is its target."""

    content: bytes
    mode: int


def copy_head(bench: Workbench, change: Change, name: str = "head") -> Path:
    """The checkout as it is on disk, without `.git`, ignored files and anything that an earlier run left."""
    return _synchronise(bench, change, name, {})


def copy_base(bench: Workbench, change: Change, name: str = "base") -> Path:
    """The head with the change undone, so that what both share needs no old objects, filters or submodule history."""
    if change.base_commit is None:
        raise ValueError("this change has no base")
    undone = _base_entries(open_repository(change.repository), change.base_commit, bench.settings)
    return _synchronise(bench, change, name, undone)


def fingerprints(change: Change, settings: Settings) -> dict[str, str]:
    """A digest of each file that a copy of the head has, by its path."""
    root = change.repository
    entries = (
        (path, _read_entry(root, path)) for path in project_files(open_repository(root), settings, lambda _: None)
    )
    return {
        path.relative_to(root).as_posix(): digest(entry.content, stat.S_IFMT(entry.mode), entry.mode & stat.S_IXUSR)
        for path, entry in entries
        if entry
    }


def _base_entries(git: Git, commit: str, settings: Settings) -> dict[Path, _Entry | None]:
    with as_on_disk(git, settings) as view:
        changed = differences(view, commit)
    entries: dict[Path, _Entry | None] = {git.root / one.head_path: None for one in changed if one.head_path}
    files = [one for one in changed if one.base_path and one.base_mode != SUBMODULE_MODE]
    blobs = io.BytesIO(
        git.output("cat-file", "--batch", stdin="".join(f"{one.base_object}\n" for one in files).encode())
    )
    for one in files:
        size = blobs.readline().split()[-1]
        if not size.isdigit():
            raise InputError(f"This clone lacks the base's {one.base_path}.", "Fetch the base without a filter.")
        entries[git.root / str(one.base_path)] = _Entry(blobs.read(int(size) + 1)[:-1], int(one.base_mode, 8))
    for one in changed:
        submodule = open_submodule(git, one.base_path) if one.base_path and one.base_mode == SUBMODULE_MODE else None
        if submodule and submodule.commit(one.base_object):
            entries |= _base_entries(submodule, one.base_object, settings)
    return entries


def _synchronise(bench: Workbench, change: Change, name: str, replaced: Mapping[Path, _Entry | None]) -> Path:
    root, copy = change.repository, bench.workspace.scratch(name)
    listed = project_files(open_repository(root), bench.settings, bench.progress.warn)
    kept: set[Path] = set()
    links: list[Path] = []
    # One time for all, or make would take `configure` for older than `configure.ac`.
    now = time.time_ns()
    for source in sorted({*listed, *replaced}):
        entry = replaced[source] if source in replaced else _read_entry(root, source)
        if entry is not None:
            target = copy / source.relative_to(root)
            _place(bench.workspace, target, entry, now)
            kept.update((target, *target.parents))
            links += [target] if stat.S_ISLNK(entry.mode) else []
    _remove_others(copy, kept)
    for link in [link for link in links if not Path(os.path.realpath(link)).is_relative_to(copy)]:
        link.unlink()
        bench.progress.warn(f"{link.relative_to(copy)} is a link that leads out of the checkout, and is left out.")
    return copy


def _read_entry(root: Path, path: Path) -> _Entry | None:
    try:
        with open_folder(root, path.parent) as folder:
            return _Entry(os.fsencode(os.readlink(path.name, dir_fd=folder)), stat.S_IFLNK)
    except OSError:
        file = open_regular_file(root, path)
    if file is None:
        return None
    with file:
        return _Entry(file.read(), os.fstat(file.fileno()).st_mode)


def _place(workspace: Workspace, target: Path, entry: _Entry, now: int) -> None:
    is_link = stat.S_ISLNK(entry.mode)
    permissions = 0o755 if entry.mode & stat.S_IXUSR else 0o644
    if not is_link and workspace.read(target, len(entry.content)) == entry.content:
        if stat.S_IMODE(target.stat().st_mode) != permissions:
            target.chmod(permissions)
        return
    with open_folder(workspace.scratch_root, target.parent, create=True, owner=workspace.owner):
        remove_tree(target)
    if is_link:
        target.symlink_to(os.fsdecode(entry.content))
    else:
        os.utime(workspace.write(target, entry.content, permissions), ns=(now, now))


def _remove_others(folder: Path, kept: set[Path]) -> None:
    for path in folder.iterdir():
        if path not in kept:
            remove_tree(path)
        elif path.is_dir() and not path.is_symlink():
            _remove_others(path, kept)
