"""Read rows that were written by hand or by another tool."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass

from palm.domain.errors import InputError
from palm.matrix.model import Cells, Model, find_parameter

_DELIMITERS = "\t|,;"
_RULER = re.compile(r"[\s|:]*-{3}[-\s|:]*|```\w*")


@dataclass(frozen=True)
class WrittenRow:
    values: Mapping[str, str]
    place: str


@dataclass(frozen=True)
class ResolvedRow:
    """`unknown` has a clause for each value that the model lacks."""

    cells: Cells
    place: str
    unknown: tuple[str, ...]


def resolve(model: Model, row: WrittenRow) -> ResolvedRow:
    """Columns that the model does not know, such as a row number, are passed over."""
    cells, unknown = {}, []
    for name, text in row.values.items():
        column = find_parameter(model.parameters, name)
        if column is None:
            continue
        if (value := model.parameters[column].find(text)) is not None:
            cells[column] = value
        elif text:
            unknown.append(f"{model.parameters[column].name} has no value {text}")
    return ResolvedRow(cells, row.place, tuple(unknown))


def read_delimited(text: str, source: str, model: Model) -> list[WrittenRow]:
    """Tab-, comma- or semicolon-separated, or Markdown. The header is the line that names the most parameters."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip(_DELIMITERS + " ")]
    known = {parameter.name.casefold() for parameter in model.parameters}
    trials = [(index, delimiter) for index in range(min(len(lines), 10)) for delimiter in _DELIMITERS]
    scores = [len(known.intersection(map(str.casefold, _split(lines[at][1], mark)))) for at, mark in trials]
    if not any(scores):
        example = ", ".join(parameter.name for parameter in model.parameters[:3])
        raise InputError(f"{source} has no header line.", f"Start it with the names of the parameters: {example}.")
    start, delimiter = trials[scores.index(max(scores))]
    header = _split(lines[start][1], delimiter)
    rows: list[WrittenRow] = []
    for number, line in lines[start + 1 :]:
        if _RULER.fullmatch(line) or (line.startswith("#") and delimiter not in line):
            continue
        fields = _split(line, delimiter)
        place = f"{source}, line {number} (row {len(rows) + 1})"
        if any(fields[len(header) :]):
            raise InputError(f"{place}: this has more fields than the header.", "Give each column a name.")
        rows.append(WrittenRow(dict(zip(header, fields, strict=False)), place))
    return rows


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return [field.strip().replace("\\|", "|") for field in re.split(r"(?<!\\)\|", line)]
    # PICT quotes nothing, so a quote is part of a value unless a spreadsheet has quoted every field.
    is_pict = delimiter == "\t" and not (line.startswith('"') and line.endswith('"'))
    if is_pict or len(line) > csv.field_size_limit():
        return [field.strip() for field in line.split(delimiter)]
    return [field.strip() for field in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
