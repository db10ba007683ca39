"""What a reviewer should know about the change itself."""

from typing import Literal

from palm.domain.value import Value


class Finding(Value):
    """`function` names the innermost changed function involved.

    For a `broken_build` it names the configuration instead, `reproducer` holds configure arguments, and `path` may
    be empty.
    """

    kind: Literal["crash", "fixed_crash", "behaviour_change", "broken_build"]
    function: str
    path: str
    line: int
    reproducer: str
    """A few statements. The last one holds the expression that differs or crashes."""
    before: str
    """What the base does there. Empty where the base cannot run it."""
    after: str
    base_crashes_too: bool = False
    memory_error: bool = False
