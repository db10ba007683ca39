"""Two pointers or iterators that are the ends of one row."""

import re

import pytest

from searches import run_strictly, searched

FILES = {
    "range.h": """
#pragma once
#include <algorithm>
int total(const int* begin, const int* end);
void get_bounds(int* first, int* last);
int read_varint(const unsigned char** cursor, const unsigned char* end);
bool skip_spaces(const char*& at, const char* end);
bool same_start(const char* a, const char* b, unsigned long length);
bool same_bytes(const void* block1, const void* block2, unsigned long size);
int longest(const int* start, const int* end, int count);
int next_char(const char** cursor, const char* end);
int split(char* line, char** out, int max_fields);
template <typename It, typename OutIt> OutIt copy_all(It first, It last, OutIt out) {
  return std::copy(first, last, out);
}
template <typename It, typename OutIt> OutIt copy_back(It first, It last, OutIt d_last) {
  return std::copy_backward(first, last, d_last);
}
template <typename It> It find_part(It first1, It last1, It first2, It last2) {
  return std::search(first1, last1, first2, last2);
}
template <typename It> It find_negative(It first, It last) {
  while (first != last && *first >= 0)
    ++first;
  return first;
}
template <typename It> It middle_of(It first, It last) {
  if (last - first == 2)
    return first;
  if (last - first == 3)
    return first + 1;
  return last;
}
template <typename Iter> void sort_up(Iter begin, Iter end) { std::sort(begin, end); }
template <typename It, typename Pred> bool none(It first, It last, Pred pred) {
  return std::find_if(first, last, pred) == last;
}
""",
    "range.cpp": """
#include "range.h"
#include <cstring>
int total(const int* begin, const int* end) {
  int sum = 0;
  while (begin != end)
    sum += *begin++ % 100;
  return sum;
}
void get_bounds(int* first, int* last) {
  *first = 4;
  *last = 9;
}
int read_varint(const unsigned char** cursor, const unsigned char* end) {
  int value = 0;
  for (int shift = 0; shift < 21 && *cursor < end; shift += 7) {
    const int byte = *(*cursor)++;
    value |= (byte & 127) << shift;
    if (byte < 128)
      return value;
  }
  return -1;
}
bool skip_spaces(const char*& at, const char* end) {
  while (at != end && *at == ' ')
    ++at;
  return at != end;
}
int longest(const int* start, const int* end, int count) {
  int most = 0;
  for (int i = 0; i < count; ++i)
    most = std::max(most, end[i] % 100 - start[i] % 100);
  return most;
}
int next_char(const char** cursor, const char* end) {
  if (!cursor)
    return -2;
  return *cursor == end ? -1 : *(*cursor)++;
}
int split(char* line, char** out, int max_fields) {
  int count = 0;
  for (char* at = line; at && count < max_fields; at = std::strchr(at + 1, ',')) {
    out[count++] = at;
    if (!*at)
      break;
  }
  return count;
}
bool same_start(const char* a, const char* b, unsigned long length) { return std::memcmp(a, b, length) == 0; }
bool same_bytes(const void* block1, const void* block2, unsigned long size) {
  return std::memcmp(block1, block2, size) == 0;
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), judge=False, all=True)


@pytest.mark.parametrize("function", ["total", "find_negative", "sort_up", "none"])
def test_the_end_is_that_of_the_array(found, function):
    assert re.search(rf"{function}\(values, values \+ \d", found.text(function))
    assert not found.findings(function)


def test_two_outputs_are_no_range(found):
    assert "get_bounds(&first, &last);" in found.text("get_bounds")


def test_numbers_named_start_and_end_need_not_be_a_range(found):
    assert re.search(r"EXPECT_EQ\(longest\(start, end, [1-9]\), [1-9]", found.text("longest"))


def test_a_second_iterator_is_a_row_of_its_own(found):
    assert re.search(r"copy_all\(values, values \+ \d, out\), out \+ \d", found.text("copy_all"))
    assert re.search(r"find_part\(values, .*\), values(?: \+ \d)?\);", found.text("find_part"))


def test_a_cursor_that_is_checked_may_be_null(found):
    assert "EXPECT_EQ(next_char(nullptr, nullptr), -2);" in found.text("next_char")


def test_a_row_of_texts_is_as_long_as_its_max(found):
    assert re.search(r"char\* out\[\d?\]", found.text("split"))


def test_an_iterator_that_comes_back_is_checked_by_its_position(found):
    names = {test.name.partition("When")[0]: test.body for test in found.tests("middle_of")}
    assert names["ReturnsStart"].endswith("), values);")
    assert names["ReturnsPosition1"].endswith("), values + 1);")
    assert re.search(r"\(values, (values[ +\d]*)\), \1\);$", names["ReturnsEnd"])


def test_a_short_row_is_named_by_the_number_that_stands_out(found):
    assert any(test.name.endswith("WhenValuesHasNegativeNumber") for test in found.tests("find_negative"))


def test_a_cursor_is_checked_for_how_far_it_moved(found):
    assert "read_varint(&cursor, cursor + " in found.text("read_varint")
    assert "EXPECT_EQ(cursor - input, 2);" in found.text("read_varint")
    assert "EXPECT_EQ(at - input.data(), 1);" in found.text("skip_spaces")
    assert any(test.name.startswith("ConsumesPartOfInputWhenInput") for test in found.tests("read_varint"))


def test_one_length_for_two_rows_is_no_reason_for_an_alarm(found):
    assert "EXPECT_TRUE(same_start(" in found.text("same_start")
    assert not found.proposal.findings
    assert "EXPECT_TRUE(same_bytes(" in found.text("same_bytes")
    assert "abcdefgh" not in found.text("same_bytes")


def test_they_pass_with_strict_warnings(found, toolchain, tmp_path):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O1")
