"""A test's name gives the reason for its outcome, and one that has no reason to give is seldom offered."""

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.spoken_outputs import describe_notation, describe_output
from palm.engines.search.shapes.spoken_texts import describe_text
from palm.engines.search.spoken_conditions import as_words
from scopes import edited
from searches import searched

FILES = {
    "tree.h": """
#pragma once
#include <stdbool.h>
#include <stddef.h>
#define SCAN_STRICT 1
#define SCAN_TRIM 2
#define SCAN_FOLD 4
struct scan { int options; int error; int limit; };
int scan_init(struct scan *s, int options);
int scan_set_opts(struct scan *s, int options);
int scan_get_opts(const struct scan *s);
int scan_error(const struct scan *s);
void scan_set_limit(struct scan *s, int limit);
size_t scan_parse(struct scan *s, const char *text, void (*on_word)(const char *word));
typedef struct node node;
node *node_create(void);
void node_destroy(node *n);
node *node_add_child(node *parent);
bool node_contains(const node *tree, const node *target);
int header_size(unsigned version, unsigned flags);
struct parts { int sign; unsigned digits; };
struct parts split(int value);
""",
    "tree.c": """
#include "tree.h"
#include <stdlib.h>
#include <string.h>
int scan_init(struct scan *s, int options) {
  s->options = options & SCAN_STRICT ? SCAN_STRICT : options & SCAN_TRIM ? SCAN_TRIM : options & SCAN_FOLD;
  s->error = 0;
  s->limit = 8;
  return 0;
}
int scan_set_opts(struct scan *s, int options) {
  s->options = options; // set
  return 0;
}
int scan_get_opts(const struct scan *s) { return s->options; }
int scan_error(const struct scan *s) { return s->error; }
void scan_set_limit(struct scan *s, int limit) { s->limit = limit; }
size_t scan_parse(struct scan *s, const char *text, void (*on_word)(const char *word)) {
  if (*text == 0) {
    s->error = 4 * !s->limit;
    return 0;
  }
  if (s->error)
    on_word("again");
  return strlen(text); // parse
}
struct node { node *child; };
node *node_create(void) { return calloc(1, sizeof(node)); }
void node_destroy(node *n) {
  if (n->child)
    node_destroy(n->child);
  free(n);
}
node *node_add_child(node *parent) { return parent->child ? NULL : (parent->child = node_create()); }
bool node_contains(const node *tree, const node *target) {
  bool found = false;
  for (const node *at = tree->child; at; at = at->child)
    found |= at == target;
  return found; // contains
}
int header_size(unsigned version, unsigned flags) {
  if (version == 5)
    return -1;
  if (flags == 70)
    return 11;
  if (flags == 90)
    return 19;
  return 7;
}
struct parts split(int value) {
  struct parts result = {value < 0, 43230103u};
  return result;
}
""",
}
EDITS = [
    ("s->options = options; // set", "(void)s, (void)options;"),
    ("return strlen(text); // parse", "return (strlen(text));"),
    ("return found; // contains", "return (found);"),
    ("43230103u", "43230102u"),
    ("version == 5", "version != 5"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("tree.c", *edit) for edit in EDITS))), judge=False)


def names(found, function):
    return [test.name for test in found.tests(function)]


def test_a_setter_takes_the_flags_that_the_init_function_takes(found):
    (pin,) = (test for test in found.tests("scan_set_opts") if test.comment.startswith("Pins"))
    assert "scan, SCAN_" in pin.body
    assert pin.oddness < TOO_ODD


def test_a_setting_that_shows_only_in_the_status_is_the_cause(found):
    assert any(name.endswith("WhenLimitIsZero") for name in names(found, "scan_parse"))
    assert not any("AfterSetLimit" in name for name in names(found, "scan_parse"))


def test_what_a_parser_reports_after_its_error_is_not_pinned(found):
    assert found.bodies("scan_parse")
    assert '"again"' not in found.text("scan_parse")


def test_a_search_is_named_by_whether_its_target_was_put_in(found):
    own = names(found, "node_contains")
    assert "ReturnsTrueWhenTargetIsInTree" in own
    assert "ReturnsFalseWhenTargetIsNotInTree" in own


def test_one_test_shows_each_case_of_new_behaviour(found):
    pins = [test for test in found.tests("header_size") if "`version != 5` is false" in test.comment]
    assert len(pins) > 1
    assert sum(test.oddness < TOO_ODD for test in pins) == 1


def test_a_new_result_is_named_by_the_field_that_moved(found):
    assert names(found, "split")[0].startswith("ReturnsDigitsWithLastDigit")


@pytest.mark.parametrize(
    ("text", "output", "words"),
    [
        (b'"\r"', rb'"\"\r\""', "escapes quote and carriage return"),
        (b'"\\"', rb'"\"\\\""', "escapes quote and backslash"),
        (b"a b\x02", rb'"a b\x02"', "escapes control character"),
        (b"\t\n\r", rb"\t\n\r", "escapes several characters"),
        (b"a\tb", rb"a\tc", ""),
    ],
)
def test_every_escape_is_named(text, output, words):
    assert describe_output(output, [("text", text)]) == words


@pytest.mark.parametrize(
    ("text", "real", "words"),
    [
        (b"0.25", 2.5, "moves decimal point left"),
        (b"250", 2.5, "moves decimal point right"),
        (b"2.5", -2.5, "drops minus sign"),
        (b"7", 2.5, ""),
        (b"9.888604e-05", 9.888604e-05, "keeps all 7 digits with exponent"),
    ],
)
def test_the_same_digits_in_another_place_are_named(text, real, words):
    assert describe_notation(text, [real]) == words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"<a></a>b", "has text after root element"),
        (b"<a/>b", "has text after root element"),
        (b"<a>b</a> ", "has element with text"),
        (b"<!--a-->b", "has text after comment"),
    ],
)
def test_text_outside_an_element_is_not_called_its_text(text, words):
    assert Markup(text).describe() == words


@pytest.mark.parametrize(
    ("text", "words"),
    [(b'"\n"a', "has text after closing quote"), (b'a\nb"', "has stray quote"), (b'a,"b', "has unclosed quote")],
)
def test_a_quote_is_named_by_its_place(text, words):
    assert describe_text(text) == words


def test_the_size_of_a_type_is_spoken():
    assert as_words("size < sizeof(struct stream_t)", True) == "size is below size of stream"
    assert as_words("size < sizeof(stream_t)", False) == "size is at least size of stream"
