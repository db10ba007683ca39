"""Tests that palm wrote earlier, and that a change breaks."""

import subprocess
from pathlib import Path

import pytest

from loaded_projects import TWICE_WITH_MAKE, candidate
from palm.delivery.refresh import find_broken_tests, refresh_patch
from palm.delivery.refresh.restating import restated
from palm.domain.api import Constant
from palm.domain.delivery import BrokenTest
from palm.domain.errors import InputError

LEVELS = [(Constant(name="LEVEL_LOW", value=0), Constant(name="LEVEL_OK", value=1))]
COLOURS = [(Constant(name="Colour::kRed", value=0), Constant(name="Colour::kDeepBlue", value=258))]


@pytest.mark.parametrize(
    ("before", "actual", "after"),
    [
        ("Returns4When4 EXPECT_EQ(f(4), 4u);", "6", "Returns6When4 EXPECT_EQ(f(4), 6u);"),
        ("ReturnsZero EXPECT_EQ(f(), 0);", "-1", "ReturnsMinus1 EXPECT_EQ(f(), -1);"),
        ("ReturnsLowIfCold EXPECT_EQ(f(), LEVEL_LOW);", "1", "ReturnsOkIfCold EXPECT_EQ(f(), LEVEL_OK);"),
        (
            "IsRed EXPECT_EQ(f(), Colour::kRed);",
            "2-byte object <02-01>",
            "IsDeepBlue EXPECT_EQ(f(), Colour::kDeepBlue);",
        ),
        ('Prints EXPECT_STREQ(f("a, b"), "x");', r'"y\"\n"', r'Prints EXPECT_STREQ(f("a, b"), "y\"\n");'),
        ("Halves EXPECT_NEAR(f(), 0.5f, 1e-6);", "2", "Halves EXPECT_NEAR(f(), 2.0f, 1e-6);"),
        ("Masks EXPECT_EQ(f(), 0x10);", "'\\xFF' (255)", "Masks EXPECT_EQ(f(), 0xff);"),
        ("ReturnsTrue EXPECT_TRUE(f());", "false", "ReturnsFalse EXPECT_FALSE(f());"),
        ("Doubles CHECK(f(1) == 2);", "300 (0x12c)", "Doubles CHECK(f(1) == 300);"),
        ("Guards ASSERT_EQ(size(), 2);", "1", None),
        ("Compares EXPECT_EQ(f(), g());", "1", None),
        ("Echoes EXPECT_EQ(f(input), input);", "1", None),
        ('Prints EXPECT_STREQ(f(), "x");', "NULL", None),
    ],
)
def test_an_assertion_and_the_name_take_the_new_value_in_the_old_form(before, actual, after):
    def whole(case):
        name, _, assertion = case.partition(" ")
        return f"TEST(FTest, {name}) {{\n  EXPECT_EQ(other(), 4);\n  {assertion}\n}}"

    assert restated(whole(before), {2: actual}, LEVELS + COLOURS) == (after and whole(after))


def test_a_name_that_the_file_has_already_is_not_taken():
    test = "TEST(F, Returns1) { EXPECT_EQ(f(), 1); }"
    assert restated(test, {0: "2"}, [], "TEST(F, Returns2) {}") == test.replace(", 1)", ", 2)")


def broken(before, after):
    return BrokenTest(name="A.B", file="a_test.cpp", line=1, problem="", before=before, after=after)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_patch_keeps_line_ends_and_edits_elsewhere_and_refuses_an_edited_test(make_repository, ending):
    one, two = "TEST(A, B) {\n  one();\n}", "TEST(A, C) {\n  two();\n}"
    repository = make_repository({"a_test.cpp": f"// mine\n\n{one}\n\n{two}\n".replace("\n", ending)})
    patch = refresh_patch([broken(one, ""), broken(two, two.replace("two", "three"))], repository.path)
    subprocess.run(["git", "apply"], cwd=repository.path, input=patch, check=True)

    expected = "// mine\n\nTEST(A, C) {\n  three();\n}\n".replace("\n", ending)
    assert (repository.path / "a_test.cpp").read_bytes().decode() == expected
    with pytest.raises(InputError, match="no longer the test that palm ran"):
        refresh_patch([broken(two, "")], repository.path)


@pytest.mark.slow
def test_a_new_result_is_restated_a_test_of_a_gone_function_removed_and_a_crash_left_alone(load):
    header = TWICE_WITH_MAKE["src/twice.h"]
    loaded = load(TWICE_WITH_MAKE | {"src/twice.h": header + "static inline int gone(void) { return 1; }\n"})
    bodies = {
        "CallsGone": "EXPECT_EQ(gone(), 1);",
        "Returns4": "EXPECT_EQ(twice(2), 4);  // mine\nEXPECT_EQ(twice(3), 6);",
        "KeepsZero": "EXPECT_EQ(twice(0), 0);",
        "Crashes": "EXPECT_EQ(twice(-1), -2);",
    }
    loaded.merge(loaded.deliver(*(candidate("src/twice.c", bodies[name], "twice.h", name=name) for name in bodies)))
    tripled = "int twice(int value) { if (value < 0) __builtin_trap(); return 3 * value; }\n"
    loaded.repository.commit({"src/twice.h": header, "src/twice.c": tripled})
    loaded.reload()

    found = {test.name: test for test in find_broken_tests(loaded.bench, loaded.change, loaded.project, [])}

    assert {name: test.problem for name, test in found.items()} == {
        "SampleTest.CallsGone": "it no longer builds",
        "SampleTest.Returns4": "it gets another result",
        "SampleTest.Crashes": "it crashes or hangs",
    }
    assert found["SampleTest.Returns4"].after == (
        "TEST(SampleTest, Returns6) {\n  EXPECT_EQ(twice(2), 6);  // mine\n  EXPECT_EQ(twice(3), 9);\n}"
    )
    assert (found["SampleTest.CallsGone"].after, found["SampleTest.Crashes"].is_refreshed) == ("", False)


@pytest.mark.slow
def test_doctests_failures_are_read_too(load):
    if not Path("/usr/include/doctest/doctest.h").exists():
        pytest.skip("doctest is not installed")
    loaded = load(TWICE_WITH_MAKE | {"tests/old.cpp": "#include <doctest/doctest.h>\n"})
    body = 'CHECK(twice(2) == 4);\nCHECK_FALSE(twice(1) > 2);\nCHECK(std::to_string(twice(5)) == "10");'
    loaded.merge(loaded.deliver(candidate("src/twice.c", body, "twice.h", "<string>", name="Returns4")))
    loaded.repository.commit({"src/twice.c": "int twice(int value) { return 3 * value; }\n"})
    loaded.reload()

    (test,) = find_broken_tests(loaded.bench, loaded.change, loaded.project, [])

    assert test.after == test.before.replace("4", "6").replace("CHECK_FALSE", "CHECK").replace("10", "15")
