"""File operations that survive a kill, and that links planted by project code cannot redirect."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


def write_atomically(path: Path, content: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        replace_in(folder, path.name, content, mode)
    finally:
        os.close(folder)


def replace_in(folder: int, name: str, content: bytes, mode: int, owner: int | None = None) -> None:
    partial = f".partial-{secrets.token_hex(8)}"
    try:
        with os.fdopen(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode, dir_fd=folder), "wb") as file:
            file.write(content)
            os.fchmod(file.fileno(), mode)
            if owner is not None:
                os.fchown(file.fileno(), owner, owner)
        os.replace(partial, name, src_dir_fd=folder, dst_dir_fd=folder)
    except BaseException:
        with suppress(OSError):
            os.unlink(partial, dir_fd=folder)
        raise


@contextmanager
def open_folder(root: Path, folder: Path, *, create: bool = False, owner: int | None = None) -> Iterator[int]:
    """A descriptor of `folder`, reached from `root` through no link. `create` replaces whatever is in the way."""
    parts = folder.relative_to(root).parts
    if ".." in parts:
        raise ValueError(f"{folder} leads out of {root}")
    # An ordinary user may pass folders that they cannot list. Root needs a descriptor that takes a new owner.
    flags = os.O_DIRECTORY | (os.O_PATH if os.geteuid() else os.O_RDONLY)
    descriptor = os.open(root, flags)
    try:
        for part in parts:
            if create:
                _make_folder(descriptor, part)
            inner = os.open(part, flags | os.O_NOFOLLOW, dir_fd=descriptor)
            os.close(descriptor)
            descriptor = inner
            if owner is not None:
                os.fchown(descriptor, owner, owner)
        yield descriptor
    finally:
        os.close(descriptor)


def _make_folder(parent: int, name: str) -> None:
    with suppress(FileNotFoundError, IsADirectoryError):
        if stat.S_ISDIR(os.lstat(name, dir_fd=parent).st_mode):
            return
        os.unlink(name, dir_fd=parent)
    with suppress(FileExistsError):
        os.mkdir(name, dir_fd=parent)


def open_regular_file(root: Path, path: Path) -> BinaryIO | None:
    """None for a missing file, a link, a pipe or a device, and for anything behind a link below `root`."""
    try:
        with open_folder(root, path.parent) as folder:
            descriptor = os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except OSError:
        return None
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        return None
    return os.fdopen(descriptor, "rb")


def remove_tree(path: Path) -> None:
    """Removes a file, a link or a folder, even one whose owner took away their own permissions."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(0o700)
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(path)


def is_open_to_others(path: Path) -> bool:
    """Whether a user who owns nothing on the way can reach this path."""
    real = path.resolve()
    try:
        return all(folder.stat().st_mode & stat.S_IXOTH for folder in (real, *real.parents) if folder.is_dir())
    except OSError:
        return False
