"""A change is pinned once, by the call that shows it best."""

from scopes import edited
from searches import searched

HEADER = {
    "scale.h": """
#pragma once
class Scale {
  friend int middle(int number);
  static int half(int number) { return number / 2; }
};
int middle(int number);
""",
    "scale.cpp": """
#include "scale.h"
int middle(int number) {
  if (number < 0 || number > 100) return 0;
  return Scale::half(number) + 1;
}
""",
}
BLOCKS = {
    "blocks.h": """
#pragma once
int bound(int id);
/* Deprecated. */
int block_size(int id, int spare);
int fast_compress(const char *src, int src_size, unsigned char *dst, int dst_size);
""",
    "blocks.c": """
#include "blocks.h"
int block_size(int id, int spare) {
  (void)spare;
  if (id < 0 || id > 7) return -2;
  return 4096 << id;
}
int bound(int id) { return block_size(id, 0) + 8; }
int fast_compress(const char *src, int src_size, unsigned char *dst, int dst_size) {
  if (dst_size < 8 || src_size < 1) return 0;
  dst[0] = src[0] ? 'a' : 'b';
  return 4;
}
""",
}


def test_an_unedited_caller_gets_no_second_pin_through_the_same_call(make_repository):
    found = searched(make_repository(HEADER, edited(HEADER, ("scale.h", "number / 2", "number / 3"))), judge=False)
    assert "middle(" in found.pins("Scale::half")[0].body
    assert found.tests("middle")
    assert not found.pins("middle")


def test_a_function_that_can_be_called_is_pinned_by_its_own_result(make_repository):
    found = searched(make_repository(BLOCKS, edited(BLOCKS, ("blocks.c", "id > 7", "id >= 7"))), judge=False)
    assert "block_size(" in found.pins("block_size")[0].body
    assert not any("bound(" in one.body for one in found.pins("block_size"))


def test_a_size_that_cannot_be_checked_by_decoding_is_reported_and_not_pinned(make_repository):
    found = searched(make_repository(BLOCKS, edited(BLOCKS, ("blocks.c", "return 4;", "return 5;"))), judge=False)
    assert found.findings("fast_compress")
    assert not found.pins("fast_compress")


def test_a_function_that_uses_a_changed_constant_keeps_the_pin_at_its_limit(make_repository):
    files = {
        "tax.h": "#pragma once\n#define TOP_BAND 5\n#define RATE 10\nint tax(int band);\n",
        "tax.c": '#include "tax.h"\nint tax(int band) {\n  if (band < 0 || band > TOP_BAND)\n    return -1;\n'
        "  return band * RATE;\n}\n",
    }
    changed = edited(files, ("tax.h", "BAND 5", "BAND 8"), ("tax.h", "RATE 10", "RATE 15"))
    found = searched(make_repository(files, changed), judge=False)
    assert "EXPECT_EQ(tax(8), 120);" in found.text("tax")
