"""What decides a test's outcome shows in its name or its body."""

import pytest

from palm.engines.search.shapes.spoken_outputs import describe_output
from palm.engines.search.shapes.spoken_texts import describe_reordering, describe_text
from scopes import edited
from searches import searched

FILES = {
    "text.h": """
#pragma once
#include <cstddef>
#include <string>
class Reader {
public:
  explicit Reader(bool expandTabs = true) : expandTabs_(expandTabs) {}
  bool parse(const char *text);
  const std::string &text() const { return text_; }
private:
  bool expandTabs_;
  std::string text_;
};
class Pool {
public:
  void setBlockSize(int size);
  void take();
  int reserved() const;
private:
  int block_ = 128, reserved_ = 0;
};
class Writer {
public:
  Writer &operator<<(const std::string &text);
  const char *c_str() const { return out_.c_str(); }
private:
  std::string out_;
};
int checksum(const char *data, std::size_t size);
int fee(int amount);
""",
    "text.cpp": """
#include "text.h"
bool Reader::parse(const char *text) {
  text_.clear();
  for (; *text; ++text) {
    if (*text == '\\t' && !expandTabs_)
      text_ += "TAB";
    else
      text_ += *text;
  }
  return true;
}
void Pool::setBlockSize(int size) { block_ = size % 1000; }
void Pool::take() { reserved_ += block_; }
int Pool::reserved() const {
  if (reserved_ == 0)
    return -1;
  return reserved_;
}
Writer &Writer::operator<<(const std::string &text) {
  if (!text.empty() && text.back() == ' ')
    out_ += '"' + text + '"';
  else
    out_ += text;
  return *this;
}
int checksum(const char *data, std::size_t size) {
  if (size == 0)
    return -1;
  return data[0] & 7;
}
static int tenth(int amount) { return amount / 10; }
int fee(int amount) { return tenth(amount); }
""",
}
EDITS = (
    ("text.cpp", "*text == '\\t' && !expandTabs_", "!expandTabs_ && *text == '\\t'"),
    ("text.cpp", "return reserved_;", "return +reserved_;"),
    ("text.cpp", "text.back() == ' '", "' ' == text.back()"),
    ("text.cpp", "size == 0)\n    return -1", "size == 0)\n    return 0 - 1"),
    ("text.cpp", "amount / 10", "amount / 5 / 2"),
)


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *EDITS)))


def test_all_pass_the_gate(found):
    assert found.failures == {}


def test_a_switch_of_the_constructor_is_in_the_name(found):
    test = next(one for one in found.tests("Reader::parse") if "TAB" in one.body)
    assert test.name.endswith("WithExpandTabsOff")


def test_a_getter_answers_a_number_that_the_test_has_set(found):
    assert "128" not in found.text("Pool::reserved")
    assert any("setBlockSize(" in body and "take()" in body for body in found.bodies("Pool::reserved"))


def test_a_writer_is_named_by_what_it_does_to_the_text(found):
    assert any("InQuotes" in one.name for one in found.tests("Writer::operator<<"))


def test_a_length_of_zero_comes_with_a_text(found):
    assert 'checksum("abc", 0)' in found.text("checksum")


def test_a_helper_is_said_to_be_reached_through_its_caller(found):
    assert found.tests("tenth")[0].comment == "Reaches `tenth` through `fee`."


@pytest.mark.parametrize(
    ("output", "text", "words"),
    [(b'""', b"", "writes empty text as quotes"), (b'"\\ufffd"', b"\xd8", "writes replacement character")],
)
def test_what_a_writer_makes_of_an_awkward_text(output, text, words):
    assert describe_output(output, [("text", text)]) == words


def test_a_bracket_in_quotes_opens_nothing():
    assert describe_text(b'{"a{"}') == "has brace inside quotes"
    assert describe_text(b'{"a{"') == "has unclosed brace"


def test_an_order_that_depends_on_case_is_named_so():
    assert describe_reordering(b"D,a", b"a,D") == "sorts ignoring case"
    assert describe_reordering(b"a,D", b"D,a") == "sorts capitals first"
    assert describe_reordering(b"a,d", b"d,a") == "puts d before a"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a\U0001f600".encode("utf-16-le"), "has surrogate pair in utf16"),
        ("\ufeff\xe9".encode("utf-16-be"), "is utf16"),
        (b"a\x00\x62\xd8", "has truncated utf8"),
    ],
)
def test_utf16_is_not_called_broken_utf8(text, words):
    assert describe_text(text) == words
