"""Runs palm's own commands, which execute nothing of the project's: git, and building palm's tools."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from palm.sandbox.command import Completed


def run_trusted(
    argv: Sequence[str | Path],
    cwd: Path | None = None,
    timeout: float = 300,
    *,
    env: Mapping[str, str | None] | None = None,
    stdin: bytes = b"",
) -> Completed:
    """`env` is laid over palm's own environment, and None removes a variable."""
    merged = {name: value for name, value in {**os.environ, **(env or {})}.items() if value is not None}
    try:
        done = subprocess.run(argv, cwd=cwd, env=merged, input=stdin, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired as expired:
        return Completed(-9, expired.stdout or b"", expired.stderr or b"", "time")
    except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
        return Completed(127, b"", str(error).encode(errors="replace"))
    return Completed(done.returncode, done.stdout, done.stderr)
