"""Correct code, and changes that keep its promises, where palm's own guesses could pass for a fault."""

import pytest

from scopes import edited
from searches import searched

HEADER = """
#pragma once
#include <chrono>
#include <cstddef>
struct Slot;
struct Event { int id; std::chrono::system_clock::time_point at; };
struct Tally { int count; };
Slot *slot_new();
void slot_free(Slot *slot);
void slot_read(const Slot *slot, void *item);
int count_flags(int argc, char **argv);
int look_up(unsigned char key);
Event make_event(unsigned char id);
long number_at(const char *text, char **end);
void recount(Tally *target, const Tally *source, const char *first, const char *last);
int doze(unsigned char turns);
"""
SOURCE = """
#include "kit.h"
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <poll.h>
#include <unistd.h>
struct Slot { int kept; };
Slot *slot_new() { return new Slot{7}; }
void slot_free(Slot *slot) { delete slot; }
void slot_read(const Slot *slot, void *item) { std::memcpy(item, &slot->kept, sizeof slot->kept); }
int count_flags(int argc, char **argv) {
  int count = 0;
  while (getopt(argc, argv, "v") != -1) ++count;
  return count;
}
struct Table { std::mutex lock; const int *cells = new int[3]{4, 5, 6}; };
static Table *const table = new Table;
int look_up(unsigned char key) {
  std::lock_guard<std::mutex> held(table->lock);
  return key < 3 ? table->cells[key] : -1;
}
Event make_event(unsigned char id) { return {id + 0, std::chrono::system_clock::now()}; }
long number_at(const char *text, char **end) {
  if (end) *end = const_cast<char *>(text) + (*text != 0);
  return *text;
}
void recount(Tally *target, const Tally *source, const char *first, const char *last) {
  if (first == last) return;
  target->count = source->count;
}
int doze(unsigned char turns) { return turns == 77 ? poll(nullptr, 0, 80) : 1; }
"""
NEW = {
    "take": "int take(const char **cursor, std::size_t len) { return len && len < 9 ? (*cursor)[len - 1] : 0; }",
    "scan": "int scan(const char **p, const char *end) { int n = 0; while (*p < end) n += *(*p)++ == 'a'; return n; }",
    "pick": "int pick(const wchar_t *text, int width) { return width > 0 && width < 9 ? text[width - 1] : 0; }",
}
EDITS = [
    ("{ int kept; }", "{ long long kept; }"),
    ("sizeof slot->kept", "sizeof(long long)"),
    ("++count;", "count += 1;"),
    ("key < 3 ?", "key <= 2 ?"),
    ("id + 0", "id + 1"),
    ("  if (end) *end", "  *end"),
    ("  target->count = source->count;", "  target->count = 0;\n  target->count ^= source->count;"),
    ("poll(nullptr, 0, 80)", "poll(nullptr, 0, 0)"),
]


@pytest.fixture(scope="module")
def found(make_repository):
    files = {"kit.h": HEADER, "kit.cpp": SOURCE}
    head = edited(files, *(("kit.cpp", *edit) for edit in EDITS))
    head["kit.cpp"] += "\n".join(NEW.values()) + "\n"
    head["kit.h"] = HEADER + "".join(f"{one.partition(' {')[0]};\n" for one in NEW.values())
    return searched(make_repository(files, head), judge=False)


@pytest.mark.parametrize("function", [*NEW, "slot_read", "count_flags", "look_up", "recount", "doze"])
def test_nothing_is_reported(found, function):
    assert function in found.functions.values()
    assert not found.findings(function)


def test_a_time_stamp_does_not_hide_the_other_fields(found):
    assert [(one.before, one.after) for one in found.findings("make_event")] == [("{id: 2}", "{id: 3}")]


def test_an_optional_text_out_parameter_is_still_left_out(found):
    assert [one.after for one in found.findings("number_at")] == ["dereferences a null pointer"]


def test_skipping_past_the_end_of_an_earlier_text_is_the_callers_fault(make_repository):
    header = """#pragma once
        struct Reader {
          Reader(const char* data, unsigned long size) : at_(data), left_(size) {}
          void skip(unsigned long count) { at_ += count, left_ -= count; }
          int peek() const;
         private:
          const char* at_;
          unsigned long left_;
        };"""
    source = '#include "reader.h"\nint Reader::peek() const { return left_ == 0 ? -1 : *at_; }\n'
    found = searched(make_repository({"reader.h": header, "reader.cpp": source}), judge=False, all=True)
    assert found.tests("Reader::peek")
    assert not found.proposal.findings
