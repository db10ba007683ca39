"""On a pull request, a test has to read well or run a changed line."""

import re

import pytest

from palm.domain.api import Type
from palm.domain.candidate import TOO_ODD
from palm.engines.search.script import Script
from palm.engines.search.shapes.scalars import CodePoint
from palm.testcode.frameworks import GOOGLETEST
from scopes import edited
from searches import searched

C_FILES = {
    "reader.h": """
#pragma once
#include <stddef.h>
#include <stdio.h>
#define READER_STRICT 1
#define READER_TRIM 2
struct reader { unsigned char options, delim; size_t allocated; };
typedef size_t reader_errorCode_t;
int reader_init(struct reader *p, unsigned char options);
void reader_set_delim(struct reader *p, unsigned char c);
unsigned char reader_get_delim(const struct reader *p);
int reader_get_options(const struct reader *p);
size_t reader_get_buffer_size(const struct reader *p);
int reader_count(struct reader *p, const char *text);
unsigned reader_is_error(reader_errorCode_t code);
size_t reader_quote(char *dest, size_t dest_size, const char *text);
int reader_sum(const char *source, char *dest, int srcSize);
int reader_save(FILE *file, const char *text);
int reader_is_wide(unsigned cp);
int reader_skip(int count);
int reader_set_name(const unsigned char *data, int n);
int reader_mix(const char *source, const unsigned char *input, size_t input_len);
""",
    "reader.c": """
#include "reader.h"
#include <errno.h>
#include <string.h>
int reader_init(struct reader *p, unsigned char options) {
  p->options = options;
  p->allocated = 0;
  p->delim = ',';
  return 0;
}
void reader_set_delim(struct reader *p, unsigned char c) { p->delim = c; }
unsigned char reader_get_delim(const struct reader *p) { return p->delim; }
int reader_get_options(const struct reader *p) {
  if (p == NULL)
    return -1;
  return p->options;
}
size_t reader_get_buffer_size(const struct reader *p) { return p->allocated; }
int reader_count(struct reader *p, const char *text) {
  p->allocated += 128;
  if ((p->options & READER_STRICT) && strchr(text, '"'))
    return -1;
  return (p->options & READER_TRIM) && *text == ' ' ? 7 : strchr(text, p->delim) != NULL;
}
unsigned reader_is_error(reader_errorCode_t code) { return code > (reader_errorCode_t)-22; }
size_t reader_quote(char *dest, size_t dest_size, const char *text) {
  return (size_t)snprintf(dest, dest == NULL ? 0 : dest_size, "\\"%s\\"", text);
}
int reader_sum(const char *source, char *dest, int srcSize) {
  int sum = 0;
  for (int i = 0; i < srcSize; ++i)
    sum += source[i];
  *dest = 'x';
  return sum;
}
int reader_save(FILE *file, const char *text) {
  fputc('<', file);
  for (; *text; ++text)
    if (fputc(*text, file) == EOF)
      return EOF;
  return 0;
}
int reader_is_wide(unsigned cp) { return cp >= 0x1100; }
int reader_skip(int count) {
  if (count < 0)
    return -EINVAL;
  return count * 3;
}
int reader_set_name(const unsigned char *data, int n) { return n > 0 ? data[n - 1] : 0; }
int reader_mix(const char *source, const unsigned char *input, size_t input_len) {
  return input_len > 0 ? input[input_len - 1] + *source : 0;
}
""",
}
C_EDITS = [
    ("  p->delim = ',';\n", "  p->delim = ';';\n"),
    ("{ p->delim = c; }", "{ p->delim = +c; }"),
    ("if (p == NULL)", "if (p != NULL)"),
    ("+= 128", "+= 64 + 64"),
    ("code > (", "code >= ("),
    ("return (size_t)snprintf", "return (size_t)+snprintf"),
    ("return sum;", "return +sum;"),
    ("file) == EOF", "file) != EOF"),
    ("cp >= 0x1100", "0x1100 <= cp"),
    ("count * 3", "3 * count"),
    ("return n > 0", "return 0 < n"),
    ("input_len > 0", "0 < input_len"),
]


@pytest.fixture(scope="module")
def in_c(make_repository):
    return searched(make_repository(C_FILES, edited(C_FILES, *(("reader.c", *edit) for edit in C_EDITS))))


def test_everything_passes_the_gate(in_c):
    assert in_c.failures == {}


def test_a_setters_one_letter_parameter_is_the_character_that_it_sets(in_c):
    assert re.search(r"reader_set_delim\(&\w+, '.'\)", in_c.text("reader_set_delim"))
    assert in_c.pins("reader_init")[0].comment.endswith("used to give `','`.")


def test_a_number_that_makes_no_difference_is_not_given_as_the_cause(in_c):
    assert "Options" not in in_c.pins("reader_init")[0].name
    assert in_c.pins("reader_get_options")[0].name == "ReturnsMinus1WhenReaderIsNotNull"


def test_a_flag_that_makes_the_difference_is_named(in_c):
    strict = [test.name for test in in_c.tests("reader_count") if "), -1);" in test.body]
    assert strict
    assert all("ReaderStrict" in name for name in strict)


def test_how_much_is_allocated_is_not_pinned(in_c):
    assert in_c.tests("reader_count")
    assert "reader_get_buffer_size" not in in_c.text("reader_count")


