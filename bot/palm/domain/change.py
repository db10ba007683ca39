"""What differs between the base and the head. Paths are POSIX paths from the repository's root."""

from pathlib import Path

from palm.domain.value import Value


class Hunk(Value):
    """A run of changed lines, without context. With a count of 0, the start is the line before the gap."""

    base_start: int
    base_count: int
    head_start: int
    head_count: int


class FileChange(Value):
    """A missing path means that the file was added or deleted; two different paths, that it was renamed."""

    base_path: str | None
    head_path: str | None
    hunks: tuple[Hunk, ...] = ()


class Change(Value):
    """`base_commit` is None when the user names the scope and there is nothing to compare with."""

    repository: Path
    project_folder: str
    head_commit: str
    base_commit: str | None
    target_commit: str | None = None
    """The base branch's newest commit, where that is not the merge base."""
    has_uncommitted_edits: bool = False
    files: tuple[FileChange, ...] = ()
