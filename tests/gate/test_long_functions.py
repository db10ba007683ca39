import pytest

from palm.domain.coverage import Coverage
from palm.domain.function import Function
from palm.domain.verdict import Baseline, Shortlist
from palm.gate.ledger import Ledger


def lines_worth_testing(length, cause):
    function = Function(
        id="f",
        name="f",
        signature="",
        path="a.c",
        first_line=1,
        last_line=length,
        unit="",
        cause=cause,
        changed_lines=(20,),
    )
    coverable = Coverage(lines=frozenset(("a.c", line) for line in range(1, length + 1)))
    known = Shortlist(functions=(function,), baseline=Baseline(coverage=Coverage()), coverable=coverable, mutants=())
    return sorted(line for _, line in Ledger(known).worth)


def test_a_small_edit_to_a_long_function_is_tested_only_near_the_edit():
    assert lines_worth_testing(200, "edited") == list(range(8, 33))


@pytest.mark.parametrize(("length", "cause"), [(60, "edited"), (200, "added"), (200, "requested")])
def test_any_other_function_is_tested_whole(length, cause):
    assert len(lines_worth_testing(length, cause)) == length
