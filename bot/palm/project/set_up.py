"""Run the user's set-up command in a copy of the repository."""

from pathlib import Path

from palm.domain.errors import ProjectError
from palm.sandbox import Command
from palm.workbench import Workbench


def run_setup_command(bench: Workbench, root: Path, folder: str) -> None:
    if script := bench.settings.setup_command:
        command = Command(
            ["sh", "-c", script], root / folder, bench.settings.build_timeout, writable=[root], network=True
        )
        done = bench.sandbox.run(command)
        if not done.ok:
            raise ProjectError(
                f"The set-up command {f'ran into its {done.limit} limit' if done.limit else 'failed'}.",
                "It runs in the project's folder, without root or secrets, and can write only in the repository.",
                done.text,
            )
