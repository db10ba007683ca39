"""A codec that is there for dictionaries is tested with one that it needs."""

import pytest

from palm.domain.candidate import TOO_ODD
from scopes import edited
from searches import run_strictly, searched

FILES = {
    "words.h": """
#pragma once
typedef struct words_stream words_stream;
words_stream *words_create_stream(void);
void words_free_stream(words_stream *stream);
int words_load_dict(words_stream *stream, const char *dict, int dict_size);
int words_compress(const char *src, int src_size, char *dst, int dst_size);
int words_compress_with_dict(words_stream *stream, const char *src, int src_size, char *dst, int dst_size);
int words_decompress_with_dict(const char *src, int src_size, char *dst, int dst_size, const char *dict, int dict_size);
""",
    "words.c": """
#include "words.h"
#include <stdlib.h>
#include <string.h>
struct words_stream { char dict[64]; int size; };
words_stream *words_create_stream(void) { return calloc(1, sizeof(words_stream)); }
void words_free_stream(words_stream *stream) { free(stream); }
int words_load_dict(words_stream *stream, const char *dict, int dict_size) {
  stream->size = dict_size < 64 ? dict_size : 64;
  memcpy(stream->dict, dict, (size_t)stream->size);
  return stream->size;
}
static int pack(const char *dict, int dict_size, const char *src, int src_size, char *dst, int dst_size) {
  int size = 0;
  for (int at = 0; at < src_size;) {
    int from = 0;
    while (from + 8 <= dict_size && (at + 8 > src_size || memcmp(dict + from, src + at, 8)))
      ++from;
    if (size + 2 > dst_size)
      return -1;
    int is_known = from + 8 <= dict_size;
    dst[size++] = (char)(is_known ? 2 : 1);
    dst[size++] = is_known ? (char)from : src[at];
    at += is_known ? 8 : 1;
  }
  return size;
}
int words_compress(const char *src, int src_size, char *dst, int dst_size) {
  return pack(0, 0, src, src_size, dst, dst_size);
}
int words_compress_with_dict(words_stream *stream, const char *src, int src_size, char *dst, int dst_size) {
  return pack(stream->dict, stream->size, src, src_size, dst, dst_size);
}
int words_decompress_with_dict(const char *src, int src_size, char *dst, int dst_size,
                               const char *dict, int dict_size) {
  int size = 0;
  for (int at = 0; at + 1 < src_size; at += 2) {
    int count = src[at] == 2 ? 8 : 1, from = src[at + 1] & 63;
    if (size + count > dst_size || (count > 1 && from + count > dict_size))
      return -1;
    memcpy(dst + size, count > 1 ? dict + from : src + at + 1, (size_t)count);
    size += count;
  }
  return size;
}
""",
}
EDITS = (
    ("words.c", "return pack(stream->dict,", "return pack(&stream->dict[0],"),
    ("words.c", "count > 1 ? dict + from", "1 < count ? dict + from"),
)


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *EDITS)))


def test_a_decoder_is_given_bytes_that_refer_to_its_dictionary(found):
    test = next(one for one in found.tests("words_decompress_with_dict") if "RestoresTextFromDictionary" in one.name)
    assert test.body.count('"the quick brown fox"') == 1
    assert "words_load_dict(" in test.body
    assert "words_free_stream(" in test.body
    assert "\\x" not in test.body


def test_an_encoder_is_given_a_dictionary_first(found):
    round_trips = [one for one in found.tests("words_compress_with_dict") if one.name.startswith("RoundTrips")]
    assert round_trips[0].name.startswith("RoundTripsPhraseSeenBeforeAfterLoadDict")
    assert "words_decompress_with_dict(" in round_trips[0].body


def test_everything_passes_the_gate_and_builds_without_a_warning(found, toolchain, tmp_path):
    assert found.failures == {}
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O0")


def test_a_worse_encoding_is_reported_and_not_pinned(make_repository):
    found = searched(
        make_repository(FILES, edited(FILES, ("words.c", "pack(stream->dict, stream->size,", "pack(0, 0,")))
    )
    assert found.findings("words_compress_with_dict")
    tests = [one for one in found.tests("words_compress_with_dict") if "RoundTrips" in one.name]
    assert tests
    assert not any("Pins" in one.comment or "ASSERT_EQ(size" in one.body for one in tests)


def test_a_better_encoding_is_pinned_by_a_ceiling(make_repository):
    worse = FILES | edited(FILES, ("words.c", "pack(stream->dict, stream->size,", "pack(0, 0,"))
    found = searched(make_repository(worse, FILES))
    pin = next(
        one for one in found.tests("words_compress_with_dict") if "RoundTrips" in one.name and "Pins" in one.comment
    )
    assert "InAtMost" in pin.name
    assert "ASSERT_LE(size, " in pin.body


def test_an_empty_block_is_not_worth_steps_that_it_does_not_heed(make_repository):
    before = "  return pack(stream->dict,"
    shortcut = "  if (src_size == 0) {\n    if (stream->size > 0)\n      return 2;\n    return 1 + 1;\n  }\n"
    base = FILES | edited(FILES, ("words.c", before, shortcut + before))
    found = searched(make_repository(base, edited(base, ("words.c", "stream->size > 0", "0 < stream->size"))))
    tests = [one for one in found.tests("words_compress_with_dict") if 'src = "";' in one.body]
    primed = [one.oddness for one in tests if "words_load_dict(" in one.body]
    assert primed
    assert min(primed) > TOO_ODD
