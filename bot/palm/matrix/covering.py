"""Solve one covering problem."""

from collections.abc import Sequence
from random import Random

from palm.matrix.goals import Columns, Goals
from palm.matrix.greedy import build_rows
from palm.matrix.model import Cells
from palm.matrix.shrinking import Shrinker
from palm.matrix.solver import Solver


def cover(solver: Solver, sets: Sequence[Columns], seeds: Sequence[Cells], work: int) -> tuple[list[list[int]], int]:
    """Rows that hold every possible combination in `sets` and start with the seeds, and the steps that it took."""
    goals, random = Goals(solver, sets), Random(0)
    shrinker = Shrinker(goals, solver, seeds, random, work)
    rows = shrinker.shrink(build_rows(goals, solver, seeds, random))
    return rows, shrinker.steps
