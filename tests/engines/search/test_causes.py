"""A test's name and comment give the real cause, and it checks the object that the call is about."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "shelf.h": """
#pragma once
#include <map>
#include <string>
#include <vector>
class Box {
 public:
  void setLabel(const std::string &key, int weight) { labels_[key] = weight; }
  bool equals(const Box &other) const;
  int shelf() const { return shelf_; }
 private:
  friend class Shelf;
  std::map<std::string, int> labels_;
  int shelf_ = 7;
};
class Shelf {
 public:
  bool addBox(Box *box, int slot);
  int size() const { return size_; }
 private:
  int size_ = 3;
};
int dips(const std::vector<int> &depths);
int clamped(int grams, int count);
int halved(int grams);
""",
    "shelf.cpp": """
#include "shelf.h"
#include <climits>
#include <stdexcept>
bool Box::equals(const Box &other) const {
  if (labels_.size() != other.labels_.size())
    return false;
  for (const auto &[key, weight] : labels_)
    if (!other.labels_.count(key) || other.labels_.at(key) != weight)
      return false;
  return true; // equal
}
bool Shelf::addBox(Box *box, int slot) {
  if (box == nullptr || slot == 99)
    return false;
  box->shelf_ = slot;
  if (slot < 0)
    return false;
  ++size_;
  return true; // added
}
int dips(const std::vector<int> &depths) {
  int found = 0;
  for (std::size_t i = 2; i < depths.size(); ++i)
    found += depths[i - 1] < depths[i - 2] && depths[i - 1] < depths[i];
  return found; // dips
}
int clamped(int grams, int count) {
  const long total = static_cast<long>(grams) * count;
  if (total >= SHRT_MAX)
    return -1;
  return grams; // clamped
}
int halved(int grams) { return grams / 2; }
""",
}
EDITS = [
    ("return grams / 2;", 'if (grams < 0) throw std::range_error("negative"); return grams / 2;'),
    ("return true; // equal", "return !false;"),
    ("return true; // added", "return !false;"),
    ("return found; // dips", "return +found;"),
    ("return grams; // clamped", "return +grams;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("shelf.cpp", *edit) for edit in EDITS))), judge=False)


def test_a_comparison_is_named_by_how_its_sides_differ(found):
    names = {test.name for test in found.tests("Box::equals")}
    assert {"ReturnsFalseWhenOnlyOneHasLabel", "ReturnsFalseWhenLabelsDiffer"} <= names


def test_a_refusal_does_not_pin_what_happened_to_the_refused_object(found):
    refusals = [test.body for test in found.tests("Shelf::addBox") if "EXPECT_FALSE(" in test.body]
    assert any(", -1)" in body for body in refusals)
    assert not any("shelf(), -1" in body for body in refusals)


def test_getting_past_a_guard_is_no_case(found):
    comments = [test.comment for test in found.tests("Shelf::addBox")]
    assert "Covers the case `slot == 99`." in comments
    assert not any(
        "!=" in comment or "nullptr` is false" in comment or "99` is false" in comment for comment in comments
    )


def test_a_named_limit_is_spoken_though_a_local_is_compared_with_it(found):
    assert "ReturnsMinus1WhenTotalIsAtLeastShrtMax" in {test.name for test in found.tests("clamped")}


def test_boundaries_between_neighbours_are_told_apart_and_kept(found):
    tests = found.tests("dips")
    assert any("FallsThenRises" in test.name for test in tests)
    assert any("StaysLevel" in test.name and test.oddness < 2 for test in tests)


def test_a_new_exception_in_place_of_a_result_is_pinned(found):
    assert "ThrowsRangeErrorWhenGramsIsNegative" in {test.name for test in found.tests("halved")}
