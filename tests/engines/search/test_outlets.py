"""Writers that keep the stream, file or buffer that they are given."""

import re

import pytest

from searches import run_strictly, searched

FILES = {
    "rows.h": """
#pragma once
#include <cstddef>
#include <cstdio>
#include <ostream>
#include <string>
class Rows {
 public:
  explicit Rows(std::ostream& out) : out_(out) {}
  void cell(const std::string& text);
 private:
  std::ostream& out_;
  bool first_ = true;
};
struct log_writer;
log_writer* log_writer_new(std::FILE* file);
void log_level(log_writer* writer, int level);
void log_writer_free(log_writer* writer);
struct pen {
  /* private */
  char* at;
  std::size_t left;
};
void pen_init(pen* pen);
void pen_set_output(pen* pen, char* buffer, std::size_t size);
void pen_dot(pen* pen, bool bold);
struct LogReader {
  explicit LogReader(std::FILE* file);
  bool is_marked;
};
void greet(std::ostream* out);
""",
    "rows.cpp": """
#include "rows.h"
void Rows::cell(const std::string& text) {
  if (!first_)
    out_ << ',';
  first_ = false;
  out_ << text;
}
struct log_writer { std::FILE* file; };
log_writer* log_writer_new(std::FILE* file) { return new log_writer{file}; }
void log_level(log_writer* writer, int level) { std::fputs(level > 4 ? "high" : "low", writer->file); }
void log_writer_free(log_writer* writer) { delete writer; }
void pen_init(pen* pen) { *pen = {}; }
void pen_set_output(pen* pen, char* buffer, std::size_t size) { *pen = {buffer, size}; }
void pen_dot(pen* pen, bool bold) {
  if (pen->left > 1) {
    *pen->at++ = bold ? '*' : '.';
    --pen->left;
  }
}
LogReader::LogReader(std::FILE* file) : is_marked(std::fgetc(file) == '#') {}
void greet(std::ostream* out) {
  if (out)
    *out << "hello";
}
""",
}


@pytest.fixture(scope="module")
def found(make_repository):
    return searched(make_repository(FILES), judge=False, all=True)


def test_a_kept_stream_is_checked_after_later_calls(found):
    assert re.search(r'EXPECT_EQ\(out\.str\(\), "\w+,\w+"\);', found.text("Rows::cell"))


def test_a_kept_file_starts_empty_and_is_checked(found):
    assert 'const TemporaryFile file("");' in found.text("log_level")
    assert 'EXPECT_EQ(file.content(), "high");' in found.text("log_level")


def test_a_buffer_that_a_setter_attaches_is_checked(found):
    assert 'EXPECT_EQ(std::string(buffer), "*");' in found.text("pen_dot")


def test_a_readers_file_has_content(found):
    assert 'const TemporaryFile file("#' in found.text("LogReader::LogReader")


def test_a_stream_that_may_be_null_is_checked_too(found):
    assert 'EXPECT_EQ(out.str(), "hello");' in found.text("greet")


def test_they_pass_with_strict_warnings(found, toolchain, tmp_path):
    assert "PASSED" in run_strictly(found, toolchain, tmp_path, "gcc", "-O1")


def test_a_change_in_what_is_written_is_reported(make_repository):
    repository = make_repository(FILES, {"rows.cpp": FILES["rows.cpp"].replace("','", "';'")})
    (finding, *_) = searched(repository, judge=False).findings("Rows::cell")
    assert finding.reproducer.endswith("out.str();")
    assert ("," in finding.before, ";" in finding.after) == (True, True)
