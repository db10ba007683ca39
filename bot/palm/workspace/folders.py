"""One work folder for each checkout, used by one run at a time."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from palm.domain.errors import MachineError
from palm.workspace.cache import Cache, digest
from palm.workspace.files import is_open_to_others, open_folder, open_regular_file, remove_tree, replace_in

FORMAT_VERSION = 1
KEEP_SECONDS = 14 * 24 * 3600
MAX_READ_BYTES = 1 << 30
_CACHE = "cache"
# Neither Debian nor systemd hands these out, and they fit in a rootless container's map.
_SANDBOX_USERS = range(60578, 61184)


class Workspace:
    """`owner` is the user that project code runs as, or None where palm is not root and cannot change user."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.owner = _SANDBOX_USERS[int(digest(root), 16) % len(_SANDBOX_USERS)] if os.geteuid() == 0 else None
        self.scratch_root = root / "scratch"
        self.scratch_root.mkdir(parents=True, exist_ok=True)
        self.cache = Cache(root / _CACHE)
        self.cache.folder.mkdir(exist_ok=True)
        self.state = root / "state"
        self.state.mkdir(mode=0o700, exist_ok=True)
        if self.owner is None:
            root.chmod(0o700)
        else:
            os.chown(root, 0, self.owner)
            root.chmod(0o750)

    def scratch(self, name: str, *, empty: bool = False) -> Path:
        """A folder that sandboxed processes can own, at the same path in every run. The name may have slashes."""
        folder = self.scratch_root / name
        if empty:
            with open_folder(self.scratch_root, folder.parent, create=True, owner=self.owner):
                remove_tree(folder)
        with open_folder(self.scratch_root, folder, create=True, owner=self.owner):
            return folder

    def read(self, path: Path, limit: int = MAX_READ_BYTES) -> bytes | None:
        """The content of a regular file of at most `limit` bytes, reached through no link; otherwise None."""
        file = open_regular_file(Path(path.anchor), Path(os.path.normpath(path)))
        if file is None:
            return None
        with file:
            size = os.fstat(file.fileno()).st_size
            return file.read(size) if size <= limit else None

    def write(self, path: Path, content: bytes, mode: int = 0o644) -> Path:
        """Writes a file in a scratch folder through no link, making its folders, for the sandbox to own."""
        with open_folder(self.scratch_root, path.parent, create=True, owner=self.owner) as folder:
            replace_in(folder, path.name, content, mode, self.owner)
        return path

    def hand_over(self, folder: Path) -> None:
        """Gives the sandbox everything that palm itself put in a scratch folder."""
        if self.owner is None:
            return
        with open_folder(self.scratch_root, folder, owner=self.owner) as top:
            for _, folders, files, parent in os.fwalk(dir_fd=top):
                for name in (*folders, *files):
                    os.chown(name, self.owner, self.owner, dir_fd=parent, follow_symlinks=False)


def checkout_folder(cache_dir: Path, checkout: Path) -> Path:
    return cache_dir / "work" / digest(FORMAT_VERSION, checkout.resolve())[:12]


def checkout_cache(cache_dir: Path, checkout: Path) -> Cache:
    """For reading without the lock, which is safe because every entry is written atomically."""
    return Cache(checkout_folder(cache_dir, checkout) / _CACHE)


def results_folder(cache_dir: Path, checkout: Path) -> Path:
    """Where the patch and the reports go unless the user names a folder."""
    return checkout_folder(cache_dir, checkout) / "results"


@contextmanager
def hold_lock(path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """The kernel releases the lock when its holder dies, so a killed run blocks nobody."""
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def open_workspace(cache_dir: Path, checkout: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[Workspace]:
    root = checkout_folder(cache_dir, checkout)
    try:
        root.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MachineError(f"Cannot create {root.parent}: {error.strerror}.", "Choose another --cache-dir.") from error
    if os.geteuid() == 0 and not is_open_to_others(root.parent):
        raise MachineError(
            f"palm runs as root, so project code runs as another user, who cannot enter {cache_dir}.",
            "Choose a --cache-dir that every user can reach, such as /var/cache/palm.",
        )
    with hold_lock(root.with_suffix(".lock"), on_wait):
        workspace = Workspace(root)
        os.utime(root)
        _prune(root.parent)
        yield workspace
        # Only now, since a cache that was restored from an archive may look older than it is.
        workspace.cache.drop_unused(KEEP_SECONDS)


def _prune(work: Path) -> None:
    for folder in work.iterdir():
        with suppress(Timeout, OSError):
            if folder.is_dir() and folder.stat().st_mtime < time.time() - KEEP_SECONDS:
                with FileLock(folder.with_suffix(".lock"), blocking=False):
                    remove_tree(folder)
