"""What an existing table misses or breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from palm.matrix.goals import Goals
from palm.matrix.model import Cells, Model
from palm.matrix.scenes import rules_against, scenes_of
from palm.matrix.tables import ResolvedRow, WrittenRow, resolve


@dataclass(frozen=True)
class Audit:
    """A row that breaks a constraint covers nothing."""

    wanted: int
    missing: tuple[Cells, ...]
    problems: tuple[str, ...]


def audit(model: Model, strength: int, written: Sequence[WrittenRow]) -> Audit:
    scenes = scenes_of(model, strength)
    rows = [resolve(model, row) for row in written]
    problems = [f"{row.place}: {unknown}." for row in rows for unknown in row.unknown]
    homes = [next((scene for scene in scenes if scene.solver.allows(row.cells)), None) for row in rows]
    problems += (_why_broken(model, row) for row, home in zip(rows, homes, strict=True) if home is None)
    sound = [row.cells for row, home in zip(rows, homes, strict=True) if home]
    for seed in model.seeds:
        possible = any(scene.solver.allows(seed.cells) for scene in scenes)
        if possible and not any(seed.cells.items() <= cells.items() for cells in sound):
            problems.append(f"{seed.place}: no row holds the seed {model.describe(seed.cells)}.")

    wanted = 0
    missing: list[Cells] = []
    for scene in scenes:
        goals = Goals(scene.solver, scene.sets)
        wanted += goals.wanted.count(1)
        missing += _missing(goals, [row.cells for row, home in zip(rows, homes, strict=True) if home is scene])
    return Audit(wanted, tuple(missing), tuple(problems))


def _missing(goals: Goals, rows: Sequence[Cells]) -> Iterator[Cells]:
    left = bytearray(goals.wanted)
    for cells in rows:
        numbers = goals.numbers([cells.get(column, 0) for column in range(len(goals.sizes))])
        blank = {index for key, touching in enumerate(goals.touching) if key not in cells for index, _ in touching}
        for index, number in enumerate(numbers):
            if index not in blank:
                left[number] = 0
    return (goals.cells(number) for number, absent in enumerate(left) if absent)


def _why_broken(model: Model, row: ResolvedRow) -> str:
    invalid = {key: value for key, value in row.cells.items() if model.parameters[key].choices[value].invalid}
    if len(invalid) > 1:
        return f"{row.place}: it holds more than one invalid value: {model.describe(invalid)}."
    return f"{row.place}: it breaks {' and '.join(map(str, rules_against(model, row.cells)))}."
