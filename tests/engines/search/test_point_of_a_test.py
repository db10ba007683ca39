"""A test checks, and is named after, the one thing that it is there for."""

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.shapes.spoken_outputs import describe_miswriting
from scopes import edited
from searches import searched

FILES = {
    "scan.h": """
#pragma once
#include <string>
#include <vector>
enum class Kind { Number, Word };
class Token {
 public:
  Token(Kind kind, int size) : kind_(kind), size_(size) {}
  Kind kind() const { return kind_; }
  bool is_number() const { return kind_ == Kind::Number; }
  bool is_valid() const { return size_ > 0; }
 private:
  Kind kind_;
  int size_;
};
std::vector<Token> scan(const std::string& text);
class Slot {
 public:
  void move_to(int place);
  int place() const;
 private:
  int place_ = 0;
};
bool to_digit(const char* text, int* value);
const char* skip_name(const char* text);
int fee(int minutes);
struct Loaded {
  int status;
  explicit operator bool() const;
  const char* description() const;
};
Loaded load(const char* text);
class Status {
 public:
  explicit Status(int code) : code_(code) {}
  bool ok() const;
  std::string ToString() const;
 private:
  int code_;
};
Status put(int count);
bool check(const char* begin, const char* end, std::string* errors);
""",
    "scan.cpp": """
#include "scan.h"
#include <cctype>
#include <stdexcept>
std::vector<Token> scan(const std::string& text) {
  if (text.empty())
    return {};
  return {Token(Kind::Word, static_cast<int>(text.size()) - 1)};
}
void Slot::move_to(int place) {
  if (place < 0)
    throw std::out_of_range("negative place");
  place_ = place;
}
int Slot::place() const { return place_; }
bool to_digit(const char* text, int* value) {
  if (*text >= '0' && *text <= '9')
    *value = *text - '0';
  return *text == '2';
}
const char* skip_name(const char* text) {
  if (std::isdigit(static_cast<unsigned char>(*text)))
    return nullptr;
  return text;
}
int fee(int minutes) {
  return minutes % 1000 + 100;
}
Loaded::operator bool() const { return status == 0; }
const char* Loaded::description() const { return status ? "Bad start" : "All well"; }
bool Status::ok() const { return code_ == 0; }
std::string Status::ToString() const { return code_ ? "Shelf is full" : "OK"; }
Status put(int count) { return Status(count > 8); }
Loaded load(const char* text) { return {*text == '<' ? 0 : 4}; }
bool check(const char* begin, const char* end, std::string* errors) {
  *errors = begin == end ? "" : "end expected";
  return begin == end; // check
}
""",
}
EDITS = [
    ("if (text.empty())", "if (!text.size())"),
    ('throw std::out_of_range("negative place");', "return;"),
    ("*text >= '0' && *text <= '9'", "'0' <= *text && *text <= '9'"),
    ("return nullptr;", "return (nullptr);"),
    ("  return minutes %", "  if (minutes <= 15)\n    return 0;\n  return minutes %"),
    ("*text == '<' ? 0 : 4", "*text != '<' ? 4 : 0"),
    ("count > 8", "8 < count"),
    ("begin == end; // check", "end == begin;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("scan.cpp", *edit) for edit in EDITS))))


def test_only_getters_that_repeat_the_kind_go_unchecked(found):
    assert ".is_valid()" in found.text("scan")
    assert ".kind()" in found.text("scan")
    assert ".is_number()" not in found.text("scan")


def test_a_call_that_no_longer_throws_is_checked_for_that(found):
    pin = next(test for test in found.tests("Slot::move_to") if test.comment.startswith("Pins"))
    assert "EXPECT_NO_THROW(slot.move_to(-" in pin.body
    assert pin.body not in found.failures


def test_an_output_that_is_checked_to_be_untouched_does_not_start_as_zero(found):
    untouched = [body for body in found.bodies("to_digit") if "EXPECT_EQ(value, " in body and '("0"' not in body]
    assert any("int value = 1;" in body and "EXPECT_EQ(value, 1);" in body for body in untouched)
    assert not any("EXPECT_EQ(value, 0);" in body and "int value = 0;" in body for body in untouched)


def test_a_digit_that_stands_for_any_is_called_a_number(found):
    assert "ReturnsNullWhenTextIsANumber" in [test.name for test in found.tests("skip_name")]


def test_a_second_pin_is_kept_where_it_lies_at_the_new_limit(found):
    assert any("EXPECT_EQ(fee(15), 0);" in test.body and test.oddness <= TOO_ODD for test in found.tests("fee"))


def test_a_result_that_converts_to_false_is_no_acceptance(found):
    refusals = [test.name for test in found.tests("load") if '"Bad start"' in test.body]
    assert refusals
    assert all(name.startswith("FailsWithBadStart") for name in refusals)


def test_a_status_object_says_whether_the_call_worked(found):
    assert {test.name.partition("When")[0] for test in found.tests("put")} == {"Succeeds", "FailsWithShelfIsFull"}
    assert all("Status status = put(" in body for body in found.bodies("put"))


def test_an_empty_output_is_declared_plainly_and_is_no_cause(found):
    assert "std::string errors;" in found.text("check")
    assert "input.data() + input.size()" in found.text("check")
    assert not any("ErrorsIsEmpty" in test.name for test in found.tests("check"))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b"2.5", b"2.199", "writes smaller number than given"),
        (b"2.5", b"4", "writes larger number than given"),
        (b"2.5", b"2.50", ""),
        (b"7", b"4", ""),
        (None, b"4", ""),
    ],
)
def test_a_number_that_is_no_longer_written_as_given_is_named_so(before, after, words):
    assert describe_miswriting(before, after, [2.5]) == words
