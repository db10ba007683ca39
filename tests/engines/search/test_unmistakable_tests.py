"""A test cannot be read as being about something else, nor pass for another reason."""

import re

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import run_strictly, searched

FILES = {
    "feed.h": """
#pragma once
#include <stdbool.h>
#include <stddef.h>
typedef struct feed feed;
feed *feed_create(void);
void feed_destroy(feed *f);
void feed_set_block_size(feed *f, int size);
int feed_error(const feed *f);
size_t feed_parse(feed *f, const char *text);
bool feed_set_width(feed *f, int width);
bool feed_put(feed *f, const char *name, const char *value);
size_t quote_write(char *dest, size_t dest_size, const char *text);
int stamp_write(char *dest, int dest_size);
int show_real(double value);
""",
    "feed.c": """
#include "feed.h"
#include <stdlib.h>
#include <string.h>
struct feed { int block; int error; int width; };
feed *feed_create(void) {
  feed *f = calloc(1, sizeof(feed));
  f->block = 8;
  return f;
}
void feed_destroy(feed *f) { free(f); }
void feed_set_block_size(feed *f, int size) { f->block = size; }
int feed_error(const feed *f) { return f->error; }
size_t feed_parse(feed *f, const char *text) {
  if (*text == 0) {
    if (f->block % 1000 == 0)
      f->error = 4;
    return 0;
  }
  return strlen(text); // parse
}
bool feed_set_width(feed *f, int width) {
  if (width < 0 || width > 9)
    return false;
  f->width = width;
  return true; // width
}
bool feed_put(feed *f, const char *name, const char *value) {
  f->width = (int)(strlen(name) + strlen(value));
  return true; // put
}
size_t quote_write(char *dest, size_t dest_size, const char *text) {
  if (dest_size > 0)
    dest[0] = '>';
  for (size_t at = 0; text[at] && at + 1 < dest_size; ++at)
    dest[at + 1] = text[at];
  return strlen(text) + 1; // quote
}
int stamp_write(char *dest, int dest_size) {
  if (dest_size < 5)
    return 0;
  memcpy(dest, "stamp", 5);
  return 5;
}
static int is_special(double value) {
  if (value == 1.2345678912345)
    return 7;
  return 3; // special
}
int show_real(double value) { return is_special(value); }
""",
}
EDITS = [
    ("return strlen(text); // parse", "return (strlen(text));"),
    ("return true; // width", "return false;"),
    ("return true; // put", "return (true);"),
    ("return strlen(text) + 1; // quote", "return 1 + strlen(text);"),
    ("dest_size < 5", "dest_size < 20"),
    ("return 3; // special", "return +3;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("feed.c", *edit) for edit in EDITS))), judge=False)


def test_a_count_of_zero_comes_with_the_status(found):
    zeros = [body for body in found.bodies("feed_parse") if re.search(r"feed_parse\(.*\), 0u\)", body)]
    assert {re.search(r"feed_error\(\w+\), (\d)\)", body)[1] for body in zeros} == {"0", "4"}


def test_an_earlier_size_is_named_after_its_setter(found):
    names = [name for test in found.tests("feed_parse") for name in test.preferred_names if "SizeIsZero" in name]
    assert names
    assert all("BlockSizeIsZero" in name for name in names)


def test_a_new_object_is_not_blamed_for_a_refused_number(found):
    names = [test.name for test in found.tests("feed_set_width")]
    assert not any("New" in name for name in names)
    assert any(name.startswith("ReturnsFalse") and name.endswith(("EvenForValidInput", "NotNull")) for name in names)


def test_the_word_key_is_not_the_value_of_another_word(found):
    assert found.bodies("feed_put")
    assert not re.search(r'feed_put\(\w+, "(abc|xyz)", "(key|name)"\)', found.text("feed_put"))


def test_a_call_with_no_room_is_seen_to_write_nothing(found):
    (test,) = (one for one in found.tests("quote_write") if "quote_write(dest, 0," in one.body)
    assert test.name == "WritesNothingWhenDestHasNoRoom"
    assert 'EXPECT_STREQ(dest, "");' in test.body


def test_a_buffer_that_was_large_enough_is_not_called_too_small(found):
    pins = [test for test in found.tests("stamp_write") if test.comment.startswith("Pins")]
    assert pins
    assert all(test.name.endswith(("HasLittleRoomToSpare", "JustLargeEnough")) for test in pins)


def test_a_buffer_whose_content_does_not_matter_is_left_blank(found):
    assert "char dest[19] = {};" in found.text("stamp_write")
    assert "{'a'" not in found.text("stamp_write")


def test_a_real_that_nobody_could_explain_counts_only_for_changed_lines(found):
    oddness = {"1.2345678912345" in test.body: test.oddness for test in found.tests("is_special")}
    assert oddness[False] < TOO_ODD < oddness[True]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_whole_buffer_is_measured_with_sizeof_and_no_warning(found, toolchain, tmp_path, compiler):
    assert "stamp_write(dest, sizeof(dest))" in found.text("stamp_write")
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, compiler, "-O1")
