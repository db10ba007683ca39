"""Changes that no short, steady input shows."""

import re

import pytest

from scopes import edited
from searches import searched

FILES = {
    "store.h": """
#pragma once
#include <stddef.h>
int store_fits(const char *name);
int store_blocks(const char *text);
int store_copy(char *dest, size_t dest_size, const char *source, size_t source_size);
int store_is_default(const char *name);
int store_spare(unsigned char fill);
long store_stamp(void);
int store_can_share(void);
int store_can_pipe(void);
int store_write_to(int fd);
int store_share(void);
int store_is_short(const unsigned char *data, size_t size);
int store_count(const char *text);
int store_toss(void);
int store_is_exact(double value);
int store_bucket(float value);
/** Internal. */
unsigned store_without_zeros(unsigned short number);
""",
    "store.c": """
#include "store.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>
int store_fits(const char *name) { return strlen(name) < 5000; }
int store_blocks(const char *text) { return (int)(strlen(text) >> 16) + 1; }
int store_copy(char *dest, size_t dest_size, const char *source, size_t source_size) {
  if (source_size > dest_size)
    return -1;
  memcpy(dest, source, source_size);
  return (int)source_size;
}
int store_is_default(const char *name) { return strcmp(name, "standard") == 0; }
int store_spare(unsigned char fill) {
  unsigned char *block = calloc(1, 2);
  block[0] = fill;
  int spare = block[1];
  free(block);
  return spare;
}
long store_stamp(void) { return time(NULL) + 0; }
int store_can_share(void) {
  int copy = dup(2);
  close(copy);
  return copy >= 0;
}
int store_can_pipe(void) {
  int ends[2];
  int made = pipe(ends) == 0;
  close(ends[0]);
  close(ends[1]);
  return made;
}
int store_write_to(int fd) { return fd > 2 && fd < 9 ? (int)write(fd, "x\\n", 2) : 0; }
int store_share(void) { return dup(2) + 0; }
int store_is_short(const unsigned char *data, size_t size) { return size < 3000 && size > 0 && data[0] != 0; }
int store_count(const char *text) { return (int)strlen(text); }
int store_toss(void) { return rand() % 2; }
int store_is_exact(double value) {
  int exponent;
  return isfinite(value) && frexp(value, &exponent) == 0.5 && exponent > 55;
}
int store_bucket(float value) {
  unsigned bits;
  memcpy(&bits, &value, sizeof bits);
  return !((bits ^ 0x12345678u) * 2654435761u - (0x70800000u ^ 0x12345678u) * 2654435761u) * 2;
}
unsigned store_without_zeros(unsigned short number) {
  while (number > 0 && number % 10 == 0)
    number /= 10;
  return number;
}
""",
}
EDITS = [
    ("< 5000", "<= 5000"),
    (">> 16", ">> 17"),
    ("source_size > dest_size", "dest_size < source_size"),
    ("strcmp(name", "strcasecmp(name"),
    ("calloc(1, 2)", "malloc(2)"),
    ("time(NULL) + 0", "0 + time(NULL)"),
    ("  close(copy);\n", ""),
    ("pipe(ends) == 0", "0 == pipe(ends)"),
    ("fd > 2", "2 < fd"),
    ("dup(2) + 0", "0 + dup(2)"),
    ("size < 3000", "size <= 3000"),
    (
        "return (int)strlen(text);",
        "volatile char pad[200]; pad[0] = *text; return pad[0] ? store_count(text + 1) + 1 : 0;",
    ),
    ("return rand() % 2;", "rand(); return rand() % 2;"),
    ("exponent > 55", "exponent > 56"),
    ("2654435761u) * 2;", "2654435761u) * 3;"),
    ("number /= 10;", "number += 0;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("store.c", *edit) for edit in EDITS))))


def test_everything_passes_the_gate(found):
    assert found.failures == {}


def test_a_limit_far_beyond_the_searchs_inputs_is_tried(found):
    (finding,) = found.findings("store_fits")
    assert "std::string(5000, 'a')" in finding.reproducer
    assert (finding.before, finding.after) == ("0", "1")
    assert "std::string(5000, 'a')" in found.text("store_fits")


def test_a_common_size_is_tried_where_the_source_names_none(found):
    (finding,) = found.findings("store_blocks")
    assert "std::string(655" in finding.reproducer
    assert (finding.before, finding.after) == ("2", "1")


@pytest.mark.parametrize(
    "name",
    ["store_copy", "store_stamp", "store_can_pipe", "store_write_to", "store_share", "store_count", "store_toss"],
)
def test_a_refactoring_stays_quiet(found, name):
    assert found.findings(name) == []


def test_a_long_row_of_bytes_is_short_to_read(found):
    (finding,) = found.findings("store_is_short")
    assert "std::string(3000, " in finding.reproducer
    assert "std::string(3000, " in found.text("store_is_short")


def test_the_number_of_a_descriptor_is_not_pinned(found):
    assert not re.search(r"store_share\(\), \d", found.text("store_share"))


def test_a_text_is_tried_in_another_case(found):
    (finding,) = found.findings("store_is_default")
    assert finding.reproducer.lower() == 'store_is_default("standard");'
    assert (finding.before, finding.after) == ("0", "1")


def test_a_result_that_now_comes_from_uninitialised_memory_is_reported_and_not_pinned(found):
    (finding,) = found.findings("store_spare")
    assert (finding.before, finding.after) == ("0", "depends on uninitialised memory, the time or chance")
    assert found.bodies("store_spare") == []


def test_a_descriptor_that_is_no_longer_closed_is_a_leak(found):
    (finding,) = found.findings("store_can_share")
    assert (finding.before, finding.after) == ("closes what it opens", "leaks a file descriptor")
    assert found.bodies("store_can_pipe")


def test_a_small_number_is_no_descriptor_of_the_searchs_own(found):
    assert "), -1);" in found.text("store_write_to")
    assert not re.search(r"store_write_to\(\d+\), 2\);", found.text("store_write_to"))


def test_a_power_of_two_is_tried(found):
    (finding,) = found.findings("store_is_exact")
    assert repr(2.0**55) in finding.reproducer


def test_a_power_of_two_is_tried_where_no_comparison_leads_to_it(found):
    (finding,) = found.findings("store_bucket")
    assert "3.1691265e+29f" in finding.reproducer


def test_a_new_endless_loop_is_reported_in_an_internal_function_too(found):
    (finding,) = found.findings("store_without_zeros")
    assert (finding.kind, finding.after) == ("crash", "does not return")
