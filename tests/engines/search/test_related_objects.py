"""The objects of a test stand to each other as a user's would."""

import re

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import searched

FILES = {
    "tree.h": """
#pragma once
typedef struct node node;
node *node_create(void);
node *node_parse(const char *text);
void node_free(node *self);
node *node_get_member(const node *object, const char *key);
int node_get_value(const node *self);
int node_get_marks(const node *self);
node *node_add_child(node *self);
void node_mark(node *target, const node *pattern);
int node_apply(node *target, const node *steps);
int node_distance(const node *from, const node *to);

typedef struct frame frame;
frame *frame_create(void);
void frame_free(frame *self);
int frame_begin(frame *self);
int frame_end(frame *self);
""",
    "tree.c": """
#include "tree.h"
#include <stdlib.h>
#include <string.h>
struct node { char key; int value, marks, depth; node *child, *next; };
void node_free(node *self) {
  if (self) {
    node_free(self->child);
    node_free(self->next);
    free(self);
  }
}
node *node_create(void) { return calloc(1, sizeof(node)); }
node *node_add_child(node *self) {
  node **end = &self->child;
  while (*end) end = &(*end)->next;
  *end = calloc(1, sizeof(node));
  (*end)->depth = self->depth + 1;
  return *end;
}
node *node_parse(const char *text) {
  if (!strcmp(text, "{\\"a\\":?}") || !strcmp(text, "[2,7,?]")) return NULL;
  int is_object = *text == '{';
  if (!is_object && *text != '[') return NULL;
  node *self = calloc(1, sizeof(node));
  do {
    node *item = node_add_child(self);
    ++text;
    if (is_object && (text[0] != '"' || !text[1] || text[2] != '"' || text[3] != ':')) break;
    item->key = is_object ? text[1] : 0;
    text += 4 * is_object;
    if (*text < '0' || *text > '9') break;
    item->value = *text++ - '0';
    if (!strcmp(text, is_object ? "}" : "]")) return self;
  } while (*text == ',');
  node_free(self);
  return NULL;
}
node *node_get_member(const node *object, const char *key) {
  for (node *item = object->child; item; item = item->next)
    if (item->key && item->key == *key)
      return item;
  return NULL;
}
int node_get_value(const node *self) { return self->value; }
int node_get_marks(const node *self) { return self->marks; }
void node_mark(node *target, const node *pattern) {
  for (const node *item = pattern->child; item; item = item->next)
    target->marks += item == target ? 40 : 0;
}
int node_apply(node *target, const node *steps) {
  for (const node *step = steps->child; step; step = step->next) {
    if (step->value == 7) {
      if (step == steps->child)
        return 3;
      ++target->marks;
      return 3;
    }
    target->value += step->value;
  }
  return 0;
}
int node_distance(const node *from, const node *to) {
  if (from->marks > 0)
    return 9;
  if (from->depth > 1 && to->depth == 0 && to->child && to->child->child == from)
    return 8;
  return 2;
}

struct frame { int is_open; };
frame *frame_create(void) { return calloc(1, sizeof(frame)); }
void frame_free(frame *self) { free(self); }
int frame_begin(frame *self) {
  self->is_open = 1;
  return 0;
}
int frame_end(frame *self) {
  if (!self->is_open)
    return 5;
  return 6;
}
""",
}
EDITS = [
    ("item->key == *key", "*key == item->key"),
    ("step == steps->child", "steps->child == step"),
    ("from->marks > 0", "0 < from->marks"),
    ("from->depth > 1", "1 < from->depth"),
    ("!self->is_open", "self->is_open == 0"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("tree.c", *edit) for edit in EDITS))), step_budget=400_000)


def test_all_pass_the_gate(found):
    assert not found.failures


def test_a_lookup_finds_its_item_beside_another(found):
    hits = [body for body in found.bodies("node_get_member") if "node_get_value(" in body]
    assert hits
    assert all(re.search(r'\{"\w":\d,"\w":\d\}', body) for body in hits)


def test_no_object_is_compared_with_its_own_part_or_changed_by_its_own_whole(found):
    assert found.tests("node_distance")
    assert ", 8);" not in found.text("node_distance")
    assert "node_mark(" not in found.text("node_distance")


def test_an_item_that_has_no_part_in_a_status_counts_as_odd(found):
    tests = [one for one in found.tests("node_apply") if re.search(r"\[\d,7\]", one.body)]
    assert tests
    assert all(one.oddness >= TOO_ODD for one in tests)


def test_an_end_without_its_beginning_counts_as_odd(found):
    oddness = {"frame_begin(" in one.body: one.oddness for one in found.tests("frame_end")}
    assert oddness[False] >= TOO_ODD > oddness[True]
