"""What a run found, as `report.json` stores it. Everything that palm shows is drawn from this value."""

from typing import Literal

from palm.domain.coverage import LineState, Tally
from palm.domain.delivery import BrokenTest
from palm.domain.finding import Finding
from palm.domain.matrix import MatrixRow
from palm.domain.usage import ModelUsage
from palm.domain.value import Value

FORMAT_VERSION = 1
"""Rises when a key changes its meaning or goes away. A new key with a default needs no new version."""


class SourceLine(Value):
    """Where the existing tests were not measured, every line that the new tests run is `newly_covered`."""

    number: int
    text: str
    state: LineState | Literal["no_code"] = "no_code"
    changed: bool = False
    branches_covered: int = 0
    branches: int = 0


class Gap(Value):
    """Why a function, or one line of it, has no test."""

    reason: str
    line: int | None = None


class FunctionReport(Value):
    """A missing tally was not measured."""

    name: str
    signature: str = ""
    path: str
    line: int
    status: Literal["tested", "already_covered", "not_reached", "searched"]
    lines: Tally | None = None
    changed_lines: Tally | None = None
    branches: Tally | None = None
    faults: Tally | None = None
    tests: int = 0
    not_reached: tuple[Gap, ...] = ()
    source: tuple[SourceLine, ...] = ()


class DeliveredTest(Value):
    """One test of the patch, with what it adds to the existing tests and to those listed before it."""

    name: str
    """`Suite.Name`."""
    function: str
    """The name of the function that it tests."""
    file: str
    text: str
    engine: Literal["search", "model"] = "search"
    adds: str = ""
    new_lines: int = 0
    new_branches: int = 0
    new_faults: int = 0
    pins_new_behaviour: bool = False
    """It fails on the base, so merging it declares the new behaviour intended."""


class Survivor(Value):
    """A seeded fault that no test catches. `original` and `mutated` are the source before and after it."""

    function: str
    path: str
    line: int
    original: str
    mutated: str


class Report(Value):
    format_version: int = FORMAT_VERSION
    head_commit: str
    base_commit: str | None = None
    """None when the user named the scope and nothing was compared."""
    has_uncommitted_edits: bool = False
    seed: int = 0
    functions: tuple[FunctionReport, ...] = ()
    tests: tuple[DeliveredTest, ...] = ()
    """The most valuable first."""
    findings: tuple[Finding, ...] = ()
    """A memory error with an empty `reproducer` has had its details withheld."""
    findings_only: bool = False
    broken_tests: tuple[BrokenTest, ...] = ()
    survivors: tuple[Survivor, ...] = ()
    matrix: tuple[MatrixRow, ...] = ()
    inputs_compared: int = 0
    run_command: str = ""
    how_to_run: tuple[str, ...] = ()
    """Plain sentences. Text between backticks is shown as code."""
    patch_digest: str = ""
    """The SHA-256 of `tests.patch`, in hexadecimal."""
    warnings: tuple[str, ...] = ()
    stopped_by: str = ""
    """The name of the budget that cut the work short, if one did."""
    missing_shards: tuple[str, ...] = ()
    """Such as `2/4`: the shards that `palm merge` did not get."""
    machine: str = ""
    """The processor, type sizes and byte order for which the results hold."""
    protections: tuple[str, ...] = ()
    model: ModelUsage | None = None
