"""No sequence calls a destructor, so what a changed one does shows only when the objects go."""

import pytest

from scopes import edited
from searches import searched

FILES = {
    "rooms.h": """
#pragma once
class Attic {
 public:
  Attic() = default;
  Attic(const Attic &) = delete;
  ~Attic();
  void store(int weight);
 private:
  int *box_ = nullptr;
};
class Cellar {
 public:
  Cellar();
  Cellar(const Cellar &) = delete;
  ~Cellar();
 private:
  int *barrel_;
};
class Hall {
 public:
  Hall();
  Hall(const Hall &) = delete;
  ~Hall();
 private:
  int *coat_;
};
class Door {
 public:
  Door();
  Door(const Door &) = delete;
  ~Door();
  int descriptor() const { return descriptor_; }
 private:
  int descriptor_;
};
""",
    "rooms.cpp": """
#include "rooms.h"
#include <unistd.h>
Attic::~Attic() {
  delete box_;
}
void Attic::store(int weight) {
  if (!box_)
    box_ = new int;
  *box_ = weight;
}
Cellar::Cellar() : barrel_(new int(3)) {}
Cellar::~Cellar() {
  delete barrel_;
}
Hall::Hall() : coat_(new int(3)) {}
Hall::~Hall() {
  delete coat_;
}
Door::Door() : descriptor_(dup(2)) {}
Door::~Door() {
  if (descriptor_ != -1)
    close(descriptor_);
}
""",
}
EDITS = [
    ("  delete box_;", "  box_ = nullptr;"),
    ("  delete barrel_;", "  delete barrel_;\n  *barrel_ = 0;"),
    ("  delete coat_;", "  if (coat_)\n    delete coat_;"),
    ("descriptor_ != -1", "descriptor_ == -1"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("rooms.cpp", *edit) for edit in EDITS))), judge=False)


def test_a_leak_is_reported(found):
    (finding,) = found.findings("Attic::~Attic")
    assert (finding.kind, finding.after) == ("behaviour_change", "leaks memory")
    assert "attic.store(" in finding.reproducer


def test_a_descriptor_that_a_getter_shows_is_still_the_objects_to_close(found):
    (finding,) = found.findings("Door::~Door")
    assert finding.after == "leaks a file descriptor"


def test_a_use_after_free_is_reported(found):
    (finding,) = found.findings("Cellar::~Cellar")
    assert (finding.kind, finding.after) == ("crash", "uses memory after freeing it")


def test_a_refactoring_is_compared_and_not_reported(found):
    assert found.findings("Hall::~Hall") == []
    assert found.proposal.inputs_compared > 0
