"""A test speaks in its caller's terms, and uses no object and no value that a caller would not."""

import re

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.spoken_yaml import describe_yaml
from scopes import edited
from searches import searched

FILES = {
    "doc.h": """
#pragma once
#include <cstddef>
#include <string>
class Item {
 public:
  void set_size(int size);
  int size() const { return size_; }
  const Item *next_sibling() const;
 protected:
  friend class Document;
  Item() = default;
  ~Item() = default;
  int size_ = 0;
  bool is_parsed_ = false;
  Item *next_ = nullptr;
};
class Document : public Item {
 public:
  Item *new_item();
  bool parse(const char *text);
 private:
  struct Slot : Item {};
  Slot pool_[2];
  int used_ = 0;
};

enum class Group { NoType, List, Map };
int nesting(Group group);
int count_marks(const char *text, char separator);
int load(const std::string &text);

size_t box_compress(const char *src, size_t src_size, char *dst, size_t dst_size);
size_t box_decompress(const char *src, size_t src_size, char *dst, size_t dst_size);
unsigned box_is_error(size_t code);
""",
    "doc.cpp": """
#include "doc.h"
#include <cstring>
#include <stdexcept>
void Item::set_size(int size) {
  if (is_parsed_)
    size_ = size + 40;
  else
    size_ = size;
}
const Item *Item::next_sibling() const {
  if (next_ == nullptr)
    return nullptr;
  return next_;
}
Item *Document::new_item() { return used_ < 2 ? &pool_[used_++] : nullptr; }
bool Document::parse(const char *text) {
  pool_[0].is_parsed_ = *text != 0;
  used_ = 1;
  return true;
}

int nesting(Group group) {
  if (group == Group::List)
    return 2;
  return 3;
}
int count_marks(const char *text, char separator) {
  const char *marks = std::strpbrk(text, ";,");
  return marks && std::strchr(marks, separator | !separator) ? 4 : 0;
}

static int read_name(const std::string &text) {
  if (text.size() == 1)
    throw std::runtime_error("name is missing");
  int length = 7;
  if (text.back() == ';')
    length = 0;
  return length;
}
int load(const std::string &text) {
  if (text.empty() || text[0] != '&')
    return 1;
  const int length = read_name(text);
  if (length == 0)
    throw std::runtime_error("stray terminator found");
  return length;
}

size_t box_compress(const char *src, size_t src_size, char *dst, size_t dst_size) {
  if (dst_size <= src_size)
    return static_cast<size_t>(-2);
  dst[0] = 2;
  std::memcpy(dst + 1, src, src_size);
  return src_size + 1;
}
size_t box_decompress(const char *src, size_t src_size, char *dst, size_t dst_size) {
  if (src_size < 1 || src[0] != 2 || dst_size < src_size - 1)
    return static_cast<size_t>(-3);
  std::memcpy(dst, src + 1, src_size - 1);
  return src_size - 1;
}
unsigned box_is_error(size_t code) { return code > static_cast<size_t>(-9); }
""",
}
EDITS = [
    ("size + 40", "40 + size"),
    ("next_ == nullptr", "nullptr == next_"),
    ("group == Group::List", "Group::List == group"),
    ("? 4 : 0", "? 5 : 0"),
    ("text.size() == 1", "1 == text.size()"),
    ("src_size < 1 ||", "1 > src_size ||"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("doc.cpp", *edit) for edit in EDITS))), step_budget=150_000)


def test_all_pass_the_gate(found):
    assert not found.failures


def test_an_object_is_not_used_after_its_owner_has_parsed_anew(found):
    assert found.tests("Item::set_size")
    assert not re.search(r"new_item\(\).*\.parse\(", found.text("Item::set_size"), re.DOTALL)


def test_a_root_that_is_asked_for_its_sibling_is_the_last_choice(found):
    tests = [one for one in found.tests("Item::next_sibling") if "document.next_sibling()" in one.body]
    assert tests
    assert all(one.oddness > TOO_ODD for one in tests)


def test_an_enumerator_that_stands_for_none_gives_way_to_a_real_one(found):
    assert "Group::Map" in found.text("nesting")
    assert "NoType" not in found.text("nesting")


def test_a_mark_that_is_also_an_argument_is_named_by_its_part(found):
    assert found.pins("count_marks")[0].name == "Returns5WhenTextContainsChosenSeparator"


def test_a_helpers_own_exception_is_checked_by_its_message_and_another_is_the_last_choice(found):
    throwing = [one for one in found.tests("read_name") if "runtime_error" in one.body]
    assert {"name is missing" in one.body: one.oddness > TOO_ODD for one in throwing} == {True: False, False: True}


def test_the_librarys_own_test_for_an_error_is_used(found):
    assert "ASSERT_FALSE(box_is_error(encoded_size));" in found.text("box_decompress")
    assert "ptrdiff_t" not in found.text("box_decompress")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"<a>\n", "ends in white space inside element"),
        (b"<a>", "has unclosed element"),
        (b"<a>\rb</a>", "has lone carriage return"),
        (b"<a>\r\n</a>", "has windows line break"),
    ],
)
def test_white_space_in_markup_is_named(text, words):
    assert Markup(text).describe() == words


def test_a_second_anchor_is_named():
    assert describe_yaml(b"&a &b") == "has two anchors on one node"
