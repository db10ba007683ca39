"""The failures in logs of real GoogleTest programs, alone and under ctest."""

import subprocess

import pytest

from damage import share_read
from palm.fixing.logs import read_log
from repositories import Repository

FILES = {
    "src/box.cpp": """#include <cassert>
#include <stdexcept>
int past_end() { int* items = new int[2]; int value = items[2]; delete[] items; return value; }
int* leak() { return new int[9]; }
int next(int value) { return value + 1; }
void refuse() { throw std::runtime_error("closed"); }
void insist(int value) { assert(value > 0); }
""",
    "tests/box_test.cpp": """#include <gtest/gtest.h>
#include <unistd.h>
int past_end(); int* leak(); int next(int); void refuse(); void insist(int);
TEST(Plain, Equal) { EXPECT_EQ(next(1), 3); EXPECT_TRUE(false); }
TEST(Plain, Fine) { EXPECT_EQ(next(1), 2); }
TEST(Plain, Throws) { refuse(); }
TEST(Plain, Skipped) { GTEST_SKIP(); }
struct PlainEach : testing::TestWithParam<int> {};
TEST_P(PlainEach, Small) { EXPECT_LT(GetParam(), 5); }
INSTANTIATE_TEST_SUITE_P(Sizes, PlainEach, testing::Values(1, 7));
TEST(Memory, Overflow) { past_end(); }
TEST(Memory, Leak) { leak(); }
TEST(Number, Overflow) { next(2147483647); }
TEST(Ending, Asserts) { insist(0); }
TEST(Ending, Exits) { _exit(3); }
""",
    "CTestTestfile.cmake": """add_test(plain box --gtest_filter=*Plain*)
add_test(memory box --gtest_filter=Memory.Overflow)
add_test(fine box --gtest_filter=Plain.Fine)
add_test(script sh -c "exit 1")
""",
}
PLAIN = {
    "Plain.Equal": ("assertion", "tests/box_test.cpp", 4),
    "Plain.Throws": ("C++ exception", None, None),
    "Sizes/PlainEach.Small/1": ("assertion", "tests/box_test.cpp", 9),
}
OVERFLOW = {"Memory.Overflow": ("heap-buffer-overflow", "src/box.cpp", 3)}


def output_of(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


@pytest.fixture(scope="module")
def folder(make_folder):
    folder = make_folder()
    Repository(folder).write(FILES)
    build = "g++ -g -fsanitize=address,undefined -c src/box.cpp && g++ -c tests/box_test.cpp"
    assert output_of(f"{build} && g++ -fsanitize=address,undefined *.o -lgtest_main -lgtest -o box", folder) == b""
    return folder


@pytest.fixture
def read(folder):
    def run_and_read(command, report="log"):
        (folder / "log").write_bytes(output_of(command, folder))
        return read_log(folder / report, FILES)

    return run_and_read


def facts(failures):
    return {one.test: (one.exception, one.file, one.line) for one in failures}


@pytest.mark.parametrize(
    "options", ["", "--gtest_color=yes --gtest_repeat=2", "--gtest_brief=1", "--gtest_print_time=0"]
)
def test_expectations_exceptions_and_parameters(read, options):
    assert facts(read(f"./box --gtest_filter=*Plain* {options}")) == PLAIN


def test_xml_report_has_the_same_fingerprints(read):
    command = "./box --gtest_filter=*Plain* --gtest_output=xml:report.xml"
    from_xml, from_text = read(command, "report.xml"), read(command)

    assert [(one.test, one.fingerprint) for one in from_xml] == [(one.test, one.fingerprint) for one in from_text]
    assert facts(from_xml) == PLAIN | {"Plain.Throws": ("C++ exception", "tests/box_test.cpp", 6)}


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        *OVERFLOW.items(),
        ("Memory.Leak", ("memory-leak", "src/box.cpp", 4)),
        ("Number.Overflow", ("signed integer overflow", "src/box.cpp", 5)),
        ("Ending.Asserts", ("assertion", "src/box.cpp", 7)),
        ("Ending.Exits", ("crash", None, None)),
    ],
)
def test_sanitizers_and_early_endings(read, test, expected):
    first, second = (read(f"./box --gtest_filter=Plain.Fine:{test}") for _ in range(2))

    assert facts(first) == {test: expected}
    assert first[0].fingerprint == second[0].fingerprint


@pytest.mark.parametrize(
    ("options", "report"), [("--output-on-failure", "log"), ("-V -j2", "log"), ("--output-junit all.xml", "all.xml")]
)
def test_ctest_gives_the_failures_within_its_tests(read, options, report):
    assert facts(read(f"ctest {options}", report)) == PLAIN | OVERFLOW | {"script": ("unknown", None, None)}


@pytest.mark.parametrize("command", ["ctest -V", "ctest --output-junit all.xml >/dev/null; cat all.xml"])
def test_a_damaged_log_is_read_or_refused(folder, tmp_path, command):
    def read_text(text):
        (tmp_path / "log").write_text(text)
        return read_log(tmp_path / "log", FILES)

    assert share_read(read_text, output_of(command, folder).decode()) > 0.2


def test_quiet_ctest_gives_its_own_tests(read):
    assert list(facts(read("ctest"))) == ["plain", "memory", "script"]


def test_build_error_is_a_failure(read):
    assert facts(read("g++ -Dpast_end=+ -fsyntax-only src/box.cpp")) == {"build": ("compile error", "src/box.cpp", 3)}
