"""A test whose input or result shows nothing is filled out, or is offered only when its lines need it."""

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
int doc_weight(const doc *d, int scale);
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
static int scaled(int scale) { return scale % 7 + 19; }
int doc_weight(const doc *d, int scale) { return scaled(scale) + (d->value[7] != 0); }
""",
}
EDITS = [("return d; // doc", "return (d);"), ("scale % 7 + 19", "19 + scale % 7")]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("doc.c", *edit) for edit in EDITS))), judge=False)


def test_a_bare_number_through_a_caller_counts_only_for_changed_lines(found):
    assert found.tests("scaled")
    assert all(test.oddness > TOO_ODD for test in found.tests("scaled"))


def test_a_label_is_given_something_to_label(found):
    assert 'doc_parse("&a b")' in found.text("doc_parse")
