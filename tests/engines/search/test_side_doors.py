"""A helper is reached through a declared caller, and what a lookup gives is looked at."""

from scopes import edited
from searches import searched

FILES = {
    "shelf.h": """
#pragma once
typedef struct shelf shelf;
shelf *shelf_create(const char *title);
void shelf_free(shelf *one);
const char *shelf_print(const shelf *one);
shelf *shelf_detach_next(shelf *one);
int shelf_measured_width(int books);
""",
    "shelf.c": """
#include "shelf.h"
#include <stdlib.h>
#include <string.h>
struct shelf { char title[16]; };
shelf *shelf_create(const char *title) {
  shelf *one = calloc(1, sizeof *one);
  strncpy(one->title, title, sizeof one->title - 1);
  return one;
}
void shelf_free(shelf *one) { free(one); }
const char *shelf_print(const shelf *one) { return one->title; }
shelf *shelf_detach_next(shelf *one) {
  shelf *next = shelf_create(one->title + (one->title[0] != 0));
  one->title[1] = 0;
  return next;
}
static int width(int books) { return books > 10 ? 100 : 50; }
int debug(int books) { return width(books); }
int shelf_measured_width(int books) { return width(books); }
""",
}
EDITS = ("shelf.c", "books > 10", "10 < books"), ("shelf.c", "one->title[1] = 0", "*(one->title + 1) = 0")


def test_a_declared_caller_is_preferred_and_a_found_object_is_checked(make_repository):
    found = searched(make_repository(FILES, edited(FILES, *EDITS)))
    assert "shelf_measured_width(" in found.text("width")
    assert "debug(" not in found.text("width")
    body = found.bodies("shelf_detach_next")[0]
    assert '"a");' in body
    assert '"bc");' in body
