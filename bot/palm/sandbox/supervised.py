"""Runs a long build of palm's own code: not confined, but ending when palm does."""

from contextlib import closing
from pathlib import Path

from palm.sandbox.command import Command, Completed
from palm.sandbox.launcher_build import build_launcher
from palm.sandbox.process import Session, command_arguments


def run_supervised(command: Command, cache_dir: Path) -> Completed:
    launch = [str(build_launcher(cache_dir)), *command_arguments(command, command.env)]
    with closing(Session(launch, command)) as session:
        return session.communicate()
