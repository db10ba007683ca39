"""Compares the checkout, as it is on disk, with the merge base."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from palm.change.base import default_branch, merge_base, tip_of
from palm.change.git import Git, open_repository
from palm.change.listing import SUBMODULE_MODE, untracked_files
from palm.domain.change import Change, FileChange, Hunk
from palm.domain.errors import InputError
from palm.settings import Settings

# Plumbing, so that the user's diff settings do not change the output.
_DIFF = ("diff-index", "--find-renames", "--ignore-submodules=dirty")
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_NAMES = re.compile(rb"^--- (.+?)\t?\n\+\+\+ (.+?)\t?$", re.MULTILINE)
_Paths = tuple[str | None, str | None]


@dataclass(frozen=True)
class Difference:
    base_path: str | None
    head_path: str | None
    base_mode: str
    head_mode: str
    base_object: str


def find_change(path: Path, settings: Settings) -> Change:
    git = open_repository(path)
    head = git.commit("HEAD")
    if head is None:
        raise InputError(f"{git.root} has no commit yet.", "Commit the project first.")
    if git.output("ls-files", "--unmerged"):
        raise InputError("The checkout has unresolved merge conflicts.", "Resolve them, or abort the merge.")
    base = None if settings.names_scope and not settings.base else merge_base(git, settings.base)
    target = tip_of(git, settings.merge_target or settings.base or default_branch(git) or "") if base else None
    with as_on_disk(git, settings) as view:
        return Change(
            repository=git.root,
            project_folder=path.resolve().relative_to(git.root).as_posix(),
            head_commit=head,
            base_commit=base,
            target_commit=target if target != base else None,
            has_uncommitted_edits=bool(differences(view, head)),
            files=_changed_files(view, base) if base else (),
        )


@contextmanager
def as_on_disk(git: Git, settings: Settings) -> Iterator[Git]:
    """A git whose diffs include new files, and leave out those that were only touched."""
    new = b"\0".join(map(os.fsencode, untracked_files(git, settings)))
    with git.with_private_index() as view:
        if new:
            view.output(
                "add", "--intent-to-add", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=new
            )
        view.attempt("update-index", "-q", "--ignore-submodules", "--refresh")
        yield view


def differences(view: Git, commit: str) -> list[Difference]:
    fields = iter(view.names(*_DIFF, "--raw", "-z", "--no-abbrev", commit, "--"))
    found = []
    for header in fields:
        base_mode, head_mode, base_object, _, status = header.removeprefix(":").split()
        name = next(fields)
        head_path = next(fields) if status.startswith("R") else None if status == "D" else name
        found.append(Difference(None if status == "A" else name, head_path, base_mode, head_mode, base_object))
    return found


def _changed_files(view: Git, base: str) -> tuple[FileChange, ...]:
    hunks = _hunks_by_paths(view.output(*_DIFF, "--patch", "--unified=0", "--ignore-cr-at-eol", base, "--"))
    return tuple(
        FileChange(
            base_path=one.base_path, head_path=one.head_path, hunks=hunks.get((one.base_path, one.head_path), ())
        )
        for one in differences(view, base)
        if SUBMODULE_MODE not in (one.base_mode, one.head_mode) and _is_unicode(f"{one.base_path}{one.head_path}")
    )


def _hunks_by_paths(patch: bytes) -> dict[_Paths, tuple[Hunk, ...]]:
    # Every line of content has a prefix, so none can pass for one of these headers.
    return {
        (_path_in(names[1]), _path_in(names[2])): tuple(
            Hunk(base_start=int(start), base_count=int(count or 1), head_start=int(to), head_count=int(length or 1))
            for start, count, to, length in _HUNK.findall(section)
        )
        for section in patch.split(b"\ndiff --git ")
        if (names := _NAMES.search(section))
    }


def _path_in(label: bytes) -> str | None:
    if label == b"/dev/null":
        return None
    unquoted = codecs.escape_decode(label[1:-1])[0] if label.startswith(b'"') else label
    return os.fsdecode(unquoted)[len("a/") :]


def _is_unicode(name: str) -> bool:
    """A report cannot name any other file."""
    return not any("\ud800" <= character <= "\udfff" for character in name)
