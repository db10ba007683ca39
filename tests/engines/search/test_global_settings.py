"""A test may change a global setting, such as the allocator, as long as it puts it back."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "note.h": """
#pragma once
#include <stddef.h>
typedef struct { void *(*allocate)(size_t size); } note_hooks;
void note_init_hooks(note_hooks *hooks);
typedef struct note note;
note *note_create(int page);
int note_get_page(const note *self);
void note_free(note *self);
""",
    "unit.h": "#pragma once\nvoid unit_set_scale(int scale);\nint unit_of(int value);\n",
    "note.c": """
#include "note.h"
#include <stdlib.h>
#include "unit.h"
struct note { int page; };
static void *(*allocate)(size_t) = malloc;
static int scale = 1;
void note_init_hooks(note_hooks *hooks) { allocate = hooks && hooks->allocate ? hooks->allocate : malloc; }
note *note_create(int page) {
  note *made = allocate(sizeof(note));
  if (made == NULL)
    return NULL; // failed
  made->page = page;
  return made;
}
int note_get_page(const note *self) { return self->page; }
void note_free(note *self) { free(self); }
void unit_set_scale(int factor) { scale = factor; }
int unit_of(int value) {
  if (scale == 0)
    return -1; // unit
  return value / scale;
}
""",
}
EDITS = [("return NULL; // failed", "return (NULL);"), ("return -1; // unit", "return (-1);")]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("note.c", *edit) for edit in EDITS))))


def test_a_global_allocator_is_made_to_fail_and_is_put_back(found):
    (body,) = (body for body in found.bodies("note_create") if "return nullptr;" in body)
    assert body.index("note_create(") < body.index("note_init_hooks(nullptr);")


def test_a_number_gets_its_first_value_back(found):
    bodies = [body for body in found.bodies("unit_of") if "unit_set_scale(0)" in body]
    assert bodies
    assert all(body.endswith("unit_set_scale(1);") for body in bodies)


def test_the_gate_accepts_them_and_nothing_is_found(found):
    assert found.failures == {}
    assert found.proposal.findings == ()


def test_an_allocator_is_installed_only_where_it_changes_the_path(found):
    assert [
        body for body in found.bodies("note_create") if "note_init_hooks" in body and "return nullptr;" not in body
    ] == []
