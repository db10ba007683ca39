import pytest

from loaded_projects import TWICE, TWICE_WITH_CMAKE, TWICE_WITH_MAKE, candidate
from palm.project import NO_TESTS, ExistingSuite

CHECK = {"tests/twice_check.c": '#include "twice.h"\nint main(void) { return twice(2) != 4; }\n'}
BROKEN = {"src/twice.c": b"int twice(int value) { return value; }\n"}
CMAKE_TESTS = """option(TWICE_TESTS "" OFF)
if(TWICE_TESTS)
  enable_testing()
  add_executable(twice_check EXCLUDE_FROM_ALL tests/twice_check.c)
  target_link_libraries(twice_check twice)
  add_test(NAME doubles.two COMMAND twice_check)
  add_test(NAME fails COMMAND false)
  add_test(NAME waits COMMAND sh -c "sleep $WAIT 0")
endif()
"""
WITH_CMAKE = TWICE | CHECK | {"CMakeLists.txt": TWICE_WITH_CMAKE["CMakeLists.txt"] + CMAKE_TESTS}
MAKE_TESTS = "check: tests/twice_check\n\ttests/twice_check\ntests/twice_check: tests/twice_check.o libtwice.a\n"
WITH_MAKE = TWICE | CHECK | {"Makefile": TWICE_WITH_MAKE["Makefile"] + MAKE_TESTS}
MESON_RULES = """project('p', 'c')
twice = library('twice', 'src/twice.c')
test('doubles', executable('twice_check', 'tests/twice_check.c', include_directories: 'src', link_with: twice))
"""


def build(loaded, replacements=None, flags=("--coverage",)):
    return ExistingSuite(loaded.bench, loaded.project).build(flags, replacements or {})


@pytest.fixture(scope="module")
def with_cmake(load):
    return load(WITH_CMAKE)


def test_tests_that_are_off_by_default_run_and_are_named(with_cmake):
    suite = build(with_cmake)
    run = suite.run({}, 60)
    assert (run.passed, run.failed) == ({"doubles.two", "waits"}, {"fails"})
    assert list(suite.build_folder.rglob("twice.c.gcda"))
    assert suite.run({}, 60, only=["fails"]).passed == set()
    assert suite.run({"WAIT": "600"}, 0.5).timed_out


def test_a_replaced_source_is_built_and_the_project_is_untouched(with_cmake):
    assert "doubles.two" in build(with_cmake, BROKEN).run({}, 60).failed
    assert with_cmake.unit("src/twice.c").source.read_text() == TWICE["src/twice.c"]


def test_tests_that_do_not_build_give_the_reason(with_cmake):
    reason = build(with_cmake, {"tests/twice_check.c": b"#error broken\n"})
    assert "does not build its own tests" in reason
    assert "tests/twice_check.c:1" in reason


@pytest.mark.parametrize(
    "files",
    [WITH_MAKE, pytest.param(TWICE | CHECK | {"meson.build": MESON_RULES}, marks=pytest.mark.slow)],
    ids=["make", "meson"],
)
def test_other_builds_run_their_tests_with_the_flags_and_notice_a_fault(load, files):
    loaded = load(files)
    suite = build(loaded)
    assert len(suite.run({}, 60).passed) == 1
    assert list(suite.build_folder.rglob("*twice*.gcda"))
    assert len(build(loaded, BROKEN).run({}, 60).failed) == 1


@pytest.mark.slow
def test_a_meson_test_that_is_meant_to_fail_passes_by_failing(load):
    rules = (
        MESON_RULES
        + "test('refuses', find_program('false'), should_fail: true, suite: 'errors')\n"
        + "test('broken', find_program('false'), suite: 'errors')\n"
    )
    run = build(load(TWICE | CHECK | {"meson.build": rules})).run({}, 60)
    assert (run.passed, run.failed) == ({"p / doubles", "p:errors / refuses"}, {"p:errors / broken"})


def test_no_tests_is_not_the_same_as_tests_that_cannot_be_found(load):
    assert build(load(TWICE_WITH_MAKE)) == NO_TESTS
    assert "--test-command" in build(load(TWICE_WITH_MAKE | CHECK))


def test_a_given_command_takes_the_place_of_the_usual_one(load):
    command = "cc -Isrc tests/twice_check.c libtwice.a -o trial && ./trial"
    assert build(load(WITH_MAKE, test_command=command)).run({}, 60).passed == {command}


@pytest.mark.slow
@pytest.mark.parametrize("files", [TWICE_WITH_CMAKE, TWICE_WITH_MAKE], ids=["cmake", "make"])
def test_tests_that_palm_delivered_are_part_of_the_suite(load, files):
    loaded = load(files)
    loaded.merge(loaded.deliver(candidate("src/twice.c", "EXPECT_EQ(twice(2), 4);", "twice.h")))
    assert len(build(loaded.reload()).run({}, 60).passed) == 1
    assert len(build(loaded, BROKEN).run({}, 60).failed) == 1
