"""A test of a refusal names its true cause and checks its message, and goes through the library's public door."""

import re

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.spoken_json import describe_json
from palm.engines.search.shapes.spoken_samples import describe_sample
from palm.engines.search.shapes.spoken_texts import describe_amendment
from scopes import edited
from searches import searched

FILES = {
    "sheet.h": """
#pragma once
#include <cstddef>
#include <cstdio>
#include <string>
class Sheet {
public:
  void add_label(const std::string& text);
  const char* c_str() const { return text_.c_str(); }
  std::string last_error() const { return error_; }
private:
  std::string text_, error_;
};
bool spell(int number, char* buffer, std::size_t size);
bool is_list(const std::string& text);
std::string describe_the_size(int size);
int write_quoted(FILE* file, const char* text);
class Pair {
  friend Pair parse_pair(const std::string& text);
  friend std::string print_pair(const Pair& pair);
  Pair() = default;
  std::string key_, value_;
  bool is_pair_ = false;
};
Pair parse_pair(const std::string& text);
std::string print_pair(const Pair& pair);
#include "impl.h"
""",
    "impl.h": """
#pragma once
#include <string>
std::string tag(int size);
""",
    "sheet.cpp": """
#include "sheet.h"
#include <cstdio>
#include <cstring>
void Sheet::add_label(const std::string& text) {
  text_ += '&';
  for (char one : text) {
    if (one == '[') {
      error_ = "invalid label";
      return;
    }
    text_ += one;
  }
}
static char* reserve(char* buffer, std::size_t size) { return buffer && size > 3 ? buffer : nullptr; }
static bool put_word(int number, char* buffer, std::size_t size) {
  char* cursor = reserve(buffer, size);
  if (cursor == nullptr)
    return false;
  std::strcpy(cursor, number ? "one" : "nil");
  return false == false;
}
bool spell(int number, char* buffer, std::size_t size) { return put_word(number, buffer, size); }
bool is_list(const std::string& text) {
  if (text.size() > 2 && text[0] == '(' && text[1] != ' ')
    return true; // round
  if (text.size() > 2 && text[0] == '[' && text[1] != ' ')
    return true; // square
  return false;
}
static std::string unit(int size) { return size > 9 ? "big" : "small"; }
std::string tag(int size) { return unit(size); }
std::string describe_the_size(int size) { return unit(size); }
Pair parse_pair(const std::string& text) {
  Pair pair;
  std::size_t colon = text.find(':');
  pair.is_pair_ = colon != std::string::npos;
  pair.key_ = text.substr(0, colon);
  if (pair.is_pair_)
    pair.value_ = text.substr(colon + 1 + (text[colon + 1] == ' '));
  return pair;
}
static std::string or_nothing(const std::string& text) { return text.empty() ? "~" : text; }
std::string print_pair(const Pair& pair) {
  if (!pair.is_pair_)
    return or_nothing(pair.key_);
  return or_nothing(pair.key_) + ": " + or_nothing(pair.value_);
}
int write_quoted(FILE* file, const char* text) {
  std::fprintf(file, "'%s", text);
  if (std::fputc('!', file) == EOF)
    return EOF;
  return 0;
}
""",
}
EDITS = [
    ("one == '['", "one == '[' || one == '-'"),
    ("if (cursor == nullptr)\n    return false;", "if (!cursor)\n    return (false);"),
    ("false == false", "false"),
    ("return true; // round", "return false;"),
    ("return true; // square", "return (false);"),
    ("file) == EOF", "file) != EOF"),
    ('+ ": " +', '+ ":" +'),
    ("size > 9 ?", "9 < size ?"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("sheet.cpp", *edit) for edit in EDITS))))


def test_all_pass_the_gate(found):
    assert not found.failures


def test_a_text_that_is_cut_off_by_a_new_error_is_checked_with_that_error(found):
    pin = found.pins("Sheet::add_label")[0]
    assert '"invalid label"' in pin.body
    assert pin.name.startswith("ReportsInvalidLabel")


def test_the_base_shows_that_a_buffer_is_too_small_where_the_change_refuses_any(found):
    names = [test.name for test in found.tests("put_word")]
    assert "SpellReturnsFalseWhenBufferIsTooSmall" in names
    assert not any("Cursor" in name for name in names)


def test_one_test_shows_a_new_refusal(found):
    oddness = [test.oddness for test in found.pins("is_list")]
    assert len(oddness) > 1
    assert sum(one < TOO_ODD for one in oddness) == 1


def test_a_file_that_is_written_whole_before_a_new_error_is_checked(found):
    assert '!");' in found.pins("write_quoted")[0].body.partition("content()")[2]


def test_a_change_is_shown_on_a_text_with_its_values_written_out(found):
    assert re.search(r'"[a-z]: [a-z]"', found.findings("print_pair")[0].reproducer)


def test_a_function_from_a_header_of_internals_is_not_the_way_in(found):
    assert "describe_the_size(" in found.text("unit")
    assert "tag(" not in found.text("unit")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b'{"a":false}', "has false in object"),
        (b"[2,null]", "has null in array"),
        (b"[true,false]", "has 2 items"),
        (b"[0]", "is array of one number"),
    ],
)
def test_a_literal_is_what_a_document_is_about(text, words):
    assert describe_json(text) == words


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("&é", "&", "omits two byte character"),
        ("# ", "# \N{REPLACEMENT CHARACTER}", "writes replacement character"),
        ("a", "a€", "writes three byte character"),
    ],
)
def test_a_character_beyond_ascii_that_comes_or_goes_is_named(before, after, words):
    assert describe_amendment(before.encode(), after.encode()) == words


@pytest.mark.parametrize(
    ("read", "words"), [([b"a", b"&#65;"], "leaves text undecoded"), ([b"A"], "decodes text"), ([b"a"], "")]
)
def test_a_parser_is_named_by_what_it_makes_of_a_reference(read, words):
    assert Markup(b"<a>&#65;</a>").describe_reading(read) == words


def test_a_run_at_the_end_of_a_sample_does_not_hide_the_phrase_before_it():
    assert describe_sample(b"abcbdabcbdklmnopaaaaaa") == "repeated phrase before run"
