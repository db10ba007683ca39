import pytest

from scopes import edited
from searches import run_strictly, searched

FILES = {
    "kit.h": """
#pragma once
#include <bitset>
#include <chrono>
#include <initializer_list>
#include <queue>
#include <stack>
#include <string>
#include <string_view>
#include <system_error>
std::wstring underscored(const std::wstring &text);
std::u16string with_smile(std::u16string_view text);
int parse_port(const std::string &text, std::error_code &error);
std::error_code open_valve(unsigned char turns);
std::bitset<8> rotated(std::bitset<8> lamps);
std::chrono::system_clock::time_point due(std::chrono::system_clock::time_point issued);
bool is_stale(std::chrono::steady_clock::time_point seen);
int total(std::initializer_list<unsigned char> values);
int serve(std::queue<int> &jobs);
std::stack<int> countdown(unsigned char from);
int verbosity(int argc, char **argv);
int diagonal(const unsigned char cells[2][2]);
struct Grid { short cells[2][2]; };
void transpose(Grid *grid);
""",
    "kit.cpp": """
#include "kit.h"
#include <cstring>
std::wstring underscored(const std::wstring &text) {
  std::wstring out;
  for (wchar_t one : text) out += one == L'-' ? L'_' : one;
  return out;
}
std::u16string with_smile(std::u16string_view text) { return u"\\U0001F600" + std::u16string(text); }
int parse_port(const std::string &text, std::error_code &error) {
  if (text.empty()) error = std::make_error_code(std::errc::result_out_of_range);
  return static_cast<int>(text.size());
}
namespace {
struct Valves : std::error_category {
  const char *name() const noexcept override { return "valve"; }
  std::string message(int) const override { return "stuck"; }
} const valves;
}
std::error_code open_valve(unsigned char turns) { return turns > 9 ? std::error_code(4, valves) : std::error_code(); }
std::bitset<8> rotated(std::bitset<8> lamps) { return lamps << 1 | lamps >> 7; }
std::chrono::system_clock::time_point due(std::chrono::system_clock::time_point issued) {
  return issued + std::chrono::milliseconds(1500);
}
bool is_stale(std::chrono::steady_clock::time_point seen) {
  return std::chrono::steady_clock::now() - seen > std::chrono::seconds(30);
}
int total(std::initializer_list<unsigned char> values) {
  int sum = 0;
  for (int one : values) sum += one;
  return sum;
}
int serve(std::queue<int> &jobs) {
  if (jobs.empty()) return -1;
  const int job = jobs.front();
  jobs.pop();
  return job;
}
std::stack<int> countdown(unsigned char from) {
  std::stack<int> steps;
  for (int step = 1; step <= from % 4; ++step) steps.push(step);
  return steps;
}
int verbosity(int argc, char **argv) {
  int level = argv[argc] == nullptr ? 0 : 100;
  for (int at = 1; at < argc; ++at) level += std::strcmp(argv[at], "-v") == 0;
  return level;
}
int diagonal(const unsigned char cells[2][2]) { return cells[0][0] + cells[1][1]; }
void transpose(Grid *grid) { std::swap(grid->cells[0][1], grid->cells[1][0]); }
""",
}
REGRESSIONS = {
    "underscored": ("L'_'", "L' '"),
    "with_smile": ("0001F600", "0001F601"),
    "parse_port": ("result_out_of_range", "invalid_argument"),
    "open_valve": ("(4, valves)", "(5, valves)"),
    "rotated": (">> 7", ">> 6"),
    "due": ("(1500)", "(2500)"),
    "total": ("sum = 0", "sum = 1"),
    "serve": ("jobs.front()", "jobs.back()"),
    "countdown": ("push(step)", "push(-step)"),
    "verbosity": ("at = 1", "at = 2"),
    "diagonal": ("+ cells[1][1]", "+ cells[1][0]"),
    "transpose": ("grid->cells[1][0]", "grid->cells[1][1]"),
}
EDITS = [*REGRESSIONS.values(), ("seconds(30)", "seconds(15 + 15)")]


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES, edited(FILES, *(("kit.cpp", *edit) for edit in EDITS))), judge=False)


def test_each_regression_is_reported_and_nothing_else(found):
    assert {finding.function for finding in found.proposal.findings} == set(REGRESSIONS)


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("underscored", 'EXPECT_EQ(underscored(L"'),
        ("with_smile", r'u"\U0001f601abc"'),
        ("parse_port", "EXPECT_EQ(error, std::errc::invalid_argument);"),
        ("open_valve", '.category().name(), "valve");'),
        ("rotated", 'rotated(std::bitset<8>("'),
        ("due", ".time_since_epoch(), std::chrono::milliseconds(4500));"),
        ("total", "EXPECT_EQ(total({2, 3}), 6);"),
        ("serve", "jobs.push(2);"),
        ("countdown", ".top(), -2);"),
        ("verbosity", "char* argv[] = {program, argument, "),
        ("diagonal", "const unsigned char cells[][2] = {{"),
        ("transpose", "EXPECT_EQ(grid.cells[1][1], "),
    ],
)
def test_it_is_written_as_a_person_would(found, function, expected):
    assert expected in found.text(function)


def test_no_test_depends_on_how_long_the_machine_has_been_up(found):
    assert "no steady effect" in found.reason("is_stale")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_all_build_without_a_warning_and_pass(found, toolchain, tmp_path, compiler):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, compiler, "-O2")
