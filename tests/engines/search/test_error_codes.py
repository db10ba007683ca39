"""A negative code with no constant is checked by its meaning, and a wrong length is the caller's fault."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "wire.h": """
#pragma once
#include <stddef.h>
size_t frame_size(int version);
const char *frame_error_name(size_t code);
int digits_decode(const char *src, int src_size, char *dst, int dst_capacity);
int text_sum(const char *text, size_t count);
typedef struct book book;
book *book_create(void);
void book_destroy(book *item);
int book_set_dictionary(book *item, const char *dictionary, int dict_size);
int book_get_size(const book *item);
int book_get_pages(const book *item);
""",
    "wire.c": """
#include "wire.h"
#include <stdlib.h>
size_t frame_size(int version) {
  if (version > 3)
    return (size_t)-6;
  return 8; // size
}
const char *frame_error_name(size_t code) { return code == (size_t)-6 ? "ERROR_version_unknown" : "no such code"; }
int digits_decode(const char *src, int src_size, char *dst, int dst_capacity) {
  for (int at = 0; at < src_size; ++at) {
    if (at == dst_capacity || src[at] < '0' || src[at] > '9')
      return -at - 2;
    dst[at] = (char)(src[at] - '0' + 'a');
  }
  return src_size; // decode
}
int text_sum(const char *text, size_t count) {
  int sum = 0;
  for (size_t at = 0; text[0] == '+' && at < count; ++at)
    sum += text[at];
  return sum; // sum
}
struct book { int size; };
book *book_create(void) { return calloc(1, sizeof(book)); }
void book_destroy(book *item) { free(item); }
int book_set_dictionary(book *item, const char *dictionary, int dict_size) {
  if (dict_size < 0 || dict_size > 1000)
    return 0;
  item->size = dictionary ? dict_size : 0;
  return 1; // dictionary
}
int book_get_size(const book *item) { return item->size; }
int book_get_pages(const book *item) {
  if (item == NULL)
    return -1;
  return 4;
}
""",
}
EDITS = [
    ("return 8; // size", "return +8;"),
    ("return src_size; // decode", "return +src_size;"),
    ("return sum; // sum", "return +sum;"),
    ("return 1; // dictionary", "return +1;"),
    ("if (item == NULL)\n    return -1;", "if (item != NULL)\n    return -1;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("wire.c", *edit) for edit in EDITS))))


def test_everything_passes_the_gate(found):
    assert found.failures == {}


def test_the_library_is_asked_what_a_code_means(found):
    refusals = [test for test in found.tests("frame_size") if "frame_error_name" in test.body]
    assert refusals
    assert all('"ERROR_version_unknown"' in test.body for test in refusals)
    assert all(test.name.startswith("FailsWithVersionUnknown") for test in refusals)
    assert "-6" not in found.text("frame_size")


def test_a_code_that_nothing_explains_is_only_negative(found):
    refusals = [test for test in found.tests("digits_decode") if "EXPECT_LT(digits_decode(" in test.body]
    assert refusals
    assert all(test.name.startswith("FailsWhen") and test.body.count("EXPECT_") == 1 for test in refusals)
    assert "), -" not in found.text("digits_decode")


def test_a_count_past_the_end_of_its_text_is_no_crash(found):
    assert found.findings("text_sum") == []


def test_a_size_that_is_named_after_its_text_is_the_true_one(found):
    assert "dictionary.size()" in found.text("book_set_dictionary")
    assert "1001" not in found.text("book_set_dictionary")
    assert ", -1)" not in found.text("book_set_dictionary")


def test_minus_one_for_any_object_is_a_refusal(found):
    assert "ReturnsMinus1WhenItemIsNotNull" in [test.name for test in found.tests("book_get_pages")]
