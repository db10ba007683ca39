"""A test sets its case up as a user would, and a change is pinned once, where it shows best."""

import re

import pytest

from palm.engines.search.shapes.spoken_json import without_each_item
from palm.engines.search.shapes.spoken_outputs import describe_output
from palm.engines.search.shapes.spoken_texts import describe_amendment, describe_removal, describe_text
from palm.engines.search.shapes.spoken_yaml import describe_yaml
from scopes import edited
from searches import searched

FILES = {
    "kit.h": """
#pragma once
#include <stddef.h>
#include <stdint.h>
void warn(int error_code);

typedef struct pump pump;
pump *pump_create(void);
void pump_free(pump *self);
int pump_set_speed(pump *self, unsigned speed);
int pump_parse(pump *self, const char *text, size_t size);
int pump_parse_all(pump *self, const char *text, size_t n_bytes);
int pump_finish(pump *self, void (*on_word)(const char *word), void (*on_end)(int mark));

typedef struct { uint32_t digits; int power; } decimal;
decimal to_decimal(double real);

typedef struct { int level; int favor_speed; unsigned content_size; } pack_options;
int pack_compress(const char *src, int src_size, char *dst, int dst_size, const pack_options *options);
int pack_decompress(const char *src, int src_size, char *dst, int dst_size);

typedef struct stream stream;
stream *stream_create(void);
void stream_free(stream *self);
int stream_compress_update(stream *self, const char *src, int src_size, char *dst, int dst_size);
int stream_save(stream *self, char *dst, int dst_size);
""",
    "kit.c": """
#include "kit.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static const char *words_for(int number) { return strerror(number); }
void warn(int error_code) {
  if (error_code > 1) fprintf(stderr, "warning: %s\\n", words_for(error_code));
}

struct pump { unsigned speed; int pending; };
pump *pump_create(void) { return calloc(1, sizeof(pump)); }
void pump_free(pump *self) { free(self); }
static int keep_speed(pump *self, unsigned wanted) {
  if (wanted * 3 > 50)
    return 0;
  self->speed = wanted;
  return 1;
}
int pump_set_speed(pump *self, unsigned speed) { return keep_speed(self, speed); }
int pump_parse(pump *self, const char *text, size_t size) {
  self->pending = size > 0 && text[0];
  return 0;
}
int pump_parse_all(pump *self, const char *text, size_t len) {
  (void)self;
  if (len == 0 || !text || !*text)
    return -1;
  return 0;
}
int pump_finish(pump *self, void (*on_word)(const char *word), void (*on_end)(int mark)) {
  if (!self->pending)
    return 0;
  on_word("rest");
  on_end(7);
  return 0;
}

decimal to_decimal(double real) {
  decimal result = {0, 0};
  if (real == 2e28)
    result.digits = 16255573;
  return result;
}

int pack_compress(const char *src, int src_size, char *dst, int dst_size, const pack_options *options) {
  if (src_size < 1 || dst_size <= src_size)
    return 0;
  dst[0] = 2;
  if (options->content_size != 0)
    dst[0] = 3;
  memcpy(dst + 1, src, (size_t)src_size);
  return src_size + 1;
}
int pack_decompress(const char *src, int src_size, char *dst, int dst_size) {
  if (src_size < 1 || (src[0] != 2 && src[0] != 3) || dst_size < src_size - 1)
    return -1;
  memcpy(dst, src + 1, (size_t)src_size - 1);
  return src_size - 1;
}

struct stream { char kept[8]; int size; };
stream *stream_create(void) { return calloc(1, sizeof(stream)); }
void stream_free(stream *self) { free(self); }
int stream_compress_update(stream *self, const char *src, int src_size, char *dst, int dst_size) {
  (void)dst;
  if (src_size > 8 || dst_size < 0)
    return -1;
  memcpy(self->kept, src, (size_t)src_size);
  self->size = src_size;
  return 0;
}
int stream_save(stream *self, char *dst, int dst_size) {
  int size = self->size;
  if (dst_size > 0 && size > dst_size)
    size = dst_size;
  else if (dst_size < size)
    return 0;
  memcpy(dst, self->kept + self->size - size, (size_t)size);
  return size;
}
""",
}
EDITS = [
    ("error_code > 1)", "1 < error_code)"),
    ("> 50)\n    return 0;", "> 50)\n    return 1;"),
    ("|| !*text", "|| *text == 0"),
    ("!self->pending)", "self->pending == 0)"),
    ("16255573", "16255572"),
    ("options->content_size != 0", "options->content_size > 0"),
    ("size > dst_size)", "dst_size < size)"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("kit.c", *edit) for edit in EDITS))), step_budget=120_000)


