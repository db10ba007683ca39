import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damage import share_read
from palm.repair.edits import EditRefused, repaired
from palm.repair.splitting import split_file, split_reply
from palm.testcode.compose import compose
from palm.testcode.frameworks import FRAMEWORKS, GOOGLETEST

CODE = """\
#include <gmock/gmock.h>
extern "C" {
#include "box.h"
}
#define private public
#define LIMIT 3
using namespace geo;

namespace {
constexpr int kSide = LIMIT;
template <typename T, typename U = int> T twice(T value) { return value + value; }
int unused() { return 0; }
}

class MockScale : public Scale {
 public:
  MOCK_METHOD(int, read, (), (const, override));
 private:
  int calls_{0};
};

class BoxTest : public ::testing::Test {
 protected:
  void SetUp() override;
  Box box{kSide};
};
void BoxTest::SetUp() { box.clear(); }

// Größe } "
TEST_F(BoxTest, has_an_area) {
    EXPECT_EQ(box.area("é}"), twice(9));  // }
}

TEST(Box, IsWeighed) {
    MockScale scale;
    if (true) {
        EXPECT_EQ(weigh(scale), '}');
    }
}

int main(int argc, char** argv) { return RUN_ALL_TESTS(); }
"""


def split(reply):
    return split_reply(reply, "f")


def test_each_test_keeps_the_helpers_that_it_uses_and_no_others():
    area, weighed = split(f"Here they are, they're good:\n```cpp\n{CODE}```\nDone (I hope).")
    assert (area.suite, area.name, area.fixture) == ("BoxTest", "HasAnArea", True)
    assert area.body == 'EXPECT_EQ(box.area("é}"), twice(9));  // }'
    starts = ["#define LIMIT", "using", "namespace {\nconstexpr", "namespace {\ntemplate", "class BoxTest", "void Box"]
    assert [helper[: len(start)] for helper, start in zip(area.helpers, starts, strict=True)] == starts
    assert [helper.split(" :")[0] for helper in weighed.helpers] == ["using namespace geo;", "class MockScale"]
    assert weighed.body == "MockScale scale;\nif (true) {\n    EXPECT_EQ(weigh(scale), '}');\n}"
    assert [(each.spelling, each.extern_c) for each in area.includes] == [("gmock/gmock.h", False), ("box.h", True)]


@pytest.mark.parametrize(
    "wrapping",
    [
        "{}",
        "Sure (see below, it's easy:\n{}\nThat's all; thanks.",
        "```C++\n{}",
        "<think>```cpp\nTEST(A, Draft) { draft(); }\n```</think>\n```\n{}```",
        "```cmake\nTEST(A, B) { }\n```\n````cpp title\n{}````",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_wrapping_of_a_reply_makes_no_difference(wrapping, line_end):
    assert split(wrapping.replace("{}", CODE).replace("\n", line_end)) == split_file(CODE, "f")


def test_a_test_takes_helpers_from_other_blocks_but_prefers_its_own():
    blocks = ["int one() { return 1; }", "TEST(A, B) { one(); }", "int one() { return 2; }\nTEST(A, C) { one(); }"]
    first, second = split("\nand\n".join(f"```cpp\n{block}\n```" for block in blocks))
    assert (first.helpers, second.helpers) == (("int one() { return 1; }",), ("int one() { return 2; }",))


@pytest.mark.parametrize("opening", ["", "namespace {\n", "namespace geo {\nnamespace {\n"])
def test_a_reply_that_is_cut_off_keeps_its_whole_tests(opening):
    tests = split(f'```cpp\n{opening}TEST(A, Whole) {{ f(); }}\nTEST(A, Half) {{ EXPECT_EQ(f("a')
    assert [test.name for test in tests] == ["Whole"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, len(CODE)))
def test_no_cut_yields_a_part_of_a_test(length):
    whole = [test.body for test in split(CODE)]
    bodies = [test.body for test in split("```cpp\n" + CODE[:length])]
    assert bodies == whole[: len(bodies)]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"{}()[]<>;,#\"'\n\0é=", "TEST(A,B)", "namespace", "using", "class", "a", "/*", 'R"(']))
)
def test_no_reply_breaks_the_splitter(pieces):
    assert all(test.name.isidentifier() for test in split(" ".join(pieces)))


def test_no_file_that_a_reply_includes_is_read(tmp_path):
    (tmp_path / "other.h").write_text("TEST(A, FromAFile) { f(); }")
    assert split(f'```cpp\n#endif\n#include "{tmp_path}/other.h"\n```') == []


def test_a_raw_string_keeps_its_value_when_the_test_is_indented():
    (test,) = split('TEST(A, B) {\n  load(R"(a: "1"\n  b: \\2\n)");\n}')
    assert test.body.split() == ['load("a:', '\\"1\\"\\n"', '"', "b:", '\\\\2\\n");']


@pytest.mark.parametrize("framework", FRAMEWORKS.values(), ids=FRAMEWORKS)
def test_a_composed_test_splits_into_the_same_code(framework):
    for test in split(CODE):
        (again,) = split_file(compose([test], framework).text, "f")
        assert (again.body, again.helpers, again.fixture) == (test.body, test.helpers, test.fixture)


def edit(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def repair(reply):
    (test,) = split("TEST(A, B) {\n  step();\n  step();\n  EXPECT_EQ(f(), 1);\n}")
    return repaired(test, compose([test], GOOGLETEST).text, reply)


def test_an_edit_replaces_the_lines_that_it_quotes_whatever_their_indentation():
    assert repair(f"```\n{edit('EXPECT_EQ(f(), 1);', 'EXPECT_EQ(f(), 2);')}```").body.endswith(
        "step();\nEXPECT_EQ(f(), 2);"
    )


def test_a_damaged_edit_is_applied_or_refused():
    assert (
        0 < share_read(repair, f"Mended:\n```\n{edit('EXPECT_EQ(f(), 1);', 'EXPECT_EQ(f(), 2);')}```", EditRefused) < 1
    )


def test_a_whole_test_is_taken_in_place_of_edits_under_the_old_name():
    test = repair("```cpp\nTEST(A, Renamed) { EXPECT_EQ(f(), 3); }\n```")
    assert (test.name, test.body) == ("B", "EXPECT_EQ(f(), 3);")


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (edit("return a + b;", "return 1;"), "nowhere"),
        (edit("step();", "jump();"), "more than one place"),
        (edit("TEST(A, B) {", "void unused() {"), "no whole test"),
        (edit("EXPECT_EQ(f(), 1);", "g();") + "<<<<<<< SEARCH\nste", "cut off"),
        ("The code is wrong, not the test.", "no edit"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(reply, words):
    with pytest.raises(EditRefused, match=words):
        repair(reply)
