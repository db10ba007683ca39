"""What a diagnosis and a repair consist of. `FixReport` is the stored format of `fix.json`."""

from typing import Literal

from pydantic import Field

from palm.domain.failure import Failure, Frame
from palm.domain.usage import ModelUsage
from palm.domain.value import Value

Phase = Literal["build", "collection", "setup", "call", "teardown"]
Outcome = Literal["diagnosed", "passing", "flaky", "fixed", "not_fixed"]


class FailedTest(Failure):
    """`file` and `line` name the innermost place outside libraries. They are None where the log shows no place."""

    test: str
    exception: str
    """The exception's class, `assertion` in C and C++, or the sanitizer's name for the error."""
    file: str | None = None
    line: int | None = None
    fingerprint: str = ""
    phase: Phase = "call"
    frames: tuple[Frame, ...] = ()
    """Innermost first, then those of the causes."""
    causes: tuple[str, ...] = ()
    """The exceptions that this one was raised from or holds, the nearest first."""


class Suspect(Value):
    path: str
    score: float
    reasons: tuple[str, ...]


class Attempt(Value):
    explanation: str
    """The model's own words."""
    rejection: str
    """Empty for the attempt that passed."""


class Metrics(Value):
    model: ModelUsage | None = None
    tool_calls: dict[str, int] = Field(default_factory=dict)
    refused_tool_calls: int = 0
    compacted_requests: int = 0
    test_runs: int = 0
    test_seconds: float = 0
    files_changed: int = 0
    lines_added: int = 0
    lines_removed: int = 0
    seconds: float = 0


class FixReport(Value):
    version: Literal[1] = 1
    outcome: Outcome = "diagnosed"
    failures: tuple[FailedTest, ...] = ()
    suspects: tuple[Suspect, ...] = ()
    executed: dict[str, float] = Field(default_factory=dict)
    """The files that the failing Python tests run. The nearer to 1, the fewer passing tests run the same code."""
    flaky: tuple[str, ...] = ()
    """Tests that failed, and then passed on the same code."""
    not_reproduced: tuple[str, ...] = ()
    """Tests that fail in the given log, and not in palm's copy."""
    still_failing: tuple[str, ...] = ()
    """Tests that fail in palm's copy and not in the given log, and are left alone."""
    attempts: tuple[Attempt, ...] = ()
    stopped: str = ""
    """Why the repair did not start or end."""
    patch: str = ""
    """For reading. `fix.patch` has the exact bytes."""
    tests_passed: int = 0
    warnings: tuple[str, ...] = ()
    metrics: Metrics = Metrics()
