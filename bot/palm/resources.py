"""Finds the folders that travel with palm but are not Python."""

import os
from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def resource_folder(name: Literal["analysis-tools", "prompts"]) -> Path:
    """A wheel carries these inside the package; a clone has them at its root."""
    packaged = _PACKAGE / "data" / name
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / name


def own_files() -> list[Path]:
    """Everything that palm consists of."""
    folders = (_PACKAGE, resource_folder("analysis-tools"), resource_folder("prompts"))
    found = (Path(parent, name) for folder in folders for parent, _, names in os.walk(folder) for name in names)
    return sorted({path for path in found if path.parent.name != "__pycache__"}, key=str)
