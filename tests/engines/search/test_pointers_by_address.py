"""Lists, trees and handles that are passed as `T**`, and rows that are only there to be filled."""

import re

import pytest

from searches import run_strictly, searched

FILES = {
    "chain.h": """
#pragma once
#include <stdbool.h>
#include <stddef.h>
typedef struct node { int value; struct node *next; } node;
void list_push(node **head, int value);
bool list_remove(node **head, int value);
void list_reverse(node **head);
int list_length(const node *head);
void list_free(node **head);
typedef struct ring ring;
ring *ring_new(void);
int ring_add(ring *self, int item);
void ring_destroy(ring **self_p);
int tokenize(char *line, char **tokens, int max);
int digits_of(unsigned value, int *digits, int max_digits);
size_t total_length(char **words, int count);
""",
    "chain.c": """
#include "chain.h"
#include <stdlib.h>
#include <string.h>
void list_push(node **head, int value) {
  node *first = malloc(sizeof *first);
  first->value = value;
  first->next = *head;
  *head = first;
}
bool list_remove(node **head, int value) {
  for (; *head; head = &(*head)->next)
    if ((*head)->value == value) {
      node *found = *head;
      *head = found->next;
      free(found);
      return true;
    }
  return false;
}
void list_reverse(node **head) {
  node *done = NULL;
  while (*head) {
    node *first = *head;
    *head = first->next;
    first->next = done;
    done = first;
  }
  *head = done;
}
int list_length(const node *head) { return head ? 1 + list_length(head->next) : 0; }
void list_free(node **head) {
  while (*head) {
    node *first = *head;
    *head = first->next;
    free(first);
  }
}
struct ring { int used; int *items; };
ring *ring_new(void) {
  ring *self = calloc(1, sizeof *self);
  self->items = calloc(2, sizeof(int));
  return self;
}
int ring_add(ring *self, int item) {
  if (self->used == 2)
    return -1;
  self->items[self->used] = item;
  return self->used++;
}
void ring_destroy(ring **self_p) {
  if (*self_p)
    free((*self_p)->items);
  free(*self_p);
  *self_p = NULL;
}
int tokenize(char *line, char **tokens, int max) {
  int count = 0;
  for (char *token = strtok(line, " "); token && count < max; token = strtok(NULL, " "))
    tokens[count++] = token;
  return count;
}
int digits_of(unsigned value, int *digits, int max_digits) {
  int count = 0;
  for (; value && count < max_digits; value /= 10)
    digits[count++] = (int)(value % 10);
  return count;
}
size_t total_length(char **words, int count) {
  size_t total = 0;
  for (int at = 0; at < count; ++at)
    total += strlen(words[at]);
  return total;
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), judge=False, all=True)


def named(found, function, ending):
    return next(test.body for test in found.tests(function) if test.name.endswith(ending))


def test_a_list_grows_in_one_variable_and_is_released_through_it(found):
    body = next(body for body in found.bodies("list_reverse") if body.count("list_push(&head, ") == 2)
    assert body.count("node*") == 1
    assert body.index("ASSERT_NE(head, nullptr);") < body.index("head->value")
    assert body.endswith("list_free(&head);")


def test_a_list_that_became_empty_is_checked_and_not_released(found):
    body = named(found, "list_remove", "SetsHeadToNullWhenValueIsPresent")
    assert body.endswith("EXPECT_EQ(head, nullptr);")


def test_a_number_is_named_by_whether_it_was_put_in(found):
    assert "EXPECT_FALSE(list_remove(" in named(found, "list_remove", "WhenValueIsMissing")
    assert "list_push" not in named(found, "list_remove", "WhenHeadIsNull")


def test_a_state_is_named_only_if_the_call_changed_it(found):
    assert not any("SetsLength" in test.name for test in found.tests("list_reverse"))


def test_a_repeated_step_is_counted(found):
    assert named(found, "list_length", "After2PushCalls").count("list_push(") == 2


def test_a_handle_is_destroyed_through_its_address(found):
    assert found.bodies("ring_add")
    assert all(re.search(r"ring_destroy\(&\w+\);$", body) for body in found.bodies("ring_add"))


def test_a_row_is_as_long_as_its_max_says(found):
    assert "EXPECT_STREQ(tokens[1], " in found.text("tokenize")
    for body in found.bodies("tokenize"):
        assert f"tokens, {body.partition('EXPECT')[0].count('nullptr')})" in body


def test_room_for_numbers_starts_as_zeros(found):
    rows = re.findall(r"int digits\[\] = \{(.*)\};", found.text("digits_of"))
    assert rows
    assert set("".join(rows)) <= set("0, ")


def test_texts_that_are_not_constant_are_arrays_of_the_test(found):
    assert "char* words[] = {word" in found.text("total_length")


def test_they_pass_with_strict_warnings_and_raise_no_alarm(found, toolchain, tmp_path):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O1")
    assert not found.proposal.findings
