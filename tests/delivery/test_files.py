from pathlib import Path

import pytest

from loaded_projects import CMAKE, TWICE, TWICE_WITH_CMAKE, TWICE_WITH_MAKE, candidate

DOUBLES = candidate("src/twice.c", "EXPECT_EQ(twice(2), 4);", "twice.h")
WORKFLOW = ".github/workflows/ci.yml"


@pytest.mark.parametrize(
    ("more", "path"),
    [
        ({}, "tests/twice_test.cpp"),
        ({"test/other.cc": ""}, "test/twice_test.cc"),
        ({"tests/twice_test.c": "mine"}, "tests/twice_more_test.cpp"),
        ({"old/twice.c": ""}, "tests/src_twice_test.cpp"),
        ({"tests/twice.h": ""}, "tests/palm/twice_test.cpp"),
        ({"tests/Makefile": "ALL = $(wildcard *.cpp)\n"}, "tests/palm/twice_test.cpp"),
        ({"rules.mk": "ALL = $(shell find . -name '*.cpp')\n"}, "tests/twice_test.cc"),
        ({"tests": "#!/bin/sh\n"}, "palm_tests/twice_test.cpp"),
    ],
)
def test_a_test_file_is_placed_and_named_to_disturb_nothing(load, more, path):
    assert load(TWICE_WITH_MAKE | more).deliver(DOUBLES).files == {DOUBLES.id: path}


@pytest.mark.parametrize(("version", "path"), [("1", "tests/kept.cpp"), ("2", "tests/twice_test.cpp")])
def test_a_stored_file_of_version_1_is_added_to_and_a_newer_one_left_alone(load, version, path):
    stored = (Path(__file__).parents[1] / "stored" / "test-file-v1.txt").read_text()
    files = TWICE_WITH_MAKE | {"tests/kept.cpp": stored.replace("format 1", f"format {version}")}
    assert load(files).deliver(DOUBLES).files == {DOUBLES.id: path}


def test_no_tests_make_no_patch(load):
    delivery = load(TWICE_WITH_MAKE).deliver()
    assert (delivery.patch, delivery.run_command) == (b"", "")


def test_a_later_run_adds_to_an_edited_file_in_its_line_ends_and_the_projects_style(load):
    loaded = load(TWICE_WITH_MAKE | {".clang-format": "IndentWidth: 8\nColumnLimit: 32\n"})
    loaded.merge(loaded.deliver(DOUBLES))
    edited = (loaded.read("tests/twice_test.cpp") + "// my own note").replace("\n", "\r\n")
    rules = loaded.read("tests/palm/twice_test.mk").replace("-std=", "-DMINE -std=")
    loaded.repository.commit({"tests/twice_test.cpp": edited, "tests/palm/twice_test.mk": rules})

    assert loaded.reload().deliver(DOUBLES).patch == b""
    later = loaded.deliver(candidate("src/twice.c", "EXPECT_EQ(twice(0), 0);", "twice.h", "<climits>"))
    loaded.merge(later)

    text = loaded.read("tests/twice_test.cpp")
    assert later.titles == {"SampleTest.Works": "SampleTest.Works2"}
    assert text.replace("\r\n#include <climits>\r\n", "").startswith(edited)
    assert text.index("<climits>") > text.index("}")
    assert "\r\n        EXPECT_EQ(twice(0), 0);\r\n" in text
    assert "\n" not in text.replace("\r\n", "")
    assert loaded.read("tests/palm/twice_test.mk") == rules


def test_a_macro_goes_before_the_header_that_a_file_has_already(load):
    loaded = load(TWICE_WITH_MAKE)
    loaded.merge(loaded.deliver(DOUBLES))
    for body, *more in (("EXPECT_EQ(twice(0), 0);",), ("EXPECT_EQ(twice(1), 2);", "<climits>")):
        test = candidate("src/twice.c", body, "twice.h", *more)
        asking = test.includes[0].model_copy(update={"macros": ("TWICE_EXPERIMENTAL",)})
        loaded.merge(loaded.reload().deliver(test.model_copy(update={"includes": (asking, *test.includes[1:])})))

    text = loaded.read("tests/twice_test.cpp")
    assert text.count("#define TWICE_EXPERIMENTAL\n") == text.count("twice.h") == 1
    assert text.startswith("//")
    assert text.index("#define") < text.index("#include")


@pytest.mark.parametrize(
    "build",
    [
        {"CMakeLists.txt": f"{CMAKE.strip()}\r\nproject(p C)\r\nadd_library(p src/twice.c src/half.c)"},
        {"Makefile": "tool: src/twice.c src/half.c\n\t$(CC) -shared -fPIC -o $@ $^\n"},
        pytest.param(
            {"meson.build": "project('p', 'c')\nlibrary('p', 'src/twice.c', 'src/half.c')\n"}, marks=pytest.mark.slow
        ),
    ],
    ids=["cmake", "make", "meson"],
)
def test_two_pull_requests_merge_and_both_their_tests_run(load, build):
    loaded = load(TWICE | build | {"src/half.c": "int half(int value) { return value / 2; }\n"})
    halves = candidate("src/half.c", "EXPECT_EQ(half(4), 2);", helpers=['extern "C" int half(int);'])
    first, second = (
        loaded.deliver(candidate("src/twice.c", "EXPECT_EQ(twice(2), 4);", "src/twice.h")),
        loaded.deliver(halves),
    )
    loaded.repository.git("branch", "other")
    loaded.merge(first)
    loaded.repository.git("checkout", "-q", "other")
    loaded.merge(second)
    loaded.repository.git("merge", "-q", "--no-edit", "main")

    run = loaded.shell(first.run_command)
    assert run.returncode == 0, run.stdout
    assert "twice_test" in run.stdout
    assert "half_test" in run.stdout


@pytest.mark.parametrize(
    ("workflow", "runs", "advice"),
    [
        ("run: apt-get install libgtest-dev && ctest", True, "should run them too"),
        ("run: ctest", False, "It has to install GoogleTest"),
        ("run: apt-get install libgtest-dev # ctest", False, "It has to run `ctest`"),
    ],
)
def test_the_notes_say_what_ci_lacks(load, workflow, runs, advice):
    delivery = load(TWICE_WITH_CMAKE | {WORKFLOW: workflow}).deliver(DOUBLES)
    assert delivery.runs_in_ci is runs
    assert advice in delivery.notes[-1]


@pytest.mark.parametrize("files", [TWICE_WITH_CMAKE, TWICE_WITH_MAKE], ids=["cmake", "make"])
def test_the_usual_ignore_rules_hide_none_of_the_new_files(load, files):
    loaded = load(files)
    loaded.repository.commit({".gitignore": "Makefile\n*.cmake\n"})
    loaded.merge(loaded.reload().deliver(DOUBLES))
    assert loaded.repository.git("ls-files", "--cached", "--ignored", "--exclude-standard", "tests") == ""
