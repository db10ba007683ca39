"""Run every row of a matrix, and narrow its failures down."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from palm.matrix.formula import All, Formula, Not, OneOf
from palm.matrix.model import Model, Row
from palm.matrix.narrowing import Cause, Narrower
from palm.matrix.output import spell
from palm.matrix.runner import RowResult, RowRunner
from palm.matrix.scenes import sizes_of
from palm.matrix.solver import Solver


@dataclass(frozen=True)
class Explanation:
    sentence: str
    log: str


@dataclass(frozen=True)
class Campaign:
    results: Mapping[Row, RowResult]
    explanations: tuple[Explanation, ...]
    further_runs: int


def run_matrix(
    model: Model, rows: Sequence[Row], runner: RowRunner, further_runs: int, say: Callable[[str], None]
) -> Campaign:
    results: dict[Row, RowResult] = {}

    def run(row: Row, values: Mapping[str, str], title: str) -> bool:
        say(f"{title}: {', '.join(f'{name}={value}' for name, value in values.items())}")
        results[row] = runner.run(values)
        return results[row].outcome == "passed"

    for number, (row, values) in enumerate(zip(rows, spell(model, rows), strict=True), start=1):
        run(row, values, f"Row {number} of {len(rows)}")
    planned = dict(results)
    known = {row: result.outcome == "passed" for row, result in planned.items() if result.outcome != "not run"}
    if all(known.values()):
        return Campaign(planned, (), 0)

    solver = buildable_rows(model, runner.why_not)
    narrower = Narrower(solver, known, lambda row: run(row, spell(model, [row])[0], "Narrowing"), further_runs)
    explanations = []
    for cause in narrower.causes():
        examples = (row for row, passed in narrower.results.items() if not passed)
        example = next(row for row in examples if cause.cells.items() <= dict(enumerate(row)).items())
        explanations.append(Explanation(sentence(model, cause), results[example].log))
    return Campaign(planned, tuple(explanations), len(results) - len(planned))


def sentence(model: Model, cause: Cause) -> str:
    if not cause.cells:
        return "fails in every row that was run"
    unfinished = "" if cause.complete else " (--max-runs ended the narrowing, so fewer of these may do)"
    return f"fails when {model.describe(cause.cells)}{unfinished}"


def buildable_rows(model: Model, why_not: Callable[[Mapping[str, str]], str]) -> Solver:
    """The model's constraints, without invalid values and without what this machine cannot build."""
    formulas: list[Formula] = [rule.formula for rule in model.constraints]
    for column, parameter in enumerate(model.parameters):
        values = enumerate(parameter.choices)
        usable = {value for value, choice in values if not choice.invalid and not why_not(model.named({column: value}))}
        if len(usable) < len(parameter.choices):
            formulas.append(OneOf(column, frozenset(usable)))
    # A version is installed for one compiler and not for another.
    columns = [key for key, one in enumerate(model.parameters) if one.name.lower() in ("compiler", "compiler_version")]
    for pair in product(*(range(len(model.parameters[column].choices)) for column in columns)):
        cells = dict(zip(columns, pair, strict=True))
        if len(cells) > 1 and why_not(model.named(cells)):
            formulas.append(Not(All(tuple(OneOf(key, frozenset({value})) for key, value in cells.items()))))
    return Solver(sizes_of(model), formulas)
