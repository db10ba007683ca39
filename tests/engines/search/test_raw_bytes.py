"""Code that works on bytes with a length, as codecs do."""

import subprocess

import pytest

from scopes import edited
from searches import searched

FILES = {
    "raw.h": """
#pragma once
#include <stddef.h>
int find_pair(const void *data, size_t size);
int skip_commas(const char *text, size_t size);
void copy_out(const char *text, unsigned char **out, size_t *outsize);
""",
    "raw.c": """
#include "raw.h"
#include <stdlib.h>
int find_pair(const void *data, size_t size) {
  const char *bytes = data;
  for (size_t at = 1; at + 2 <= size; ++at) {
    if (bytes[at] == '#' && *(const unsigned short *)(bytes + at) == 0x2323)
      return (int)at;
  }
  return -1;
}
int skip_commas(const char *text, size_t size) {
  size_t at = 0;
  if (size == 0)
    return -1;
  while (at < size && text[at] == ',')
    ++at;
  return (int)(at < size ? at : size);
}
void copy_out(const char *text, unsigned char **out, size_t *outsize) {
  for (; *text; ++text) {
    *out = realloc(*out, *outsize + 1);
    (*out)[(*outsize)++] = (unsigned char)*text;
  }
}
""",
}
UNBOUNDED = ("raw.c", "at < size && text[at]", "text[at]")


@pytest.fixture(scope="module")
def found(make_repository):
    edits = (
        ("raw.c", "return (int)at;\n  }", "return +(int)at;\n  }"),
        ("raw.c", "; *text;", "; *text != 0;"),
        UNBOUNDED,
    )
    return searched(make_repository(FILES, edited(FILES, *edits)))


def complaint(code, source, folder):
    """What AddressSanitizer says of these statements."""
    includes = "".join(f"#include <{name}>\n" for name in ("string", "vector"))
    (folder / "raw.h").write_text(FILES["raw.h"])
    (folder / "raw.c").write_text(source)
    (folder / "main.cpp").write_text(
        f'{includes}#define EXPECT_EQ(a, b) (void)(a)\nextern "C" {{\n#include "raw.h"\n}}\nint main() {{\n{code}\n}}\n'
    )
    subprocess.run(["gcc", "-fsanitize=address", "raw.c", "main.cpp", "-lstdc++"], cwd=folder, check=True)
    return subprocess.run(["./a.out"], cwd=folder, capture_output=True, text=True).stderr


def test_a_wide_read_is_tested_where_it_is_aligned(found):
    assert any("##" in body and body.endswith(", 2);") for body in found.bodies("find_pair"))
    assert found.failures == {}


def test_bytes_come_back_with_a_length_whose_name_is_one_word(found):
    assert "copy_out(" in found.text("copy_out")
    assert found.findings("copy_out") == []


def test_the_reproducer_of_a_read_past_a_text_shows_it(found, tmp_path):
    (finding,) = (one for one in found.findings("skip_commas") if one.kind == "crash")
    assert "heap-buffer-overflow" in complaint(finding.reproducer, edited(FILES, UNBOUNDED)["raw.c"], tmp_path)


def test_the_test_of_a_fixed_read_past_a_text_fails_on_the_base(make_repository, tmp_path):
    broken = FILES | edited(FILES, UNBOUNDED)
    tests = searched(make_repository(broken, FILES)).tests("skip_commas")
    test = next(one for one in tests if one.comment == "Without the fix, this reads outside its memory.")
    assert "heap-buffer-overflow" in complaint(test.body, broken["raw.c"], tmp_path)


def test_a_null_for_a_large_state_is_no_finding(make_repository):
    files = {
        "pack.h": "int pack(void *state, const char *text);\n",
        "pack.c": '#include "pack.h"\n'
        "struct tables { char seen[1 << 20]; int calls; };\n"
        "int pack(void *state, const char *text) { return *text == '#' ? ((struct tables *)state)->calls : 0; }\n",
    }
    found = searched(make_repository(files, edited(files, ("pack.c", ": 0", ": +0"))), judge=False)
    assert found.tests("pack")
    assert found.proposal.findings == ()
