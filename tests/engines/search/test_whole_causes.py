"""A name gives all of the cause and the effect that it has, and the inputs leave the reader nothing to puzzle over."""

import re

import pytest

from palm.engines.search.shapes.spoken_texts import describe_amendment
from scopes import edited
from searches import searched

FILES = {
    "kit.h": """
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
int kit_compress(const char *src, int src_size, char *dst, int dst_size);
int kit_decompress(const char *src, int src_size, char *dst, int dst_size);

typedef struct { double exact; int whole; } gauge;
gauge *gauge_create(void);
void gauge_free(gauge *self);
const char *gauge_print(const gauge *self);
double gauge_set_value(gauge *self, double number);
typedef struct dial dial;
dial *dial_create(void);
void dial_free(dial *self);
int dial_get_format(const dial *self);
void dial_turn(dial *self);

int is_private_use(uint32_t code_point);
typedef struct { uint32_t digits; int power; } decimal;
decimal to_decimal(double real);

int ends_twice(const char *text, int (*is_end)(char));
void unquote(const char *text, void (*on_word)(const char *word));

typedef struct writer writer;
writer *writer_open(FILE *file);
size_t writer_close(writer *self);
""",
    "kit.c": """
#include "kit.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>
int kit_compress(const char *src, int src_size, char *dst, int dst_size) {
  if (src_size == 0) {
    if (dst_size < 1)
      return 0;
    dst[0] = 1;
    return 1;
  }
  if (dst_size <= src_size)
    return 0;
  dst[0] = 2;
  memcpy(dst + 1, src, (size_t)src_size);
  return src_size + 1;
}
int kit_decompress(const char *src, int src_size, char *dst, int dst_size) {
  if (src_size < 1 || src[0] != 2 || dst_size < src_size - 1)
    return -1;
  memcpy(dst, src + 1, (size_t)src_size - 1);
  return src_size - 1;
}

gauge *gauge_create(void) { return calloc(1, sizeof(gauge)); }
void gauge_free(gauge *self) { free(self); }
const char *gauge_print(const gauge *self) {
  static char text[32];
  snprintf(text, sizeof text, "%g", self->exact);
  return text;
}
double gauge_set_value(gauge *self, double number) {
  if (number >= INT_MAX)
    self->whole = INT_MAX;
  else
    self->whole = number > 0 ? (int)number : 0;
  return self->exact = number;
}

struct dial { int format; };
dial *dial_create(void) { return calloc(1, sizeof(dial)); }
void dial_free(dial *self) { free(self); }
int dial_get_format(const dial *self) { return self->format; }
void dial_turn(dial *self) { self->format += 2; }

int is_private_use(uint32_t code_point) {
  if (0xE1234 <= code_point && code_point < 0x10FFFE) return 0;
  return 0;
}
decimal to_decimal(double real) {
  decimal result = {0, 0};
  if (real == 4.25)
    result.digits = 42500000;
  return result;
}

int ends_twice(const char *text, int (*is_end)(char)) {
  int count = 0;
  for (size_t at = 0; text[at] && at < 7; ++at)
    count += is_end(text[at]);
  if (count == 2)
    return 1;
  return 0;
}
void unquote(const char *text, void (*on_word)(const char *word)) {
  char word[8] = {0};
  size_t size = strlen(text);
  if (size < 3 || size > 7 || text[0] != '"' || text[size - 1] != '"')
    return;
  memcpy(word, text + 1, size - 2);
  on_word(word);
}

struct writer { FILE *file; };
writer *writer_open(FILE *file) {
  writer *self = malloc(sizeof *self);
  self->file = file;
  return self;
}
static size_t put_trailer(FILE *file) { return fwrite("\\1\\2\\3\\4\\5", 1, 5, file); }
size_t writer_close(writer *self) {
  size_t size = put_trailer(self->file);
  free(self);
  return size;
}
""",
}
EDITS = [
    ("dst_size < 1)", "1 > dst_size)"),
    ("src_size < 1 ||", "1 > src_size ||"),
    ("number >= INT_MAX", "INT_MAX <= number"),
    ("0x10FFFE) return 0", "0x10FFFE) return 1"),
    ("42500000", "42499987"),
    ("format += 2", "format = self->format + 2"),
    ("at < 7;", "7 > at;"),
    ("text + 1, size - 2", "text + 1, size - 1"),
    ("1, 5, file);", "5, 1, file) * 5;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("kit.c", *edit) for edit in EDITS))), step_budget=120_000)


def test_all_pass_the_gate(found):
    assert not found.failures


def test_an_empty_input_is_not_blamed_alone_where_the_room_matters_too(found):
    assert "ReturnsZeroWhenSrcIsEmptyAndDstHasNoRoom" in found.names("kit_compress")
    assert "ReturnsZeroWhenSrcIsEmpty" not in found.names("kit_compress")


def test_a_decompressor_is_held_only_to_the_sign_of_its_error(found):
    assert "EXPECT_LT(kit_decompress(" in found.text("kit_decompress")
    assert ", -1);" not in found.text("kit_decompress")


def test_a_setter_is_named_for_the_number_that_it_clamps(found):
    assert any(name.startswith("ClampsWhole") for name in found.names("gauge_set_value"))


def test_a_number_whose_getter_is_named_like_a_printer_is_checked(found):
    assert "dial_get_format(" in found.text("dial_turn")


def test_a_new_range_is_shown_at_its_start_with_both_its_ends(found):
    test = found.pins("is_private_use")[0]
    assert "(0xE1234" in test.body
    assert "`0xE1234 <= code_point` and `code_point < 0x10FFFE` are true" in test.comment


def test_digits_that_round_to_the_input_are_written_in_decimal(found):
    assert "42499987u" in found.pins("to_decimal")[0].body


def test_a_callback_picks_out_a_mark(found):
    assert "value == ';'" in found.text("ends_twice")
    assert not re.search(r"value == '\w'", found.text("ends_twice"))


def test_what_a_callback_is_now_given_is_named_beside_what_it_was(found):
    test = found.pins("unquote")[0]
    assert test.name.startswith("PassesExtraQuoteToOnWord")
    assert "it used to call `on_word(" in test.comment


def test_a_count_of_bytes_that_nobody_reads_gives_no_test(found):
    assert not any("content()" not in body for body in found.bodies("put_trailer"))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b"<a>b</a>", b"<a>b/>", "writes self closing mark instead of end tag"),
        (b"<a>b</a>", b"<a>b", "omits end tag"),
        (b"<a/>", b"<a/></a>", "writes extra end tag"),
    ],
)
def test_an_end_tag_that_comes_or_goes_is_named(before, after, words):
    assert describe_amendment(before, after) == words
