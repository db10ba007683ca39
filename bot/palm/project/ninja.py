"""Build the files that a project generates, and nothing else."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from palm.project.failures import failure
from palm.project.runner import BuildRunner
from palm.project.tree import SourceTree
from palm.sandbox import Completed


def run_ninja(
    runner: BuildRunner,
    root: Path,
    build_folder: Path,
    goals: Sequence[str],
    timeout: float | None = None,
    env: Mapping[str, str] | None = None,
) -> Completed:
    """Goes on past errors, so that one broken target does not cost the others."""
    argv: list[str | Path] = [runner.bench.toolchain.tool("ninja"), f"-j{runner.bench.jobs}", "-k0", *goals]
    return runner.run(argv, build_folder, [root, build_folder], env=env, timeout=timeout)


def run_generators(runner: BuildRunner, tree: SourceTree, build_folder: Path, goals: Sequence[str]) -> None:
    """Objects are left to whoever knows which of them a change needs."""
    completed = run_ninja(runner, tree.root, build_folder, goals) if goals else None
    if completed and not completed.ok:
        error = failure("generate its sources", completed)
        if completed.limit or len(goals) == 1:
            raise error
        runner.bench.progress.warn(f"{error.cause} Code that needs them cannot be tested.")
