import re

import pytest

from scopes import edited
from searches import searched

FILES = {
    "basket.h": """
#pragma once
class Basket {
 public:
  explicit Basket(unsigned char apples) : apples_(apples) {}
  Basket(const Basket &) = default;
  Basket &operator=(const Basket &other);
  int apples() const { return apples_; }
  bool take_from(Basket &source);
  void pour_into(Basket &target);
 private:
  int apples_;
};
""",
    "basket.cpp": """
#include "basket.h"
Basket &Basket::operator=(const Basket &other) {
  if (this == &other) return *this;
  apples_ = 0;
  apples_ += other.apples_;
  return *this;
}

bool Basket::take_from(Basket &source) {
  if (&source == this)
    return false;
  apples_ += source.apples_;
  source.apples_ = 0;
  return true;
}

void Basket::pour_into(Basket &target) {
  target.apples_ += apples_; apples_ = 0;
}
""",
}
EDITS = [
    ("  if (this == &other) return *this;\n", ""),
    ("(&source == this)", "(!(this != &source))"),
    ("target.apples_ += apples_; apples_ = 0;", "int all = apples_; apples_ = 0; target.apples_ += all;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("basket.cpp", *edit) for edit in EDITS))))


def test_a_lost_check_for_self_assignment_is_reported(found):
    (finding,) = found.proposal.findings
    assert finding.function == "Basket::operator="
    assert finding.reproducer.splitlines()[1:] == ["basket = *&basket;", "basket.apples();"]
    assert (finding.before, finding.after) == ("2", "0")


def test_a_check_for_the_same_object_gets_a_test_that_says_so(found):
    (test,) = (test for test in found.tests("Basket::take_from") if re.search(r"(\w+)\.take_from\(\1\)", test.body))
    assert (test.name, test.oddness) == ("ReturnsFalseWhenGivenItself", 0)
    assert not found.failures


def test_it_is_misuse_where_the_code_never_asks(found):
    assert not found.findings("Basket::pour_into")
    assert found.tests("Basket::pour_into")
    assert not re.search(r"\b(\w+)\.pour_into\(\1\)", found.text("Basket::pour_into"))
