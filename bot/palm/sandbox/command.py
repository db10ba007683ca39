"""What to run, and how it ended."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import psutil

Limit = Literal["time", "memory", "output", "processes"]
MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Command:
    """A command can write only under `writable`, and in a temporary folder of its own that HOME and TMPDIR name."""

    argv: Sequence[str | Path]
    cwd: Path
    timeout: float
    env: Mapping[str, str] = field(default_factory=dict)
    writable: Sequence[Path] = ()
    stdin: bytes = b""
    network: bool = False
    memory_mb: int = psutil.virtual_memory().total * 3 // 4 // MEGABYTE
    """Resident, summed over all its processes."""
    output_mb: int = 256
    file_mb: int = 4096
    processes: int = 512
    readable: Sequence[Path] = ()
    """Beyond the system's folders, the toolchain, the scratch folders, the cache and `cwd`."""
    own_python: bool = False
    """Lets it read palm's Python installation, for tools that come with palm: `[sys.executable, "-I", "-m", ...]`."""


@dataclass(frozen=True)
class Completed:
    """`status` is the exit code, or minus the signal that ended the process; 127 if it could not start."""

    status: int
    stdout: bytes
    stderr: bytes
    limit: Limit | None = None

    @property
    def ok(self) -> bool:
        return self.status == 0 and self.limit is None

    @property
    def text(self) -> str:
        """Both streams, for a log."""
        return (self.stdout + self.stderr).decode(errors="replace")
