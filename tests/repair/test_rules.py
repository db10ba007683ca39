from palm.domain.api import Api, Callable, Header, Record, Type
from palm.domain.failure import CompileError, Failure
from palm.repair.names import without_clashes
from palm.repair.rules import Rules
from palm.repair.splitting import split_file
from palm.testcode.frameworks import GOOGLETEST

INT = Type(kind="integer", spelling="int", canonical="int")
API = Api(
    headers=(
        Header(path="include/geo/box.h", spelling="geo/box.h"),
        Header(path="include/geo/ruler.h", spelling="geo/ruler.h", needs_extern_c=True),
    ),
    records=(Record(name="geo::Box", header="include/geo/box.h", complete=True),),
    callables=(
        Callable(id="a", name="geo::area", kind="function", result=INT, header="include/geo/box.h"),
        Callable(id="m", name="measure", kind="function", result=INT, header="include/geo/ruler.h", c_linkage=True),
    ),
)
RULES = Rules(API, GOOGLETEST, ["include/geo/box.h"])


def written(code):
    return split_file(code, "f")[0]


def failing(message):
    return Failure(stage="compile", summary=message, errors=(CompileError(message=message),))


def test_a_test_gets_the_includes_and_names_that_it_uses():
    test = RULES.tidy(
        written("""
        #include "gtest/gtest.h"
        #include "../src/box.h"
        #include "box.cpp"
        TEST(A, B) { std::vector<Box> boxes; int area = measure(INT_MAX); EXPECT_THAT(area, testing::Eq(1)); }""")
    )
    assert [(include.spelling, include.extern_c) for include in test.includes] == [
        ("geo/box.h", False),
        ("geo/ruler.h", True),
        ("climits", False),
        ("vector", False),
        ("gmock/gmock.h", False),
    ]
    assert test.helpers == ("using geo::Box;",)
    assert RULES.tidy(test) == test


def test_a_name_that_is_in_reach_gets_no_using():
    assert RULES.tidy(written("TEST(A, B) { geo::Box box; box.area(); }")).helpers == ()
    assert len(RULES.tidy(written("using namespace geo;\nTEST(A, B) { Box box; }")).helpers) == 1


def test_diagnostics_with_a_known_cure_are_cured():
    test = RULES.tidy(written('#include "made_up.h"\nstruct Box {};\nTEST(A, B) { Box box; string s; Return(1); }'))
    assert "made_up.h" not in str(RULES.fix(test, failing("'made_up.h' file not found")).includes)
    assert "using std::string;" in RULES.fix(test, failing("unknown type name 'string'")).helpers
    assert "gmock" in str(RULES.fix(test, failing("use of undeclared identifier 'Return'")).includes)
    assert RULES.fix(test, failing("redefinition of 'Box'")).helpers == ("using geo::Box;",)
    assert RULES.fix(test, failing("no viable conversion")) == test


def test_a_c_function_that_was_declared_as_cxx_gets_c_linkage():
    test = written("int measure(int);\nTEST(A, B) { measure(1); }")
    failure = Failure(stage="link", summary="", undefined=("measure(int)",))
    assert RULES.fix(test, failure).helpers == ('extern "C" int measure(int);',)


def test_helpers_of_one_name_are_shared_if_equal_and_renamed_if_not():
    code = "int one() {{ return {}; }}\nint two() {{ return one() * 2; }}\nTEST(A, B) {{ two(); }}"
    first = without_clashes(written(code.format(1)), "AreaTest", [])
    same = without_clashes(written(code.format(1)), "AreaTest", [first])
    other = without_clashes(written(code.format(5)), "AreaTest", [first, same])
    assert [test.id for test in (first, same, other)] == ["AreaTest.B", "AreaTest.B2", "AreaTest.B3"]
    assert same.helpers == first.helpers
    assert other.helpers == ("int one2() { return 5; }", "int two2() { return one2() * 2; }")
    assert other.body == "two2();"


def test_a_fixture_never_shares_its_name_with_a_plain_suite():
    test = without_clashes(written("class AreaTest : public testing::Test {};\nTEST_F(AreaTest, B) {}"), "AreaTest", [])
    assert (test.suite, test.helpers) == ("AreaFixture", ("class AreaFixture : public testing::Test {};",))
