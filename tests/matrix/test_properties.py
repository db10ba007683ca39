"""Random models, checked by trying every row. The checker works on names and lambdas, and shares nothing with palm."""

import operator
from itertools import combinations, product
from random import Random

import pytest

from palm.domain.errors import InputError
from palm.matrix import shrinking
from palm.matrix.check import audit
from palm.matrix.files import read_model
from palm.matrix.generate import generate
from palm.matrix.narrowing import Narrower
from palm.matrix.output import write_rows
from palm.matrix.pict_file import parse_pict
from palm.matrix.scenes import scenes_of
from palm.matrix.tables import read_delimited

RELATIONS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">=": operator.ge}
INVALID = -1


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(shrinking, "PATIENCE", 150)


def random_condition(random, domains, depth):
    """Its text, and a function that decides it for a row."""
    name, other = random.sample(sorted(domains), 2)
    kind = random.choice(["value", "value", "in", "pair"] + ["and", "or", "not"] * (depth > 0))
    sign, value = random.choice(sorted(RELATIONS)), random.choice(domains[name])
    if kind == "value":
        return f"[{name}] {sign} {value}", lambda row: RELATIONS[sign](row[name], value)
    if kind == "pair":
        return f"[{name}] {sign} [{other}]", lambda row: RELATIONS[sign](row[name], row[other])
    if kind == "in":
        return f"[{name}] NOT IN {{{value}, 1}}", lambda row: row[name] not in (value, 1)
    (left, first), (right, second) = (random_condition(random, domains, depth - 1) for _ in range(2))
    if kind == "not":
        return f"NOT ({left})", lambda row: not first(row)
    if kind == "and":
        return f"({left}) AND ({right})", lambda row: first(row) and second(row)
    return f"{left} OR {right}", lambda row: first(row) or second(row)


def random_constraint(random, domains):
    (a, condition), (b, then), (c, otherwise) = (random_condition(random, domains, 1) for _ in range(3))
    if random.random() < 0.2:
        return f"IF {a} THEN {b} ELSE {c};", lambda row: then(row) if condition(row) else otherwise(row)
    return f"IF {a}\n  THEN {b};", lambda row: not condition(row) or then(row)


class RandomModel:
    def __init__(self, seed):
        random = self.random = Random(seed)
        self.names = names = [f"p{index}" for index in range(random.randint(3, 6))]
        domains = {name: list(range(random.randint(2, 4))) + [INVALID] * (random.random() < 0.1) for name in names}
        self.strength = random.choice([1, 2, 2, 2, 3, 3, 6 if len(names) < 5 else 2])
        stronger = random.sample(names, 3) if random.random() < 0.3 else []
        submodels = [random.sample(names, 3) for _ in range(random.choice([0, 0, 0, 1, 2]))] * (self.strength == 2)
        constraints = [random_constraint(random, domains) for _ in range(random.randint(0, 4))]

        def spelt(value):
            return f"~{value}" if value == INVALID else f"{value} ({random.choice([1, 1, 5])})"

        lines = [f"{name}{' @ 3' * (name in stronger)}: {', '.join(map(spelt, domains[name]))}" for name in names]
        lines += [f"{{ {', '.join(members)} }} @ 2" for members in submodels]
        self.text = "\n".join([*lines, *(text for text, _ in constraints)])
        every = (dict(zip(names, values, strict=True)) for values in product(*domains.values()))
        self.valid = [row for row in every if invalid_in(row) <= 1 and all(holds(row) for _, holds in constraints)]
        self.sets = [*combinations(names, min(self.strength, len(names)))]
        self.sets += [tuple(sorted(stronger))] if stronger and self.strength < 3 else []

    def covered_by(self, rows):
        """In a row with an invalid value, only combinations with that value count."""
        parts = (({name: row[name] for name in names}, row) for row in rows for names in self.sets)
        return {frozenset(part.items()) for part, row in parts if invalid_in(part) == invalid_in(row)}


def invalid_in(cells):
    return list(cells.values()).count(INVALID)


def parse_tsv(text):
    header, *lines = (line.split("\t") for line in text.splitlines())
    return [{name: int(value.lstrip("~")) for name, value in zip(header, line, strict=True)} for line in lines]


