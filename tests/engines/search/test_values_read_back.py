"""What a test reads back could not have come out the same by chance."""

import pytest

from searches import searched

FILES = {
    "cell.h": """
#pragma once
#include <cstddef>
#include <string>
#include <vector>
class Cell {
 public:
  void Set(int value) { text_ = std::to_string(value); }
  void Set(double value) { text_ = std::to_string(value); }
  bool Query(double* value) const;
 private:
  std::string text_;
};
int Remember(const char* data, int data_size);
""",
    "cell.cpp": """
#include "cell.h"
bool Cell::Query(double* value) const {
  if (text_.empty())
    return false;
  *value = std::stod(text_);
  return true;
}
int Remember(const char* data, int data_size) {
  if (data_size >= 8)
    return data[7] ? data_size : 0;
  return -1;
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), all=True)


def test_a_real_is_read_back_with_a_fraction(found):
    assert "cell.Set(2.5);" in found.text("Cell::Query")


def test_a_result_that_is_the_length_is_named_so(found):
    names = [test.name for test in found.tests("Remember")]
    assert any(name.startswith("ReturnsDataSize") for name in names)
    assert not any(name.startswith("Returns8") for name in names)
