import re

import pytest

from palm.engines.search.roles import has_peers
from palm.engines.search.simpler_values import without_an_item
from scopes import edited
from searches import searched

HEADER = """
#pragma once
typedef struct bag bag;
bag *bag_create(void);
bag *bag_parse(const char *text);
bag *bag_difference(const bag *from, const bag *to);
char *bag_print(const bag *self);
void bag_free(bag *self);
int bag_is_withdrawal(const bag *change);
int bag_compare(const bag *left, const bag *right);
// internal
int bag_peek(const bag *self);
"""
SOURCE = """
#include "bag.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct bag { int count; };
bag *bag_create(void) { return calloc(1, sizeof(bag)); }
bag *bag_parse(const char *text) {
    bag *made = bag_create();
    made->count = strcmp(text, "minus one") == 0 ? -1 : text[0] == '1';
    return made;
}
bag *bag_difference(const bag *from, const bag *to) {
    bag *made = bag_create();
    made->count = to->count < from->count ? -1 : to->count > from->count;
    return made;
}
char *bag_print(const bag *self) {
    return strcpy(malloc(10), self->count < 0 ? "minus one" : self->count ? "1" : "0");
}
void bag_free(bag *self) { free(self); }
int bag_peek(const bag *self) { return self->count; }
int bag_is_withdrawal(const bag *change) { return bag_peek(change) < 0; }
int bag_compare(const bag *left, const bag *right) {
    if (!right)
        return -2;
    return left ? left->count > right->count : 0;
}
"""


@pytest.fixture(scope="module")
def found(make_repository):
    files = {"bag.h": HEADER, "bag.c": SOURCE}
    edits = [("return -2;", "return -1 - 1;"), ("{ return self->count; }", "{ return self->count < 0 ? -1 : 0; }")]
    return searched(make_repository(files, edited(files, *(("bag.c", *edit) for edit in edits))), judge=False)


def test_an_object_is_parsed_from_its_printed_form_and_not_computed(found):
    assert 'bag_parse("minus one")' in found.text("bag_peek")
    assert "bag_difference" not in found.text("bag_peek")


def test_text_that_only_a_getter_makes_is_released_the_way_it_was_allocated(found):
    assert found.proposal.unreached == ()


def test_a_null_stays_only_where_it_matters(found):
    (call,) = set(re.findall(r"bag_compare\((.*)\), -2\)", found.text("bag_compare")))
    assert call == "left, nullptr"


def test_a_function_that_its_comment_calls_internal_is_the_odder_way_in(found):
    def oddness(call):
        return [test.oddness for test in found.proposal.candidates if f"EXPECT_EQ({call}(" in test.body]

    assert min(oddness("bag_peek")) > min(oddness("bag_is_withdrawal"))


def test_an_item_is_cut_with_its_comma_and_never_inside_quotes():
    assert set(without_an_item(b'[{"a":",",2},3]')) == {b'[{"a":","},3]', b"[{2},3]", b'[{"a":",",2}]', b"[3]"}


WORD = {
    "word.h": """
#pragma once
typedef struct {
    /*< private >*/
    unsigned capacity;
    /*< public >*/
    unsigned length;
} word;
word *word_new(const char *text);
void word_delete(word *self);
int word_append(word *self, char letter);
""",
    "word.c": """
#include "word.h"
#include <stdlib.h>
#include <string.h>
static char *letters(word *self) { return (char *)self + sizeof(word); }
word *word_new(const char *text) {
    word *made = malloc(sizeof(word) + strlen(text) + 2);
    made->length = strlen(text);
    made->capacity = made->length + 1;
    strcpy(letters(made), text);
    return made;
}
void word_delete(word *self) { free(self); }
int word_append(word *self, char letter) {
    if (self->length == self->capacity)
        return -1;
    letters(self)[self->length++] = letter;
    self->capacity = self->length;
    return 0;
}
""",
}


@pytest.fixture(scope="module")
def appended(make_repository):
    change = edited(WORD, ("word.c", "return -1;", "return -2;"))
    return searched(make_repository(WORD, change), judge=False).bodies("word_append")


def test_a_struct_with_data_behind_it_comes_from_the_library_and_is_no_array(appended):
    assert appended
    assert all("word_new(" in body and "word_delete(" in body for body in appended)


def test_a_field_under_a_private_comment_is_not_checked(appended):
    assert any("->length" in body for body in appended)
    assert not any("capacity" in body for body in appended)


def test_only_the_two_sides_of_a_comparison_are_peers():
    assert has_peers(["from", "to", "flags"])
    assert has_peers(["old_tree", "newTree"])
    assert not has_peers(["parent", "first_child"])
