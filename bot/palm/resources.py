"""Finds the folders that travel with palm but are not Python."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent


def resource_folder(name: Literal["analysis-tools", "prompts"]) -> Path:
    """A wheel carries these inside the package; a clone has them at its root."""
    packaged = _PACKAGE / "data" / name
    return packaged if packaged.is_dir() else _PACKAGE.parents[1] / name
