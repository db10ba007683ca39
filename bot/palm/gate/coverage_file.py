"""Read the lines that a user's own coverage report shows as run."""

import codecs
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from palm.domain.errors import InputError

LARGEST_FILE = 256 << 20
_NEXT_STEP = "Give --coverage-file an LCOV, Cobertura XML or gcovr JSON report, or leave it out."

_Count = tuple[str, int, bool]


def read_coverage_file(path: Path) -> dict[str, set[int]]:
    """The lines that ran, for every file that the report names, under the report's own spelling of its path."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is larger than {LARGEST_FILE >> 20} MB.", "Filter it to the changed files.")
        content = path.read_bytes().removeprefix(codecs.BOM_UTF8).lstrip()
        files: defaultdict[str, set[int]] = defaultdict(set)
        for name, line, ran in {b"<": _cobertura, b"{": _gcovr}.get(content[:1], _lcov)(content):
            files[name].update([line] if ran else [])
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", _NEXT_STEP) from error
    except (ValueError, LookupError, TypeError, ElementTree.ParseError) as error:
        raise InputError(f"{path} is not a coverage report that palm can read ({error}).", _NEXT_STEP) from error
    if not files:
        raise InputError(f"{path} holds no line coverage.", _NEXT_STEP)
    return files


def entries_for(path: str, names: Collection[str]) -> list[str]:
    """A report comes from another checkout, so one path only has to end in the other. The closest match wins."""
    wanted = PurePosixPath(path).parts
    distances = {}
    for name in names:
        parts = tuple(part for part in PurePosixPath(name.replace("\\", "/")).parts if part != "..")
        shared = min(len(parts), len(wanted))
        if parts[-shared:] == wanted[-shared:]:
            distances[name] = (-shared, len(parts))
    return [name for name, distance in distances.items() if distance == min(distances.values())]


def _lcov(content: bytes) -> Iterator[_Count]:
    name = ""
    for line in content.decode(errors="replace").splitlines():
        key, _, value = line.partition(":")
        if key == "SF":
            name = value
        elif key == "DA":
            number, count, *_checksum = value.split(",")
            yield name, int(number), float(count) > 0


def _cobertura(content: bytes) -> Iterator[_Count]:
    for file in ElementTree.fromstring(content).iter("class"):
        for line in file.iter("line"):
            yield file.attrib["filename"], int(line.attrib["number"]), float(line.attrib["hits"]) > 0


def _gcovr(content: bytes) -> Iterator[_Count]:
    for file in json.loads(content)["files"]:
        for line in file["lines"]:
            yield str(file["file"]), int(line["line_number"]), line["count"] > 0
