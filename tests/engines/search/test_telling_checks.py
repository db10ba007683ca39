"""A test checks what its name says, and the state that it starts from."""

import re

import pytest

from palm.engines.search.shapes.spoken_json import count_duplicate_keys, describe_difference
from palm.engines.search.shapes.spoken_outputs import describe_notation, describe_output, describe_placing
from palm.engines.search.shapes.spoken_texts import describe_amendment, describe_text
from palm.engines.search.spoken_conditions import as_words
from scopes import edited
from searches import run_strictly, searched

FILES = {
    "page.h": """
#pragma once
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>
#define PAGE_WIDE 4
#define PAGE_BOLD 8
#define PAGE_STYLE_THIN 1
#define PAGE_STYLE_PLAIN 2
#define PAGE_STYLE_LAST 3
namespace page {
typedef std::size_t errorCode;
enum Mark { BeginList, EndList };
class Writer {
 public:
  void open(const std::string& tag);
  void rule();
  void put(Mark mark);
  void link(const std::string& target);
  std::string last_error() const;
  void recover();
  void set_options(int options);
  int get_options() const;
  bool good() const;
  const char* c_str() const;
 private:
  std::string text_, error_;
  bool good_ = true;
  int options_ = 0;
};
class Book;
class Leaf {
 public:
  const Book* book() const;
 private:
  friend class Book;
  const Book* book_ = nullptr;
  Leaf() = default;
  ~Leaf() = default;
};
class Book {
 public:
  Leaf* new_leaf();
  bool bind(Leaf& leaf);
 private:
  [[maybe_unused]] int pages_ = 0;
  Leaf leaf_;
};
int parse(const std::string& input);
std::string shown(const double& value);
int weight(int style);
int columns(int layout);
bool fits_line(std::string_view text);
bool fits_block(const std::vector<unsigned char>& data);
class Reader {
 public:
  void set_stop_on_error(bool stop);
  bool stop_on_error() const;
  int next();
 private:
  bool stop_ = false;
};
bool is_reserved(int number);
errorCode start(unsigned version);
const char* error_name(errorCode code);
}
""",
    "page.cpp": """
#include "page.h"
#include <stdexcept>
namespace page {
void Writer::open(const std::string& tag) {
  text_ += "<";
  good_ = good_ && !tag.empty();
  text_ += tag;
}
void Writer::rule() {
  if (!good_)
    return;
  text_ += "--";
}
void Writer::put(Mark mark) {
  if (mark == EndList)
    text_ += "]";
  else
    text_ += "[";
}
std::string shown(const double& value) { return std::to_string(value).substr(0, 8); }
void Writer::link(const std::string& target) {
  text_ += "@";
  if (target.empty())
    error_ = "empty target";
  else
    text_ += target;
}
std::string Writer::last_error() const { return error_; }
bool fits_line(std::string_view text) { return text.size() < 2000; }
bool fits_block(const std::vector<unsigned char>& data) { return data.size() < 3000; }
int columns(int layout) {
  switch (layout) {
    case 1: return 31;
    case 3: return 31;
    case 5: return 31;
    case 7: return 31;
    case 8: return 31;
    case 10: return 31;
    default: return 30 + 0;
  }
}
void Reader::set_stop_on_error(bool stop) { stop_ = stop; }
bool Reader::stop_on_error() const { return stop_; }
int Reader::next() { return stop_ ? 5 : 9; }
int weight(int style) {
  if (style > PAGE_STYLE_LAST)
    return -1;
  return style == PAGE_STYLE_THIN ? 100 : style == PAGE_STYLE_PLAIN ? 400 : 900;
}
void Writer::recover() { good_ = true; }
void Writer::set_options(int options) { options_ = (options & PAGE_WIDE) | (options & PAGE_BOLD); }
int Writer::get_options() const { return options_; }
bool Writer::good() const { return good_; }
const char* Writer::c_str() const { return text_.c_str(); }
const Book* Leaf::book() const { return book_; }
Leaf* Book::new_leaf() {
  leaf_.book_ = this;
  return &leaf_;
}
bool Book::bind(Leaf& leaf) {
  if (leaf.book_ == this)
    return true;
  return false;
}
int parse(const std::string& input) {
  if (input.size() > 1 && input[0] == '*' && input[1] == '*')
    throw std::runtime_error("line 1: unexpected emphasis");
  return 7;
}
bool is_reserved(int n) { return (n >= 20 && n < 30) || (n >= 120 && n < 140) || (n >= 300 && n < 330); }
errorCode start(unsigned version) { return version - version; }
const char* error_name(errorCode code) { return code == static_cast<errorCode>(-21) ? "not ready" : "unknown"; }
}
""",
}
EDITS = [
    ("if (target.empty())", "if (target.size() == 0)"),
    ("style > PAGE_STYLE_LAST", "PAGE_STYLE_LAST < style"),
    ("< 2000", "<= 2000"),
    ("< 3000", "<= 3000"),
    ("30 + 0", "0 + 30"),
    ("stop_ ? 5 : 9", "!stop_ ? 9 : 5"),
    ("mark == EndList", "EndList == mark"),
    ("substr(0, 8)", "substr(0, 3)"),
    ("if (!good_)\n", "if (good_ == false)\n"),
    ("{ good_ = true; }", "{ good_ = !false; }"),
    ("(options & PAGE_WIDE) | (options & PAGE_BOLD)", "(options & PAGE_BOLD) | (options & PAGE_WIDE)"),
    ("leaf.book_ == this", "this == leaf.book_"),
    ("input.size() > 1", "1 < input.size()"),
    ("(n >= 20 && n < 30)", "(n < 30 && n >= 20)"),
    ("return version - version;", "return static_cast<errorCode>(-21) + (version - version);"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("page.cpp", *edit) for edit in EDITS))))


