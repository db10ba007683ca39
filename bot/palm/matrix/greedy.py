"""A first table: each row starts from a missing combination, and each further cell adds as many as it can."""

from collections.abc import Sequence
from random import Random

from palm.matrix.goals import Goals
from palm.matrix.model import Cells
from palm.matrix.solver import Solver


def build_rows(goals: Goals, solver: Solver, seeds: Sequence[Cells], random: Random) -> list[list[int]]:
    """The first rows are the seeds, completed."""
    missing = bytearray(goals.wanted)
    largest_first = sorted(range(len(goals.sets)), key=lambda index: goals.starts[index] - goals.starts[index + 1])
    rows = [_fill(goals, solver, missing, seed, random) for seed in seeds]
    for index in largest_first:
        while (number := missing.find(1, goals.starts[index], goals.starts[index + 1])) >= 0:
            rows.append(_fill(goals, solver, missing, goals.cells(number), random))
    return rows


def _fill(goals: Goals, solver: Solver, missing: bytearray, start: Cells, random: Random) -> list[int]:
    """Completes a row, and strikes what it holds from `missing`."""
    cells = dict(start)
    numbers = goals.starts[:-1]
    open_columns = [len(columns) for columns in goals.sets]
    free = sorted((column for column in range(len(goals.sizes)) if column not in cells), key=lambda _: random.random())
    for column in (*start, *free):
        size, touching = goals.sizes[column], goals.touching[column]
        if column not in cells:
            completed = (
                missing[numbers[index] : numbers[index] + size * stride : stride]
                for index, stride in touching
                if open_columns[index] == 1
            )
            gains = [sum(flags) + random.random() for flags in zip(bytes(size), *completed, strict=True)]
            best_first = sorted(range(size), key=gains.__getitem__, reverse=True)
            cells[column] = next(value for value in best_first if solver.allows_adding(cells, column, value))
        value = cells[column]
        for index, stride in touching:
            numbers[index] += value * stride
            open_columns[index] -= 1
    for number in numbers:
        missing[number] = 0
    return [cells[column] for column in range(len(goals.sizes))]
