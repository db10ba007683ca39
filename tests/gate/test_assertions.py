import pytest

from gate_fixtures import candidate
from palm.domain.api import Api, Body
from palm.domain.function import Function, Subject
from palm.gate.assertions import CallLinks, checks_something


@pytest.mark.parametrize(
    "body",
    [
        "parse(1);",
        "parse(1); // EXPECT_EQ(parse(1), 1);",
        'puts("EXPECT_EQ(parse(1), 1)");',
        'parse(1); EXPECT_STREQ("a", "a"); CHECK(1 + 1 == 2); SUCCEED();',
        "auto box = parse(1); REQUIRE(box->size == box->size);",
    ],
)
def test_these_check_nothing(body):
    assert not checks_something(candidate("Any", body))


def test_an_assertion_in_a_helper_counts():
    assert checks_something(candidate("Any", "check(1);", helpers=["void check(int n) { EXPECT_EQ(parse(n), n); }"]))


@pytest.mark.parametrize(
    ("body", "linked"),
    [
        ("EXPECT_EQ(io::parse(1'000), 1);", True),
        ("auto tree = parse(';'); int size = count(tree); CHECK(size == 1);", True),
        ("int out = 0; parse(&out); ASSERT_EQ(out, 1);", True),
        ("int result = parse(1); result = 80; EXPECT_EQ(result, 80);", False),
        ("int result = 0; result = parse(1); EXPECT_EQ(result, 80);", True),
        ("int out = 0; ASSERT_EQ(out, 0); parse(&out);", False),
        ("try { parse(1); FAIL(); } catch (const Bad& error) { EXPECT_EQ(error.line, 1); }", True),
        ("try { other(); } catch (const Bad& error) { EXPECT_EQ(error.line, 1); } parse(1);", False),
        ("int result = io::parse(1); int other = io::version(); EXPECT_EQ(other, 1);", False),
    ],
)
def test_a_static_function_is_checked_through_what_its_callers_touch(body, linked):
    place = {"signature": "", "path": "a.c", "first_line": 1, "last_line": 1, "unit": "a.c", "cause": "edited"}
    functions = (Function(id="inner", name="inner", **place), Function(id="outer", name="io::parse", **place))
    subject = Subject(target="lib", functions=functions, api=Api(bodies=[Body(id="outer", callees=["inner"])]))
    assert CallLinks(subject).asserts_on_call(candidate("Any", body, "inner")) == linked
