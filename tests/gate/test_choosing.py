import pytest

from gate_fixtures import SOURCE, candidate, keep, make_gate, make_library
from palm.domain.coverage import Tally

OFFERED = [
    candidate("FarBelow", "EXPECT_EQ(clamp(-100), 0);"),
    candidate("OddlyJustBelow", "EXPECT_EQ(clamp(-1), 0);", oddness=2),
    candidate("JustBelow", "const int value = -1;\nEXPECT_EQ(clamp(value), 0);"),
    candidate("FarAbove", "EXPECT_EQ(clamp(100), 10);"),
    candidate("JustAbove", "EXPECT_EQ(clamp(11), 10);"),
    candidate("Zero", "EXPECT_EQ(clamp(0), 0);", engine="search"),
    candidate("Wrong", "const int value = 12;\nEXPECT_EQ(clamp(value),\n          12);\nEXPECT_EQ(clamp(1), 1);"),
    candidate("Copies", 'char* text = copy("a", 2);\nEXPECT_STREQ(text, "a");\nfree(text);', "copy"),
]


@pytest.fixture(scope="module")
def bench(make_bench):
    return make_bench(ignore_existing_tests=True)


@pytest.fixture(scope="module")
def gate(bench):
    return make_gate(bench)


@pytest.fixture(scope="module")
def selection(bench, gate):
    return keep(bench, gate, OFFERED)


def figures_of(selection, function):
    return next(figures for figures in selection.functions if figures.function == function)


def test_keeps_the_plainest_tests_that_add_something_with_changed_lines_first(selection):
    assert [test.candidate.name for test in selection.tests] == ["JustAbove", "Copies", "Zero", "JustBelow"]


def test_says_what_each_test_adds_to_those_before_it(selection):
    assert selection.tests[0].adds == "Covers lines 6-7, 9-10 of lib.c and 2 branches, and catches 2 seeded faults."
    assert selection.tests[2].adds == "Covers line 11 of lib.c and 1 branch."


def test_gives_figures_before_and_after_for_every_function(selection):
    clamp, untested = figures_of(selection, "clamp"), figures_of(selection, "halvings")
    assert clamp.lines == Tally(before=0, after=6, total=6)
    assert clamp.changed_lines == Tally(before=0, after=2, total=2)
    assert clamp.branches == Tally(before=0, after=4, total=4)
    assert clamp.faults == Tally(before=0, after=4, total=5)
    assert (untested.lines.after, untested.tests) == (0, ())
    assert {line.state for line in untested.line_states} == {"missed"}


def test_a_line_that_is_marked_as_excluded_does_not_count(selection):
    assert [line.line for line in figures_of(selection, "copy").line_states] == [19, 20, 21, 23, 24]


def test_survivors_say_whether_a_test_gets_to_them(selection):
    assert [(each.line, each.reached) for each in selection.survivors] == [(11, True), (15, False), (16, False)]


def test_the_order_of_the_candidates_does_not_matter(bench, gate, selection):
    assert keep(bench, gate, OFFERED[::-1]) == selection


def test_the_base_shows_which_tests_pin_new_behaviour(bench, gate, selection):
    before = SOURCE.replace("«limit|0»", "value").replace("char* copy(", "char* duplicate(")
    _, builder, subject, _ = make_library(bench, before, name="base")
    comparison = gate.on_base(builder, subject, OFFERED)

    assert comparison.differing == {"LibTest.FarAbove", "LibTest.JustAbove"}
    assert comparison.absent == {"LibTest.Copies"}
    assert "LibTest.Wrong" in comparison.passing
    (finding,) = comparison.findings
    assert (finding.kind, finding.function, finding.line) == ("behaviour_change", "clamp", 9)
    assert (finding.reproducer, finding.before, finding.after) == ("EXPECT_EQ(clamp(11), 10);", "11", "10")
    pinned = selection.pinning(comparison.differing).tests
    assert [test.candidate.name for test in pinned if test.pins_new_behaviour] == ["JustAbove"]

    (finding,) = gate.on_base(builder, subject, [OFFERED[6]]).findings
    assert finding.reproducer == "const int value = 12;\nEXPECT_EQ(clamp(value),\n          12);"
    assert (finding.before, finding.after) == ("12", "10")


@pytest.mark.slow
def test_of_two_tests_that_cannot_share_a_file_one_gives_way_to_the_next_best(bench, gate):
    clashing = [
        candidate(name, f"EXPECT_EQ(probe(), {result});", helpers=[f"static int probe() {{ return clamp({value}); }}"])
        for name, value, result in (("Above", 11, 10), ("Below", -1, 0))
    ]
    kept = keep(bench, gate, [*clashing, OFFERED[2]]).tests
    assert [test.candidate.name for test in kept] == ["Above", "JustBelow"]


def test_a_very_odd_test_is_kept_only_for_a_changed_line(bench, gate):
    above = candidate("OddlyAbove", "EXPECT_EQ(clamp(11), 10);", oddness=2)
    assert [test.candidate.name for test in keep(bench, gate, [above, OFFERED[1]]).tests] == ["OddlyAbove"]
