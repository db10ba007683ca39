"""Everything that differs between the test frameworks when running a test. All of them report as JUnit XML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from palm.domain.project import FrameworkName


@dataclass(frozen=True)
class Runner:
    entry: str
    """C++ that defines `palmRunTests`, which the fork server calls."""
    entry_is_light: bool
    """A light entry ends each test file. Any other is compiled once, on its own."""
    select: str
    separator: str
    repeat: str
    shuffle: tuple[str, ...]
    report: tuple[str, ...]
    comparisons: tuple[re.Pattern[str], ...]
    """Find `actual` and `expected`, and perhaps `expression`, in the text of a failure."""

    def arguments(self, titles: Sequence[str], report: Path | None, repeats: int, seed: int | None) -> list[str]:
        return [
            self.repeat.format(repeats),
            self.select.format(self.separator.join(titles)),
            *(argument.format(seed) for argument in self.shuffle if seed is not None),
            *(argument.format(report) for argument in self.report if report),
        ]


def _repeating_entry(preamble: str, set_up: str) -> str:
    """Catch2 and doctest cannot repeat, so their first argument is a count that the entry takes for itself."""
    return f"""{preamble}
#include <cstdlib>

int palmRunTests(int argc, char** argv) {{
  int repeats = std::atoi(argv[1]);
  argv[1] = argv[0];
  {set_up}
  int status = 0;
  while (status == 0 && repeats-- > 0) status = session.run();
  return status == 0 ? 0 : 1;
}}
"""


def _catch2(preamble: str) -> Runner:
    set_up = "Catch::Session session;\n  if (session.applyCommandLine(argc - 1, argv + 1) != 0) return 1;"
    return Runner(
        entry=_repeating_entry(preamble, set_up),
        entry_is_light=False,
        select="{}",
        separator=",",
        repeat="{}",
        shuffle=("--order", "rand", "--rng-seed", "{}"),
        report=("--reporter", "junit", "--out", "{}"),
        comparisons=(re.compile(r"with expansion:\s+(?P<actual>.*?)\s+==\s+(?P<expected>.*?)(?:\nat |\Z)", re.S),),
    )


_GOOGLETEST = Runner(
    entry="int palmRunTests(int argc, char** argv) { testing::InitGoogleTest(&argc, argv); return RUN_ALL_TESTS(); }\n",
    entry_is_light=True,
    select="--gtest_filter={}",
    separator=":",
    repeat="--gtest_repeat={}",
    shuffle=("--gtest_shuffle", "--gtest_random_seed={}"),
    report=("--gtest_output=xml:{}",),
    comparisons=(
        # A value that reads like its source text gets no "Which is" line.
        re.compile(
            r"these values:\n  (?P<expression>(?:.*\n    Which is: )?)(?P<actual>.*)"
            r"\n  (?:.*\n    Which is: )?(?P<expected>.*)"
        ),
        re.compile(r"Value of: (?P<expression>.*)\n  Actual: (?P<actual>.*)\nExpected: (?P<expected>.*)"),
        re.compile(
            r"Value of: (?P<expression>.*)\nExpected: (?:is equal to )?(?P<expected>.*)"
            r"\n  Actual: (?P<actual>.*)"
        ),
        re.compile(r"\n(?P<expression>.*) evaluates to (?P<actual>.*),\n.* evaluates to (?P<expected>.*), and\n"),
    ),
)

_DOCTEST = Runner(
    entry=_repeating_entry(
        "#define DOCTEST_CONFIG_IMPLEMENT\n#include <doctest/doctest.h>",
        "doctest::Context session(argc - 1, argv + 1);",
    ),
    entry_is_light=False,
    select="--test-case={}",
    separator=",",
    repeat="{}",
    shuffle=("--order-by=rand", "--rand-seed={}"),
    report=("--reporters=junit", "--out={}"),
    comparisons=(re.compile(r"values: \w+\( (?P<actual>.*?) == (?P<expected>.*) \)", re.S),),
)

RUNNERS: dict[FrameworkName, Runner] = {
    "googletest": _GOOGLETEST,
    "catch2-v2": _catch2("#define CATCH_CONFIG_RUNNER\n#include <catch2/catch.hpp>"),
    "catch2-v3": _catch2("#include <catch2/catch_session.hpp>"),
    "doctest": _DOCTEST,
}
