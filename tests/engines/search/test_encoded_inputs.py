"""A decoder is tested on what the library's own encoder writes."""

import re

import pytest

from scopes import edited
from searches import run_strictly, searched

FILES = {
    "runs.h": """
#pragma once
int runs_compress(const char *src, int src_size, char *dst, int dst_size);
int runs_decompress(const char *src, int src_size, char *dst, int dst_size);
""",
    "runs.c": """
#include "runs.h"
int runs_compress(const char *src, int src_size, char *dst, int dst_size) {
  int size = 0;
  for (int at = 0, count; at < src_size; at += count) {
    for (count = 1; at + count < src_size && count < 31 && src[at + count] == src[at]; ++count)
      ;
    if (size + 2 > dst_size)
      return -1;
    dst[size++] = (char)count;
    dst[size++] = src[at];
  }
  return size;
}
int runs_decompress(const char *src, int src_size, char *dst, int dst_size) {
  int size = 0;
  for (int at = 0; at + 1 < src_size; at += 2) {
    for (int count = src[at] & 31; count > 0; --count) {
      if (size == dst_size)
        return -1;
      dst[size++] = src[at + 1];
    }
  }
  return size;
}
""",
}


EDIT = "runs.c", "count > 0", "0 < count"


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, EDIT)))


def test_an_unsigned_size_is_told_from_an_error_code(make_repository):
    files = {path: re.sub(r"\bint(?= (?:runs_|src_size|dst_size))", "size_t", text) for path, text in FILES.items()}
    files["runs.h"] = files["runs.h"].replace("once", "once\n#include <stddef.h>")
    found = searched(make_repository(files, edited(files, EDIT)))
    assert "ASSERT_GT(static_cast<std::ptrdiff_t>(encoded_size), 0);" in found.text("runs_decompress")
    assert found.failures == {}


def test_a_decoder_restores_a_legible_text(found):
    test = next(test for test in found.tests("runs_decompress") if test.name.startswith("Restores"))
    assert "const int encoded_size = runs_compress(original.data()," in test.body
    assert "runs_decompress(encoded, encoded_size," in test.body
    assert "\\x" not in test.body


def test_everything_passes_the_gate_and_builds_without_a_warning(found, toolchain, tmp_path):
    assert found.failures == {}
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O0")


TRUSTING = {
    "runs.h": FILES["runs.h"] + "int runs_decompress_fast(const char *src, char *dst, int original_size);\n",
    "runs.c": FILES["runs.c"]
    + """
int runs_decompress_fast(const char *src, char *dst, int original_size) {
  int at = 0;
  for (int size = 0; size < original_size; at += 2) {
    int run = src[at] & 31;
    if (run == 0 || run > original_size - size)
      return -1;
    while (run--)
      dst[size++] = src[at + 1];
  }
  return at;
}
""",
}


def test_a_decoder_without_a_source_length_gets_only_whole_encodings(make_repository):
    found = searched(make_repository(TRUSTING, edited(TRUSTING, ("runs.c", "run == 0", "!run"))))
    bodies = found.bodies("runs_decompress_fast")
    assert all("runs_decompress_fast(encoded," in body for body in bodies)
    assert any(
        "sizeof(dst)), encoded_size);\nEXPECT_EQ(std::string(dst, original.size()), original);" in body
        for body in bodies
    )
    assert found.failures == {}


def test_an_encoder_may_be_asked_for_the_size_alone(make_repository):
    asking = FILES | edited(
        FILES,
        (
            "runs.c",
            "  int size = 0;\n  for (int at = 0, count;",
            "  int size = 0;\n  if (!dst)\n    return 2 * src_size;\n  for (int at = 0, count;",
        ),
    )
    found = searched(make_repository(asking), all=True, judge=False)
    assert re.search(r"nullptr, \d\), 6\);", found.text("runs_compress"))


FRAMED = {
    "frame.h": """
#pragma once
#include <stddef.h>
#define FRAME_VERSION 100
typedef struct frame_reader frame_reader;
size_t frame_compress(void *dst, size_t dst_size, const void *src, size_t src_size);
int frame_create_reader(frame_reader **reader, unsigned version);
void frame_free_reader(frame_reader *reader);
int frame_decompress(frame_reader *reader, void *dst, size_t *dst_size, const void *src, size_t *src_size);
""",
    "frame.c": """
#include "frame.h"
#include <stdlib.h>
struct frame_reader { size_t frames; };
size_t frame_compress(void *dst, size_t dst_size, const void *src, size_t src_size) {
  if (dst_size <= src_size)
    return 0;
  ((char *)dst)[0] = 1;
  for (size_t at = 0; at < src_size; ++at)
    ((char *)dst)[at + 1] = (char)(((const char *)src)[at] ^ 0x70);
  return src_size + 1;
}
int frame_create_reader(frame_reader **reader, unsigned version) {
  if (version != FRAME_VERSION)
    return -1;
  *reader = calloc(1, sizeof **reader);
  return 0;
}
void frame_free_reader(frame_reader *reader) { free(reader); }
int frame_decompress(frame_reader *reader, void *dst, size_t *dst_size, const void *src, size_t *src_size) {
  if (*src_size == 0 || ((const char *)src)[0] != 1 || *dst_size < *src_size - 1)
    return -1;
  *dst_size = *src_size - 1;
  for (size_t at = 0; at < *dst_size; ++at)
    ((char *)dst)[at] = (char)(((const char *)src)[at + 1] ^ 0x70);
  ++reader->frames;
  return 0;
}
""",
}


