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
