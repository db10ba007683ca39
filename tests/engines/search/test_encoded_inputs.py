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
