"""The settings for a run in a terminal."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from palm.change.base import default_branch
from palm.change.git import open_repository
from palm.settings import SETTINGS_FILE, Settings, load_settings
from palm.settings.file import MAX_BYTES
from palm.workspace.files import open_regular_file


def settings_for(path: Path, flags: Mapping[str, Any], warn: Callable[[str], None] = lambda _: None) -> Settings:
    """The checkout may be a stranger's pull request, so endpoints and budgets come from the default branch."""
    git = open_repository(path)
    content = None
    if file := open_regular_file(git.root, git.root / SETTINGS_FILE):
        with file:
            content = file.read(MAX_BYTES + 1)
    elif (git.root / SETTINGS_FILE).exists():
        warn(f"{SETTINGS_FILE} is ignored, because it is not a regular file of the checkout.")
    branch = default_branch(git)
    trusted = git.attempt("cat-file", "blob", f"{branch}:{SETTINGS_FILE}").stdout if branch else None
    return load_settings(flags, file=content, trusted_file=trusted, warn=warn)
