"""The file that describes an index."""

from pathlib import Path

from palm.retrieval.values import Manifest
from palm.workspace import write_atomically


def read_manifest(folder: Path) -> Manifest | None:
    try:
        return Manifest.model_validate_json((folder / "manifest.json").read_bytes())
    except (OSError, ValueError):
        return None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / "manifest.json", manifest.model_dump_json().encode())
