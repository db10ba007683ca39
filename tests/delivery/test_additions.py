import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loaded_projects import candidate
from palm.delivery import cpp_text
from palm.delivery.additions import fit
from palm.testcode.frameworks import FRAMEWORKS, GOOGLETEST

FAKE = 'static struct {\n  int result;\n} read_fake;\n\nextern "C" int read_pin() { return read_fake.result; }'


def added(existing, *tests, framework=GOOGLETEST):
    return "\n".join(fit(existing, tests, framework).blocks)


def test_a_reformatted_helper_is_not_repeated():
    existing = "static int\none()\n{\n\treturn 1; // mine\n}\n"
    assert "static" not in added(existing, candidate("a", "use(one());", helpers=["static int one() { return 1; }"]))


def test_a_helper_that_a_person_changed_keeps_its_name_and_the_new_one_gets_another():
    helpers = ["static int one() { return 1; }", "static int two() { return 2 * one(); }"]
    existing = f"static int one() {{ return -1; }}\n{helpers[1]}\n"
    text = added(existing, candidate("a", 'use(two(), "two");', helpers=helpers))
    assert "static int two2() { return 2 * one2(); }" in text
    assert 'use(two2(), "two");' in text


def test_a_fake_is_never_renamed_or_defined_twice():
    text = added(FAKE.replace("int result;", "int result, calls;"), candidate("a", "read_fake = {};", helpers=[FAKE]))
    assert text == "TEST(SampleTest, Works) {\n  read_fake = {};\n}"


def test_a_test_that_is_already_there_is_left_out_even_under_another_name():
    assert added("TEST(Mine, Renamed)\n{\n    EXPECT_TRUE( f() );\n}\n", candidate("a", "EXPECT_TRUE(f());")) == ""


def test_a_test_gets_the_first_of_its_preferred_names_that_is_free():
    names = {"name": "FailsVariant7", "preferred_names": ("Fails", "FailsWhenEmpty")}
    text = added("", candidate("a", "f();", **names), candidate("a", "g();", **names))
    assert [test.title for test in cpp_text.tests_in(text)] == ["SampleTest.Fails", "SampleTest.FailsWhenEmpty"]


def test_a_fixture_does_not_join_a_suite_without_one():
    test = candidate("a", "f();", fixture=True, helpers=["struct SampleTest : testing::Test {};"])
    assert "TEST_F(SampleFixtureTest, Works)" in added("TEST(SampleTest, Old) { g(); }", test)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (FAKE, {"read_fake", "read_pin"}),
        ("namespace {\nclass A final : public B<int> { int inner(); };\n}  // namespace", {"A"}),
        ('template <class T>\nstd::vector<T> make(T x) { return {x, "}"}; }\nconst int kA[] = {1};', {"make", "kA"}),
        ("#define M(x) \\\n  int y;\nusing testing::Eq;\nusing Id = int;\nTEST(S, N) { int local; }", {"M", "Id"}),
    ],
)
def test_file_level_names_are_found(text, names):
    assert cpp_text.declared_names(text) == names


TESTS = st.tuples(st.sampled_from(["One", "One2", "Two"]), st.integers(0, 5), st.integers(0, 2))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(TESTS, unique_by=lambda test: test[0]), max_size=5), st.sampled_from(sorted(FRAMEWORKS)))
def test_no_series_of_runs_repeats_a_name_or_changes_what_a_test_means(runs, framework):
    text, wanted = "", set()
    for run in runs:
        tests = [
            candidate("a", f"check(make(), {value});", name=name, helpers=[f"static int make() {{ return {made}; }}"])
            for name, value, made in run
        ]
        text += added(text, *tests, framework=FRAMEWORKS[framework]) + "\n"
        wanted |= {(value, made) for _, value, made in run}
    titles = [test.title for test in cpp_text.tests_in(text)]
    helpers = {line.split()[2]: int(line.split()[5][:-1]) for line in text.splitlines() if line.startswith("static")}
    calls = [
        test.body.strip().removeprefix("check(").removesuffix(");").split(", ") for test in cpp_text.tests_in(text)
    ]
    assert len(titles) == len(set(titles))
    assert len(helpers) == text.count("static")
    assert {(int(value), helpers[helper]) for helper, value in calls} == wanted
