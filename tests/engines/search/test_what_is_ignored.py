"""A test says so where the code passes over a setting or a mark, and checks what a writer was handed."""

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.faithful_texts import stands_in_for_a_word
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.spoken_json import describe_difference
from palm.engines.search.shapes.spoken_texts import describe_text
from scopes import edited
from searches import searched

FILES = {
    "page.h": """
#pragma once
#include <cstddef>
#include <string>
#include <vector>
class Page {
public:
  void set_border(bool on) { border_ = on; }
  std::string render(const std::string& body) const;
private:
  bool border_ = false;
};
std::vector<unsigned char> letters(const std::string& text);
bool is_blank(const std::string& text);
class Writer {
public:
  bool begin(int margin);
  const char* c_str() const { return text_.c_str(); }
private:
  std::string text_;
};
std::string label(int code);
void clear_word(char* text);
""",
    "page.cpp": """
#include "page.h"
std::string Page::render(const std::string& body) const {
  return border_ ? "[" + body + "]" : body;
}
std::vector<unsigned char> letters(const std::string& text) {
  std::vector<unsigned char> result;
  std::size_t at = 0;
  if (text.size() > 1 && text[0] == ' ' && text[1] >= 'a')
    at = 1;
  for (; at < text.size(); ++at)
    result.push_back(static_cast<unsigned char>(text[at] + 1));
  return result; // letters
}
static int first_character(const std::string& text) {
  if (text.size() != 2 || (text[0] & 0xe0) != 0xc0 || (text[1] & 0xc0) != 0x80)
    return text.empty() ? 0 : text[0] & 0x7f;
  return (text[0] & 0x1f) << 6 | (text[1] & 0x3f);
}
bool is_blank(const std::string& text) {
  return first_character(text) < 0xa0;
}
bool Writer::begin(int margin) {
  if (margin == 7)
    text_ += "wide";
  return true; // begin
}
static int weight(int code) {
  if (code > 500) // weight
    return 3;
  return code < 0 ? 1 : 2;
}
std::string label(int code) { return weight(code) == 3 ? "heavy" : weight(code) == 1 ? "none" : "light"; }
void clear_word(char* text) {
  while (text[0] != 0)
    ++text;
  *text = 0;
}
""",
}
EDITS = [
    ("return border_ ?", "return false ?"),
    ("return result; // letters", "return {result};"),
    ("< 0xa0", "<= 0xa0"),
    ("return true; // begin", "return (true);"),
    ("while (text[0] != 0)", "if (text[0] == 0)\n    return;\n  else if (false)"),
    ("if (code > 500) // weight", "if (500 < code)"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("page.cpp", *edit) for edit in EDITS))))


def test_all_pass_the_gate(found):
    assert not found.failures


def test_a_setting_that_no_longer_works_is_said_to_be_ignored(found):
    (pin,) = (test for test in found.tests("Page::render") if test.comment.startswith("Pins"))
    assert pin.name == "IgnoresSetBorder"


def test_a_mark_that_changes_nothing_in_the_result_is_said_to_be_ignored(found):
    assert "IgnoresLeadingSpace" in [test.name for test in found.tests("letters")]


def test_a_limit_among_the_characters_of_two_bytes_is_found(found):
    (finding,) = found.findings("is_blank")
    assert (finding.before, finding.after) == ("false", "true")


def test_a_writer_that_only_agrees_is_seen_to_write_nothing(found):
    assert all("c_str()" in body for body in found.bodies("Writer::begin"))
    assert 'c_str(), ""' in found.text("Writer::begin")


def test_a_change_is_not_pinned_again_for_the_sake_of_a_fault(found):
    pins = [test.oddness for test in found.tests("clear_word") if test.comment.startswith("Pins")]
    assert len(pins) > 1
    assert sum(oddness <= TOO_ODD for oddness in pins) == 1


def test_both_sides_of_a_helpers_limit_are_worth_their_faults(found):
    kept = "".join(test.body for test in found.tests("weight") if test.oddness <= TOO_ODD)
    assert "label(500)" in kept
    assert "label(501)" in kept


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"abc=", "ends in padding"),
        (b"ab=", "ends in equals sign"),
        (b"a\0\0\0", "is utf32"),
        (b'"a" b"\n', "has text after inner quote"),
    ],
)
def test_a_text_is_named_by_its_form(text, words):
    assert describe_text(text) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"<a?b", "has invalid character in tag"),
        (b"<a b'", "has attribute without value"),
        (b"<a b=", "has unfinished tag"),
    ],
)
def test_a_tag_is_named_by_the_first_thing_wrong_with_it(text, words):
    assert Markup(text).describe() == words


def test_several_extra_keys_are_not_called_one():
    assert describe_difference({"from": b'{"a":2,"b":3}', "to": b"{}"}) == "from has extra keys"


@pytest.mark.parametrize(("text", "expected"), [(b"!!a", True), (b"Null", False), (b"# a", False), (b"---", False)])
def test_a_stand_in_loses_only_a_word_that_means_something(text, expected):
    assert stands_in_for_a_word(text, b"~") == expected
