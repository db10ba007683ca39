"""The project as its own build system sees it: flags, link inputs and existing tests."""

from palm.project.load import load_project
from palm.project.suite import NO_TESTS, ExistingSuite
from palm.project.suite_run import BuiltSuite, SuiteRun

__all__ = ["NO_TESTS", "BuiltSuite", "ExistingSuite", "SuiteRun", "load_project"]
