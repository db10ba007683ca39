"""Progress and errors on the standard error stream."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.status import Status
from rich.text import Text

from palm.delivery.report.inert import printable
from palm.domain.errors import PalmError
from palm.workbench import Progress

LOG_LINES = 30
LOG_CHARACTERS = 6000


def error_console() -> Console:
    return Console(stderr=True, highlight=False, soft_wrap=True)


def show_error(error: PalmError) -> None:
    console = error_console()
    if log := "\n".join(error.log.strip()[-LOG_CHARACTERS:].splitlines()[-LOG_LINES:]):
        console.print(Text(printable(log), "dim"))
    console.print(Text.assemble(("error: ", "bold red"), printable(f"{error.cause} {error.next_step}")))


class TerminalProgress(Progress):
    """A spinner on a terminal, and a line for each stage in a log."""

    def __init__(self, console: Console, status: Status | None = None) -> None:
        super().__init__()
        self._console = console
        self._status = status

    def show_stage(self, text: str) -> None:
        if self._status is None:
            self._console.print(Text(printable(text)))
        else:
            self._status.update(Text(printable(text)))

    def show_warning(self, text: str) -> None:
        self._console.print(Text.assemble(("warning: ", "yellow"), printable(text)))


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    console = error_console()
    if console.is_terminal:
        with console.status("Starting") as status:
            yield TerminalProgress(console, status)
    else:
        yield TerminalProgress(console)
