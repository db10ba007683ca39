"""One crowd of good and bad candidates goes through the gate together."""

import pytest

from gate_fixtures import candidate, make_gate
from palm.domain.failure import Place

SLOT = ["static int five = 5;\nstatic int* slot = &five;"]
GOOD = [
    candidate("ReadsSlot", "EXPECT_EQ(clamp(*slot), 5);", helpers=SLOT),
    candidate("Low", "EXPECT_EQ(clamp(-1), 0);"),
    candidate("High", "const int result = clamp(11);\nEXPECT_EQ(result, 10);", comment="Just\nabove."),
    candidate("Inside", "EXPECT_EQ(clamp(5), 5);"),
    candidate("Halves", "EXPECT_EQ(halvings(4), 3);", "halvings"),
    candidate("Copies", 'char* text = copy("a", 2);\nEXPECT_STREQ(text, "a");\nfree(text);', "copy"),
    candidate("Talks", 'puts("finished 0 0 0 0   ");\nEXPECT_EQ(getchar(), EOF);\nEXPECT_EQ(clamp(3), 3);'),
    candidate("ThroughHelper", "EXPECT_EQ(probe(), 7);", helpers=["static int probe() { return clamp(7); }"]),
    candidate("UsesItsBaseClass", 'RecordProperty("size", 4);\nEXPECT_EQ(clamp(4), 4);\nEXPECT_FALSE(HasFailure());'),
    candidate(
        "IsAFriend",
        "EXPECT_EQ(clamp(Safe().secret), 6);",
        helpers=["class Safe {\n  FRIEND_TEST(LibTest, IsAFriend);\n  int secret = 6;\n};"],
    ),
    candidate("ClashingHelper", "EXPECT_EQ(probe(), 8);", helpers=["static int probe() { return clamp(8); }"]),
]
BAD = {
    "compile": [
        candidate("Misspelt", "int value = 1;\nEXPECT_EQ(clmap(value), 1);", comment="A comment."),
        candidate("MissingHeader", "EXPECT_EQ(clamp(1), 1);", includes=["absent.h"]),
        candidate("BrokenHelper", "EXPECT_EQ(clamp(1), 1);", helpers=["// first\nint broken() { return nothing; }"]),
        candidate("Unclosed", "if (clamp(1)) {\nEXPECT_EQ(clamp(1), 1);"),
        candidate("BadTemplate", "struct Odd {};\nEXPECT_EQ(clamp(1), Odd{});"),
    ],
    "link": [candidate("Unlinked", "EXPECT_EQ(clamp(declared_only()), 1);")],
    "assertion": [
        candidate("Wrong", "int value = 20;\nEXPECT_EQ(clamp(value), 20);"),
        candidate("Throws", "EXPECT_EQ(clamp(1), 1);\nthrow 1;"),
    ],
    "sanitizer": [
        candidate("Leaks", 'EXPECT_STREQ(copy("a", 2), "a");', "copy"),
        candidate("Overflows", 'char* text = copy("abc", 3);\nEXPECT_EQ(text[0], 97);\nfree(text);', "copy"),
        candidate("Undefined", "volatile int big = 2147483647;\nbig = big + clamp(1);\nEXPECT_EQ(clamp(1), 1);"),
    ],
    "crash": [
        candidate("CrashesBeforeMain", "EXPECT_EQ(clamp(1), 1);", helpers=["int early = (abort(), 1);"]),
        candidate("Crashes", "EXPECT_EQ(copy((const char*)16, 1), nullptr);", "copy"),
    ],
    "timeout": [
        candidate("Spins", "for (volatile int stay = 1; stay;) {}\nEXPECT_EQ(clamp(1), 1);"),
        candidate("Waits", "nap();\nEXPECT_EQ(clamp(1), 1);"),
    ],
    "not_run": [
        candidate("Exits", "EXPECT_EQ(clamp(1), 2);\nexit(0);"),
        candidate("Skips", "EXPECT_EQ(clamp(1), 1);\nGTEST_SKIP();"),
        candidate("DISABLED_Off", "EXPECT_EQ(clamp(1), 1);"),
    ],
    "not_executed": [candidate("Elsewhere", "EXPECT_EQ(halvings(1), 1);")],
    "no_assertion": [
        candidate("Bare", "clamp(1);"),
        candidate("Tautology", "int result = clamp(1);\nEXPECT_EQ(result, result);\nEXPECT_TRUE(true);"),
        candidate("Unrelated", "clamp(1);\nEXPECT_EQ(limit, 10);"),
    ],
    "unstable": [
        candidate("FirstCallOnly", "EXPECT_EQ(ticket(), 1);", "ticket"),
        candidate("MakesAnotherCrash", "slot = nullptr;\nEXPECT_EQ(clamp(2), 2);", helpers=SLOT),
        candidate("Poisons", "limit = 2;\nEXPECT_EQ(clamp(4), 2);"),
    ],
}
EVERY = [each for group in BAD.values() for each in group]
CROWD = [*EVERY[::2], *GOOD, *EVERY[1::2]]


