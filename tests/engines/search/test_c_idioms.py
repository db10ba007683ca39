"""Ways in which C code makes and hands back data with no constructor."""

import re

import pytest

from searches import run_strictly, searched

HEADER = """
#pragma once
#include <stddef.h>
typedef struct node { int value; struct node *next; } node;
typedef struct twig { struct twig *next; } twig;
typedef struct { const char *name; size_t size; } entry;
typedef struct { const char *start; size_t len; } slice;
typedef struct { char *data; size_t len, cap; } builder;
typedef struct { int rows; double *cells; } column;
typedef struct { int type; union { short key; short button; }; } event;
"""
FUNCTIONS = """
node *list_push(node *head, int value) { node *made = malloc(sizeof *made); *made = (node){value, head}; return made; }
int list_count(const node *head) { int count = 0; for (; head; head = head->next) ++count; return count > 1 ? 2 : 1; }
void list_free(node *head) { while (head) { node *next = head->next; free(head); head = next; } }
twig *twig_new(void) { return calloc(1, sizeof(twig)); }
void twig_free(twig *root) { if (root) twig_free(root->next); free(root); }
twig *twig_add(twig *root) { return root->next = root->next ? root->next : twig_new(); }
entry entry_of(const char *name) { return (entry){name, 4096}; }
slice without_last(slice text) { if (text.len) --text.len; return text; }
void builder_put(builder *out, char letter) {
  out->data = realloc(out->data, out->cap = out->len + 9); out->data[out->len++] = letter; out->data[out->len] = 0; }
void builder_free(builder *out) { free(out->data); }
column column_of(double cell) { column made = {1, malloc(sizeof cell)}; made.cells[0] = cell; return made; }
double column_top(const column *cells) { return cells->rows ? cells->cells[0] : 0; }
void column_free(column *cells) { free(cells->cells); }
int *neighbours(short middle, size_t *count) {
  int *made = malloc(2 * sizeof *made); made[0] = middle - 1; made[1] = middle + 1; *count = 2; return made; }
int is_escape(const event *input) { if (input->key == 27) return 1; return 0; }
"""


@pytest.fixture(scope="module")
def found(make_repository):
    prototypes = "".join(f"{head};\n" for head in re.findall(r"^(\w.*?) \{", FUNCTIONS, re.MULTILINE))
    files = {"kit.h": HEADER + prototypes, "kit.c": f'#include "kit.h"\n#include <stdlib.h>\n{FUNCTIONS}'}
    return searched(make_repository(files), all=True)


def test_a_linked_list_starts_from_a_null(found):
    assert any(body.count("list_push(") == 2 and "(nullptr, " in body for body in found.bodies("list_count"))
    assert not [test.name for test in found.tests("list_count") if "list_push(" in test.body and "Null" in test.name]


def test_a_tree_that_has_a_constructor_does_not(found):
    assert not [test for test in found.proposal.candidates if "twig_add(nullptr)" in test.body]
    assert "twig_new()" in found.text("twig_add")


def test_a_size_beside_a_name_is_not_its_length(found):
    assert 'EXPECT_STREQ(result.name, "abc");' in found.text("entry_of")


def test_a_slice_is_read_as_far_as_its_length(found):
    assert 'EXPECT_EQ(std::string(result.start, result.len), "ab");' in found.text("without_last")


def test_a_struct_with_no_init_function_starts_zeroed_and_is_released(found):
    assert any(
        re.search(r'builder (\w+)\{\};.*\1\.data, "a"\);.*builder_free\(&\1\);', body, re.DOTALL)
        for body in found.bodies("builder_put")
    )


def test_a_struct_that_comes_back_by_value_is_released(found):
    assert any("column_of(2.5)" in body and "column_free(" in body for body in found.bodies("column_top"))


def test_the_numbers_that_come_back_with_their_count_are_checked(found):
    assert re.search(r"EXPECT_EQ\((\w+)\[0\], 1\);\nEXPECT_EQ\(\1\[1\], 3\);", found.text("neighbours"))


def test_one_member_of_an_anonymous_union_is_set(found):
    assert any(body.count(" = 27;") == 1 and body.count(" = ") == 1 for body in found.bodies("is_escape"))


def test_none_is_a_finding_and_all_pass(found, toolchain, tmp_path):
    assert not found.proposal.findings
    assert not [one for one in found.failures.values() if one.stage != "no_assertion"]
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O2")
