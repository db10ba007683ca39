"""A test's numbers, checks and name show why it has the inputs that it has."""

import re

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.shapes.spoken_texts import describe_amendment, describe_text, spell_out_text
from scopes import edited
from searches import run_strictly, searched

FILES = {
    "kit.h": """
#pragma once
#include <cstddef>
#include <cstdio>
#include <string>
#define KIT_MAX_BLOCK 0x7A000000
namespace kit {
int room_for(int size);
int speed_of(const char* mode);
std::size_t copy_text(char* dest, std::size_t dest_size, const char* text);
void squeeze(char* text);
int save(FILE* file, const char* text);
int decode(const char* src, int src_size, char* dest, int dest_size);
class Entry {
 public:
  std::string dump() const;
  std::string label() const;
 private:
  friend Entry parse(const std::string& input);
  std::string label_;
};
Entry parse(const std::string& input);
class Cursor {
 public:
  int take(char digit);
  char peek() const;
  int column() const;
 private:
  int column_ = 0;
};
class Link {
 public:
  Link* next_link() const;
  Link* previous_link() const;
  bool insert_after(Link& link);
 private:
  Link *next_ = nullptr, *previous_ = nullptr;
};
}
""",
    "kit.cpp": """
#include "kit.h"
#include <algorithm>
#include <cctype>
#include <cstring>
#include <stdexcept>
namespace kit {
int room_for(int size) { return size > KIT_MAX_BLOCK ? -1 : 1; }
int speed_of(const char* mode) { return mode[0] != 0; }
std::size_t copy_text(char* dest, std::size_t dest_size, const char* text) {
  std::size_t size = 0;
  for (; text[size]; ++size)
    if (size < dest_size)
      dest[size] = text[size];
  return size;
}
void squeeze(char* text) {
  if (text == nullptr)
    return;
  *std::remove(text, text + std::strlen(text), ' ') = 0;
}
int save(FILE* file, const char* text) {
  if (text[0] != 0)
    std::fputs(text, file);
  return 0;
}
int decode(const char* src, int src_size, char* dest, int dest_size) {
  int sum = 0;
  for (int i = 0; i < src_size; ++i)
    sum += src[i];
  if (sum % 5 != 1 || dest_size < 1)
    return -1;
  dest[0] = 'x';
  return 1;
}
std::string Entry::dump() const { return "<>"; }
std::string Entry::label() const { return label_; }
Entry parse(const std::string& input) {
  Entry entry;
  if (input.size() > 1 && input[0] == '@' && std::isalpha(static_cast<unsigned char>(input[1])))
    entry.label_ = "label:" + input.substr(1);
  return entry;
}
int Cursor::take(char digit) {
  ++column_;
  if (digit > '9')
    throw std::invalid_argument("digit");
  return digit - '0';
}
char Cursor::peek() const { return column_ == 0 ? 'a' : 4; }
int Cursor::column() const { return column_; }
Link* Link::next_link() const { return next_; }
Link* Link::previous_link() const { return previous_; }
bool Link::insert_after(Link& link) {
  if (&link == this || link.previous_ || link.next_)
    return false;
  link.previous_ = this;
  link.next_ = next_;
  if (next_ != nullptr)
    next_->previous_ = &link;
  next_ = &link;
  return true;
}
}
""",
}
EDITS = [
    ("return mode[0] != 0;", 'return mode[0] == 0 ? 0 : std::strcmp(mode, "turbo") == 0 ? 75 : 50;'),
    ("size > KIT_MAX_BLOCK", "KIT_MAX_BLOCK < size"),
    ("size < dest_size", "dest_size > size"),
    ("*std::remove(text, text + std::strlen(text), ' ') = 0", "*std::remove(text, std::strlen(text) + text, ' ') = 0"),
    ("text[0] != 0", "text[0] == 0"),
    ("digit > '9'", "'9' < digit"),
    ("sum % 5 != 1", "1 != sum % 5"),
    ('"label:" + input.substr(1)', 'std::string("label:") + input.substr(1)'),
    ("next_->previous_ = &link", "(*next_).previous_ = &link"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("kit.cpp", *edit) for edit in EDITS))))


def bodies_by_name(found, function):
    return {test.name: test.body for test in found.tests(f"kit::{function}")}


def test_everything_passes_the_gate_and_builds_without_a_warning(found, toolchain, tmp_path):
    assert found.failures == {}
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O0")


def test_a_large_limit_is_written_by_its_name(found):
    assert "room_for(KIT_MAX_BLOCK + 1), -1" in found.text("kit::room_for")
    assert not re.search(r"\d{6}", found.text("kit::room_for"))


def test_each_new_answer_is_offered_for_the_faults_that_it_catches(found):
    offered = "".join(test.body for test in found.tests("kit::speed_of") if test.oddness <= TOO_ODD)
    assert '("turbo"), 75' in offered
    assert "), 50" in offered


def test_a_cut_text_is_seen_to_end_where_the_buffer_is_said_to(found):
    body = next(body for name, body in bodies_by_name(found, "copy_text").items() if "Truncates" in name)
    size, claimed = (int(re.search(pattern, body)[1]) for pattern in (r"dest\[(\d+)\]", r"\(dest, (\d+),"))
    assert size > claimed
    assert len(re.search(r'EXPECT_STREQ\(dest, "(\w+)"\)', body)[1]) == claimed


def test_an_edit_of_a_text_that_may_be_null_is_named(found):
    assert any(name.startswith("RemovesWhitespace") for name in bodies_by_name(found, "squeeze"))


def test_a_write_that_no_longer_happens_is_what_the_name_says(found):
    assert any(name.startswith("WritesNothing") for name in bodies_by_name(found, "save"))


def test_a_decoder_that_refuses_is_not_blamed_on_how_its_bytes_look(found):
    assert any(name.endswith("WhenInputIsMalformed") for name in bodies_by_name(found, "decode"))


def test_a_parsed_word_is_read_back_where_the_printed_form_drops_it(found):
    body = next(body for body in found.bodies("kit::parse") if '"label:' in body)
    assert "dump" not in body


def test_an_insertion_is_named_by_its_place(found):
    assert any(name.endswith("GoesBetweenTwoLinks") for name in bodies_by_name(found, "Link::insert_after"))


def test_neither_a_sentinel_nor_what_a_throw_leaves_is_pinned(found):
    bodies = found.bodies("kit::Cursor::take")
    throwing = [body for body in bodies if "invalid_argument" in body]
    assert throwing
    assert not any("column()" in body for body in throwing)
    assert not any("peek()" in body for body in bodies)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (b" \xff", "has invalid utf8"),
        (b"\xe2a", "has invalid utf8"),
        (b"a\xe2\x82", "has truncated utf8"),
        ("aé".encode(), "has two byte character"),
        ("é𐐷".encode(), "has four byte character"),
    ],
)
def test_a_text_beyond_ascii_is_named_by_its_encoding(text, words):
    assert describe_text(text) == words
    assert spell_out_text(text) == ""


def test_a_long_word_stays_out_of_a_name():
    assert describe_amendment(b"a" * 400 + b": error 2", b"error 2") == "omits long text"
    assert spell_out_text(b"a" * 400) == ""
