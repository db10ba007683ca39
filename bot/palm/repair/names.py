"""Tests of one source file end up in one file, so their names and their helpers' must not clash."""

from collections.abc import Iterable
from itertools import count

from palm.domain.candidate import Candidate
from palm.domain.function import Function
from palm.repair.assertions import code_of
from palm.repair.declarations import defined_in
from palm.repair.splitting import identifier
from palm.repair.syntax import names_in, renamed


def suite_of(function: Function) -> str:
    name = identifier(function.name.rpartition("::")[2].partition("operator")[0])
    return f"{name or 'Operator'}Test"


def with_name_changed(candidate: Candidate, old: str, new: str) -> Candidate:
    return candidate.model_copy(
        update={
            "suite": new if candidate.fixture and candidate.suite == old else candidate.suite,
            "body": renamed(candidate.body, old, new),
            "helpers": tuple(renamed(helper, old, new) for helper in candidate.helpers),
        }
    )


def without_clashes(candidate: Candidate, suite: str, others: Iterable[Candidate]) -> Candidate:
    """GoogleTest refuses a suite with and without a fixture, so only plain suites end in `Test`."""
    others = list(others)
    if not candidate.fixture:
        candidate = candidate.model_copy(update={"suite": suite})
    elif candidate.suite.endswith("Test") and candidate.suite in _definitions(candidate):
        candidate = with_name_changed(candidate, candidate.suite, f"{candidate.suite.removesuffix('Test')}Fixture")

    theirs = [definitions for other in others if (definitions := _definitions(other))]
    # A new name changes the helpers that mention it, which may then clash in turn.
    for _ in _definitions(candidate):
        if (name := _first_clash(candidate, theirs)) is None:
            break
        used = names_in(code_of(candidate))
        versions = (with_name_changed(candidate, name, f"{name}{n}") for n in count(2) if f"{name}{n}" not in used)
        candidate = next(v for v in versions if _first_clash(v, theirs, among=set(_definitions(v)) - used) is None)

    taken = {other.id for other in others}
    names = (f"{candidate.name}{number if number > 1 else ''}" for number in count(1))
    return candidate.model_copy(update={"name": next(n for n in names if f"{candidate.suite}.{n}" not in taken)})


Definitions = dict[str, tuple[str, ...]]


def _definitions(candidate: Candidate) -> Definitions:
    definitions: Definitions = {}
    for helper in candidate.helpers:
        for name in sorted(defined_in(helper)):
            definitions[name] = (*definitions.get(name, ()), helper)
    return definitions


def _first_clash(candidate: Candidate, theirs: list[Definitions], among: set[str] | None = None) -> str | None:
    for name, texts in _definitions(candidate).items():
        if (among is None or name in among) and any(other.get(name, texts) != texts for other in theirs):
            return name
    return None
