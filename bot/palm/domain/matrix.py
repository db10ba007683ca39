"""How the project and its new tests fared in each configuration of a build matrix."""

from typing import Literal

from palm.domain.value import Value

RowOutcome = Literal["passed", "tests_dropped", "does_not_build", "not_run"]


class MatrixRow(Value):
    values: dict[str, str]
    """By parameter, in the matrix's order."""
    outcome: RowOutcome
    """`tests_dropped`: some tests failed in this row and were left out of the patch; the others pass in it."""
    detail: str = ""
    """A plain sentence: why it was not run, the first error, or which tests were dropped."""
