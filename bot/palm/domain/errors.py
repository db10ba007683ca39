"""Failures that the user can act on, and the exit codes that name them."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0
    FINDINGS = 1
    BAD_INPUT = 2
    PROJECT = 3
    ENVIRONMENT = 4
    SERVICE = 5
    INTERNAL = 70
    INTERRUPTED = 130


EXIT_MEANINGS = {
    ExitCode.OK: "The job is done, with or without tests and findings.",
    ExitCode.FINDINGS: "There are findings or failing tests, and the command was asked to fail on them.",
    ExitCode.BAD_INPUT: "A flag, setting, path, ref or file is wrong.",
    ExitCode.PROJECT: "The project does not configure, build or parse.",
    ExitCode.ENVIRONMENT: "This machine lacks something, such as a tool or disk space. `palm doctor` says more.",
    ExitCode.SERVICE: "GitHub or a model endpoint refused or failed.",
    ExitCode.INTERNAL: "A bug in palm. The message names a log to report.",
    ExitCode.INTERRUPTED: "Interrupted by Ctrl-C or SIGTERM. Finished work is kept for the next run.",
}


class PalmError(Exception):
    """Shown as one message, without a traceback: the cause, the next step, and any log that explains it."""

    exit_code = ExitCode.INTERNAL

    def __init__(self, cause: str, next_step: str, log: str = "") -> None:
        super().__init__(f"{cause} {next_step}")
        self.cause = cause
        self.next_step = next_step
        self.log = log


class InputError(PalmError):
    """A wrong flag, setting, path, ref or file."""

    exit_code = ExitCode.BAD_INPUT


class ProjectError(PalmError):
    """The project does not configure, build or parse."""

    exit_code = ExitCode.PROJECT


class MachineError(PalmError):
    """This machine lacks something that palm needs."""

    exit_code = ExitCode.ENVIRONMENT


class ServiceError(PalmError):
    """GitHub or a model endpoint refused or failed."""

    exit_code = ExitCode.SERVICE


class OutOfTime(ProjectError):
    """A build went on past the time budget and its grace."""

    def __init__(self) -> None:
        super().__init__(
            "The time budget ran out while the project was being built.",
            "What is compiled is kept, so run palm again, or raise time_budget.",
        )
