import pytest

from scopes import edited
from searches import searched

FILES = {
    "pile.h": """
#pragma once
#include <vector>
class Pile {
 public:
  void put(unsigned char card);
  int draw();
  int draw_pair();
 private:
  std::vector<int> cards_;
};
""",
    "pile.cpp": """
#include "pile.h"
#include <cassert>
void Pile::put(unsigned char card) { cards_.push_back(card); }
int Pile::draw() {
  const int card = cards_.back();
  cards_.pop_back();
  return card + 0;
}
int Pile::draw_pair() {
  assert(cards_.size() >= 2);
  const int sum = cards_[0] + cards_[1];
  cards_.erase(cards_.begin(), cards_.begin() + 2);
  return sum + 0;
}
""",
}


@pytest.mark.parametrize(("function", "result", "puts"), [("draw", "card", 1), ("draw_pair", "sum", 2)])
def test_the_only_changed_function_is_reached_though_it_fails_on_a_new_object(make_repository, function, result, puts):
    changed = edited(FILES, ("pile.cpp", f"{result} + 0", f"{result} + 1"))
    found = searched(make_repository(FILES, changed), judge=False)
    assert [finding.kind for finding in found.proposal.findings] == ["behaviour_change"]
    assert found.bodies(f"Pile::{function}")[0].count("pile.put(") == puts
