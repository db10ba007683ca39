"""Show what the manifests of a run hold."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from palm.domain.errors import InputError
from palm.engines.model.engine import FOLDER
from palm.engines.model.manifest import MANIFEST, Entry, read_manifest

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inspect_run(out: Path, wanted: str) -> str:
    """One row for each test. With `wanted`, the matching rows and each one's history."""
    manifests = sorted((out / FOLDER).glob(f"*/*/{MANIFEST}"))
    if not manifests:
        raise InputError(f"{out} holds no run of the model engine.", "Pass the --out folder of such a run.")
    lines = []
    for path in manifests:
        for name, entry in read_manifest(path).tests.items():
            row = _row((path.parent / name).relative_to(out), entry)
            if wanted in row:
                lines += [row, *(_history(entry) if wanted else ())]
    if wanted and not lines:
        raise InputError(f"No test matches {wanted}.", "Leave it out to list them all.")
    # Tests and logs are a model's and a program's words, which must not steer the terminal.
    return _CONTROL.sub("?", "\n".join(lines) or "The model's replies held no test.")


def _row(file: Path, entry: Entry) -> str:
    facts = [
        entry.workflow_status + (f" ({entry.terminal_reason})" if entry.terminal_reason else ""),
        f"compile={entry.compile or '-'} run={entry.run or '-'} rounds={entry.repair_rounds}",
        f"stage={entry.repair_stage}" if entry.repair_stage else "",
        {True: "took its path", False: "left its path", None: ""}[entry.took_path],
    ]
    return "  ".join(filter(None, [file.as_posix(), entry.candidate.id, *facts]))


def _history(entry: Entry) -> Iterator[str]:
    for attempt in entry.attempts:
        fate = "" if attempt.accepted else ", rolled back"
        yield f"\n  Round {attempt.round}, by {attempt.author}{fate}: {attempt.outcome or 'passes'}"
        yield textwrap.indent(attempt.text.rstrip(), "    ")
        if attempt.log:
            yield textwrap.indent(attempt.log.rstrip(), "    | ")
    yield ""
