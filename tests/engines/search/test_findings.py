import pytest

from scopes import edited
from searches import searched

HEADER = """
#pragma once
#include <stddef.h>
int bonus(int years);
int twice(int value);
int share(unsigned short total, unsigned short people);
char *with_dot(const char *name);
int price(int kilos);
int stop_on(int code);
long next_id(void);
int promised(int value);
size_t trimmed_length(const char *text);
typedef struct badge badge;
badge *badge_create(void);
void badge_clear_name(badge *item);
void badge_destroy(badge *item);
int badge_is_named(const badge *item);
int discount(const char *code, int items);
int last_of_table(unsigned char fill);
int slot_of(int shelf);
int first_of_table(unsigned char fill);
"""
SOURCE = """
#include "staff.h"
#include <stdlib.h>
#include <string.h>

int bonus(int years) { return years >= 25 ? 900 : 100; }
int twice(int value) { return value < 0 || value > 99 ? -1 : value * 2; }
int share(unsigned short total, unsigned short people) { return total / people; }
char *with_dot(const char *name) { return strcpy(malloc(strlen(name) + 1), name); }

static int rounded(int kilos) { return kilos; }
static int capped(int cents) { return cents > 5000 ? 5000 : cents; }
int price(int kilos) { return kilos < 0 || kilos > 99 ? -1 : capped(rounded(kilos) * 10); }

int stop_on(int code) { return code; }
long next_id(void) { static long id; return ++id; }

size_t trimmed_length(const char *text) {
    char *copy = strcpy(malloc(strlen(text) + 1), text);
    size_t length = strcspn(copy, " ");
    free(copy);
    return length;
}

struct badge { char *name; };
badge *badge_create(void) { badge *item = malloc(sizeof *item); item->name = calloc(4, 1); return item; }
void badge_clear_name(badge *item) { free(item->name); item->name = NULL; }
void badge_destroy(badge *item) { free(item->name); free(item); }
int badge_is_named(const badge *item) { return item->name != NULL; }

int discount(const char *code, int items) {
    size_t length = code ? strlen(code) : 0;
    if (items < 0)
        return -1;
    if (length > 6)
        return -2; /* code is too long */
    return 10;
}

#define STAFF_ASSERT(condition)
int slot_of(int shelf) {
    if (shelf == 13) {
        STAFF_ASSERT(0);
        return -1;
    }
    return shelf > 4;
}

static unsigned char *table_of(unsigned char fill) { return memset(realloc(malloc(50000), 300000), fill, 300000); }
int last_of_table(unsigned char fill) {
    unsigned char *table = table_of(fill);
    int last = table[299999];
    free(table);
    return last;
}
int first_of_table(unsigned char fill) {
    unsigned char *table = table_of(fill);
    int first = table[0];
    free(table);
    return first;
}
"""
EDITS = [
    ("years >= 25", "years > 25"),
    ("    free(copy);\n", "    if (length != 2)\n        free(copy);\n"),
    ("free(item->name); item->name = NULL; }", "free(item->name); }"),
    ("item->name != NULL", "item->name == NULL"),
    ("shelf > 4", "shelf >= 5"),
    ("return 10;", "return 5 + 5;"),
    ("table[299999]", "table[fill == 7 ? 300000 : 299999]"),
    ("return first;", "return fill == 7 ? table[0] : first;"),
    ("value * 2", "value + value"),
    ("return total / people;", "return people ? total / people : 0;"),
    ("strcpy(malloc(strlen(name) + 1), name)", 'strcat(strcpy(malloc(strlen(name) + 1), name), ".")'),
    ("{ return kilos; }", "{\n    if (kilos == 0)\n        return 1;\n    return kilos;\n}"),
    ("cents > 5000 ? 5000 : cents", "cents < 5000 ? cents : 5000"),
    ("{ return code; }", "{ if (code == 9) exit(0); return code; }"),
    ("return ++id; }", "return id += 1; }\nint promised(int value) { return value > 7 ? 3 : 4; }"),
]


@pytest.fixture(scope="module")
def repository(make_repository):
    files = {"staff.h": HEADER, "staff.c": SOURCE}
    return make_repository(files, edited(files, *(("staff.c", old, new) for old, new in EDITS)))


@pytest.fixture(scope="module")
def found(repository):
    return searched(repository, judge=False)


def test_a_moved_boundary_is_shown_with_before_and_after(found):
    (finding,) = found.findings("bonus")
    assert (finding.kind, finding.reproducer) == ("behaviour_change", "bonus(25);")
    assert (finding.before, finding.after) == ("900", "100")


def test_a_test_of_new_behaviour_says_what_the_base_gave(found):
    (test,) = (test for test in found.proposal.candidates if "bonus(25)" in test.body)
    assert test.comment == "Pins new behaviour where `years > 25` is false: `bonus` used to give `900`."


def test_no_test_runs_into_an_assertion_that_this_build_leaves_out(found):
    assert "slot_of(5)" in found.text("slot_of")
    assert "slot_of(13)" not in found.text("slot_of")


def test_a_refactoring_is_no_finding(found):
    assert found.findings("twice") == found.findings("next_id") == []
    assert found.proposal.inputs_compared > 100


def test_a_crash_on_the_base_only_is_a_fix(found):
    (finding,) = found.findings("share")
    assert (finding.kind, finding.before, finding.after) == ("fixed_crash", "divides by zero", "0")


def test_a_new_overflow_is_a_crash_and_never_a_test(found):
    (finding,) = found.findings("with_dot")
    assert (finding.kind, finding.memory_error, finding.base_crashes_too) == ("crash", True, False)
    assert found.bodies("with_dot") == []


