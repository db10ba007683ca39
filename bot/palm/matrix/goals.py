"""The combinations that a table has to hold, numbered so that flat arrays can count them."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, combinations, product

from palm.domain.errors import InputError
from palm.matrix.model import Group
from palm.matrix.solver import Solver

Columns = tuple[int, ...]

MAX_COMBINATIONS = 1_000_000
MAX_ROWS = 20_000


def column_sets(sizes: Sequence[int], strength: int, groups: Iterable[Group] = ()) -> list[Columns]:
    """The sets of parameters whose values are all combined. Refuses too many before listing any."""
    layers = [(tuple(range(len(sizes))), strength)]
    layers += [(group.parameters, group.strength) for group in groups if group.strength and group.strength > strength]
    layers = [(members, min(level, len(members))) for members, level in layers]
    check_size([([sizes[member] for member in members], level) for members, level in layers])
    return list(dict.fromkeys(columns for members, level in layers for columns in combinations(members, level)))


def check_size(layers: Sequence[tuple[Sequence[int], int]]) -> None:
    """Each layer is the sizes of some parameters, and the strength at which they are combined."""
    total = sum(_count_combinations(sizes, level) for sizes, level in layers)
    rows = max(math.prod(sorted(sizes)[-level:]) for sizes, level in layers)
    if total > MAX_COMBINATIONS or rows > MAX_ROWS:
        raise InputError(
            f"This matrix has {total:,} combinations to cover, in up to {rows:,} rows for one set of parameters alone. "
            f"The limits are {MAX_COMBINATIONS:,} and {MAX_ROWS:,}.",
            "Lower the strength, and raise it only for a group of parameters.",
        )


def _count_combinations(sizes: Sequence[int], level: int) -> int:
    by_length = [1] + [0] * level
    for size in sizes:
        for length in range(level, 0, -1):
            by_length[length] += by_length[length - 1] * size
    return by_length[level]


class Goals:
    """A combination's number is the start of its set of columns, plus each value times its column's stride."""

    def __init__(self, solver: Solver, sets: Sequence[Columns]) -> None:
        self.sizes = sizes = solver.sizes
        self.sets = sets
        self.starts = [0, *accumulate(math.prod(sizes[column] for column in columns) for columns in sets)]
        self.touching: list[list[tuple[int, int]]] = [[] for _ in sizes]
        """For each column, the sets that it is in and its stride there."""
        self.wanted = bytearray()
        """1 for each combination that some valid row holds."""
        self.fewest_rows = 0
        for index, columns in enumerate(sets):
            stride = 1
            for column in reversed(columns):
                self.touching[column].append((index, stride))
                stride *= sizes[column]
            possible = _possible(solver, columns) if any(solver.touching[key] for key in columns) else b"\1" * stride
            self.wanted += possible
            self.fewest_rows = max(self.fewest_rows, possible.count(1))

    def numbers(self, row: Sequence[int]) -> list[int]:
        """The combination that a row holds in each set."""
        numbers = self.starts[:-1]
        for value, touching in zip(row, self.touching, strict=True):
            if value:
                for index, stride in touching:
                    numbers[index] += value * stride
        return numbers

    def cells(self, number: int) -> dict[int, int]:
        index = bisect_right(self.starts, number) - 1
        rest, cells = number - self.starts[index], {}
        for column in reversed(self.sets[index]):
            rest, cells[column] = divmod(rest, self.sizes[column])
        return cells


def _possible(solver: Solver, columns: Columns) -> bytes:
    bound = [position for position, column in enumerate(columns) if solver.touching[column]]
    keys = [columns[position] for position in bound]
    answers = {
        values: solver.allows(dict(zip(keys, values, strict=True)))
        for values in product(*(range(solver.sizes[key]) for key in keys))
    }
    every = product(*(range(solver.sizes[column]) for column in columns))
    return bytes(answers[tuple(values[position] for position in bound)] for values in every)
