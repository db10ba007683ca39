import re

import pytest

from palm.engines.search.sequence import Call
from palm.engines.search.shrinking import Shrinker
from scopes import edited
from searches import searched

FILES = {
    "kit.h": """
#pragma once
#include <cstddef>
#include <string>
class Drawer {
 public:
  int jam();
 private:
  int tries_ = 0;
};
int doubled(unsigned char number);

class Label {
 public:
  explicit Label(std::string text);
  std::size_t width() const { return width_; }
 private:
  std::size_t width_;
};
int pack_marker(char *target, std::size_t capacity);
""",
    "kit.cpp": """
#include "kit.h"
int Drawer::jam() {
  return ++tries_;
}
int doubled(unsigned char number) {
  return 2 * number;
}
Label::Label(std::string text) : width_(text.size() + 2) {}
int pack_marker(char *target, std::size_t capacity) {
  if (capacity < 1) return 0;
  *target = 0;
  return 1;
}
""",
}
EDITS = [
    ("++tries_", "tries_ += 1"),
    ("2 * number", "number * 2"),
    ("text.size() + 2", "2 + text.size()"),
    ("*target = 0", "*target = !1"),
]
CHANGED = edited(FILES, *(("kit.cpp", *edit) for edit in EDITS))


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, CHANGED), judge=False)


def test_work_on_an_unrelated_object_makes_no_test_even_if_shrinking_leaves_it(make_repository, monkeypatch):
    shrink = Shrinker.shrink

    def leaving_a_drawer(self, calls, oracle, **options):
        names = [operation.name for operation in self._catalog.operations]
        plain = shrink(self, calls, oracle, **options)
        drawer = (Call(names.index("Drawer"), ()), Call(names.index("jam"), (0,)))
        if [names[call.operation] for call in plain] != ["doubled"]:
            return plain
        padded.append(plain)
        return (*drawer, *plain)

    padded = []
    monkeypatch.setattr(Shrinker, "shrink", leaving_a_drawer)
    found = searched(make_repository(FILES, CHANGED), judge=False)
    assert padded
    assert found.tests("Drawer::jam")
    assert not any("Drawer" in test.body and "doubled" in test.body for test in found.proposal.candidates)


def test_a_type_is_no_case_where_the_only_other_overload_is_a_copy(found):
    assert [test.name for test in found.tests("Label::Label")] == ["GivesWidth5WhenTextIsPlainText"]


def test_a_buffer_that_gets_a_zero_byte_is_not_said_to_be_left_empty(found):
    assert [test.name for test in found.tests("pack_marker") if "STREQ" in test.body] == ["WritesOneZeroByte"]


def test_no_view_claims_more_than_its_text_has(make_repository):
    header = """
#pragma once
#include <cstddef>
class Piece {
 public:
  Piece(const char *text, std::size_t count) : text_(text), count_(count) {}
  void drop_last() { count_ -= count_ > 0; }
  std::size_t size() const { return count_; }
  const char *text_;
 private:
  std::size_t count_;
};
bool fits(const Piece &piece);
"""
    files = {"p.h": header, "p.cpp": '#include "p.h"\nbool fits(const Piece &piece) { return piece.size() < 900; }\n'}
    found = searched(make_repository(files, edited(files, ("p.cpp", "< 900", "<= 899"))), judge=False)
    claims = re.findall(r'Piece \w+\("(\w*)", \D*(\d+)', found.text("fits"))
    assert found.tests("fits")
    assert all(int(count) <= len(text) + 1 for text, count in claims)