@pytest.mark.parametrize(("name", "words"), [("last_of_table", "outside"), ("first_of_table", "freeing")])
def test_large_blocks_are_guarded_like_small_ones(found, name, words):
    (finding,) = found.findings(name)
    assert (finding.kind, finding.reproducer) == ("crash", f"{name}(7);")
    assert words in finding.after
    assert found.bodies(name)


def test_an_index_out_of_range_is_the_callers_fault(make_repository):
    head = "int element(const int *values, size_t count, int index)"
    files = {
        "row.h": f"#include <stddef.h>\n{head};\n",
        "row.c": f'#include "row.h"\n{head} {{ return count ? values[index] : 0; }}\n',
    }
    found = searched(make_repository(files, edited(files, ("row.c", "count ?", "count > 0 ?"))), judge=False)
    assert found.tests("element")
    assert found.findings("element") == []


def test_a_function_that_the_base_only_declares_is_new(found):
    assert found.findings("promised") == []
    assert "promised(8), 3" in found.text("promised")


def test_a_deliberate_exit_is_no_crash(found):
    assert found.findings("stop_on") == []
    assert found.bodies("stop_on")


def test_of_two_changed_helpers_the_one_that_differs_is_named(found):
    assert [finding.reproducer for finding in found.findings("rounded")] == ["price(0);"]
    assert found.findings("capped") == []


def test_a_leak_that_only_the_head_has_is_a_difference(found):
    (finding,) = found.findings("trimmed_length")
    assert finding.reproducer == 'trimmed_length("ab");'
    assert (finding.before, finding.after) == ("releases all memory", "leaks memory")


def test_a_crash_in_a_later_release_is_put_down_to_the_change(found):
    finding = found.findings("badge_clear_name")[0]
    assert (finding.kind, finding.base_crashes_too) == ("crash", False)
    assert finding.reproducer.splitlines()[1:] == ["badge_clear_name(item);", "badge_destroy(item);"]


def test_a_changed_getter_is_reported_by_a_call_of_its_own(found):
    finding = found.findings("badge_is_named")[0]
    assert finding.reproducer.splitlines()[1:] == ["badge_is_named(item);"]
    assert (finding.before, finding.after) == ("1", "0")


def test_a_static_setter_is_seen_through_its_neighbour(make_repository):
    files = {
        "style.h": "struct Style { static void setWidth(int width); static int columns(); };",
        "style.cpp": '#include "style.h"\nstatic int kept = 80;\n'
        "void Style::setWidth(int width) { kept = width; }\nint Style::columns() { return kept; }\n",
    }
    repository = make_repository(files, edited(files, ("style.cpp", "kept = width;", "kept = width / 2;")))
    finding = searched(repository, judge=False).findings("Style::setWidth")[0]
    assert finding.reproducer.splitlines() == ["Style::setWidth(2);", "Style::columns();"]


def test_a_test_is_named_after_the_condition_that_sets_it_apart(found):
    tests = {test.name: test.comment for test in found.proposal.candidates if test.suite == "DiscountTest"}
    assert tests["ReturnsMinus1WhenItemsIsNegative"] == "Covers the case `items < 0`."
    assert tests["ReturnsMinus2WhenCodeIsTooLong"] == "Covers the case `length > 6`."


def test_the_same_seed_gives_the_same_tests_on_any_number_of_cores(repository, found):
    assert searched(repository, judge=False, jobs=1).proposal == found.proposal


def test_a_getter_that_gives_an_address_does_not_hide_a_difference(make_repository):
    files = {
        "lamp.h": "#pragma once\n#include <cstddef>\nclass Lamp {\n public:\n  void set(int level);\n"
        "  bool bright(bool otherwise) const;\n  std::size_t hash() const;\n private:\n  int level_ = 0;\n};\n",
        "lamp.cpp": '#include "lamp.h"\nvoid Lamp::set(int level) { level_ = level; }\n'
        "std::size_t Lamp::hash() const { return reinterpret_cast<std::size_t>(this); }\n"
        "bool Lamp::bright(bool otherwise) const { return level_ ? level_ > 50 : otherwise; }\n",
    }
    found = searched(make_repository(files, edited(files, ("lamp.cpp", "> 50", ">= 50"))), judge=False)
    assert [(finding.before, finding.after) for finding in found.findings("Lamp::bright")] == [("false", "true")]


QUEUE = {
    "queue.h": """
#pragma once
#include <string>
class Queue {
 public:
  void push(bool urgent);
  std::string show() const;
  char *skipDigits(char *in);
 private:
  int size_ = 0;
  bool urgent_ = false;
};
""",
    "queue.cpp": """
#include "queue.h"
void Queue::push(bool urgent) { ++size_; urgent_ = urgent; }
std::string Queue::show() const {
  std::string shown;
  for (int left = size_; left > 0; --left)
    shown += std::string(2, urgent_ ? '!' : '.');
  return shown;
}
char *Queue::skipDigits(char *in) {
  if (!in || !*in)
    return nullptr;
  while (*in >= '0' && *in <= '9')
    ++in;
  return in;
}
""",
}


@pytest.fixture(scope="module")
def broken_queue(make_repository):
    edits = [("queue.cpp", "left > 0; --left", "left > 0;"), ("queue.cpp", "!in || !*in", "!in && !*in")]
    return searched(make_repository(QUEUE, edited(QUEUE, *edits)), judge=False)


def test_an_endless_loop_is_reported_though_it_allocates_and_a_switch_was_passed(broken_queue):
    assert [finding.after for finding in broken_queue.findings("Queue::show")] == ["does not return"]


def test_a_lost_null_check_on_writable_text_is_a_crash(broken_queue):
    crashes = [finding for finding in broken_queue.findings("Queue::skipDigits") if finding.kind == "crash"]
    assert [finding.after for finding in crashes] == ["dereferences a null pointer"]
