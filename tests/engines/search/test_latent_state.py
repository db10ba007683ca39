"""An edit on a rare path, which spoils state that only a later call shows."""

from palm.domain.function import Function
from palm.engines.search.source_map import Place, edited_edges
from scopes import edited
from searches import searched

FILES = {
    "tally.h": """
#pragma once
typedef struct tally tally;
tally *tally_new(void);
void tally_free(tally *t);
void tally_set_strict(tally *t, int strict);
int tally_feed(tally *t, const char *text);
int tally_finish(tally *t, const char *unit);
""",
    "tally.c": """
#include "tally.h"
#include <stdlib.h>
#include <string.h>
struct tally { int strict, quoted, marks; };
tally *tally_new(void) { return calloc(1, sizeof(tally)); }
void tally_free(tally *t) { free(t); }
void tally_set_strict(tally *t, int strict) { t->strict = strict == 7; }
int tally_feed(tally *t, const char *text) {
  int marks = t->marks, quoted = t->quoted;
  for (; *text; ++text) {
    if (*text == '"')
      quoted = !quoted;
    else if (quoted && text[0] == '%' && text[1] == 'n')
      ++marks;
    else if (t->strict && !quoted && *text == ';') {
      t->marks = marks;
      return -1;
    }
  }
  t->marks = marks;
  t->quoted = quoted;
  return 0;
}
int tally_finish(tally *t, const char *unit) {
  int marks = t->marks;
  t->marks = 0;
  return strcmp(unit, "marks") == 0 ? marks : 0;
}
""",
}


def test_progress_that_an_error_path_no_longer_saves_is_found(make_repository):
    head = edited(FILES, ("tally.c", "      t->marks = marks;\n      return -1;", "      ;\n      return -1;"))
    (finding, *_) = searched(make_repository(FILES, head)).findings("tally_feed")
    assert "tally_finish(" in finding.reproducer.splitlines()[-1]
    assert finding.after == "0" != finding.before


def test_an_edited_line_without_an_edge_takes_those_of_the_line_before_it():
    common = {"name": "f", "signature": "int f()", "path": "f.c", "first_line": 1, "last_line": 20, "unit": "f.c"}
    changed = Function(id="f", cause="edited", changed_lines=(5, 12), **common)
    added = Function(id="g", cause="added", changed_lines=(5,), **common)
    places = [None, *(Place(changed, line) for line in (2, 4, 4, 8, 12)), Place(added, 5)]
    assert edited_edges(places) == [2, 3, 5]
