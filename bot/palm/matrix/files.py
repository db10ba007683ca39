"""Find and read a matrix's files."""

from dataclasses import replace
from pathlib import Path

from palm.domain.errors import InputError
from palm.matrix.model import Model, Seed
from palm.matrix.pict_file import parse_pict
from palm.matrix.tables import read_delimited, resolve
from palm.matrix.yaml_file import parse_yaml

USUAL_PLACES = (".github/palm-matrix.yml", ".github/palm-matrix.yaml", ".llar/test-matrix.yml")
MAX_FILE_BYTES = 2_000_000


def find_model(folder: Path) -> Path | None:
    return next((folder / name for name in USUAL_PLACES if (folder / name).is_file()), None)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode(file.read(MAX_FILE_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error


def decode(content: bytes, source: str) -> str:
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{source} is larger than {MAX_FILE_BYTES:,} bytes.", "Split it.")
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}, line {line}: this is not UTF-8.", "Save the file as UTF-8.") from error


def is_yaml(name: str) -> bool:
    return name.lower().endswith((".yml", ".yaml", ".json"))


def parse_model(text: str, source: str) -> Model:
    return parse_yaml(text, source) if is_yaml(source) else parse_pict(text, source)


def read_model(path: Path, seed_file: Path | None = None) -> Model:
    model = parse_model(read_text(path), str(path))
    if seed_file is None:
        return model
    # A seed file is often the output for an older model, so what no longer fits is left open.
    rows = [resolve(model, row) for row in read_delimited(read_text(seed_file), str(seed_file), model)]
    warnings = (f"{row.place}: {unknown}, so that cell is left open." for row in rows for unknown in row.unknown)
    seeds = (Seed(row.cells, row.place) for row in rows)
    return replace(model, seeds=(*model.seeds, *seeds), warnings=(*model.warnings, *warnings))
