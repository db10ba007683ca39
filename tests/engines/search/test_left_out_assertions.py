"""A test has to pass in the project's debug build too, which palm does not make."""

import subprocess

import pytest

from palm.testcode.compose import compose
from palm.testcode.frameworks import GOOGLETEST
from scopes import edited
from searches import searched

FILES = {
    "shelf.h": """
#pragma once
class Shelf {
 public:
  void put(unsigned char weight);
  void clear();
  int size() const;
  int top() const;
 private:
  int weights_[4] = {7, 7, 7, 7};
  int count_ = 0;
};
int postage(unsigned char grams);
int share(unsigned char people);
int aisle(unsigned char number);
""",
    "shelf.cpp": """
#include "shelf.h"
#include <cstdlib>
#include <stdexcept>
#ifdef SHELF_DEBUG
#define SHELF_ASSERT(holds) ((holds) ? (void)0 : std::abort())
#else
#define SHELF_ASSERT(holds) ((void)0)
#endif
#define INPUT_ASSERT(holds) do { if (!(holds)) throw std::invalid_argument("no such aisle"); } while (0)

void Shelf::put(unsigned char weight) {
  if (count_ < 3) weights_[++count_] = weight;
}
void Shelf::clear() { count_ = 0; }
int Shelf::size() const { return count_; }
int Shelf::top() const {
  SHELF_ASSERT(size() > 0);
  return weights_[count_];
}

static int band(int grams) { return grams < 50 ? 3 : 8; }
int postage(unsigned char grams) {
  SHELF_ASSERT(grams >= 20 && grams % 10 == 0);
  return band(grams);
}

int share(unsigned char people) {
  int each = 60 / (people + 1);
  SHELF_ASSERT(each <= 60);
  return each;
}

int aisle(unsigned char number) {
  INPUT_ASSERT(number < 9);
  return number + 1;
}
""",
}
EDITS = [
    ("{ count_ = 0; }", "{ count_ = !1; }"),
    ("grams < 50 ? 3 : 8", "grams >= 50 ? 8 : 3"),
    ("60 / (people + 1)", "61 + people"),
    ("number + 1", "1 + number"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("shelf.cpp", *edit) for edit in EDITS))), judge=False)


def test_every_test_passes_in_a_debug_build(found, toolchain, tmp_path):
    gtest, root = toolchain.googletest, found.project.root
    (tmp_path / "tests.cpp").write_text(compose(found.proposal.candidates, GOOGLETEST).text)
    build = ["g++", "-DSHELF_DEBUG", "-I", root, *gtest.include_flags, "tests.cpp", root / "shelf.cpp"]
    subprocess.run([*build, "-lgtest_main", *gtest.link_flags, "-pthread"], cwd=tmp_path, check=True)
    assert subprocess.run(["./a.out"], cwd=tmp_path).returncode == 0


def test_both_branches_are_still_tested_within_a_callers_precondition(found):
    assert {body[-3] for body in found.bodies("band")} == {"3", "8"}


def test_a_getter_is_not_read_where_it_asserts(found):
    assert "size(), 0" in found.text("Shelf::clear")
    assert "top()" not in found.text("Shelf::clear")


def test_a_change_that_breaks_an_assertion_is_told_so(found):
    assert found.findings("share")
    assert found.reason("share").endswith("breaks an assertion, such as `each <= 60` at shelf.cpp:30")


def test_an_assertion_that_throws_is_tested_like_any_check(found):
    assert "std::invalid_argument" in found.text("aisle")
