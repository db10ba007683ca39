"""Functions whose inputs and effects are not all in their arguments and results, or not in plain sight there."""

import re

import pytest

from searches import run_strictly, searched

C_HEADER = """
#pragma once
typedef enum { VALUE_INT, VALUE_TEXT } value_kind;
typedef struct { value_kind kind; union { long number; const char *text; } as; } value;
typedef struct { short tag; union { int whole; float real; } as; } pair;
"""
C_FUNCTIONS = """
void greet(const char *name, int loud) { printf("hello %s%s\\n", name, loud ? "!" : ""); }
int parse_digit(const char *text) { if (!*text) { errno = EINVAL; return -1; } if (*text > '9') { errno = ERANGE; return -1; } return 1; }
void usage(const char *program) { fprintf(stderr, "usage: %s\\n", program); }
int traced(int code) { fprintf(stderr, "line %d\\n", __LINE__); return code > 2; }
int asks(int really) { return really ? getchar() == 'y' : 2; }
int asks_raw(int really) { char answer; return really ? (int)read(0, &answer, 1) : 2; }
int logged(int code) { printf("%s: %d\\n", __FILE__, code); return code > 2; }
int both(int code) { fputs("both", stderr); return traced(code); }
int open_missing(int twice) { return twice ? (int)strtol("99999999999999999999", 0, 10) : 0; }
int log_level(void) { const char *level = getenv("APP_LOG"); return !level ? 1 : !strcmp(level, "DEBUG") ? 0 : 3; }
int count_names(const char *const *names) { int count = 0; while (names[count]) ++count; return count; }
int first_byte(int fd) { char byte; return read(fd, &byte, 1) == 1 ? byte : -1; }
int write_tag(int fd, const char *tag) { return (int)write(fd, tag, strlen(tag)); }
int hang_up(int fd) { return close(fd); }
int *find_squares(unsigned char count) { int *made = calloc(count + 1, sizeof *made); made[0] = count; return made; }
pair pair_same(pair given) { return given; }
int pair_tag(pair given) { return given.tag + 1; }
value value_of(short number) { value made; made.kind = VALUE_INT; made.as.number = number; return made; }
long value_number(const value *held) { return held->kind == VALUE_INT ? held->as.number : -1; }
"""  # noqa: E501
CXX_HEADER = """
#pragma once
#include <list>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>
class Bag {
 public:
  void add(int item);
  std::list<int>::const_iterator begin() const { return items_.begin(); }
  std::list<int>::const_iterator end() const { return items_.end(); }
 private:
  std::list<int> items_;
};
class Pile {
 public:
  void add(int item) { items_.insert(item); }
  std::unordered_set<int>::const_iterator begin() const { return items_.begin(); }
  std::unordered_set<int>::const_iterator end() const { return items_.end(); }
 private:
  std::unordered_set<int> items_;
};
const std::string *longer(const std::string &left, const std::string &right);
const std::string *find_name(const std::map<int, std::string> &names, int id);
int *find_slot(std::vector<int> &slots, int wanted);
const int *get_last(const std::vector<int> &slots);
"""
CXX_SOURCE = """
#include "kit.h"
void Bag::add(int item) { items_.push_front(item); }
const std::string *find_name(const std::map<int, std::string> &names, int id) {
  const auto found = names.find(id);
  return found == names.end() ? nullptr : &found->second;
}
const std::string *longer(const std::string &left, const std::string &right) {
  return left.size() < right.size() ? &right : &left;
}
int *find_slot(std::vector<int> &slots, int wanted) {
  for (int &slot : slots) if (slot == wanted) return &slot;
  return nullptr;
}
const int *get_last(const std::vector<int> &slots) { return slots.data() + slots.size(); }
"""


def c_files(functions):
    prototypes = "".join(f"{line.partition(' {')[0]};\n" for line in functions.split("\n") if line)
    includes = "".join(f"#include <{name}.h>\n" for name in ("errno", "stdio", "stdlib", "string", "unistd"))
    return {"kit.h": C_HEADER + prototypes, "kit.c": f'#include "kit.h"\n{includes}{functions}'}


@pytest.fixture(scope="module")
def c(make_repository):
    return searched(make_repository(c_files(C_FUNCTIONS)), all=True)


@pytest.fixture(scope="module")
def cxx(make_repository):
    return searched(make_repository({"kit.h": CXX_HEADER, "kit.cpp": CXX_SOURCE}), all=True)