def named(found, function, name):
    tests = {test.name: test for test in found.tests(f"page::{function}")}
    assert name in tests, list(tests)
    return tests[name]


def test_everything_passes_the_gate_and_builds_without_a_warning(found, toolchain, tmp_path):
    assert found.failures == {}
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O0")


def test_a_call_after_an_error_shows_the_error_and_pins_nothing_that_it_left(found):
    body = named(found, "Writer::rule", "DoesNothingAfterAnError").body
    assert body.index("EXPECT_FALSE(writer.good());") < body.index("writer.rule();")
    assert body.endswith("EXPECT_EQ(writer.c_str(), before);")


def test_a_call_that_clears_an_error_shows_it_before_and_after(found):
    body = named(found, "Writer::recover", "ClearsEarlierError").body
    assert re.search(r"FALSE\(writer.good\(\)\);\s+writer.recover\(\);\s+EXPECT_TRUE\(writer.good", body)


def test_a_call_that_takes_a_command_is_named_after_that(found):
    assert "put(page::EndList)" in named(found, "Writer::put", "WritesEndListWhenDefaultConstructed").body


def test_a_real_that_is_passed_by_reference_is_compared_with_its_text(found):
    assert any("Decimal" in test.name or "Digits" in test.name for test in found.tests("page::shown"))


def test_what_a_complaint_leaves_half_written_is_not_pinned(found):
    (body,) = (body for body in found.bodies("page::Writer::link") if "empty target" in body)
    assert "c_str" not in body


def test_the_first_number_past_a_family_of_codes_is_written_by_the_last(found):
    assert "weight(PAGE_STYLE_LAST + 1), -1" in found.text("page::weight")


def test_flags_are_read_back_by_name(found):
    assert re.search(r"get_options\(\), PAGE_\w+\)", found.text("page::Writer::set_options"))


def test_an_object_of_another_owner_is_named_so(found):
    assert named(found, "Book::bind", "ReturnsFalseWhenLeafComesFromAnotherBook")


def test_a_message_that_the_name_quotes_is_checked_without_its_place(found):
    body = named(found, "parse", "ThrowsRuntimeErrorForUnexpectedEmphasis").body
    assert 'find("unexpected emphasis")' in body
    assert "FAIL()" in body