@pytest.fixture(scope="module")
def gate(make_bench):
    return make_gate(make_bench(ignore_existing_tests=True))


@pytest.fixture(scope="module")
def verdicts(gate):
    return {verdict.candidate.name: verdict for verdict in gate.judge(CROWD)}


def test_no_bad_candidate_costs_a_good_one(verdicts):
    assert {each.name: verdicts[each.name].failure for each in GOOD} == dict.fromkeys(each.name for each in GOOD)


@pytest.mark.parametrize(("stage", "name"), [(stage, each.name) for stage, group in BAD.items() for each in group])
def test_each_bad_candidate_fails_at_its_own_stage(verdicts, stage, name):
    assert verdicts[name].failure.stage == stage


def test_compile_errors_point_into_the_candidates_own_text(verdicts):
    assert verdicts["Misspelt"].failure.errors[0].place == Place(line=2, text="EXPECT_EQ(clmap(value), 1);")
    assert verdicts["BrokenHelper"].failure.errors[0].place.helper == 0
    assert verdicts["BrokenHelper"].failure.errors[0].place.line == 2
    assert verdicts["BadTemplate"].failure.errors[0].place.line == 2
    assert "absent.h" in verdicts["MissingHeader"].failure.summary


def test_a_link_failure_names_the_symbol(verdicts):
    assert verdicts["Unlinked"].failure.undefined == ("declared_only",)


def test_a_failed_assertion_gives_its_line_and_both_values(verdicts):
    (assertion,) = verdicts["Wrong"].failure.assertions
    assert (assertion.place.line, assertion.expression) == (2, "clamp(value)")
    assert (assertion.actual, assertion.expected) == ("10", "20")


def test_a_sanitizer_report_gives_the_kind_and_the_projects_line(verdicts):
    overflow = verdicts["Overflows"].failure.sanitizer
    assert (overflow.kind, overflow.place.line) == ("heap-buffer-overflow", 1)
    assert [(frame.function, frame.path, frame.line) for frame in overflow.frames] == [("copy", "lib.c", 23)]
    assert verdicts["Leaks"].failure.sanitizer.kind == "memory-leak"
    assert verdicts["Undefined"].failure.sanitizer.kind == "signed integer overflow"
    assert verdicts["Crashes"].failure.summary == "SEGV in copy"


def test_coverage_and_caught_faults_are_each_tests_own(verdicts):
    assert verdicts["Low"].coverage.lines == {("lib.c", 6), ("lib.c", 7), ("lib.c", 8)}
    assert verdicts["Low"].coverage.branches == {("lib.c", 7, 0)}
    assert [verdicts[name].caught for name in ("Low", "High")] == [{1, 2}, {3, 4}]


def test_a_fault_that_hangs_counts_as_caught(verdicts):
    assert verdicts["Halves"].caught == {6, 7}


def test_an_edited_candidate_is_judged_anew_and_a_false_hint_is_no_result(gate, verdicts):
    repaired = candidate("Wrong", "EXPECT_EQ(clamp(20), 10);", catches=[1, 3])
    again, verdict = gate.judge([verdicts["Wrong"].candidate, repaired])
    assert again == verdicts["Wrong"]
    assert (verdict.failure, verdict.caught) == (None, {4})