def test_a_round_trip_makes_and_frees_the_context_that_its_decoder_needs(make_repository, toolchain, tmp_path):
    found = searched(make_repository(FRAMED, edited(FRAMED, ("frame.c", "at < src_size;", "at != src_size;"))))
    test = next(test for test in found.tests("frame_compress") if test.name.startswith("RoundTrips"))
    assert "ASSERT_EQ(frame_create_reader(&reader, FRAME_VERSION), 0);" in test.body
    assert "EXPECT_EQ(std::string(restored, restored_size), src);\nframe_free_reader(reader);" in test.body
    assert found.failures == {}
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O0")


def test_a_decoder_with_a_context_is_given_an_encoding(make_repository):
    found = searched(make_repository(FRAMED, edited(FRAMED, ("frame.c", "at < *dst_size;", "at != *dst_size;"))))
    test = next(test for test in found.tests("frame_decompress") if test.name.startswith("Restores"))
    assert "size_t src_size = encoded_size;" in test.body
    assert found.failures == {}


KEYED = {
    "keyed.h": """
#pragma once
typedef struct keyed_stream keyed_stream;
keyed_stream *keyed_create(void);
void keyed_free(keyed_stream *stream);
void keyed_load_dict(keyed_stream *stream, const char *dict, int dict_size);
int keyed_compress(keyed_stream *stream, const char *src, int *src_size, char *dst, int dst_size);
int keyed_decompress(const char *src, int src_size, char *dst, int dst_size, const char *dict, int dict_size);
""",
    "keyed.c": """
#include "keyed.h"
#include <stdlib.h>
struct keyed_stream { char first; };
keyed_stream *keyed_create(void) { return calloc(1, sizeof(keyed_stream)); }
void keyed_free(keyed_stream *stream) { free(stream); }
void keyed_load_dict(keyed_stream *stream, const char *dict, int dict_size) { stream->first = dict_size ? *dict : 0; }
int keyed_compress(keyed_stream *stream, const char *src, int *src_size, char *dst, int dst_size) {
  if (*src_size > dst_size || stream->first == 0)
    return -1;
  for (int at = 0; at < *src_size; ++at)
    dst[at] = (char)(src[at] ^ stream->first ^ 0x10);
  return *src_size;
}
int keyed_decompress(const char *src, int src_size, char *dst, int dst_size, const char *dict, int dict_size) {
  if (src_size > dst_size || dict_size == 0)
    return -1;
  for (int at = 0; at < src_size; ++at)
    dst[at] = (char)(src[at] ^ *dict ^ 0x10);
  return src_size;
}
""",
}


def test_a_round_trip_gives_the_decoder_the_dictionary_and_checks_the_size_that_was_read(make_repository):
    found = searched(make_repository(KEYED, edited(KEYED, ("keyed.c", "at < *src_size;", "at != *src_size;"))))
    test = next(test for test in found.tests("keyed_compress") if test.name.startswith("RoundTrips"))
    assert "sizeof(restored), dict.data(), static_cast<int>(dict.size()))" in test.body
    assert "EXPECT_EQ(src_size, 21);" in test.body
    assert found.failures == {}


FITTING = {
    "runs.h": FILES["runs.h"]
    + """int runs_compress_fitting(const char *src, char *dst, int *src_size, int target_dst_size);
""",
    "runs.c": FILES["runs.c"]
    + """
int runs_compress_fitting(const char *src, char *dst, int *src_size, int target_dst_size) {
  if (*src_size > target_dst_size / 2)
    *src_size = target_dst_size / 2;
  return runs_compress(src, *src_size, dst, target_dst_size);
}
""",
}


def test_an_encoder_that_takes_what_fits_is_checked_by_decoding_that_much(make_repository):
    found = searched(
        make_repository(
            FITTING, edited(FITTING, ("runs.c", "size > target_dst_size / 2", "size * 2 > target_dst_size"))
        )
    )
    (body,) = (test.body for test in found.tests("runs_compress_fitting") if test.name == "RoundTripsOnlyWhatFits")
    assert "&src_size, sizeof(dst));" in body
    room = re.search(r"char dst\[(\d+)\]", body)[1]
    assert f"ASSERT_LE(size, {room});" in body
    assert re.search(r"A floor.*\nASSERT_LE\(\d+, src_size\);", body)
    assert "src.substr(0, static_cast<std::size_t>(src_size))" in body
    assert found.failures == {}


TUNED = {
    "runs.h": FILES["runs.h"]
    + """typedef struct { int level; unsigned reserved[2]; } runs_options;
int runs_compress_with(const char *src, int src_size, char *dst, int dst_size, const runs_options *options);
""",
    "runs.c": FILES["runs.c"]
    + """
static int singly(const char *src, int src_size, char *dst, int dst_size) {
  int size = 0;
  for (int at = 0; at < src_size && size + 2 <= dst_size; ++at) {
    dst[size++] = 1;
    dst[size++] = src[at];
  }
  return size;
}
int runs_compress_with(const char *src, int src_size, char *dst, int dst_size, const runs_options *options) {
  return (options->level == 9 ? singly : runs_compress)(src, src_size, dst, dst_size);
}
""",
}


def test_a_round_trip_is_named_with_the_option_that_it_needs(make_repository):
    found = searched(
        make_repository(TUNED, edited(TUNED, ("runs.c", "at < src_size && size", "src_size > at && size"))), judge=False
    )
    names = [test.name for test in found.tests("singly") if "RoundTrips" in test.name]
    assert {name.partition("When")[2] for name in names} == {"LevelIs9"}
