"""A table that knows, after every edit, which combinations it lacks and what each cell alone holds."""

from collections.abc import Sequence

from palm.matrix.goals import Goals


class Ledger:
    """Rows keep their keys when others are removed."""

    def __init__(self, goals: Goals, rows: Sequence[Sequence[int]]) -> None:
        self.goals = goals
        self.rows = {key: list(row) for key, row in enumerate(rows)}
        self.weights = list(goals.wanted)
        """What losing a combination costs. It may change only while the combination is missing."""
        self.missing: dict[int, dict[int, int]] = {}
        """The cells of each missing combination, by its number."""
        self.holders = [[0] * size for size in goals.sizes]
        """For each column and value, a bit for each row that has it."""
        self.losses = [[0] * len(goals.sizes) for _ in rows]
        """For each row and column, the weight of the combinations that only this cell holds."""
        self._numbers = [goals.numbers(row) for row in rows]
        self._counts = [0] * len(goals.wanted)
        # Where one row holds a combination, the sum of the keys of its holders is that row's key.
        self._key_sums = [0] * len(goals.wanted)
        for key, row in self.rows.items():
            for column, value in enumerate(row):
                self.holders[column][value] |= 1 << key
            for number in self._numbers[key]:
                self._counts[number] += 1
                self._key_sums[number] += key
        for key, numbers in enumerate(self._numbers):
            for columns, number in zip(goals.sets, numbers, strict=True):
                if self._counts[number] == 1:
                    for column in columns:
                        self.losses[key][column] += self.weights[number]

    def snapshot(self) -> list[list[int]]:
        return [list(row) for row in self.rows.values()]

    def held_alone(self, key: int) -> int:
        return list(map(self._counts.__getitem__, self._numbers[key])).count(1)

    def remove(self, key: int) -> None:
        for column, value in enumerate(self.rows.pop(key)):
            self.holders[column][value] ^= 1 << key
        for columns, number in zip(self.goals.sets, self._numbers[key], strict=True):
            self._counts[number] -= 1
            self._key_sums[number] -= key
            if self._counts[number] == 0:
                self.missing[number] = self.goals.cells(number)
            elif self._counts[number] == 1:
                for column in columns:
                    self.losses[self._key_sums[number]][column] += self.weights[number]

    def write(self, key: int, column: int, value: int) -> None:
        """The search spends its time here, hence the local names and the lack of calls."""
        row = self.rows[key]
        shift = value - row[column]
        if not shift:
            return
        self.holders[column][row[column]] ^= 1 << key
        self.holders[column][value] ^= 1 << key
        counts, key_sums, weights, losses = self._counts, self._key_sums, self.weights, self.losses
        numbers, own, sets = self._numbers[key], losses[key], self.goals.sets
        for index, stride in self.goals.touching[column]:
            old = numbers[index]
            numbers[index] = new = old + shift * stride
            counts[old] = left = counts[old] - 1
            key_sums[old] -= key
            if left == 1:
                heir, weight = losses[key_sums[old]], weights[old]
                for member in sets[index]:
                    heir[member] += weight
            elif left == 0 and (weight := weights[old]):
                self.missing[old] = {member: row[member] for member in sets[index]}
                for member in sets[index]:
                    own[member] -= weight
            held = counts[new]
            if held == 1:
                relieved, weight = losses[key_sums[new]], weights[new]
                for member in sets[index]:
                    relieved[member] -= weight
            elif held == 0 and (weight := weights[new]):
                del self.missing[new]
                for member in sets[index]:
                    own[member] += weight
            counts[new] = held + 1
            key_sums[new] += key
        row[column] = value
