"""Join the one-line tests of a function's many limits into one test for each answer."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from palm.domain.candidate import Candidate
from palm.engines.search.words import camel_case

_FEWEST_ROWS = 5
"""A few tests read better under names of their own."""


class Row(NamedTuple):
    """A test of one call with one number, which lies at a limit."""

    candidate: Candidate
    outcome: str
    number: int


def with_tables(candidates: Sequence[Candidate], rows: Sequence[Row]) -> list[Candidate]:
    groups: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.number):
        groups[row.candidate.function, row.outcome].append(row)
    tables = [group for group in groups.values() if len(group) >= _FEWEST_ROWS]
    joined = {row.candidate.id for table in tables for row in table}
    others = [candidate for candidate in candidates if candidate.id not in joined]
    for table in tables:
        others.append(_as_one(table, {candidate.id for candidate in others}))
    return others


def _as_one(rows: Sequence[Row], taken: set[str]) -> Candidate:
    tests = [row.candidate for row in rows]
    name = camel_case(f"{rows[0].outcome} at limits")
    return tests[0].model_copy(
        update={
            "name": tests[0].name if f"{tests[0].suite}.{name}" in taken else name,
            "preferred_names": (name,),
            "body": "\n".join(test.body for test in tests),
            "includes": tuple(dict.fromkeys(include for test in tests for include in test.includes)),
            "comment": "Each value lies at a limit in the code.",
            "oddness": min(test.oddness for test in tests),
            "catches": tuple(sorted({number for test in tests for number in test.catches})),
        }
    )
