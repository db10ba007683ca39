"""Everything that differs between the test frameworks when writing a test."""

import re
from dataclasses import dataclass

from palm.domain.project import FrameworkName


@dataclass(frozen=True)
class Framework:
    """Each assertion is a format string. `require_*` ones end the test when they fail."""

    name: FrameworkName
    header: str
    test: str
    fixture_test: str
    equal: str
    equal_text: str
    near: str
    unequal: str
    less: str
    true: str
    false: str
    throws: str
    does_not_throw: str
    require_true: str
    require_false: str
    require_equal: str
    require_at_most: str
    require_above: str
    require_not_null: str
    fail: str
    mock_header: str = ""

    def title(self, suite: str, name: str) -> str:
        """The name under which the framework selects and reports a test."""
        if self.name == "googletest":
            return f"{suite}.{name}"
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Za-z])(?=[0-9])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
        return f"{suite.removesuffix('Test')} {words.lower()}"

    def opening(self, suite: str, name: str, *, fixture: bool = False) -> str:
        form = self.fixture_test if fixture else self.test
        return form.format(suite=suite, name=name, title=self.title(suite, name))


GOOGLETEST = Framework(
    name="googletest",
    header="gtest/gtest.h",
    mock_header="gmock/gmock.h",
    test="TEST({suite}, {name})",
    fixture_test="TEST_F({suite}, {name})",
    equal="EXPECT_EQ({actual}, {expected});",
    equal_text="EXPECT_STREQ({actual}, {expected});",
    near="EXPECT_NEAR({actual}, {expected}, {tolerance});",
    unequal="EXPECT_NE({actual}, {expected});",
    less="EXPECT_LT({actual}, {expected});",
    true="EXPECT_TRUE({actual});",
    false="EXPECT_FALSE({actual});",
    throws="EXPECT_THROW({actual}, {expected});",
    does_not_throw="EXPECT_NO_THROW({actual});",
    require_true="ASSERT_TRUE({actual});",
    require_false="ASSERT_FALSE({actual});",
    require_equal="ASSERT_EQ({actual}, {expected});",
    require_at_most="ASSERT_LE({actual}, {expected});",
    require_above="ASSERT_GT({actual}, {expected});",
    require_not_null="ASSERT_NE({actual}, nullptr);",
    fail="FAIL() << {reason};",
)


def _check_style(name: FrameworkName, header: str, fixture_macro: str) -> Framework:
    return Framework(
        name=name,
        header=header,
        test='TEST_CASE("{title}")',
        fixture_test=fixture_macro + '({suite}, "{title}")',
        equal="CHECK({actual} == {expected});",
        equal_text="CHECK(std::string({actual}) == {expected});",
        near="CHECK(std::abs({actual} - {expected}) <= {tolerance});",
        unequal="CHECK({actual} != {expected});",
        less="CHECK({actual} < {expected});",
        true="CHECK({actual});",
        false="CHECK_FALSE({actual});",
        throws="CHECK_THROWS_AS({actual}, {expected});",
        does_not_throw="CHECK_NOTHROW({actual});",
        require_true="REQUIRE({actual});",
        require_false="REQUIRE_FALSE({actual});",
        require_equal="REQUIRE({actual} == {expected});",
        require_at_most="REQUIRE({actual} <= {expected});",
        require_above="REQUIRE({actual} > {expected});",
        require_not_null="REQUIRE({actual} != nullptr);",
        fail="FAIL({reason});",
    )


FRAMEWORKS: dict[FrameworkName, Framework] = {
    "googletest": GOOGLETEST,
    "catch2-v2": _check_style("catch2-v2", "catch2/catch.hpp", "TEST_CASE_METHOD"),
    "catch2-v3": _check_style("catch2-v3", "catch2/catch_test_macros.hpp", "TEST_CASE_METHOD"),
    "doctest": _check_style("doctest", "doctest/doctest.h", "TEST_CASE_FIXTURE"),
}
