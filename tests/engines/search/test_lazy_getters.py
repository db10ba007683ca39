"""A getter that is not const still shows an object's state, unless it consumes something."""

from searches import searched

FILES = {
    "label.h": """
#pragma once
#include <string>
class Label {
 public:
  void Rename(const std::string& text);
  std::string GetText() { return text_; }
  int GetNextId() { return ++ids_; }
 private:
  std::string text_;
  int ids_ = 0;
};
""",
    "label.cpp": """
#include "label.h"
void Label::Rename(const std::string& text) {
  text_ = "[" + text + "]";
  ids_ = 5;
}
""",
}


def test_a_change_is_checked_through_a_getter_that_lacks_its_const(make_repository):
    found = searched(make_repository(FILES), all=True)
    assert 'label.Rename("abc");\nEXPECT_EQ(label.GetText(), "[abc]");' in found.text("Label::Rename")
    assert found.failures == {}
