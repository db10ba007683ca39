"""Scratch folders that last for one step."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from palm.workbench import Workbench
from palm.workspace import remove_tree


@contextmanager
def temporary_folder(bench: Workbench) -> Iterator[Path]:
    folder = bench.workspace.scratch(f"tmp/gate-{secrets.token_hex(6)}")
    try:
        yield folder
    finally:
        remove_tree(folder)
