"""No name, comment, step or value of a test suggests something that is not so."""

import errno
import os

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.shapes.spoken_outputs import without_place
from palm.engines.search.shapes.spoken_texts import describe_amendment, describe_text
from palm.engines.search.shapes.spoken_yaml import describe_yaml
from searches import searched

HEADER = """
#pragma once
#include <stddef.h>
#include <stdio.h>
typedef struct { int level; int checksum; int spare; } options;
typedef struct note note;
typedef struct reader reader;
size_t packed_bound(size_t size);
int frame_size(const options *chosen);
int write_word(FILE *file, const char *word);
void set_allocator(void *(*allocate)(size_t));
note *note_new(const char *text);
int note_rename(note *target, const char *text);
char *note_print(const note *source);
void note_free(note *target);
reader *reader_new(void);
void reader_set_limit(reader *self, size_t limit);
size_t reader_parse(reader *self, const char *input, size_t size);
void reader_free(reader *self);
"""
SOURCE = """
#include "kit.h"
#include <stdlib.h>
#include <string.h>
struct note { char *text; };
struct reader { size_t limit; int has_limit; };
static void *(*allocate_with)(size_t);
static char *copy(const char *text) {
  char *made = allocate_with ? allocate_with(strlen(text) + 1) : malloc(strlen(text) + 1);
  return made ? strcpy(made, text) : NULL;
}
size_t packed_bound(size_t size) { return SAME size + 27; }
int frame_size(const options *chosen) { return SAME chosen->checksum ? 8 : 4; }
int write_word(FILE *file, const char *word) {
  if (SAME word == NULL) return 0;
  return fputs(word, file) < 0;
}
void set_allocator(void *(*allocate)(size_t)) { if (allocate) allocate_with = allocate; else allocate_with = NULL; }
note *note_new(const char *text) { note *made = malloc(sizeof *made); made->text = strdup(text); return made; }
int note_rename(note *target, const char *text) {
  char *made = copy(text);
  if (SAME made == NULL) return -1;
  free(target->text);
  target->text = made;
  return 0;
}
char *note_print(const note *source) { return copy(source->text); }
void note_free(note *target) { free(target->text); free(target); }
reader *reader_new(void) { return calloc(1, sizeof(reader)); }
void reader_set_limit(reader *self, size_t limit) { self->limit = limit; self->has_limit = 1; }
size_t reader_parse(reader *self, const char *input, size_t size) {
  if (SAME self->has_limit && size > self->limit) return self->limit;
  return input[0] == '#' && size ? 1 : size;
}
void reader_free(reader *self) { free(self); }
"""


@pytest.fixture(scope="module")
def refactored(make_repository):
    base = {"kit.h": HEADER, "kit.c": SOURCE.replace("SAME", "")}
    return searched(make_repository(base, {"kit.c": SOURCE.replace("SAME", "(void)0,")}))


def test_a_refactoring_pins_nothing_new_where_a_test_puts_an_allocator_back(refactored):
    failing = [test for test in refactored.tests("note_rename") if "set_allocator(nullptr);" in test.body]
    assert any("note_print" in test.body for test in failing)
    assert not [test.comment for test in refactored.proposal.candidates if "new behaviour" in test.comment]


def test_a_size_is_named_by_what_is_added_to_the_input(refactored):
    assert any(test.name.startswith("ReturnsSizePlus27") for test in refactored.tests("packed_bound"))


def test_a_switch_in_a_struct_is_set_to_one(refactored):
    assert "chosen.checksum = 1;" in refactored.text("frame_size")
    assert "chosen.checksum = 2;" not in refactored.text("frame_size")


def test_a_writer_that_answers_a_null_with_success_is_seen_to_write_nothing(refactored):
    (body,) = (body for body in refactored.bodies("write_word") if "nullptr" in body)
    assert 'EXPECT_EQ(file.content(), "");' in body


def test_a_file_that_is_written_starts_empty(refactored):
    assert 'TemporaryFile file("abc")' not in refactored.text("write_word")


def test_a_setting_that_a_parser_does_not_heed_has_to_earn_its_place(refactored):
    limited = [test for test in refactored.tests("reader_parse") if "reader_set_limit" in test.body]
    idle = [test for test in limited if test.name.endswith("WhenSizeIsAtMostLimit")]
    assert idle
    assert all(test.oddness > TOO_ODD for test in idle)
    assert any(test.oddness < TOO_ODD for test in limited)


