"""Objects that only the library can make: counted ones, bare pointers, and those that need random bytes."""

import pytest

from scopes import edited
from searches import run_strictly, searched

FILES = {
    "kit.h": """
#pragma once
#ifdef __cplusplus
extern "C" {
#endif
typedef struct { int kind; unsigned long refcount; } value;
value *value_new_number(int number);
int value_number(const value *item);
void value_delete(value *item);
static inline void value_decref(value *item) { if (--item->refcount == 0) value_delete(item); }
typedef void *tally_t;
tally_t tally_create(void);
int tally_add(tally_t tally, int size);
void tally_close(tally_t tally);
typedef struct table table;
table *table_new(void);
int table_grow(table *table, int by);
void table_free(table *table);
int is_seeded(void);
typedef unsigned char kit_char;
int is_tagged(const kit_char *label);
struct rule { int size; char *note; };
int rules_size(struct rule *first, struct rule *last);
int write_markfd(int output, int mark);
typedef struct { int page; const char *refs; } entry;
const entry *entry_first(void);
int entry_page(const entry *given);
#ifdef __cplusplus
}
#endif
""",
    "kit.c": """
#include "kit.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct number { value head; int number; };
value *value_new_number(int number) {
  struct number *made = malloc(sizeof *made);
  *made = (struct number){{1, 1}, number};
  return &made->head;
}
int value_number(const value *item) { return item->kind == 1 ? ((const struct number *)item)->number : 0; }
void value_delete(value *item) { free(item); }
tally_t tally_create(void) { return calloc(1, sizeof(int)); }
int tally_add(tally_t tally, int size) { return *(int *)tally += size % 10; }
void tally_close(tally_t tally) { free(tally); }
struct table { unsigned seed; int size; };
table *table_new(void) {
  table *made = calloc(1, sizeof *made);
  int device = open("/dev/urandom", O_RDONLY);
  made->size = read(device, &made->seed, sizeof made->seed);
  close(device);
  return made;
}
int table_grow(table *table, int by) { return table->size += by % 10; }
void table_free(table *table) { free(table); }
int is_tagged(const kit_char *label) { return *label == '!'; }
int rules_size(struct rule *first, struct rule *last) {
  int size = 0;
  for (; first != last; ++first) size += first->size % 10;
  return size;
}
int write_markfd(int output, int mark) { return write(output, mark > 4 ? "!" : ".", 1); }
const entry *entry_first(void) { static const entry first = {1, ""}; return &first; }
int entry_page(const entry *given) { return given->page == 7 ? -1 : given->page; }
int is_seeded(void) {
  FILE *device = fopen("/dev/urandom", "rb");
  int byte = fgetc(device);
  fclose(device);
  return byte % 2;
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), judge=False, all=True)


def test_a_counted_object_is_never_forged_and_is_given_up_by_its_count(found):
    assert found.bodies("value_number")
    assert all("value_new_number(" in body and "value_decref(" in body for body in found.bodies("value_number"))


def test_a_text_of_references_is_no_count(found):
    assert "const entry given = {7, " in found.text("entry_page")


def test_a_bare_handle_comes_from_its_maker_and_is_closed(found):
    assert found.bodies("tally_add")
    assert all("= tally_create();" in body and "tally_close(" in body for body in found.bodies("tally_add"))


def test_reading_the_random_device_is_no_obstacle(found):
    assert "EXPECT_EQ(table_grow(" in found.text("table_grow")


def test_what_follows_from_random_bytes_is_not_checked(found):
    assert "EXPECT" not in found.text("is_seeded")


def test_a_librarys_own_characters_are_text(found):
    assert 'is_tagged(reinterpret_cast<const kit_char*>("!' in found.text("is_tagged")


def test_a_row_is_constant_only_where_its_parameter_is(found):
    assert "rules_size(values, values + " in found.text("rules_size")
    assert "const rule" not in found.text("rules_size")


def test_the_functions_name_can_say_that_a_number_is_a_descriptor(found):
    assert 'EXPECT_EQ(file.content(), "!");' in found.text("write_markfd")


def test_they_pass_with_strict_warnings(found, toolchain, tmp_path):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O1")


PICKY = {
    "mill.h": """
struct mill;
struct mill *mill_alloc(int level, int speed);
void mill_free_mill(struct mill *mill);
void mill_free(void *memory);
int mill_level(const struct mill *mill);
""",
    "mill.c": """
#include "mill.h"
#include <stdlib.h>
struct mill { int level; char *sieve; };
void mill_free(void *memory) { free(memory); }
struct mill *mill_alloc(int level, int speed) {
  if (level < 1 || level > 9 || speed < 1 || speed > 9)
    return NULL;
  struct mill *mill = malloc(sizeof *mill);
  *mill = (struct mill){level, malloc(4)};
  return mill;
}
void mill_free_mill(struct mill *mill) {
  if (mill)
    free(mill->sieve);
  free(mill);
}
int mill_level(const struct mill *mill) { return mill->level; }
""",
}


def test_a_maker_that_refuses_most_arguments_gets_its_releaser(make_repository):
    found = searched(make_repository(PICKY, edited(PICKY, ("mill.c", "return mill->level", "return +mill->level"))))
    assert "mill_free_mill(" in found.text("mill_level")
    assert found.failures == {}


def test_a_handle_with_a_header_before_it_is_no_array(make_repository):
    edits = (
        ("mill.c", "free(memory);", "free((void **)memory - 2);"),
        ("mill.c", "malloc(sizeof *mill)", "(void *)((void **)malloc(sizeof *mill + 2 * sizeof(void *)) + 2)"),
        ("mill.c", "  free(mill);", "  if (mill)\n    mill_free(mill);"),
    )
    files = PICKY | edited(PICKY, *edits)
    found = searched(make_repository(files, edited(files, ("mill.c", "return mill->level", "return +mill->level"))))
    assert "mill_free_mill(" in found.text("mill_level")
    assert found.failures == {}


def test_put_drops_the_reference_that_get_takes(make_repository):
    files = {
        "tag.h": """
struct tag;
struct tag *tag_new(const char *name);
struct tag *tag_get(struct tag *tag);
int tag_put(struct tag *tag);
int tag_length(const struct tag *tag);
""",
        "tag.c": """
#include "tag.h"
#include <stdlib.h>
#include <string.h>
struct tag { int users; char *name; };
struct tag *tag_new(const char *name) {
  struct tag *tag = malloc(sizeof *tag);
  *tag = (struct tag){1, strcpy(malloc(strlen(name) + 1), name)};
  return tag;
}
struct tag *tag_get(struct tag *tag) { return ++tag->users, tag; }
int tag_put(struct tag *tag) {
  if (--tag->users)
    return 0;
  free(tag->name);
  free(tag);
  return 1;
}
int tag_length(const struct tag *tag) { return (int)strlen(tag->name); }
""",
    }
    found = searched(make_repository(files, edited(files, ("tag.c", "return (int)strlen", "return +(int)strlen"))))
    assert "tag_put(" in found.text("tag_length")
    assert found.failures == {}
