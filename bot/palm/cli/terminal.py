"""Progress and errors on the standard error stream."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.status import Status
from rich.text import Text

from palm.domain.errors import PalmError
from palm.workbench import Progress

LOG_LINES = 30
LOG_CHARACTERS = 6000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# A CI runner obeys these where they appear in a step's output.
_RUNNER_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[)", re.MULTILINE)


def inert(text: str) -> str:
    """Text from the project, made unable to steer a terminal or a CI runner."""
    return _RUNNER_COMMAND.sub(r"\g<0> ", _CONTROL.sub("", text))


def error_console() -> Console:
    return Console(stderr=True, highlight=False, soft_wrap=True)


def show_error(error: PalmError) -> None:
    console = error_console()
    if log := "\n".join(error.log.strip()[-LOG_CHARACTERS:].splitlines()[-LOG_LINES:]):
        console.print(Text(inert(log), "dim"))
    console.print(Text.assemble(("error: ", "bold red"), inert(f"{error.cause} {error.next_step}")))


class TerminalProgress(Progress):
    """A spinner on a terminal, and a line for each stage in a log."""

    def __init__(self, console: Console, status: Status | None = None) -> None:
        super().__init__()
        self._console = console
        self._status = status

    def show_stage(self, text: str) -> None:
        if self._status is None:
            self._console.print(Text(inert(text)))
        else:
            self._status.update(Text(inert(text)))

    def show_warning(self, text: str) -> None:
        self._console.print(Text.assemble(("warning: ", "yellow"), inert(text)))


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    console = error_console()
    if console.is_terminal:
        with console.status("Starting") as status:
            yield TerminalProgress(console, status)
    else:
        yield TerminalProgress(console)
