"""A name says what state its steps bring about, and a check that its arrangement was used."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "shelf.h": """
#pragma once
#include <cstddef>
#include <map>
#include <memory>
#include <string>
class Part {
 public:
  virtual ~Part() = default;
  virtual int weight() const { return 1; }
};
class Anchor : public Part {
 public:
  int weight() const override { return 90; }
};
class Boat {
 public:
  void add_part(const Part& part);
  bool floats() const;
 private:
  int weight_ = 0;
};
class Label {
 public:
  explicit Label(const std::string& text) : text_(text) {}
  const std::string& text() const { return text_; }
 private:
  std::string text_;
};
class Shelf {
 public:
  int& operator[](const Label& key);
  bool remove(const Label& key);
 private:
  std::map<std::string, int> items_;
};
class Card {
 public:
  void set_field(const char* name, const char* value);
  const char* field(const char* name) const;
 private:
  std::map<std::string, std::string> fields_;
};
int measure_shared(const std::shared_ptr<Label>& label);
struct Hooks { void* (*make)(std::size_t size); };
struct Crate;
Crate* crate_create(Hooks hooks);
void crate_destroy(Crate* crate);
int crate_set_size(Crate* crate, int size);
int crate_set_depth(Crate* crate, int depth);
""",
    "shelf.cpp": """
#include "shelf.h"
#include <cstdlib>
void Boat::add_part(const Part& part) { weight_ = part.weight(); }
bool Boat::floats() const {
  return weight_ / 50 == 0; // floats
}
int& Shelf::operator[](const Label& key) { return items_[key.text()]; }
bool Shelf::remove(const Label& key) {
  for (auto at = items_.begin(); at != items_.end(); ++at) {
    if (at->first == key.text()) { // remove
      items_.erase(at);
      return true;
    }
  }
  return false;
}
int measure_shared(const std::shared_ptr<Label>& label) {
  return label->text().size() + 2; // measure
}
void Card::set_field(const char* name, const char* value) { fields_[name] = value; }
const char* Card::field(const char* name) const {
  const auto found = fields_.find(name);
  return found == fields_.end() ? nullptr : found->second.c_str(); // field
}
struct Crate { int size; };
Crate* crate_create(Hooks hooks) {
  if (hooks.make) // make
    return static_cast<Crate*>(hooks.make(sizeof(Crate)));
  return static_cast<Crate*>(std::malloc(sizeof(Crate)));
}
void crate_destroy(Crate* crate) { std::free(crate); }
int crate_set_size(Crate* crate, int size) {
  crate->size = size + 1; // size
  return 1;
}
int crate_set_depth(Crate* crate, int depth) {
  if (depth > 9) // depth
    return -1;
  crate->size = depth;
  return 0;
}
""",
}
EDITS = [
    (
        "found == fields_.end() ? nullptr : found->second.c_str(); // field",
        "fields_.end() == found ? nullptr : found->second.c_str();",
    ),
    ("size + 1; // size", "1 + size;"),
    ("(depth > 9) // depth", "(9 < depth)"),
    ("weight_ / 50 == 0; // floats", "0 == weight_ / 50;"),
    ("(at->first == key.text()) { // remove", "(key.text() == at->first) {"),
    ("label->text().size() + 2; // measure", "2 + label->text().size();"),
    ("(hooks.make) // make", "(hooks.make != nullptr)"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("shelf.cpp", *edit) for edit in EDITS))))


def names(found, function):
    return {test.name for test in found.tests(function)}


def test_they_all_pass(found):
    assert found.failures == {}


def test_a_step_is_named_by_the_kind_of_what_it_adds(found):
    assert "ReturnsFalseAfterAddingAnchor" in names(found, "Boat::floats")


def test_an_object_that_is_a_key_is_present_or_missing(found):
    assert {"ReturnsTrueWhenKeyIsPresent", "ReturnsFalseWhenKeyIsMissing"} <= names(found, "Shelf::remove")


def test_what_make_shared_gives_is_not_checked_for_null(found):
    assert "std::make_shared" in found.text("measure_shared")
    assert "nullptr" not in found.text("measure_shared")


def test_a_hook_that_makes_the_object_is_seen_to_be_called(found):
    (body,) = (body for body in found.bodies("crate_create") if "std::malloc" in body)
    assert "  ++make_calls;\n  return std::malloc(size);\n" in body
    assert "EXPECT_EQ(make_calls, 1);" in body


def test_a_setters_status_is_checked_alone_only_where_it_could_be_another(found):
    assert found.tests("crate_set_size") == []
    assert "no steady effect to check" in found.reason("crate_set_size")
    assert "), 0);" in found.text("crate_set_depth")


def test_a_getter_that_is_named_after_what_it_gives_is_a_lookup(found):
    assert "ReturnsNullWhenNothingHasThatName" in names(found, "Card::field")