def test_all_pass_the_gate(found):
    assert not found.failures


def test_the_systems_words_for_an_error_are_asked_of_the_system(found):
    assert "warn(ENOENT);" in found.text("warn")
    assert '"warning: " + std::string(std::strerror(ENOENT)) + "\\n"' in found.text("warn")
    assert "No such file" not in found.text("warn")


def test_a_number_for_which_only_the_base_answers_otherwise_is_the_case(found):
    assert re.fullmatch(r"\w+WhenSpeedIs\d+", found.pins("keep_speed")[0].name)


def test_a_zero_length_is_given_with_a_text_whatever_the_header_calls_it(found):
    (test,) = (one for one in found.tests("pump_parse_all") if one.name.endswith("LenIsZero"))
    assert '"abc", 0)' in test.body


def test_a_call_with_nothing_to_hand_on_is_seen_to_hand_nothing_on(found):
    (test,) = (one for one in found.tests("pump_finish") if "pump_parse" not in one.body)
    assert test.name.startswith("CallsNoCallback")
    assert "on_word_calls" in test.body
    assert "on_end_calls" in test.body


def test_a_new_last_digit_is_named_with_the_very_number(found):
    assert found.pins("to_decimal")[0].name == "ReturnsDigitsWithLastDigitLoweredWhenRealIs2E28"


def test_an_encoder_is_told_the_true_size_of_its_content(found):
    sizes = set(re.findall(r"content_size = (\d+)", found.text("pack_compress")))
    # 1 lies at the limit in the edited line.
    assert sizes - {"1"} == {"3"}


def test_a_step_that_feeds_a_codec_is_checked_and_gets_a_whole_buffer(found):
    steps = re.findall(r".*stream_compress_update.*", found.text("stream_save"))
    assert steps
    assert all(re.fullmatch(r"ASSERT_EQ\(.*sizeof\(dst\)\), 0\);", step) for step in steps)


def test_an_output_that_keeps_the_end_is_not_called_truncated(found):
    assert any(name.startswith("KeepsOnlyEndOfInput") for name in found.names("stream_save"))
    assert not any(name.startswith("Truncates") for name in found.names("stream_save"))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b"//ab", b"", "line comment"),
        (b"//ab", b"b", "only start of line comment"),
        (b"//\na", b"", "line comment and next character"),
        (b"//\nab", b"b", "line comment and next character"),
        (b"//\nabc", b"", "line comment and what follows"),
        (b"/*a*/ b c", b"bc", "block comment"),
    ],
)
def test_a_comment_is_removed_only_where_all_of_it_is_gone(before, after, words):
    assert describe_removal(before, after) == words


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (b"a", b'" a"', "keeps leading space"),
        (b"a ", b"a", "drops trailing space"),
        (b"!", b"!<>", "adds empty angle brackets"),
        (b"f()[]", b"f()", "omits empty brackets"),
    ],
)
def test_a_small_change_in_a_text_is_named(before, after, words):
    assert describe_amendment(before, after) == words


def test_a_construct_is_named_with_the_flow_around_it():
    assert describe_yaml(b"{? a}") == "has explicit key in flow map"
    assert describe_yaml(b"? a") == "has explicit key"


def test_a_mark_that_is_nearly_right_is_not_just_invalid():
    assert describe_text(b"\xefa\xbf") == "is byte order mark with one wrong byte"


def test_an_entity_is_an_escape():
    assert describe_output(b"a&amp;", [("text", b"a&")]) == "escapes ampersand"


def test_each_item_of_an_array_can_be_left_out():
    assert list(without_each_item(b'[{"a":2},3]')) == [b"[3]", b'[{"a":2}]']
    assert not list(without_each_item(b"[2]"))
