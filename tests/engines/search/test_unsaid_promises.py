"""A test promises only what the library does, and its name says which promise that is."""

import re

import pytest

from scopes import edited
from searches import searched

FILES = {
    "kit.h": """
#pragma once
#include <stddef.h>
typedef struct window window;
window *window_create(void);
void window_free(window *self);
int window_push(window *self, int value);
unsigned roll(unsigned sides);
typedef struct { int count; int *items; int limit; } bag;
int bag_init(bag *self);
int bag_limit(const bag *self);
typedef enum { PEN_PLAIN, PEN_LOUD } pen_style;
typedef struct pen pen;
pen *pen_create(void);
void pen_free(pen *self);
void pen_set_style(pen *self, pen_style style);
void pen_write_flag(pen *self, int on);
const char *pen_get_text(const pen *self);
void countdown(int from, void (*on_tick)(int));
typedef struct tape tape;
int tape_open(tape **out);
void tape_free(tape *self);
void greet(int loud);
typedef struct { unsigned stable, skip; } feed_options;
int feed(const char *text, const feed_options *how);
""",
    "kit.c": """
#include "kit.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
struct window { int used; char history[10 << 20]; };
window *window_create(void) {
  window *self = malloc(sizeof *self);
  if (self)
    self->used = 0;
  return self;
}
void window_free(window *self) { free(self); }
int window_push(window *self, int value) {
  self->history[self->used] = (char)value;
  return ++self->used;
}
unsigned roll(unsigned sides) {
  unsigned drawn = 0;
  if (sides == 0)
    return 0;
  if (getrandom(&drawn, sizeof drawn, 0) < 0)
    return 0;
  return drawn;
}
int bag_init(bag *self) {
  self->count = 0;
  self->items = NULL;
  self->limit = 0;
  return 0;
}
int bag_limit(const bag *self) { return self->limit; }
struct pen { pen_style style; const char *text; };
pen *pen_create(void) { return calloc(1, sizeof(pen)); }
void pen_free(pen *self) { free(self); }
void pen_set_style(pen *self, pen_style style) { self->style = style; }
void pen_write_flag(pen *self, int on) {
  const char *words[2][2] = {{"no", "yes"}, {"NO", "YES"}};
  int row = 0;
  if (self->style == PEN_LOUD)
    row = 1;
  self->text = words[row][on != 0];
}
const char *pen_get_text(const pen *self) { return self->text ? self->text : ""; }
void countdown(int from, void (*on_tick)(int)) {
  if (on_tick)
    on_tick(from);
}
struct tape { int at; };
int tape_open(tape **out) {
  *out = calloc(1, sizeof(tape));
  return 0;
}
void tape_free(tape *self) { free(self); }
void greet(int loud) {
  if (loud == 1)
    puts("HELLO");
}
int feed(const char *text, const feed_options *how) {
  if (how->stable || how->skip)
    return 5;
  return *text == '#';
}
""",
}
EDITS = (
    ("kit.c", "return ++self->used;", "return self->used += 1;"),
    ("kit.c", "sides == 0", "!sides"),
    ("kit.c", "self->limit = 0;", "self->limit = +0;"),
    ("kit.c", "self->style == PEN_LOUD", "PEN_LOUD == self->style"),
    ("kit.c", "if (on_tick)", "if (!on_tick)"),
    ("kit.c", "*text == '#'", "'#' == *text"),
    ("kit.c", "sizeof(tape)", "sizeof **out"),
    ("kit.c", "loud == 1", "loud == 1 && loud > 5"),
)


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *EDITS)))


def test_all_pass_the_gate(found):
    assert found.failures == {}


def test_an_object_of_ten_megabytes_is_made(found):
    assert "window_push(test_window, 2), 1" in found.text("window_push")
    assert found.names("window_push") == ["Returns1WhenNewlyMade"]


def test_a_number_from_the_kernel_is_not_pinned(found):
    assert found.bodies("roll") == ["EXPECT_EQ(roll(0), 0u);"]


def test_a_struct_full_of_stale_bytes_is_said_to_be_overwritten(found):
    assert any(name.startswith("OverwritesStaleBytes") for name in found.names("bag_init"))


def test_a_mode_that_changes_the_text_is_in_the_name(found):
    assert all(("IsPenLoud" in one.name) == ("PEN_LOUD" in one.body) for one in found.tests("pen_write_flag"))
    assert '"YES"' in found.text("pen_write_flag")


def test_a_number_that_is_named_as_a_switch_is_one_or_zero(found):
    assert set(re.findall(r"pen_write_flag\(test_pen, (.*)\)", found.text("pen_write_flag"))) == {"0", "1"}


def test_a_callback_that_is_no_longer_called_is_said_to_be_given(found):
    assert found.names("countdown")[0] == "NeverCallsOnTickEvenWhenItIsGiven"


def test_an_object_that_is_handed_out_is_checked_to_be_there(found):
    assert "ASSERT_NE(out, nullptr);" in found.text("tape_open")


def test_a_call_that_no_longer_prints_is_not_said_to_print(found):
    silent = [one.name for one in found.tests("greet") if 'release(), "")' in one.body]
    assert silent
    assert all(name.startswith("PrintsNothing") for name in silent)


def test_options_left_at_zero_are_not_named_by_their_first(found):
    plain = [name for one in found.tests("feed") if "), 5)" not in one.body for name in one.preferred_names]
    assert plain
    assert not any("StableIsZero" in name for name in plain)
