"""A writer is used the way its library means it to be, and its document is ended before it is checked."""

import pytest

from scopes import edited
from searches import run_strictly, searched

FILES = {
    "writer.h": """
#pragma once
#include <string>
namespace doc {
enum Command { BeginList, EndList };
class Writer {
 public:
  Writer& Put(bool b);
  Writer& SetValue(Command command);
  const char* c_str() const { return text_.c_str(); }
  bool good() const { return depth_ >= 0; }
 private:
  void Separate();
  std::string text_;
  int depth_ = 0;
};
inline Writer& operator<<(Writer& writer, bool v) { return writer.Put(v); }
inline Writer& operator<<(Writer& writer, Command value) { return writer.SetValue(value); }
class Events {
 public:
  explicit Events(Writer& writer) : writer_(writer) {}
  void OnList();
 private:
  Writer& writer_;
};
}
""",
    "writer.cpp": """
#include "writer.h"
namespace doc {
void Writer::Separate() {
  if (depth_ > 0 && text_.back() != '[')
    text_ += ", ";
}
Writer& Writer::Put(bool b) {
  Separate();
  text_ += b ? "yes" : "no";
  return *this;
}
Writer& Writer::SetValue(Command command) {
  text_ += command == BeginList ? '[' : ']';
  depth_ += command == BeginList ? 1 : -1;
  return *this;
}
void Events::OnList() { writer_.SetValue(BeginList).Put(false); }
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, ("writer.cpp", '", "', '","'))))


@pytest.fixture(scope="module")
def pin(found):
    return next(test for test in found.tests("doc::Writer::Separate") if test.comment.startswith("Pins"))


def test_an_operator_is_used_in_place_of_the_method_behind_it(pin):
    assert "writer << doc::BeginList;" in pin.body
    assert "Put(" not in pin.body
    assert "SetValue(" not in pin.body


def test_an_adapter_is_passed_over(pin):
    assert "Events" not in pin.body


def test_an_open_list_is_ended_and_the_comment_has_the_whole_old_text(pin):
    assert pin.body.split("\n\n")[-1].splitlines()[-2] == "writer << doc::EndList;"
    assert pin.body.endswith(']");')
    assert pin.comment.endswith(']"`.')


def test_a_value_is_named_by_its_kind(pin):
    assert pin.name.startswith("WritingBoolOmitsSpace")


def test_everything_passes_the_gate_and_builds_without_a_warning(found, toolchain, tmp_path):
    assert found.failures == {}
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O0")
