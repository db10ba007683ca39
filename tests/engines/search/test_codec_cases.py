"""A codec's test has only the options that its case needs, and a pin says what brings the change about."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "kit.h": """
#pragma once
#include <stddef.h>
typedef enum { KIT_noChecksum, KIT_checksumEnabled } kit_checksum;
typedef struct { kit_checksum checksumFlag; } kit_options;
size_t kit_compress(const char *src, size_t src_size, char *dst, size_t dst_size, const kit_options *options);
size_t kit_decompress(const char *src, size_t src_size, char *dst, size_t dst_size);
size_t raw_decompress(const char *src, size_t src_size, char *dst, size_t dst_size);
const char *kit_error_name(size_t code);

typedef struct list list;
list *list_create(int size);
void list_free(list *self);
_Bool list_drop_at(list *self, int index);

int scale_of(float real);
""",
    "kit.c": """
#include "kit.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
const char *kit_error_name(size_t code) { return code == (size_t)-2 ? "ERROR_dst_tooSmall" : "unknown"; }
size_t kit_compress(const char *src, size_t src_size, char *dst, size_t dst_size, const kit_options *options) {
  size_t size = src_size + 1;
  if (options->checksumFlag == KIT_checksumEnabled)
    size += 4;
  if (dst_size < size)
    return (size_t)-2;
  memset(dst, 1, size);
  dst[0] = (char)(size - src_size);
  memcpy(dst + 1, src, src_size);
  return size;
}
size_t kit_decompress(const char *src, size_t src_size, char *dst, size_t dst_size) {
  if (src_size < 1 || (src[0] != 1 && src[0] != 5) || src_size < (size_t)src[0] || dst_size < src_size - src[0])
    return (size_t)-2;
  memcpy(dst, src + 1, src_size - src[0]);
  return src_size - src[0];
}
size_t raw_decompress(const char *src, size_t src_size, char *dst, size_t dst_size) {
  (void)dst, (void)dst_size;
  return src_size == 2 && src[0] == 3 && src[1] == 4 ? 25 : 0;
}

struct list { int size; };
list *list_create(int size) {
  list *self = malloc(sizeof *self);
  self->size = size;
  return self;
}
void list_free(list *self) { free(self); }
static _Bool unlink_from(list *parent) {
  if (parent == NULL)
    return 0;
  --parent->size;
  return 1;
}
_Bool list_drop_at(list *self, int index) { return index >= 0 && index < self->size && unlink_from(self); }

int scale_of(float real) {
  char text[32];
  unsigned sum = 0;
  snprintf(text, sizeof text, "%g", real);
  for (const char *at = text; *at; ++at)
    sum = sum * 31 + (unsigned char)*at;
  static const int scales[2] = {3, 3};
  return scales[!(sum * 2654435761u - 53845468u * 2654435761u)];
}
""",
}
EDITS = [
    ("dst_size < size)", "dst_size <= size)"),
    ("== KIT_checksumEnabled", "!= KIT_noChecksum"),
    ("? 25 : 0", "? 26 : 0"),
    ("parent == NULL", "parent != NULL"),
    ("{3, 3}", "{3, 4}"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("kit.c", *edit) for edit in EDITS))), step_budget=120_000)


def test_all_pass_the_gate(found):
    assert not found.failures


def test_an_option_is_named_without_repeating_its_words(found):
    assert any(name.endswith("WhenChecksumIsEnabled") for name in found.names("kit_compress"))
    assert not any("ChecksumFlagIs" in name for name in found.names("kit_compress") if name.startswith("RoundTrips"))


def test_a_new_count_for_opaque_bytes_is_reported_and_not_pinned(found):
    assert found.findings("raw_decompress")
    assert not found.pins("raw_decompress")


def test_a_reversed_null_check_in_a_helper_is_the_case(found):
    assert found.pins("unlink_from")[0].name.endswith("ReturnsFalseWhenParentIsNotNull")


def test_a_number_of_one_digit_is_tried_where_no_comparison_leads_to_it(found):
    assert "7e+21" in found.findings("scale_of")[0].reproducer
