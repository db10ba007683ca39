"""Keeps one subject's failure from ending the run."""

import errno
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from palm.domain.errors import InputError, OutOfTime, PalmError
from palm.domain.function import Function, Unreached
from palm.workbench import Progress
from palm.workspace import write_atomically

LOG_FILE = "errors.log"
_ENDS_THE_RUN = (errno.ENOSPC, errno.EDQUOT)


class Mishaps:
    """Each becomes a warning, a reason beside the functions that it cost, and an entry in `errors.log`."""

    def __init__(self, progress: Progress, out: Path) -> None:
        self.unreached: list[Unreached] = []
        self.ran_out_of_time = False
        self.accidents = 0
        """How many failures might not happen again. Work that met one is not kept for the next run."""
        self._progress = progress
        self._log_file = out / LOG_FILE
        self.log = b""
        self._log_file.unlink(missing_ok=True)

    @contextmanager
    def contained(self, what_failed: str, functions: Iterable[Function] = ()) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except OutOfTime as error:
            self.ran_out_of_time = True
            self.accidents += 1
            self.record(str(error), functions, "")
        except PalmError as error:
            self.accidents += 1
            self.record(f"{what_failed}. {error.cause} {error.next_step}", functions, error.log)
        except Exception as error:
            if isinstance(error, OSError) and error.errno in _ENDS_THE_RUN:
                raise
            self.record_bug(what_failed, functions, traceback.format_exc(), f" ({type(error).__name__})")

    def record_bug(self, what_failed: str, functions: Iterable[Function], log: str, kind: str = "") -> None:
        self.accidents += 1
        self.record(f"{what_failed}, through a bug in palm{kind}. Please report it with {LOG_FILE}.", functions, log)

    def record(self, summary: str, functions: Iterable[Function], log: str) -> None:
        self._progress.warn(summary)
        self.explain(summary, functions)
        self.log += f"{summary}\n{log}\n\n".encode(errors="replace")
        write_atomically(self._log_file, self.log)

    def explain(self, reason: str, functions: Iterable[Function]) -> None:
        self.unreached += (Unreached(function=function.id, reason=reason) for function in functions)

    def out_of_time(self, functions: Iterable[Function]) -> None:
        self.ran_out_of_time = True
        self.explain("the time budget ran out before its turn", functions)
