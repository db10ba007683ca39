"""A bug in palm that one test brings out costs only that test."""

import pytest

from palm.engines.search import candidates, examining, findings
from scopes import edited
from searches import searched

FILES = {
    "fee.h": "int fee(int amount);\nint tip(int amount);\n",
    "fee.c": '#include "fee.h"\n'
    "int fee(int amount) { return amount / 10; }\nint tip(int amount) { return amount / 5; }\n",
}
EDITED = edited(FILES, ("fee.c", "/ 10", "/ 2 / 5"), ("fee.c", "amount / 5", "+amount / 5"))


@pytest.mark.parametrize(
    ("module", "name", "error"),
    [
        (examining, "with_telling_presets", IndexError),
        (candidates, "_comment", IndexError),
        (candidates, "_comment", RecursionError),
    ],
)
def test_the_other_function_keeps_its_tests(make_repository, monkeypatch, module, name, error):
    real = getattr(module, name)

    def broken(lab, first, *rest):
        calls = getattr(first, "calls", first)
        if lab.catalog.operations[calls[-1].operation].name == "tip":
            raise error("planted")
        return real(lab, first, *rest)

    monkeypatch.setattr(module, name, broken)
    found = searched(make_repository(FILES, EDITED), judge=False, may_meet_a_bug=True)
    assert found.tests("fee")
    assert not found.tests("tip")
    assert f"{error.__name__}: planted" in found.proposal.bug


def test_the_other_function_keeps_its_finding(make_repository, monkeypatch):
    real = findings.Investigator._describe

    def broken(investigator, incident, place):
        if place.function.name == "tip":
            raise IndexError("planted")
        return real(investigator, incident, place)

    monkeypatch.setattr(findings.Investigator, "_describe", broken)
    changed = edited(FILES, ("fee.c", "/ 10", "/ 9"), ("fee.c", "amount / 5", "amount / 4"))
    found = searched(make_repository(FILES, changed), judge=False, may_meet_a_bug=True)
    assert found.findings("fee")
    assert found.tests("tip")
    assert "IndexError: planted" in found.proposal.bug


def test_a_fake_that_answers_two_is_no_parameter(make_repository):
    files = {
        "shop.h": "struct Stock {\n  virtual ~Stock() = default;\n  virtual int left() const = 0;\n};\n"
        "int order(const Stock &stock, int wanted);\n",
        "shop.cpp": '#include "shop.h"\n'
        "int order(const Stock &stock, int wanted) { return stock.left() < wanted ? -1 : stock.left() - wanted; }\n",
    }
    found = searched(make_repository(files, edited(files, ("shop.cpp", "? -1", "? 0 - 1"))), judge=False)
    assert "Return(2)" in found.text("order")
