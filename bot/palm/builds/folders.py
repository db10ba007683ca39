"""Where builds put their files."""

import itertools
import threading
from functools import cache
from pathlib import Path

from palm.workspace import Workspace

_numbers = itertools.count(1)
_lock = threading.Lock()


def folder_path(workspace: Workspace, name: str) -> Path:
    return _top(workspace) / name


def empty_folder(workspace: Workspace, name: str) -> Path:
    return workspace.scratch(f"{_top(workspace).name}/{name}", empty=True)


def new_folder(workspace: Workspace, kind: str) -> Path:
    return empty_folder(workspace, f"{kind}-{next(_numbers)}")


def _top(workspace: Workspace) -> Path:
    with _lock:
        return _emptied_once(workspace)


@cache
def _emptied_once(workspace: Workspace) -> Path:
    """Whatever an earlier run made that is worth keeping lies in the cache."""
    return workspace.scratch("variants", empty=True)