@pytest.mark.parametrize(
    "first_seed", [0, pytest.param(50, marks=pytest.mark.slow), pytest.param(100, marks=pytest.mark.slow)]
)
def test_rows_are_valid_and_hold_every_possible_combination(first_seed):
    for case in map(RandomModel, range(first_seed, first_seed + 50)):
        model = parse_pict(case.text, "model")
        if all(map(invalid_in, case.valid)):
            with pytest.raises(InputError, match=r"contradict|allows no row"):
                generate(model, case.strength)
            continue

        matrix = generate(model, case.strength)
        rows = parse_tsv(write_rows(model, matrix.rows, "tsv"))

        assert all(row in case.valid for row in rows), case.text
        assert case.covered_by(rows) == case.covered_by(case.valid), case.text
        possible = {cell for row in case.valid for cell in row.items()}
        impossible = sum(len(parameter.choices) for parameter in model.parameters) - len(possible)
        assert sum("is impossible" in warning for warning in matrix.warnings) == impossible, case.text


def test_seeds_appear_whole_or_in_part(tmp_path):
    for case in map(RandomModel, range(200, 230)):
        if all(map(invalid_in, case.valid)):
            continue
        chosen = case.random.choices(case.valid, k=3)
        seeds = [{name: value for name, value in row.items() if case.random.random() < 0.7} for row in chosen]
        lines = ["\t".join(case.names), *("\t".join(str(seed.get(name, "")) for name in case.names) for seed in seeds)]
        (tmp_path / "model").write_text(case.text)
        (tmp_path / "seeds").write_text("\n".join(lines))
        model = read_model(tmp_path / "model", tmp_path / "seeds")

        rows = parse_tsv(write_rows(model, generate(model, case.strength).rows, "tsv"))

        assert all(any(seed.items() <= row.items() for row in rows) for seed in seeds), case.text
        assert all(row in case.valid for row in rows), case.text
        assert case.covered_by(rows) == case.covered_by(case.valid), case.text


def test_check_lists_exactly_what_a_random_table_misses():
    for case in map(RandomModel, range(300, 360)):
        if all(map(invalid_in, case.valid)) or "{ p" in case.text:
            continue
        model, rows = parse_pict(case.text, "model"), case.random.choices(case.valid, k=6)
        table = "\n".join([",".join(case.names), *(",".join(map(str, row.values())) for row in rows)])

        found = audit(model, case.strength, read_delimited(table, "table", model))

        missing = {frozenset((name, int(text)) for name, text in model.named(cells).items()) for cells in found.missing}
        assert missing == case.covered_by(case.valid) - case.covered_by(rows), case.text
        assert found.problems == ()


@pytest.mark.parametrize("seed", range(30))
def test_a_failure_is_narrowed_to_the_values_that_cause_it(seed):
    random = Random(seed)
    model = parse_pict("\n".join(f"p{index}: a, b, c" for index in range(6)), "model")
    fault = {column: random.randrange(3) for column in random.sample(range(6), random.randint(1, 2))}

    def passes(row):
        return any(row[column] != value for column, value in fault.items())

    results = {row: passes(row) for row in generate(model, 2).rows}
    causes = Narrower(scenes_of(model, 2)[0].solver, results, passes, runs=15).causes()

    assert [(cause.cells, cause.complete) for cause in causes] == [(fault, True)]


def test_narrowing_tells_two_faults_apart_and_sees_through_an_implied_value():
    text = 'os: linux, windows\ncc: gcc, msvc\nx: 0, 1\ny: 0, 1\nIF [cc] = "msvc" THEN [os] = "windows";'
    model = parse_pict(text, "model")

    def passes(row):
        return row[0] == 0 and row[2:] != (1, 1)

    results = {(1, 1, 0, 0): False, (0, 0, 1, 1): False, (0, 0, 0, 0): True}
    causes = Narrower(scenes_of(model, 2)[0].solver, results, passes, runs=30).causes()

    assert sorted(model.describe(cause.cells) for cause in causes) == ["os=windows", "x=1 and y=1"]
