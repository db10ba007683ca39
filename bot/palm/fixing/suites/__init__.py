"""Run a project's tests in palm's copy, with some files replaced, and say how each test ended."""

from palm.fixing.suites.choosing import open_suite, uses_pytest
from palm.fixing.suites.result import Suite, SuiteResult, Traces

__all__ = ["Suite", "SuiteResult", "Traces", "open_suite", "uses_pytest"]
