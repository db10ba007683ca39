"""A test pins promises and no accidents, and checks encoded bytes by decoding them."""

import re

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import searched

FILES = {
    "pack.h": """
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
typedef struct node node;
node *node_create(void);
void node_destroy(node *item);
node *node_find(node *item, const char *path);
int runs_compress(const char *src, int src_size, char *dst, int dst_capacity);
int runs_decompress(const char *src, int src_size, char *dst, int dst_capacity);
bool digits_check(const char *data, size_t size);
const char *word_skip(const char *text, bool *is_last, bool strict);
const char *word_label(const char *text);
typedef struct { int limit; int used; int spare; } tank;
void tank_init(tank *item);
void tank_set_limit(tank *item, int value);
bool tank_fill(tank *item);
bool label_print(const tank *item, char *buffer, size_t size);
#define PAINT_BOLD 1
#define PAINT_WIDE 2
int paint_cost(int flags);
int tag_parse(const char *text);
node *node_lookup(node *item, const char *key);
size_t mark_write(char *out, size_t size);
bool flag_read(const char *text, bool *value);
bool slot_take(tank *item, int index);
int tank_log(const tank *item, FILE *file);
""",
    "pack.c": """
#include "pack.h"
#include <stdlib.h>
#include <string.h>
struct node { node *child; };
node *node_create(void) { return calloc(1, sizeof(node)); }
void node_destroy(node *item) { free(item); }
node *node_find(node *item, const char *path) {
  if (path[0] == '/')
    return item->child;
  return item; // find
}
int runs_compress(const char *src, int src_size, char *dst, int dst_capacity) {
  int size = 0;
  for (int at = 0; at < src_size; size += 2) {
    int run = 1;
    while (at + run < src_size && run < 8 && src[at + run] == src[at]) ++run;
    if (size + 2 > dst_capacity) return -1;
    dst[size] = (char)run;
    dst[size + 1] = src[at];
    at += run;
  }
  return size; // compress
}
int runs_decompress(const char *src, int src_size, char *dst, int dst_capacity) {
  int size = 0;
  for (int at = 0; at + 1 < src_size; at += 2)
    for (int run = 0; run < src[at]; ++run) {
      if (size == dst_capacity) return -1;
      dst[size++] = src[at + 1];
    }
  if (size < dst_capacity)
    dst[size] = '?';
  return size;
}
bool digits_check(const char *data, size_t size) {
  if (data == NULL || size == 0)
    return false;
  return data[0] == '7'; // digits
}
const char *word_skip(const char *text, bool *is_last, bool strict) {
  if (is_last != NULL)
    *is_last = true;
  if (strict && is_last == NULL && text[0] == '\\0')
    return text + 0;
  if (strict)
    return NULL;
  return text; // skip
}
const char *word_label(const char *text) {
  return text[0] == '\\0' ? "none" : "word";
}
bool flag_read(const char *text, bool *value) {
  if (text[0] == 'n')
    *value = text[0] == 'y';
  return text[0] == 'n'; // flag
}
bool slot_take(tank *item, int index) {
  if (index % 7 / 3 == 1)
    return false;
  item->spare = index;
  return true; // slot
}
size_t mark_write(char *out, size_t size) {
  if (out == NULL)
    size = 0;
  if (size > 0)
    out[0] = '!';
  return 1;
}
int tag_parse(const char *text) {
  if (strcmp(text, "<a>") == 0)
    return -1;
  return 0; // tag
}
node *node_lookup(node *item, const char *key) {
  if (strcmp(key, "root") == 0)
    return item;
  return NULL; // lookup
}
static int bold_jobs;
int paint_cost(int flags) {
  if (flags & PAINT_BOLD)
    ++bold_jobs;
  if (flags & PAINT_WIDE)
    return 9;
  return 4; // paint
}
bool label_print(const tank *item, char *buffer, size_t size) {
  if (size < 40 - (size_t)(item->limit == 9))
    return false;
  strcpy(buffer, "tank");
  return true; // label
}
void tank_init(tank *item) {
  item->limit = 9;
  item->used = 0;
}
void tank_set_limit(tank *item, int value) { item->limit = value; }
bool tank_fill(tank *item) {
  if (item->limit * 2 == 0)
    return false;
  return true; // fill
}
int tank_log(const tank *item, FILE *file) { return fputs(item->limit ? "on" : "no", file) < 0; }
""",
}
EDITS = [
    ("return true; // label", "return !!1;"),
    ("return 4; // paint", "return +4;"),
    ("return 0; // tag", "return +0;"),
    ("return NULL; // lookup", "return (node *)0;"),
    ("    size = 0;\n", "    ;\n"),
    ("return text[0] == 'n'; // flag", "return 'n' == text[0];"),
    ("return true; // slot", "return !false;"),
    ("  item->used = 0;\n", ""),
    ("file) < 0;", "file) == EOF;"),
    ("return item; // find", "return &*item;"),
    ("return size; // compress", "return +size;"),
    ("return data[0] == '7'; // digits", "return '7' == data[0];"),
    ("return text; // skip", "return &*text;"),
    ("""return text[0] == '\\0' ? "none" : "word";""", "(void)text; return NULL;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("pack.c", *edit) for edit in EDITS))))


def test_everything_passes_the_gate(found):
    assert found.failures == {}


def test_compressed_bytes_are_checked_by_a_round_trip(found):
    trips = [test for test in found.tests("runs_compress") if test.name.startswith("RoundTrips")]
    assert trips
    assert all("runs_decompress(dst, size, restored, sizeof(restored))" in test.body for test in trips)
    assert all("EXPECT_EQ(std::string(restored, src.size()), src);" in test.body for test in trips)
    assert "std::string(dst" not in "".join(test.body for test in trips)


def test_a_key_that_is_ignored_is_not_pinned(found):
    paths = re.findall(r'node_find\(item, "(.*)"\), item\)', found.text("node_find"))
    assert paths == [""]


def test_a_null_buffer_is_given_a_length(found):
    lengths = re.findall(r"digits_check\(nullptr, (\d+)\)", found.text("digits_check"))
    assert lengths
    assert "0" not in lengths


def test_a_switch_that_causes_a_refusal_is_named_and_an_idle_null_is_not(found):
    names = [test.name for test in found.tests("word_skip") if test.name.startswith("ReturnsNull")]
    assert names
    assert [name for name in names if not name.startswith("ReturnsNullWhenStrictIs")] == []


def test_a_call_that_now_refuses_anything_blames_no_property_of_its_input(found):
    assert found.tests("word_label")[0].name == "ReturnsNullWhenTextIsNotNull"


def test_a_field_that_an_init_function_no_longer_sets_is_found(found):
    (finding,) = found.findings("tank_init")
    assert "std::memset(&item, 0x55, sizeof item);" in finding.reproducer
    assert finding.before == "0"
    assert not any("1431655765" in test.body for test in found.proposal.candidates)


def test_a_setting_that_decides_the_result_is_the_case(make_repository):
    head = edited(FILES, ("pack.c", "return true; // fill", "return !false;"))
    found = searched(make_repository(FILES, head), judge=False)
    assert "ReturnsFalseWhenLimitIsZero" in {test.name for test in found.tests("tank_fill")}


def test_a_file_that_is_written_starts_empty(found):
    assert set(re.findall(r"TemporaryFile file\((.*)\);", found.text("tank_log"))) == {'""'}


def test_a_truth_value_starts_as_the_opposite_of_what_is_checked(found):
    checking = [body for body in found.bodies("flag_read") if "EXPECT_TRUE(flag_read(" in body]
    assert checking
    assert [body for body in checking if "bool value = true;" not in body or "EXPECT_FALSE(value);" not in body] == []


def test_a_number_that_causes_a_refusal_is_named(found):
    names = [test.name for test in found.tests("slot_take") if test.name.startswith("ReturnsFalse")]
    assert names
    assert all(name.startswith("ReturnsFalseWhenIndexIs") for name in names)


def test_a_null_whose_length_is_no_longer_ignored_is_found(found):
    assert [(one.kind, one.reproducer) for one in found.findings("mark_write")] == [
        ("crash", "mark_write(nullptr, 3);")
    ]


def test_a_refused_flaw_and_a_key_that_really_matches_are_no_accidents(found):
    assert 'EXPECT_EQ(tag_parse("<a>"), -1);' in found.bodies("tag_parse")
    assert 'node_lookup(item, "root"), item)' in found.text("node_lookup")


def test_a_flag_that_changes_nothing_checked_counts_only_for_changed_lines(found):
    oddness = {test.body: test.oddness for test in found.tests("paint_cost")}
    assert (
        oddness["EXPECT_EQ(paint_cost(PAINT_WIDE), 9);"] < TOO_ODD <= oddness["EXPECT_EQ(paint_cost(PAINT_BOLD), 4);"]
    )


def test_a_buffer_that_is_refused_is_really_too_small(found):
    refusals = [body for body in found.bodies("label_print") if "EXPECT_FALSE(" in body]
    sizes = [int(size) for body in refusals for size in re.findall(r"char buffer\[(\d+)\]", body)]
    assert sizes
    assert max(sizes) <= len("tank")