def test_an_unsigned_error_code_is_tried_at_its_limit(in_c):
    (finding,) = in_c.findings("reader_is_error")
    assert "(-22)" in finding.reproducer


def test_the_size_that_a_call_asks_for_is_named(in_c):
    assert "ReturnsNeededSizeWhenDestIsNull" in [test.name for test in in_c.tests("reader_quote")]


def test_a_length_goes_with_the_buffer_that_it_abbreviates(in_c):
    assert in_c.findings("reader_sum") == []
    assert "source.size()" in in_c.text("reader_sum")


@pytest.mark.parametrize("function", ["reader_set_name", "reader_mix"])
def test_no_other_name_takes_a_length_from_its_buffer(in_c, function):
    assert in_c.findings(function) == []
    calls = re.findall(r"\[\] = \{(.+)\};\n.*, (\d+)\), ", in_c.text(function))
    assert calls
    assert all(len(elements.split(", ")) == int(length) for elements, length in calls)


def test_a_refusal_of_every_text_says_so_and_pins_no_half_written_file(in_c):
    refusal = in_c.pins("reader_save")[0]
    assert refusal.name == "ReturnsEofWhenTextIsNotEmpty"
    assert "content()" not in refusal.body


def test_an_error_number_is_written_by_its_name(in_c):
    refusal = next(test for test in in_c.tests("reader_skip") if test.body.endswith("), -EINVAL);"))
    assert refusal.name == "ReturnsMinusEinvalWhenCountIsNegative"
    assert "cerrno" in [include.spelling for include in refusal.includes]


def test_code_points_are_hexadecimal(in_c):
    assert "reader_is_wide(0x1100)" in in_c.text("reader_is_wide")


CXX_FILES = {
    "notes.h": """
#pragma once
#include <stdexcept>
#include <string>
namespace notes {
class Note {
 public:
  Note(const Note&) = default;
 private:
  Note() = default;
  std::string key_, value_;
  friend Note parse(const std::string& input);
  friend std::string dump(const Note& note);
};
Note parse(const std::string& input);
std::string dump(const Note& note);
void check(const std::string& input);
namespace detail {
inline int halved(int value) { return value / 2; }
inline int scaled(int value) { return value < 0 ? -7 : value > 900 ? halved(value) + 1 : halved(value); }
}
inline int volume(int value) { return value == 77 ? 0 : detail::scaled(value); }
}
""",
    "notes.cpp": """
#include "notes.h"
namespace notes {
Note parse(const std::string& input) {
  const auto colon = input.find(':');
  if (colon == std::string::npos)
    throw std::runtime_error("line 1: missing colon");
  Note note;
  note.key_ = input.substr(0, colon);
  note.value_ = input.substr(colon + 1);
  return note;
}
std::string dump(const Note& note) {
  return (note.key_.empty() ? "~" : note.key_) + ":" + (note.value_.empty() ? "~" : note.value_);
}
void check(const std::string& input) {
  if (input.empty())
    throw std::runtime_error("no input");
}
}
""",
}
CXX_EDITS = [
    ("notes.cpp", "return note;\n}\nstd::string", "return Note(note);\n}\nstd::string"),
    ("notes.cpp", '"no input"', '"the input is empty"'),
    ("notes.h", "return value / 2;", "return +value / 2;"),
]


@pytest.fixture(scope="module")
def in_cxx(make_repository):
    return searched(make_repository(CXX_FILES, edited(CXX_FILES, *CXX_EDITS)), judge=False)


def test_a_parsers_own_message_names_its_refusal(in_cxx):
    assert "ThrowsRuntimeErrorForMissingColon" in [test.name for test in in_cxx.tests("notes::parse")]


def test_another_message_is_no_new_behaviour(in_cxx):
    assert "EXPECT_THROW" in in_cxx.text("notes::check")
    assert not any(test.comment.startswith("Pins") for test in in_cxx.tests("notes::check"))


def test_values_that_a_parser_can_do_without_are_written_all_the_same(in_cxx):
    accepted = [test for test in in_cxx.tests("notes::parse") if "dump" in test.body and test.oddness <= TOO_ODD]
    assert accepted
    assert not any("~:~" in test.body for test in accepted)


def test_a_caller_gets_only_tests_that_run_the_edit(in_cxx):
    assert "volume(2)" in in_cxx.text("notes::volume")
    assert in_cxx.tests("notes::detail::scaled") == []
    assert "volume(77)" not in in_cxx.text("notes::volume")


def test_a_new_check_for_a_format_is_not_taken_to_refuse_everything(make_repository):
    files = {
        "host.h": "#include <stdbool.h>\nbool host_use(const char *text);\n",
        "host.c": '#include "host.h"\n#include <string.h>\nbool host_use(const char *text) { return *text != 0; }\n',
    }
    found = searched(make_repository(files, edited(files, ("host.c", "*text != 0", "strchr(text, '.') != 0"))))
    assert "EXPECT_FALSE" in found.text("host_use")
    assert not any("NotEmpty" in test.name for test in found.tests("host_use"))


def test_a_code_point_keeps_the_name_of_its_type():
    wide = Type(kind="char", spelling="char32_t", canonical="char32_t", bits=32, signed=False)
    assert CodePoint(wide).literal(2, Script(GOOGLETEST), "cp", typed=True) == "char32_t{0x0002}"
