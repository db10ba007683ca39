"""Write rows out."""

import json
from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len

from palm.domain.errors import InputError
from palm.matrix.model import INVALID_MARK, Model, Row

GITHUB_JOB_LIMIT = 256


def spell(model: Model, rows: Sequence[Row], *, marked: bool = False) -> list[dict[str, str]]:
    """Aliases take turns. `marked` puts PICT's mark before an invalid value."""
    uses: Counter[tuple[int, int]] = Counter()

    def text(column: int, value: int) -> str:
        choice = model.parameters[column].choices[value]
        name = choice.names[uses[column, value] % len(choice.names)]
        uses[column, value] += 1
        return INVALID_MARK + name if marked and choice.invalid else name

    return [{model.parameters[key].name: text(key, value) for key, value in enumerate(row)} for row in rows]


def write_rows(model: Model, rows: Sequence[Row], form: str) -> str:
    if form == "json":
        return json.dumps(spell(model, rows), indent=2, ensure_ascii=False)
    if form == "github":
        if len(rows) > GITHUB_JOB_LIMIT:
            cause = f"This matrix has {len(rows)} rows, and GitHub Actions runs at most {GITHUB_JOB_LIMIT} jobs in one."
            raise InputError(cause, "Lower the strength, or split the output of --format json over several jobs.")
        # One line, so that it can be appended to GITHUB_OUTPUT.
        return json.dumps({"include": spell(model, rows)})
    lines = [[parameter.name for parameter in model.parameters]]
    lines += (list(row.values()) for row in spell(model, rows, marked=True))
    return "\n".join(map("\t".join, lines)) if form == "tsv" else markdown_table(lines)


def markdown_table(lines: Sequence[Sequence[str]]) -> str:
    """Aligned, so that it reads in a terminal too. The first line is the header."""
    escaped = [[text.replace("|", "\\|") for text in line] for line in lines]
    widths = [max(3, *map(cell_len, column)) for column in zip(*escaped, strict=True)]
    escaped.insert(1, ["-" * width for width in widths])
    padded = (
        [text + " " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)] for line in escaped
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in padded)
