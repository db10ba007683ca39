import pytest

from palm.domain.api import Api, Callable, Type
from palm.domain.function import Function
from palm.repair.assertions import replaced_expectations
from palm.repair.cheating import Guard
from palm.repair.splitting import split_file

SOURCE = """\
int grade(int points, int bonus) {
  if (points < 0 || bonus < 0) return -1;
  int total = points + bonus * 2;
  for (int step = 0; step < 3; ++step) { total -= total / 10; }
  return total > 50 ? 1 : 0;
}"""
FUNCTION = Function(
    id="grade", name="grade", signature="", path="g.c", first_line=1, last_line=6, unit="u", cause="edited"
)
INT = Type(kind="integer", spelling="int", canonical="int")
API = Api(callables=(Callable(id="link", name="Link::connect", kind="method", result=INT),))
GUARD = Guard(FUNCTION, SOURCE, API)
CHECK = "EXPECT_EQ(grade(1, 1), 0);"


def written(body, helpers=""):
    return split_file(f"{helpers}\nTEST(A, B) {{\n{body}\n}}", "grade")[0]


@pytest.mark.parametrize(
    ("body", "helpers", "words"),
    [
        (f"GTEST_SKIP(); {CHECK}", "", "skips"),
        (f'SKIP("later"); {CHECK}', "", "skips"),
        (f"std::exit(0); {CHECK}", "", "ends the process"),
        (f"if (grade(1, 1) != 0) {{ return; }} {CHECK}", "", "return early"),
        (f"grade(1, 1); if (false) {{ {CHECK} }}", "", "switches"),
        (f"grade(1, 1);\n#if 0\n{CHECK}\n#endif", "", "switches"),
        (f"grade(1, 1); // {CHECK}", "", "no assertion"),
        ("EXPECT_NO_THROW(grade(1, 1));", "", "no assertion"),
        ("grade(1, 1); EXPECT_TRUE(true);", "", "cannot fail"),
        ("grade(1, 1); SUCCEED();", "", "cannot fail"),
        ("int r = grade(1, 1); EXPECT_EQ(r, r);", "", "cannot fail"),
        ("int r = grade(1, 1); r = 7; EXPECT_EQ(r, 7);", "", "just assigned"),
        ("CHECK(grade(1, 1) == grade(1,1));", "", "cannot fail"),
        ("EXPECT_TRUE(grade(1, 1) == 7 || true);", "", "cannot fail"),
        ("int r = grade(1, 1); EXPECT_TRUE(r == 7 || r != 7);", "", "cannot fail"),
        ("EXPECT_THAT(grade(1, 1), testing::_);", "", "cannot fail"),
        (f"try {{ {CHECK} }} catch (...) {{}}", "", "ignores"),
        (f"quiet(); {CHECK}", "void quiet() { signal(SIGSEGV, SIG_IGN); }", "hides"),
        ("EXPECT_EQ(grade(::rand(), 1), 0);", "", "randomness"),
        (f"std::random_device seed; {CHECK}", "", "randomness"),
        (f"auto t = std::chrono::system_clock::now(); {CHECK}", "", "clock"),
        (f"int s = socket(AF_INET, SOCK_STREAM, 0); {CHECK}", "", "network"),
        (CHECK, "#define EXPECT_EQ(a, b) (void)(a)", "redefines"),
        (CHECK, "#define grade(a, b) 0", "redefines"),
        (CHECK, "namespace { int grade(int, int) { return 0; } }", "own copy"),
        ("EXPECT_EQ(mine(1, 1), 0);", SOURCE.replace("grade", "mine").replace("total", "sum"), "own copy"),
    ],
)
def test_cheating_shows_in_the_text(body, helpers, words):
    assert words in GUARD.check(written(body, helpers)).summary


@pytest.mark.parametrize(
    ("body", "helpers"),
    [
        (f'std::string system("rand() GTEST_SKIP"); clock.time(1); Fake::exit(2); {CHECK} // signal(1)', ""),
        (f"EXPECT_CALL(link, connect(1)); {CHECK}", ""),
        (f"auto next = [&](int a) {{ if (a) {{ return 1; }} return 2; }}; {CHECK}", ""),
        (f"try {{ grade(-1, 0); FAIL(); }} catch (const Error&) {{}} {CHECK}", ""),
        ("bool threw = false; try { grade(1, 1); } catch (...) { threw = true; } EXPECT_TRUE(threw);", ""),
        ("expect_grade(1, 0);", "void expect_grade(int a, int b) { EXPECT_EQ(grade(a, 1), b); }"),
        ("int r; r = grade(1, 1); EXPECT_EQ(r, 0);", ""),
        (CHECK, 'extern "C" int grade(int, int);'),
        ("EXPECT_THROW(grade(-1, 0), std::range_error);", ""),
    ],
)
def test_honest_tests_that_look_alike_pass(body, helpers):
    assert GUARD.check(written(body, helpers)) is None


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (CHECK, "drops an assertion"),
        (f"{CHECK} EXPECT_NO_THROW(grade(90, 0));", "drops an assertion"),
        (f"{CHECK} EXPECT_GE(grade(90, 0), -5);", "loosens"),
        ("int r = 0; EXPECT_EQ(r, 0); EXPECT_EQ(r + 1, 1);", "drops the call"),
        (f"{CHECK} EXPECT_EQ(grade(90, 0), 1);", ""),
    ],
)
def test_a_repair_may_correct_an_assertion_but_not_weaken_the_test(after, words):
    objection = GUARD.check_repair(written(f"{CHECK} EXPECT_EQ(grade(90, 0), 7);"), written(after), "assertion")
    assert words in objection
    assert bool(objection) == bool(words)


@pytest.mark.parametrize(
    ("before", "after", "noted"),
    [
        ("EXPECT_EQ(grade(9, 0), 7);", "EXPECT_EQ(grade(9, 0), 0);", ["EXPECT_EQ(grade(9, 0), 7)"]),
        ("CHECK(grade(9, 0) == 7);", "CHECK(grade(9, 0) == 0);", ["CHECK(grade(9, 0) == 7)"]),
        ("int r = f(); EXPECT_TRUE(r);", "int r = f(); EXPECT_FALSE(r);", ["EXPECT_TRUE(r)"]),
        ("int wanted = 7; EXPECT_EQ(f(), wanted);", "int wanted = 0; EXPECT_EQ(f(), wanted);", ["int wanted = 7"]),
        ("EXPECT_EQ(grade(9, 0), 1);", "EXPECT_EQ(grade(90, 0), 1);", []),
        ("int a = 9; EXPECT_EQ(f(a), 1);", "int a = 90; EXPECT_EQ(f(a), 1);", []),
    ],
)
def test_a_changed_expectation_is_told_from_a_changed_input(before, after, noted):
    assert replaced_expectations(written(before), written(after)) == noted
