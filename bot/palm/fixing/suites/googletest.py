"""Which GoogleTest tests passed. An exit status of 0 proves nothing, so each program is asked for a fresh report."""

import re
from collections.abc import Collection
from pathlib import Path

from palm.fixing.logs.junit import googletest_passes
from palm.fixing.values import FailedTest
from palm.workspace import Workspace


class GoogleTestReports:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: set[str] = set()

    def variables(self, folder: Path, only: Collection[FailedTest]) -> dict[str, str]:
        variables = {"GTEST_OUTPUT": f"xml:{folder}/", "UBSAN_OPTIONS": "print_stacktrace=1"}
        if only and all(failure.test in self._known for failure in only):
            variables["GTEST_FILTER"] = ":".join(sorted({failure.test for failure in only}))
        return variables

    def passes(self, folder: Path, log: str, others: Collection[str]) -> set[str]:
        """`others` passed by their exit status. ctest may know a GoogleTest test by its name, and then has no say."""
        reports = (self._workspace.read(report) or b"" for report in folder.glob("*.xml"))
        reported = {name for report in reports for name in googletest_passes(report)}
        self._known |= reported | set(re.findall(r"\[ RUN      \] (\S+)", log))
        return reported | (set(others) - self._known)
