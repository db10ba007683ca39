"""A codec whose struct holds its buffers, and that is set up through a macro."""

import re

import pytest

from scopes import edited
from searches import run_strictly, searched

FILES = {
    "runs.h": """
#pragma once
#ifdef __cplusplus
extern "C" {
#endif
#define RUNS_VERSION "4.2"
#define RUNS_OK 0
#define RUNS_FULL 1
#define RUNS_MISUSE (-1)
typedef struct {
  unsigned char *next_in;
  unsigned avail_in;
  unsigned char *next_out;
  unsigned avail_out;
  struct runs_internal_state *state;
} runs_stream;
int pack_init_(runs_stream *stream, int longest, const char *version, int stream_size);
#define pack_init(stream, longest) pack_init_((stream), (longest), RUNS_VERSION, (int)sizeof(runs_stream))
int pack(runs_stream *stream);
int pack_copy(runs_stream *dest, runs_stream *source);
int pack_end(runs_stream *stream);
int unpack_init(runs_stream *stream);
int unpack(runs_stream *stream);
int unpack_end(runs_stream *stream);
#ifdef __cplusplus
}
#endif
""",
    "runs.c": """
#include "runs.h"
#include <stdlib.h>
#include <string.h>
#define RELEASE(p) if (p) free(p)
struct runs_internal_state { int packs, longest; };
static int begin(runs_stream *stream, int packs, int longest) {
  stream->state = malloc(sizeof *stream->state);
  stream->state->packs = packs;
  stream->state->longest = longest;
  return RUNS_OK;
}
static int end(runs_stream *stream, int packs) {
  if (!stream->state || stream->state->packs != packs) return RUNS_MISUSE;
  RELEASE(stream->state);
  stream->state = NULL;
  return RUNS_OK;
}
int pack_init_(runs_stream *stream, int longest, const char *version, int stream_size) {
  if (version[0] != RUNS_VERSION[0] || stream_size != (int)sizeof *stream) return RUNS_MISUSE;
  return begin(stream, 1, longest);
}
int pack(runs_stream *stream) {
  if (!stream->state || !stream->state->packs) return RUNS_MISUSE;
  while (stream->avail_in > 0) {
    unsigned run = 1;
    if (stream->avail_out < 2) return RUNS_FULL;
    while (run < stream->avail_in && (int)run < stream->state->longest && stream->next_in[run] == *stream->next_in)
      ++run;
    *stream->next_out++ = (unsigned char)run;
    *stream->next_out++ = *stream->next_in;
    stream->next_in += run, stream->avail_in -= run, stream->avail_out -= 2;
  }
  return RUNS_OK;
}
int pack_copy(runs_stream *dest, runs_stream *source) {
  if (!source->state || !source->state->packs) return RUNS_MISUSE;
  *dest = *source;
  return begin(dest, 1, source->state->longest);
}
int pack_end(runs_stream *stream) { return end(stream, 1); }
int unpack_init(runs_stream *stream) { return begin(stream, 0, 0); }
int unpack(runs_stream *stream) {
  if (!stream->state || stream->state->packs) return RUNS_MISUSE;
  for (; stream->avail_in > 1; stream->next_in += 2, stream->avail_in -= 2) {
    if (stream->next_in[0] > stream->avail_out) return RUNS_FULL;
    memset(stream->next_out, stream->next_in[1], stream->next_in[0]);
    stream->next_out += stream->next_in[0], stream->avail_out -= stream->next_in[0];
  }
  return RUNS_OK;
}
int unpack_end(runs_stream *stream) { return end(stream, 0); }
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), judge=False, all=True)


def test_the_buffers_go_into_the_fields_and_the_output_is_checked(found):
    (body, *_) = (body for body in found.bodies("pack") if "std::vector<unsigned char>(output" in body)
    assert "stream.next_in = input;" in body
    assert "stream.avail_out = sizeof(output);" in body
    assert body.index("stream.avail_out =") < body.index("pack(&stream)")


def test_bytes_that_are_text_are_written_as_text(found):
    assert re.search(r'unsigned char input\[\] = "\w+";', found.text("pack"))
    assert "stream.avail_in = sizeof(input) - 1;" in found.text("pack")


def test_the_macro_supplies_the_version_and_the_size(found):
    assert "pack_init(&stream, " in found.text("pack")
    assert "pack_init_(" not in found.text("pack")


@pytest.mark.parametrize("own", ["pack", "unpack"])
def test_each_stream_is_ended_by_its_own_family(found, own):
    working = [body for body in found.bodies(own) if "RUNS_MISUSE" not in body]
    assert working
    for body in working:
        assert len(re.findall(rf"\b{own}_(?:init|copy)\(", body)) == len(re.findall(rf"\b{own}_end\(", body)), body


def test_a_stream_of_the_other_family_is_no_ordinary_input(found):
    assert all(test.oddness for test in found.tests("pack") if "unpack_init" in test.body)


def test_a_copy_goes_into_a_struct_that_holds_nothing_yet(found):
    assert re.search(r"runs_stream dest\{\};\nEXPECT_EQ\(pack_copy\(&dest, &\w+\), RUNS_OK\);", found.text("pack_copy"))


def test_the_internal_state_is_left_alone(found):
    assert not any(".state" in test.body for test in found.proposal.candidates)


def test_nothing_is_reported(found):
    assert not found.proposal.findings


def test_they_pass_with_strict_warnings(found, toolchain, tmp_path):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O1")


def test_what_follows_the_macro_is_compared_with_the_base(make_repository):
    head = edited(FILES, ("runs.c", "avail_out < 2", "avail_out <= 2"))
    (finding, *_) = searched(make_repository(FILES, head), judge=False).findings("pack")
    assert "pack_init(&stream, " in finding.reproducer
