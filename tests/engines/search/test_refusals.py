"""A call that refuses is named after the true reason, and nothing that it left half done is checked."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "label.h": """
#pragma once
#include <stddef.h>
int label_write(int number, char *out, size_t size);
size_t label_width(int number);
int label_kind(const char *text);
typedef struct { int state; size_t room; unsigned char quote; int errors; } reader;
void reader_init(reader *self);
size_t reader_parse(reader *self, const char *data, size_t size);
void reader_set_quote(reader *self, unsigned char quote);
int reader_get_errors(const reader *self);
unsigned char reader_get_quote(const reader *self);
size_t reader_get_capacity(const reader *self);
""",
    "label.c": """
#include "label.h"
int label_write(int number, char *out, size_t size) {
  const char *text = number < 0 ? "minus" : "plus";
  size_t at = 0;
  for (; at < size; ++at)
    if ((out[at] = text[at]) == 0)
      return (int)at; // write
  return 0;
}
size_t label_width(int number) {
  if (number < 0)
    return (size_t)-12;
  return 4; // width
}
int label_kind(const char *text) {
  return text[16] == 'x'; // kind
}
void reader_init(reader *self) { self->state = self->errors = 0; self->room = 0; self->quote = '"'; }
size_t reader_parse(reader *self, const char *data, size_t size) {
  self->room = 128;
  for (size_t at = 0; at < size; ++at) {
    self->state = data[at];
    if (data[at] == self->quote) {
      ++self->errors;
      return at;
    }
  }
  return size; // parse
}
void reader_set_quote(reader *self, unsigned char quote) { self->quote = quote; /* quote */ }
int reader_get_errors(const reader *self) { return self->errors; }
unsigned char reader_get_quote(const reader *self) { return self->quote; }
size_t reader_get_capacity(const reader *self) { return self->room; }
""",
}
EDITS = [
    ("return (int)at; // write", "return +(int)at;"),
    ("return 4; // width", "return +4;"),
    ("return text[16] == 'x'; // kind", "return 'x' == text[16];"),
    ("return size; // parse", "return +size;"),
    ("self->quote = quote; /* quote */", "self->quote = (quote);"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("label.c", *edit) for edit in EDITS))), judge=False)


def test_a_small_buffer_is_named_as_the_cause_and_is_not_read(found):
    refusals = [test for test in found.tests("label_write") if "), 0);" in test.body]
    assert refusals
    assert all("OutIsTooSmall" in test.name or "OutIsOneByteShort" in test.name for test in refusals)
    assert all(test.body.count("EXPECT_") == 1 for test in refusals)


def test_an_error_code_in_a_size_is_written_as_the_negative_number(found):
    assert "static_cast<size_t>(-12)" in found.text("label_width")
    assert any(test.name.startswith("ReturnsMinus12") for test in found.tests("label_width"))


def test_old_code_that_fails_on_any_text_has_a_precondition(found):
    assert found.findings("label_kind") == []


def test_a_struct_with_getters_is_checked_through_them(found):
    text = found.text("reader_parse")
    assert "reader_get_errors(" in text
    assert ".state" not in text
    assert ".errors" not in text


def test_a_parser_is_named_by_how_far_it_got(found):
    names = [test.name for test in found.tests("reader_parse")]
    assert any(name.startswith("ConsumesAllInput") for name in names)


def test_a_quote_is_a_character(found):
    assert ", '" in found.text("reader_set_quote")
