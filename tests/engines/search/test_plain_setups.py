"""A test's setup has nothing in it that its name leaves unexplained, and its function has a part in what it checks."""

import pytest

from palm.domain.candidate import TOO_ODD
from palm.engines.search.shapes.markup import Markup
from palm.engines.search.shapes.spoken_outputs import describe_placing
from palm.engines.search.shapes.spoken_texts import describe_amendment
from palm.engines.search.shapes.spoken_yaml import describe_yaml
from scopes import edited
from searches import searched

FILES = {
    "kit.h": """
#pragma once
#include <cstddef>
#include <string>
enum class Style { Plain, Bold, Wide };
class Pen {
public:
  bool set_style(Style style);
};

enum Verdict { HEADER_OK, HEADER_ERROR_INCOMPLETE, HEADER_ERROR_UNKNOWN };
Verdict read_header(const std::string& source);

class Reader {
public:
  explicit Reader(const std::string& text) : text_(text) {}
  bool is_wide() const;
private:
  std::string text_;
};

int kit_compress(const char* src, int src_size, char* dst, int dst_size);
int kit_decompress(const char* src, int src_size, char* dst, int dst_size);

class Note {
public:
  explicit Note(const std::string& text) : text_(text) {}
  friend bool decode_note(const Note& note, bool& flag);
  void sign();
  bool good() const { return signatures_ < 2; }
private:
  std::string text_;
  int signatures_ = 0;
};
bool decode_note(const Note& note, bool& flag);
int digits_of(float real);

struct json;
json* json_parse(const char* text);
const char* json_print(const json* value);
void json_free(json* value);
""",
    "kit.cpp": """
#include "kit.h"
#include <cstring>
bool Pen::set_style(Style) { return true; }

Verdict read_header(const std::string& source) {
  if (source.size() < 8)
    return HEADER_ERROR_INCOMPLETE;
  return source[0] == 'H' ? HEADER_OK : HEADER_ERROR_UNKNOWN;
}

static int width(const std::string& text) {
  if (text.size() == 3)
    if (text[0] == '[')
      if (text[1] == 2)
        return 7;
  return 2 + 2;
}
bool Reader::is_wide() const { return width(text_) > 5; }

static int flush_pending(int pending, char* dst) {
  if (pending == 0)
    return 0;
  if (pending > 8)
    dst[0] = 3;
  return 0;
}
int kit_compress(const char* src, int src_size, char* dst, int dst_size) {
  if (dst_size <= src_size)
    return 0;
  dst[0] = 2;
  std::memcpy(dst + 1, src, static_cast<size_t>(src_size));
  return src_size + 1 + flush_pending(0, dst);
}
int kit_decompress(const char* src, int src_size, char* dst, int dst_size) {
  if (src_size < 1 || dst_size < src_size - 1)
    return -1;
  std::memcpy(dst, src + 1, static_cast<size_t>(src_size) - 1);
  return src_size - 1;
}

bool decode_note(const Note& note, bool& flag) {
  if (note.text_.compare("yes"))
    return false;
  flag = true;
  return true;
}
void Note::sign() {
  if (signatures_ < 5)
    ++signatures_;
}
int digits_of(float real) {
  unsigned bits = 0;
  std::memcpy(&bits, &real, sizeof bits);
  return (bits & 0x7fffff) == 0 && bits >> 23 > 230 && bits >> 31 == 0 ? 8 : 9;
}

struct json { int unused; };
json* json_parse(const char* text) {
  if (text[0] == '{' && text[1] == '}')
    return new json();
  return nullptr;
}
const char* json_print(const json*) { return "{}"; }
void json_free(json* value) { delete value; }
""",
}
EDITS = [
    ("(Style) { return true; }", "(Style) { return false; }"),
    ("source.size() < 8", "8 > source.size()"),
    ("return 2 + 2;", "return 4;"),
    ("pending > 8", "8 < pending"),
    ("flag = true;", "flag = 2 > 1;"),
    ("signatures_ < 5", "5 > signatures_"),
    ("? 8 : 9", "? 7 : 9"),
    ("text[1] == '}'", "text[1] != 0"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("kit.cpp", *edit) for edit in EDITS))), step_budget=240_000)


def test_all_pass_the_gate(found):
    assert not found.failures


def test_a_new_refusal_names_the_constant_that_it_is_given(found):
    assert "ReturnsFalseWhenStyleIsPlain" in found.names("Pen::set_style")


def test_a_text_is_too_short_where_a_longer_one_gives_another_error(found):
    assert "ReturnsHeaderErrorIncompleteWhenSourceIsTooShort" in found.names("read_header")


def test_a_control_character_that_the_name_leaves_out_makes_a_test_a_last_resort(found):
    (test,) = (test for test in found.tests("width") if "EXPECT_TRUE" in test.body)
    assert "Control" not in test.name
    assert test.oddness > TOO_ODD


def test_a_round_trip_is_no_test_of_a_helper_that_leaves_at_once(found):
    assert "kit_decompress" not in found.text("flush_pending")


def test_a_malformed_text_that_is_now_accepted_is_called_so(found):
    assert any(name.startswith("TakesMalformedInputAsEmptyObject") for name in found.names("json_parse"))


def test_an_object_is_described_by_what_it_was_made_from(found):
    assert "ReturnsFalseWhenNoteHoldsPlainText" in found.names("decode_note")


def test_an_object_is_shown_to_be_well_before_a_second_call_spoils_it(found):
    (body,) = (body for body in found.bodies("Note::sign") if body.count(".sign()") == 2)
    assert body.index("EXPECT_TRUE(note.good())") < body.index("EXPECT_FALSE(note.good())")


def test_a_change_is_pinned_on_a_finite_number(found):
    pin = found.pins("digits_of")[0]
    assert "infinity" not in pin.body


def test_texts_are_described_in_the_terms_of_their_format():
    assert Markup(b"<a><![CDATA[b]]></a>").describe() == "has cdata in element"
    assert describe_yaml(b"a: b: c") == "has nested map on one line"
    assert describe_amendment(b"2", b"<![CDATA[2]]>") == "wraps text in CDATA"
    assert describe_placing(b"true", b"\n---\n&a") == "below separator line"
