"""What the benchmarks of speed share: a stopwatch, and throwaway repositories."""

import resource
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from palm.sandbox import run_trusted
from palm.settings import Settings
from palm.workspace import checkout_folder, remove_tree


@dataclass
class Spent:
    """In seconds. `cpu` counts this process and its children, so other work on the machine changes it little."""

    wall: float = 0
    cpu: float = 0

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(self.wall + other.wall, self.cpu + other.cpu)

    def __sub__(self, other: "Spent") -> "Spent":
        return Spent(self.wall - other.wall, self.cpu - other.cpu)

    def __str__(self) -> str:
        return f"{self.wall:.1f} s wall, {self.cpu:.1f} s CPU"

    def over(self, other: "Spent") -> str:
        return f"{self.wall / other.wall:.3g} by wall time, {self.cpu / other.cpu:.3g} by CPU time"

    @contextmanager
    def counting(self) -> Iterator["Spent"]:
        start = _now()
        try:
            yield self
        finally:
            passed = _now() - start
            self.wall += passed.wall
            self.cpu += passed.cpu


def _now() -> Spent:
    used = (resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return Spent(time.monotonic(), sum(each.ru_utime + each.ru_stime for each in used))


def run(argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str | None] | None = None) -> None:
    completed = run_trusted(argv, cwd, 3600, env=env)
    if not completed.ok:
        raise SystemExit(f"{' '.join(map(str, argv))} failed:\n{completed.text}")


@contextmanager
def new_checkout() -> Iterator[Path]:
    """An empty folder that palm has never worked on. palm's work on it is removed with it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve() / "checkout"
        folder.mkdir()
        try:
            yield folder
        finally:
            remove_tree(checkout_folder(Settings().cache_dir, folder))


def commit(folder: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    identity = ("-c", "user.name=palm", "-c", "user.email=palm@example.invalid")
    for arguments in (("init",), ("add", "."), (*identity, "commit", "-m", "Change")):
        run(["git", *arguments], folder)
