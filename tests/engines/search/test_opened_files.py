"""Libraries that open files themselves, by a path and a mode."""

import pytest

from searches import run_strictly, searched

HEADER = """
#pragma once
#include <cstdio>
class text_view {
 public:
  text_view(const char* text) : text_(text) {}
  const char* c_str() const { return text_; }
 private:
  const char* text_;
};
class journal {
 public:
  journal(text_view filename, text_view mode);
  journal(const journal&) = delete;
  ~journal();
  void close();
  std::FILE* get() const { return file_; }
 private:
  std::FILE* file_;
};
int first_byte(const char* path, const char* mode);
int is_fast(const char* mode);
int starts_a_comment(text_view line);
int skip_lines(char* text, int* line_num);
"""
SOURCE = """
#include "journal.h"
#include <cstring>
#include <stdexcept>
journal::journal(text_view filename, text_view mode) : file_(std::fopen(filename.c_str(), mode.c_str())) {
  if (!file_) throw std::runtime_error("cannot open");
}
journal::~journal() { if (file_) std::fclose(file_); }
void journal::close() {
  if (!file_) return;
  std::fclose(file_);
  file_ = nullptr;
}
int first_byte(const char* path, const char* mode) {
  std::FILE* file = std::fopen(path, mode);
  if (!file) return -2;
  const int byte = std::fgetc(file);
  std::fclose(file);
  return byte;
}
int is_fast(const char* mode) { return std::strcmp(mode, "fast") == 0; }
int starts_a_comment(text_view line) { return line.c_str()[0] == '#'; }
int skip_lines(char* text, int* line_num) {
  for (; *text == '\\n'; ++text) ++*line_num;
  return *text;
}
"""
FILES = {"journal.h": HEADER, "journal.cpp": SOURCE}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), all=True)


def test_a_path_may_be_the_librarys_own_view_of_a_text(found):
    assert any(
        '(file.path(), "r");' in body and ".close();" in body and ".get(), nullptr);" in body
        for body in found.bodies("journal::close")
    )


def test_a_literal_stands_for_the_librarys_own_view(found):
    assert any(body.startswith('EXPECT_EQ(starts_a_comment("#') for body in found.bodies("starts_a_comment"))


def test_a_mode_beside_a_path_is_one_of_fopens(found):
    assert 'first_byte(file.path(), "r")' in found.text("first_byte")
    assert all(test.oddness for test in found.tests("first_byte") if ', "abc")' in test.body)


def test_another_mode_is_any_text(found):
    assert 'is_fast("fast")' in found.text("is_fast")


def test_a_line_number_is_no_length(found):
    assert "\\n" in found.text("skip_lines")
    assert "sizeof" not in found.text("skip_lines")


def test_the_tests_pass_with_warnings_as_errors(found, toolchain, tmp_path):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O2")


def test_closing_a_file_twice_is_a_finding(make_repository):
    found = searched(make_repository(FILES, {"journal.cpp": SOURCE.replace("  file_ = nullptr;\n", "")}))
    assert any(".close();" in finding.reproducer for finding in found.findings("journal::close"))
