import pytest

from scopes import edited
from searches import searched

FILES = {
    "meter.h": """
#pragma once
typedef struct meter meter;
meter *meter_create(void);
void meter_destroy(meter *item);
void meter_record(meter *item, unsigned char level);
void meter_reset(meter *item);
int meter_get_level(const meter *item);
int meter_get_peak(const meter *item);
int meter_get_count(const meter *item);
int label_length(const char *label);
int parse_switch(int code, int *is_on);
int checksum(unsigned char seed);
int fee(unsigned char parcels);
int debit(unsigned char cents);
double lowest_reading(void);
const char *meter_name_at(const meter *item, int index);
""",
    "meter.c": """
#include "meter.h"
#include <stdlib.h>
#include <string.h>
struct meter { int level, peak, count; };
meter *meter_create(void) { return calloc(1, sizeof(meter)); }
void meter_destroy(meter *item) { free(item); }
void meter_record(meter *item, unsigned char level) {
  item->level = level;
  item->peak = level > item->peak ? level : item->peak;
  ++item->count;
}
void meter_reset(meter *item) {
  item->level = 0;
  item->count = 0;
  item->peak = 0;
}
int meter_get_level(const meter *item) { return item->level; }
int meter_get_peak(const meter *item) { return item->peak; }
int meter_get_count(const meter *item) { return item->count; }

int label_length(const char *label) {
  char *copy = NULL;
  copy = malloc(strlen(label) + 1);
  memcpy(copy, label, strlen(label) + 1);
  int length = (int)strlen(copy);
  free(copy);
  return length;
}

int parse_switch(int code, int *is_on) {
  if (code == 40) {
    *is_on = 0;
    return 1;
  }
  return 0; // unknown
}

const char *meter_name_at(const meter *item, int index) {
  if (index < 0)
    return NULL;
  return (unsigned)index < (unsigned)item->count ? "level" : NULL; // name
}

double lowest_reading(void) { return -2147483647.0; }

static int rounded_up(int cents) { return cents < 12 ? 12 : cents; }
int debit(unsigned char cents) { return -rounded_up(cents); }

int fee(unsigned char parcels) {
  const int rate = 10;
  return parcels > 40 ? 0 : rate * parcels;
}

static int unused_weight(unsigned char seed) { return seed > 9 ? 3 : 4; }
int checksum(unsigned char seed) {
  unused_weight(seed);
  return seed + 1;
}
""",
}
EDITS = [
    ("  item->peak = 0;\n", ""),
    ("  copy = malloc(strlen(label) + 1);\n", ""),
    ("return 0; // unknown", "return !1;"),
    (": NULL; // name", ": (NULL);"),
    ("return -2147483647.0;", "return -(2147483647.0);"),
    ("? 12 : cents;", "? 12 : +cents;"),
    ("rate = 10", "rate = 15"),
    ("seed > 9 ? 3 : 4", "seed <= 9 ? 4 : 3"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("meter.c", *edit) for edit in EDITS))), judge=False)


def test_a_test_checks_the_value_that_the_change_alters(found):
    pin = found.tests("meter_reset")[0]
    assert "meter_get_peak(item), 2" in pin.body
    assert pin.comment == "Pins new behaviour: `meter_get_peak` used to give `0`."


def test_a_null_that_the_change_passes_to_the_c_library_is_a_crash(found):
    (finding,) = found.findings("label_length")
    assert (finding.kind, finding.after) == ("crash", "dereferences a null pointer")


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_boundary_is_found_in_hexadecimal_text(make_repository, seed):
    files = {
        "code.h": "int is_reserved(const char *hex);\n",
        "code.c": '#include "code.h"\n#include <stdlib.h>\n'
        "int is_reserved(const char *hex) { return strtoul(hex, NULL, 16) >= 0xD8A4F1; }\n",
    }
    found = searched(make_repository(files, edited(files, ("code.c", ">=", ">"))), judge=False, seed=seed)
    assert [finding.reproducer.lower() for finding in found.findings("is_reserved")] == ['is_reserved("d8a4f1");']


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_boundary_is_found_among_decoded_characters(make_repository, seed):
    source = """
#include "width.h"
int first_width(const char *text) {
  const unsigned char *at = (const unsigned char *)text;
  unsigned code = *at;
  int following = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : code >= 0xC0;
  for (code &= following ? 0x3Fu >> following : 0x7Fu; following; --following) {
    if ((*++at & 0xC0) != 0x80)
      return -1;
    code = code << 6 | (*at & 0x3Fu);
  }
  return code > 0x1F64E ? 1 : 2;
}
"""
    files = {"width.h": "int first_width(const char *text);\n", "width.c": source}
    repository = make_repository(files, edited(files, ("width.c", "code > 0x1F64E", "code >= 0x1F64E")))
    (finding,) = searched(repository, judge=False, seed=seed).findings("first_width")
    assert (finding.before, finding.after) == ("2", "1")


def test_a_bad_index_is_tried_on_an_object_that_has_something_to_give(found):
    (body,) = (body for body in found.bodies("meter_name_at") if "(item, -1)" in body)
    assert "meter_record(" in body


def test_a_large_real_is_checked_to_its_units(found):
    assert found.bodies("lowest_reading") == ["EXPECT_NEAR(lowest_reading(), -2147483647.0, 1e-2);"]


def test_a_negative_result_of_plain_numbers_needs_no_explanation(found):
    assert {test.oddness for test in found.tests("rounded_up")} == {0}


def test_a_boundary_is_kept_though_another_test_shows_the_change(found):
    assert [test.oddness < 2 for test in found.tests("fee") if "fee(40)" in test.body] == [True]


def test_an_out_parameter_does_not_start_at_its_expected_value(found):
    bodies = [body for body in found.bodies("parse_switch") if "(40, " in body]
    assert bodies
    assert all("EXPECT_EQ(is_on, 0)" in body and "is_on = 0;" not in body for body in bodies)


def test_a_test_that_only_passes_through_a_helper_is_not_proposed(found):
    assert not found.tests("unused_weight")
    assert "no steady effect to check" in found.reason("unused_weight")
