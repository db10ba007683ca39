"""A comment claims only what the checks would notice, and a test has nothing in it that they would not."""

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import searched

FILES = {
    "reader.h": """
#pragma once
#include <string>
int price(int amount);

struct Listener {
  virtual ~Listener() = default;
  virtual void on_word(int size) = 0;
};
enum Spaces { KEEP_SPACES, DROP_SPACES };
class Reader {
 public:
  explicit Reader(Spaces spaces) : spaces_(spaces) {}
  bool parse(const char *text);
  const std::string &str() const { return text_; }
 private:
  Spaces spaces_;
  std::string text_;
};
class Feed {
 public:
  Feed();
  bool has_mark() const { return has_mark_; }
  int width() const { return width_; }
  bool deliver(Listener &listener);
 private:
  bool has_mark_;
  int width_;
};
class Board {
 public:
  class Pin {
   public:
    void press();
   private:
    friend class Board;
    Pin() = default;
  };
  Pin *new_pin();
  int settle();
 private:
  Pin pin_;
  int loose_ = 0;
};
""",
    "reader.cpp": """
#include "reader.h"
int price(int amount) {
  int doubled = 0;
  if (amount == 7)
    doubled = 14;
  if (amount == 20)
    return 15 + doubled * 0;
  return amount;
}
bool Reader::parse(const char *text) {
  text_ = text;
  if (spaces_ == DROP_SPACES)
    text_.erase(0, text_.find_first_not_of(' '));
  return true;
}
Feed::Feed() : has_mark_(false), width_(80) {}
bool Feed::deliver(Listener &) { return false; }
void Board::Pin::press() {}
Board::Pin *Board::new_pin() {
  ++loose_;
  return &pin_;
}
int Board::settle() {
  while (loose_ > 0)
    --loose_;
  return 3;
}
""",
}
EDITS = [
    ("amount == 7", "7 == amount"),
    ("spaces_ == DROP_SPACES", "DROP_SPACES == spaces_"),
    ("has_mark_(false)", "has_mark_(true)"),
    ("{ return false; }", "{ return true; }"),
    ("loose_ > 0", "0 < loose_"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    files = edited(FILES, *(("reader.cpp", *edit) for edit in EDITS))
    return searched(make_repository(FILES, files), step_budget=120_000)


def test_all_pass_the_gate(found):
    assert not found.failures


def test_a_case_is_claimed_only_where_the_checks_would_miss_it(found):
    comments = {one.body.partition(")")[0]: one.comment for one in found.tests("price")}
    assert comments["EXPECT_EQ(price(20"] == "Covers the case `amount == 20`."
    assert not comments["EXPECT_EQ(price(7"]


def test_a_mode_that_decides_is_named(found):
    tests = [one for one in found.tests("Reader::parse") if "DROP_SPACES" in one.body and '" ' in one.body]
    assert tests
    assert all("DropSpaces" in one.name for one in tests)


def test_a_new_default_is_checked_alone_and_named(found):
    test = found.pins("Feed::Feed")[0]
    assert test.name == "StartsWithHasMarkTrue"
    assert "width()" not in test.body


def test_an_object_is_new_even_where_the_call_is_given_a_fake(found):
    assert found.pins("Feed::deliver")[0].name == "ReturnsTrueWhenDefaultConstructed"


def test_an_object_that_no_check_sees_makes_a_test_the_last_choice(found):
    oddness = {"new_pin(" in one.body: one.oddness for one in found.tests("Board::settle")}
    assert oddness[True] > TOO_ODD
