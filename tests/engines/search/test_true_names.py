"""A name or comment claims only what sets its test apart."""

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import searched

FILES = {
    "value.h": """
#pragma once
#include <stdbool.h>
typedef struct value value;
value *value_create_red(void);
value *value_create_green(void);
void value_destroy(value *item);
const char *value_print(const value *item);
value *value_merge(const value *from, const value *to);
value *value_create_pair(void);
bool value_paint(value *item, const char *colour);
int value_apply(value *item, int step);
typedef enum { TAG_OK, TAG_ERROR_BLANK, TAG_ERROR_UNKNOWN } tag_status;
tag_status tag_check(const char *text);
int steps_left(int steps, int room);
""",
    "value.c": """
#include "value.h"
#include <stdlib.h>
struct value { const char *text; };
static value *make(const char *text) {
  value *item = malloc(sizeof(value));
  item->text = text;
  return item;
}
value *value_create_red(void) { return make("red"); }
value *value_create_green(void) { return make("green"); }
void value_destroy(value *item) { free(item); }
const char *value_print(const value *item) { return item->text; }
value *value_merge(const value *from, const value *to) {
  return make(to->text); // merge
}
value *value_create_pair(void) { return make("(x,y)"); }
bool value_paint(value *item, const char *colour) {
  if (colour == NULL && item == NULL)
    return false;
  if (item == NULL || colour == NULL)
    return false;
  item->text = "painted";
  return true; // paint
}
int value_apply(value *item, int step) {
  if (item == NULL)
    return 9;
  item->text = "applied";
  return 0; // apply
}
static const char *skip_spaces(const char *text) {
  while (*text && *text == ' ')
    ++text;
  return text; // skip
}
tag_status tag_check(const char *text) {
  const char *start = skip_spaces(text);
  if (start == NULL || *start == 0)
    return TAG_ERROR_BLANK;
  if (*start != 't')
    return TAG_ERROR_UNKNOWN;
  return TAG_OK;
}
int steps_left(int steps, int room) {
  if (room > 3) {
    if (steps == 40)
      return 5;
  } else if (steps == 40) {
    return 7;
  }
  return 0; // left
}
""",
}
EDITS = [
    ("return make(to->text); // merge", "return make((to->text));"),
    ('make("(x,y)")', 'make("(y,x)")'),
    ("return true; // paint", "return (true);"),
    ("return 0; // apply", "return +0;"),
    ("return text; // skip", "return (text);"),
    ("return 0; // left", "return +0;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("value.c", *edit) for edit in EDITS))), judge=False)


def test_a_difference_that_does_not_matter_is_not_named(found):
    names = [test.name for test in found.tests("value_merge")]
    assert any(name.startswith("ReturnsCopyOfTo") for name in names)
    assert not any("Differ" in name for name in names)


def test_a_new_order_is_named_and_the_printer_is_not_blamed(found):
    (pin,) = found.tests("value_create_pair")
    assert pin.name.startswith("PutsYBeforeX")
    assert pin.comment == "Pins new behaviour: the result used to print as `(x,y)`."


def test_two_nulls_are_both_named_and_count_only_for_changed_lines(found):
    (both,) = (test for test in found.tests("value_paint") if "(nullptr, nullptr)" in test.body)
    assert both.name == "ReturnsFalseWhenItemAndColourAreNull"
    assert both.oddness >= TOO_ODD


def test_a_status_for_a_missing_object_is_a_failure(found):
    assert "FailsWhenItemIsNull" in [test.name for test in found.tests("value_apply")]


def test_a_refusal_that_the_helper_has_no_part_in_is_not_its_test(found):
    assert found.tests("skip_spaces")
    assert "TAG_ERROR_UNKNOWN" not in found.text("skip_spaces")


def test_a_condition_that_stands_twice_is_not_quoted(found):
    comments = [test.comment for test in found.tests("steps_left")]
    assert comments
    assert not any(comment.startswith("Covers") and "steps == 40" in comment for comment in comments)