TREE_HEADER = """
#pragma once
#include <string>
class Word {
 public:
  int line() const { return line_; }
 private:
  friend class Page;
  int line_ = 0;
};
class Page {
 public:
  bool parse(const std::string& text);
  int line() const { return line_; }
  const Word* first_word() const { return line_ ? &word_ : nullptr; }
  void put(const char* key, int value);
  void put(const char* key, bool value);
  bool query(const char* key, bool* value) const;
 private:
  Word word_;
  int line_ = 0;
  int stored_ = -1;
};
void announce(int count);
"""
TREE_SOURCE = """
#include "page.h"
#include <cstdio>
#include <stdexcept>
bool Page::parse(const std::string& text) {
  if (text.empty() || text[0] != '<') return false;
  for (const char letter : text) {
    if (letter == ',') stored_ = 1;
    if (letter == ';') stored_ = 2;
    if (letter == '=') stored_ = 3;
    if (letter == ':') stored_ = 4;
  }
  line_ = 1;
  word_.line_ = 1;
  return true;
}
void Page::put(const char*, int value) { stored_ = value; }
void Page::put(const char*, bool value) { stored_ = value; }
bool Page::query(const char*, bool* value) const {
  if (stored_ < 0) return false;
  *value = stored_;
  return true;
}
void announce(int count) {
  std::puts("going");
  if (count < 0) throw std::invalid_argument("count");
}
"""


@pytest.fixture(scope="module")
def changed(make_repository):
    head = (
        TREE_SOURCE.replace("word_.line_ = 1", "word_.line_ = 5").replace("_ < 0", "_ <= -1").replace("t < 0", "t < 1")
    )
    return searched(make_repository({"page.h": TREE_HEADER, "page.cpp": TREE_SOURCE}, {"page.cpp": head}))


def test_a_change_in_a_part_names_the_part_and_no_text_that_does_not_matter(changed):
    pin = next(test for test in changed.tests("Page::parse") if "new behaviour" in test.comment)
    assert pin.name == "SetsFirstWordLineTo5"
    assert "`line` of its `first_word` used to give `1`" in pin.comment
    assert "page.line()" not in pin.body


def test_a_first_member_is_not_taken_for_its_owner(changed):
    assert "first_word()" in changed.text("Page::parse")
    assert "&page" not in changed.text("Page::parse")


def test_a_truth_value_is_read_back_from_one(changed):
    assert any(", true);" in body and "EXPECT_TRUE(value);" in body for body in changed.bodies("Page::query"))
    assert not any(", 2);" in body for body in changed.bodies("Page::query"))


def test_what_a_call_prints_before_it_throws_is_captured(changed):
    throwing = [body for body in changed.bodies("announce") if "EXPECT_THROW" in body]
    assert throwing
    assert all("CapturedOutput" in body for body in throwing)


def test_the_gate_passes_them(refactored, changed):
    assert not [
        one for found in (refactored, changed) for one in found.failures.values() if one.stage != "no_assertion"
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b"\t\n", "is blank line"),
        (b'"a"b"\n', "has stray quote"),
        (b'"a" "', "has stray quote after closing quote"),
        (b'"a","b', "has unclosed quote"),
    ],
)
def test_texts(text, words):
    assert describe_text(text) == words


def test_a_lone_tag_is_no_tagged_value():
    assert (describe_yaml(b"!a"), describe_yaml(b"!a b")) == ("is tag without value", "has tag")


def test_a_lost_space_is_named_by_the_mark_before_it():
    assert describe_amendment(b"2: abc", b"2:abc") == "omits space after colon"
    assert describe_amendment(b"[ {}]", b"[]") == "gives empty result"


def test_the_systems_words_for_an_error_are_not_checked():
    assert without_place(b"a.txt: cannot open file: " + os.strerror(errno.ENOENT).encode()) == b"cannot open file"
    assert without_place(b"line 2: missing colon") == b"missing colon"


def test_a_value_that_is_replaced_by_a_mark_is_lost():
    assert describe_amendment(b"abc", b"~") == "loses value"


def test_an_entry_with_one_key_is_not_named_for_its_nesting():
    assert describe_text(b'[{"path":"a"}]') == "has entry with only path"


REFUSING_HEADER = """
#pragma once
#include <string>
#include <vector>
class Door {
 public:
  void lock(int turns);
  int width() const { return 80; }
};
std::vector<std::string> chapters(bool all);
"""
REFUSING_SOURCE = """
#include "kit.h"
#include <stdexcept>
void Door::lock(int turns) { if (turns < 0) throw std::range_error("turns"); }
std::vector<std::string> chapters(bool all) {
  if (!all) return {};
  return {"a rather long first chapter", "and a second one that is no shorter"};
}
"""


@pytest.fixture(scope="module")
def refusing(make_repository):
    base = REFUSING_SOURCE
    head = base.replace("turns < 0", "turns < -5").replace("if (!all)", "if (all || !all)")
    return searched(make_repository({"kit.h": REFUSING_HEADER, "kit.cpp": base}, {"kit.cpp": head}), judge=False)


def test_a_call_that_no_longer_throws_is_named_for_that(refusing):
    assert any(test.name.startswith("DoesNotThrow") for test in refusing.tests("Door::lock"))


def test_a_long_old_row_is_given_by_its_size(refusing):
    assert any("used to give 2 elements" in test.comment for test in refusing.tests("chapters"))
