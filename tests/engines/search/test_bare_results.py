"""A test whose input or result shows nothing is filled out, or is offered only when changed lines need it."""

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import searched

FILES = {
    "doc.h": """
#pragma once
typedef struct doc doc;
doc *doc_parse(const char *text);
const char *doc_print(const doc *d);
void doc_destroy(doc *d);
typedef struct tariff tariff;
tariff *tariff_create(void);
void tariff_destroy(tariff *t);
int tariff_fare(const tariff *t, int stops);
int tariff_band(const tariff *t);
""",
    "doc.c": """
#include "doc.h"
#include <stdlib.h>
#include <string.h>
struct doc { char value[8]; };
doc *doc_parse(const char *text) {
  if (text[0] != '&' || text[1] != 'a')
    return NULL;
  doc *d = calloc(1, sizeof(doc));
  strncpy(d->value, text + strcspn(text, " "), 7);
  return d; // doc
}
const char *doc_print(const doc *d) { return d->value[0] ? d->value + 1 : "~"; }
void doc_destroy(doc *d) { free(d); }
struct tariff { int rate; };
tariff *tariff_create(void) {
  tariff *t = malloc(sizeof(tariff));
  t->rate = 30;
  return t;
}
void tariff_destroy(tariff *t) { free(t); }
static int scaled(int scale) { return scale % 7 + 19; }
int tariff_band(const tariff *t) { return scaled(t->rate); }
static int capped(int fare) { return fare > 80 ? 80 : fare; }
int tariff_fare(const tariff *t, int stops) { return stops < 0 || stops > 50 ? -1 : capped(stops * t->rate); }
""",
}
EDITS = [("return d; // doc", "return (d);"), ("scale % 7 + 19", "19 + scale % 7"), ("fare > 80", "80 < fare")]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("doc.c", *edit) for edit in EDITS))), judge=False)


def test_a_bare_number_through_a_caller_counts_only_for_changed_lines_and_their_faults(found):
    assert min(test.oddness for test in found.tests("scaled")) == TOO_ODD


def test_a_number_that_is_worked_out_from_numbers_is_an_ordinary_result(found):
    assert any("Returns80" in test.name and test.oddness < TOO_ODD for test in found.tests("capped"))


def test_a_label_is_given_something_to_label(found):
    assert 'doc_parse("&a b")' in found.text("doc_parse")
