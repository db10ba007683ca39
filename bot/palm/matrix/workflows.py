"""The rows that GitHub Actions makes of a job's matrix, in a workflow or on its own as JSON."""

import math
from itertools import product

from ruamel.yaml.nodes import Node

from palm.domain.errors import InputError
from palm.matrix.goals import MAX_ROWS
from palm.matrix.model import suggest
from palm.matrix.nodes import Document, is_mapping, is_scalar, line_of
from palm.matrix.tables import WrittenRow

Values = dict[str, str]


def read_job_matrix(text: str, source: str, job: str | None) -> list[WrittenRow]:
    """Without `job`, the rows of all jobs together. A plain list of rows is read as an `include` list."""
    document = Document(text, source)
    if not is_mapping(document.root):
        return [_row(document, node) for node in document.items(document.root)]
    top = document.entries(document.root)
    if "jobs" not in top:
        return _expand(document, document.root, source)
    matrices = {}
    for name, node in document.entries(top["jobs"]).items():
        if matrix := document.entries(document.entries(node).get("strategy")).get("matrix"):
            matrices[name] = matrix
    if not matrices:
        raise InputError(f"No job in {source} has a matrix.", "Name the workflow that builds the project.")
    if job is not None and job not in matrices:
        raise InputError(f"{source} has no job {job} with a matrix.", suggest(job, matrices))
    chosen = matrices if job is None else {job: matrices[job]}
    return [row for name, matrix in chosen.items() for row in _expand(document, matrix, f"{source}, job {name}")]


def _expand(document: Document, matrix: Node, place: str) -> list[WrittenRow]:
    keys = document.entries(_literal(document, matrix))
    lists = {name: document.items(_literal(document, node)) for name, node in keys.items()}
    included, excluded = ([_row(document, node) for node in lists.pop(key, [])] for key in ("include", "exclude"))
    if math.prod(map(len, lists.values())) > MAX_ROWS:
        document.fail(matrix, f"this matrix has over {MAX_ROWS:,} rows.", "GitHub runs at most 256.")
    axes = [[_flattened(document, name, node) for node in nodes] for name, nodes in lists.items()]
    crossed = (
        [{name: text for part in parts for name, text in part.items()} for parts in product(*axes)] if axes else []
    )
    originals = [row for row in crossed if not any(gone.values.items() <= row.items() for gone in excluded)]

    extended = [dict(row) for row in originals]
    added = []
    for entry in included:
        # An entry extends every row whose own values it does not contradict, and is a new row if there is none.
        fitting = [n for n, row in enumerate(originals) if all(row.get(k, v) == v for k, v in entry.values.items())]
        for index in fitting:
            extended[index].update(entry.values)
        if not fitting:
            added.append(entry)
    return [*(WrittenRow(row, f"{place} ({', '.join(row.values())})") for row in extended), *added]


def _literal(document: Document, node: Node) -> Node:
    if is_scalar(node) and "${{" in document.text(node):
        document.fail(node, "this matrix is computed when the workflow runs.", "Check the computed JSON, or use --job.")
    return node


def _row(document: Document, node: Node) -> WrittenRow:
    values: Values = {}
    for name, value in document.entries(node).items():
        values |= _flattened(document, name, value)
    return WrittenRow(values, f"{document.source}, line {line_of(node)}")


def _flattened(document: Document, name: str, node: Node) -> Values:
    """`config: {os: linux, compiler: gcc}` gives two values."""
    entries = document.entries(node) if is_mapping(node) else {name: node}
    return {key: document.text(value) for key, value in entries.items() if is_scalar(value)}
