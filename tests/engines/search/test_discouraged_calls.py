"""Calls that a library warns against, and values that it looks out for."""

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import searched

FILES = {
    "gear.h": """
#pragma once
#ifdef GEAR_BUILD
#define GEAR_DEPRECATED(why)
#else
#define GEAR_DEPRECATED(why) __attribute__((deprecated(why)))
#endif
#ifdef __cplusplus
extern "C" {
#endif
GEAR_DEPRECATED("use gear_teeth(); it is safer")
int gear_cog(int size);
int gear_teeth(int size);
GEAR_DEPRECATED("gone soon") int gear_first(const int *sizes);
typedef enum { GEAR_LOW, GEAR_MIDDLE, GEAR_HIGH } gear;
typedef enum { SIDE_LEFT, SIDE_RIGHT } side;
const char *gear_name(gear chosen);
int gear_ratio(gear chosen);
int gear_noise(gear chosen);
int gear_wear(gear chosen);
int side_sign(side chosen);
#ifdef __cplusplus
}
#endif
""",
    "gear.c": """
#define GEAR_BUILD
#include "gear.h"
#include <stdlib.h>
static int count_teeth(int size) {
  return size > 4 ? size * 3 : 7; // count
}
int gear_cog(int size) { return count_teeth(size); }
int gear_teeth(int size) { return count_teeth(size); }
int gear_first(const int *sizes) {
  if (!sizes) return -1;
  return *sizes;
}
const char *gear_name(gear chosen) {
  switch (chosen) {
  case GEAR_LOW: return "low";
  case GEAR_MIDDLE: return "middle";
  case GEAR_HIGH: return "high";
  default: return "none"; // name
  }
}
int gear_ratio(gear chosen) {
  if (chosen > GEAR_HIGH) return -1;
  return 10 + (int)chosen;
}
int gear_noise(gear chosen) {
  static const int noise[] = {20, 30, 50};
  return chosen > GEAR_LOW ? noise[chosen] : 0; // noise
}
int gear_wear(gear chosen) {
  switch (chosen) {
  case GEAR_LOW: case GEAR_MIDDLE: return 2;
  case GEAR_HIGH: return 5; // wear
  default: abort();
  }
}
int side_sign(side chosen) {
  switch (chosen) {
  case SIDE_LEFT: return -1;
  case SIDE_RIGHT: return 1;
  default: return 0; // sign
  }
}
""",
}
EDITS = [
    ("size * 3 : 7; // count", "3 * size : 7;"),
    ("  if (!sizes) return -1;\n", ""),
    ('return "none"; // name', 'return ("none");'),
    ("  if (chosen > GEAR_HIGH) return -1;\n", ""),
    (": 0; // noise", ": +0;"),
    ("return 5; // wear", "return +5;"),
    ("return 0; // sign", "return +0;"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("gear.c", *edit) for edit in EDITS))), judge=False)


def test_a_deprecation_that_the_librarys_own_build_turns_off_is_heeded(found):
    offered = [test.body for test in found.tests("count_teeth") if test.oddness < TOO_ODD]
    assert {body.partition("(")[2].partition("(")[0] for body in offered} == {"gear_teeth"}


def test_a_new_crash_in_a_deprecated_function_is_reported(found):
    assert [finding.kind for finding in found.findings("gear_first")] == ["crash"]


def test_a_default_that_no_enumerator_takes_is_given_another_value(found):
    bodies = {test.name: test.body for test in found.tests("gear_name")}
    assert bodies["ReturnsNoneWhenChosenIsUnknown"] == 'EXPECT_STREQ(gear_name(static_cast<gear>(3)), "none");'


def test_a_lost_check_of_an_enumerations_range_is_reported(found):
    assert [finding.kind for finding in found.findings("gear_ratio")] == ["behaviour_change"]


@pytest.mark.parametrize("function", ["gear_noise", "gear_wear", "side_sign"])
def test_only_enumerators_are_given_where_another_value_is_unforeseen_or_does_not_fit(found, function):
    assert found.tests(function)
    assert "static_cast" not in found.text(function)
    assert not found.findings(function)