def test_many_limits_make_one_test_for_each_answer(found):
    tables = [test for test in found.tests("page::is_reserved") if test.name.endswith("AtLimits")]
    assert tables
    for table in tables:
        numbers = [int(number) for number in re.findall(r"is_reserved\((\d+)\)", table.body)]
        assert len(numbers) >= 5
        assert numbers == sorted(numbers)
        assert len(set(re.findall(r"EXPECT_\w+", table.body))) == 1


@pytest.mark.parametrize("function", ["fits_line", "fits_block"])
def test_a_long_input_is_short_to_read(found, function):
    assert re.search(r"std::string\(\d{4}, ", found.text(f"page::{function}"))


def test_cases_of_a_switch_are_no_limits(found):
    assert not [test for test in found.tests("page::columns") if "Limit" in test.name]


def test_a_setting_about_errors_is_no_error(found):
    names = [test.name for test in found.tests("page::Reader::next")]
    assert names
    assert not [name for name in names if "AfterAnError" in name or "EarlierError" in name]


def test_two_spellings_of_a_number_do_not_differ():
    assert describe_difference({"a": b"1", "b": b"1.0"}) == "numbers are equal"
    assert describe_difference({"a": b"1", "b": b"1.5"}) == "numbers differ"


def test_a_code_is_checked_by_its_name_and_no_number_is_blamed_for_it(found):
    assert '"not ready"' in named(found, "start", "FailsWithNotReadyEvenForValidInput").body


@pytest.mark.parametrize(
    ("text", "real", "words"),
    [
        (b"0.01", 0.010000000005, "cuts 11 digits to 1"),
        (b"0.13", 0.128, "rounds 3 digits to 2"),
        (b"0.10000001", 0.1, "expands to 8 digits"),
        (b"0.0038911561000000003", 0.0038911561000000002, "rounds last digit up"),
        (b"4.000", 4.0, "pads fraction with zeros"),
        (b"7", 2.5, ""),
        (b"1", 0.99, "rounds 2 digits to 1"),
        (b"1", 0.9, "rounds last digit up"),
        (b"108", 100.0, ""),
    ],
)
def test_a_number_that_is_written_otherwise_says_how(text, real, words):
    assert describe_notation(text, [real]) == words


@pytest.mark.parametrize(
    ("text", "count"),
    [(b'[{"path":1},{"path":2}]', 0), (b'{"a":{"b":1},"a":2}', 1), (b'}}"a":1,"a":', 1), (b'{"a":{"a":1}}', 0)],
)
def test_a_key_is_a_duplicate_only_within_one_object(text, count):
    assert count_duplicate_keys(text) == count


@pytest.mark.parametrize(
    ("before", "added", "words"),
    [
        (b"<a", b">\n  <b", "on indented line"),
        (b"<a/>", b"\n<b", "on new line"),
        (b"<a>2", b"<b", "on same line"),
        (b"", b"<a", ""),
    ],
)
def test_a_printers_next_piece_is_placed(before, added, words):
    assert describe_placing(before, added) == words


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b'["abc","key"]', b"[,]", "omits values"),
        (b'{"abc":2}', b'{"":2}', "drops key"),
        (b"<a standalone>", b"<a>", "omits standalone"),
    ],
)
def test_words_that_an_output_has_lost_are_named(before, after, words):
    assert describe_amendment(before, after) == words


@pytest.mark.parametrize(
    ("condition", "holds", "words"),
    [
        ("(readLE32(src) & 0xF0U) == MAGIC_START", True, "src has magic start"),
        ("read32(src) != MAGIC", True, "src lacks magic"),
        ("from->value == to->value", False, "values differ"),
    ],
)
def test_a_condition_on_a_field_of_the_input_is_put_into_words(condition, holds, words):
    assert as_words(condition, holds) == words


def test_an_escape_is_named_among_other_marks():
    assert describe_output(rb'"\t a"', [("text", b"\t a")]) == "escapes tab"


@pytest.mark.parametrize(("text", "words"), [(b"nul", "is unfinished null"), (b"trud", "is misspelled true")])
def test_a_near_miss_of_a_literal_says_which(text, words):
    assert describe_text(text) == words
