"""From a saved log or report to its failures."""

import codecs
import re
import sys
from collections.abc import Collection
from pathlib import Path
from xml.etree.ElementTree import ParseError

from palm.domain.errors import InputError
from palm.fixing.logs.cleaning import cleaned
from palm.fixing.logs.junit import junit_failures
from palm.fixing.logs.native import native_failures
from palm.fixing.logs.pytest_text import pytest_failures
from palm.fixing.logs.settling import settle
from palm.fixing.values import FailedTest

LARGEST_LOG = 64 << 20
_NEXT_STEP = "Give --log the output of pytest, GoogleTest or ctest, or their JUnit XML."
_ROOT = re.compile(r"(?m)^rootdir: (.+?)(?:, (?:configfile|inifile): .*)?$")
_TEST_RUN = re.compile(
    r"test session starts|\d+ (?:passed|skipped|deselected|xfailed)\b|no tests ran|\[==========\]|\d+% tests passed"
)


def read_log(path: Path, files: Collection[str] = ()) -> list[FailedTest]:
    """`-` is the standard input. `files` are the project's, to which the log's paths are matched."""
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            content = file.read(LARGEST_LOG + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", _NEXT_STEP) from error
    if len(content) > LARGEST_LOG:
        raise InputError(f"{path} is larger than {LARGEST_LOG >> 20} MB.", "Keep only the failing step's output.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{path} is UTF-16.", "Save it as UTF-8.")
    text = content.decode("utf-8-sig", errors="replace")
    if text.lstrip().startswith(("<?xml", "<testsuite")):
        try:
            return settle(junit_failures(content.lstrip()), files)
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{path} is not well-formed XML ({error}).", _NEXT_STEP) from None
    log = cleaned(text)
    failures = settle(failures_in(log), files, _ROOT.findall(log)[:20])
    if not failures and not _TEST_RUN.search(log):
        raise InputError(f"{path} shows no test run that palm knows.", _NEXT_STEP)
    return failures


def failures_in(log: str) -> list[FailedTest]:
    """The log is clean, and the failures are not settled yet."""
    python = pytest_failures(log)
    # A Python test may print a compiler's or a sanitizer's words.
    has_native_tests = "[==========]" in log or "% tests passed" in log
    return python + (native_failures(log) if has_native_tests or not python else [])
