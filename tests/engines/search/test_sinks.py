"""A parser that reports through callbacks is checked by what they hear."""

import re

import pytest

from scopes import edited
from searches import searched

FILES = {
    "lines.h": """
#pragma once
#include <stddef.h>
size_t lines_parse(const char *data, size_t size, void (*on_line)(const char *, size_t));
int marks_count(const char *text, int (*is_mark)(unsigned char));
""",
    "lines.c": """
#include "lines.h"
size_t lines_parse(const char *data, size_t size, void (*on_line)(const char *, size_t)) {
  size_t start = 0;
  for (size_t at = 0; at < size; ++at) {
    if (at == start && data[at] == ' ') {
      ++start;
    } else if (data[at] == '\\n') {
      on_line(data + start, at - start);
      start = at + 1;
    }
  }
  return size; // parse
}
int marks_count(const char *text, int (*is_mark)(unsigned char)) {
  int count = 0;
  for (; *text; ++text)
    if (is_mark((unsigned char)*text))
      ++count;
  return count; // count
}
""",
}
EDITS = [("return size; // parse", "return +size;"), ("return count; // count", "return +count;")]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("lines.c", *edit) for edit in EDITS))))


def test_everything_passes_the_gate(found):
    assert found.failures == {}


def test_input_is_complete_so_that_the_callback_hears_of_it(found):
    tests = [test for test in found.tests("lines_parse") if 'data = "";' not in test.body]
    assert any('data = " ' in test.body for test in tests)
    assert all("EXPECT_EQ(on_line_calls, " in test.body for test in tests)
    assert {"EndsTextAtNewline", "DropsLeadingSpace"} <= {test.name for test in tests}


def test_no_input_is_left_over_after_the_last_piece(found):
    inputs = [re.search(r'data = "(.*)";', body)[1] for body in found.bodies("lines_parse")]
    assert all(text.endswith("\\n") for text in inputs if text)


def test_a_record_guards_against_null_only_where_a_piece_is_empty(found):
    (body,) = (test.body for test in found.tests("lines_parse") if test.name == "DropsLeadingSpace")
    assert "on_line_calls.emplace_back(data, size);" in body


def test_a_predicate_on_characters_picks_one_out(found):
    assert found.tests("marks_count")
    assert all("return value == '" in body for body in found.bodies("marks_count"))


def test_a_pointer_to_an_index_is_no_length_of_the_text_before_it(make_repository):
    files = {
        "walk.h": "#include <stddef.h>\nvoid walk(void (*on_item)(const char *key, size_t *index));\n",
        "walk.c": '#include "walk.h"\nvoid walk(void (*on_item)(const char *, size_t *)) { on_item("root", NULL); }\n',
    }
    found = searched(make_repository(files), all=True)
    assert '{"root"}' in found.text("walk")