def test_what_a_function_prints_is_checked(c):
    assert 'EXPECT_EQ(output.release(), "hello abc!\\n");' in c.text("greet")
    assert all(test.name.startswith("PrintsHello") for test in c.tests("greet"))


def test_so_is_a_warning_unless_it_gives_its_place_in_the_source(c):
    assert 'EXPECT_EQ(errors.release(), "usage: abc\\n");' in c.text("usage")
    for names in (("logged",), ("traced", "both")):
        bodies = [body for name in names for body in c.bodies(name)]
        assert bodies
        assert not [body for body in bodies if "CapturedOutput" in body]


def test_no_test_waits_for_standard_input(c):
    assert c.bodies("asks") == ["EXPECT_EQ(asks(0), 2);"]
    assert c.bodies("asks_raw") == ["EXPECT_EQ(asks_raw(0), 2);"]


def test_an_error_number_that_a_function_sets_is_checked_by_name(c):
    assert 'errno = 0;\nEXPECT_EQ(parse_digit(""), -1);\nEXPECT_EQ(errno, EINVAL);' in c.bodies("parse_digit")
    assert any(test.name.startswith("FailsWithErange") for test in c.tests("parse_digit"))


def test_one_that_only_the_c_library_sets_is_not(c):
    assert c.tests("open_missing")
    assert "errno" not in c.text("open_missing")


def test_every_test_sets_the_variable_that_its_function_reads(c):
    settings = [body.partition("\n")[0] for body in c.bodies("log_level")]
    assert all(line.startswith('const ScopedVariable app_log("APP_LOG", ') for line in settings)
    assert {line.rpartition(" ")[2] for line in settings} >= {"nullptr);", '"DEBUG");', '"abc");'}


def test_a_list_of_texts_ends_in_a_null(c):
    assert '{"abc", "key", nullptr}' in c.text("count_names")


def test_a_descriptor_is_that_of_a_temporary_file(c):
    assert "EXPECT_EQ(first_byte(fileno(file.get())), 97);" in c.text("first_byte")
    assert "EXPECT_EQ(file.content(), " in c.text("write_tag")


def test_the_tests_own_file_is_never_closed_for_it(c):
    assert {re.sub(r"\(-\d+\)", "(-N)", body) for body in c.bodies("hang_up")} == {"EXPECT_EQ(hang_up(-N), -1);"}


def test_a_tagged_union_comes_from_the_librarys_own_function(c):
    assert any("= value_of(2);" in body and "), 2);" in body for body in c.bodies("value_number"))


def test_one_that_nothing_makes_is_filled_in_as_far_as_it_goes(c):
    assert ".tag = 2;" in c.text("pair_tag")


def test_a_row_that_a_lookup_allocates_is_released(c):
    assert "std::free(" in c.text("find_squares")


def test_the_order_of_a_hash_table_is_not_checked(cxx):
    assert not [test for test in cxx.proposal.candidates if "pile.begin()" in test.body]


def test_a_result_that_points_into_an_argument_is_read_while_that_lives(cxx):
    assert "*result" in cxx.text("longer")
    assert all("longer(left, right)" in body for body in cxx.bodies("longer"))


def test_a_class_is_read_through_its_iterators(cxx):
    assert "EXPECT_EQ(std::vector<int>(bag.begin(), bag.end()), std::vector<int>{2});" in cxx.text("Bag::add")


def test_what_a_lookup_points_at_is_checked(cxx):
    assert 'ASSERT_NE(result, nullptr);\nEXPECT_EQ(*result, "' in cxx.text("find_name")
    assert "ASSERT_NE(result, nullptr);\nEXPECT_EQ(*result, " in cxx.text("find_slot")


def test_a_pointer_past_the_end_is_neither_read_nor_a_finding(cxx):
    assert "*result" not in cxx.text("get_last")
    assert not cxx.proposal.findings


@pytest.mark.parametrize("language", ["c", "cxx"])
def test_they_pass_the_gate_and_warnings_as_errors(request, language, toolchain, tmp_path):
    found = request.getfixturevalue(language)
    assert not [one for one in found.failures.values() if one.stage != "no_assertion"]
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O2")


def test_another_error_number_or_printed_text_is_a_finding(make_repository):
    changed = C_FUNCTIONS.replace("errno = EINVAL", "errno = ENODATA").replace("hello", "hi")
    found = searched(make_repository(c_files(C_FUNCTIONS), c_files(changed)))
    assert [(one.before, one.after) for one in found.findings("parse_digit")] == [("EINVAL", "ENODATA")]
    assert any('`greet` used to print `"hello abc' in test.comment for test in found.tests("greet"))
