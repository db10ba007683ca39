"""Changes that show only later, or only for inputs that nobody writes by chance."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "note.h": """
#pragma once
#include <stddef.h>
typedef struct note note;
note *note_create(void);
void note_destroy(note *item);
void note_set_text(note *item, const char *text);
size_t note_get_length(const note *item);
int thousandths_class(double reading);
int unit_width(const unsigned char *data, size_t size);
const char *fault_message(int code);
size_t quote_field(char *dest, size_t dest_size, const char *src);
typedef struct { int whole; int rest; } split;
split split_by_seven(unsigned char number);
""",
    "note.c": """
#include "note.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct note { char *text; };
note *note_create(void) { return calloc(1, sizeof(note)); }
void note_destroy(note *item) { free(item->text); free(item); }
void note_set_text(note *item, const char *text) {
  free(item->text);
  item->text = calloc(strlen(text) + 1, 1);
  memcpy(item->text, text, strlen(text));
}
size_t note_get_length(const note *item) {
  if (item->text == NULL)
    return 0;
  char *scratch = malloc(8);
  size_t length = 0;
  while (item->text[length])
    ++length;
  free(scratch);
  return length;
}
int thousandths_class(double reading) {
  if (!(reading > 1000 && reading < 9000))
    return 0;
  double scaled = reading * 100;
  return scaled - (long)scaled > 0.3 && scaled - (long)scaled < 0.6 ? 2 : 1;
}
int unit_width(const unsigned char *data, size_t size) {
  if (size != 2)
    return 0;
  unsigned long unit = data[0] | (unsigned long)data[1] << 8;
  return unit < 0x4a37 ? 2 : 3;
}
const char *fault_message(int code) {
  return code == 7 ? "disk is nearly full" : "unknown fault"; // message
}
size_t quote_field(char *dest, size_t dest_size, const char *src) {
  return (size_t)snprintf(dest, dest_size, "'%s'", src); // quote
}
split split_by_seven(unsigned char number) {
  split parts = {number / 7, number % 7};
  return parts; // split
}
""",
}
EDITS = [
    ("calloc(strlen(text) + 1, 1)", "calloc(strlen(text), 1)"),
    ("? 2 : 1;", "? 3 : 1;"),
    ("unit < 0x4a37", "unit <= 0x4a37"),
    ('"unknown fault"; // message', '("unknown fault");'),
    ("src); // quote", "(src));"),
    ("return parts; // split", "return (parts);"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("note.c", *edit) for edit in EDITS))), judge=False)


def test_a_getter_that_crashes_only_after_the_change_is_a_finding_and_no_leak(found):
    (finding,) = found.findings("note_set_text")
    assert finding.kind == "crash"
    assert "note_get_length(" in finding.reproducer
    assert not finding.base_crashes_too


def test_a_path_that_no_round_number_takes_is_compared(found):
    assert [(one.before, one.after) for one in found.findings("thousandths_class")] == [("2", "3")]


def test_a_limit_on_a_widened_field_is_hit(found):
    (finding,) = found.findings("unit_width")
    assert (finding.before, finding.after) == ("3", "2")


def test_a_message_is_named_by_its_words(found):
    assert any(test.name.startswith("ReturnsDiskIsNearlyFullText") for test in found.tests("fault_message"))


def test_an_output_is_named_by_what_became_of_the_input(found):
    assert any(test.name.startswith("WrapsSrcInSingleQuotes") for test in found.tests("quote_field"))


def test_a_struct_is_named_by_its_fields(found):
    names = [test.name for test in found.tests("split_by_seven")]
    assert names
    assert all(name.startswith("ReturnsWhole") and "AndRest" in name for name in names)
