"""The patch on the merge with a base branch that has moved on."""

import pytest

from loaded_projects import TWICE_WITH_CMAKE, TWICE_WITH_MAKE, Loaded, candidate
from palm.change import copy_head
from palm.change.merging import merge_target_into
from palm.delivery import try_on_merge

DOUBLES = candidate("src/twice.c", "EXPECT_EQ(twice(2), 4);", "twice.h")


@pytest.fixture
def diverged(make_repository, make_bench):
    def diverge(files, on_main, on_branch):
        repository = make_repository(files, on_main)
        repository.git("checkout", "-q", "-b", "feature", "HEAD~1")
        repository.commit(on_branch)
        return Loaded(repository, make_bench())

    return diverge


def test_the_copy_becomes_what_git_would_merge(diverged):
    lines = "1\r\n2\r\n3\r\n4\r\n5\r\n"
    loaded = diverged(
        TWICE_WITH_MAKE | {"both": lines, "gone": "x", "ours": "x"},
        {"both": lines.replace("1", "one"), "gone": None, "new/run": "#!/bin/sh\n", "same": "y"},
        {"both": lines.replace("5", "five"), "ours": None, "same": "y"},
    )
    copy = copy_head(loaded.bench, loaded.change, name="merged")

    merge = merge_target_into(loaded.bench, loaded.change, copy)

    def state(root, names):
        return {name: ((root / name).read_bytes(), (root / name).stat().st_mode & 0o100) for name in names}

    loaded.repository.git("merge", "-q", "--no-edit", "main")
    copied = [str(path.relative_to(copy)) for path in copy.rglob("*") if path.is_file()]
    assert state(copy, copied) == state(loaded.repository.path, loaded.repository.git("ls-files").split())
    assert (merge.changed, merge.conflicts) == (("both", "gone", "new/run"), ())


@pytest.mark.parametrize(
    ("on_branch", "problem"),
    [({}, "The patch conflicts with"), ({"note": "ours"}, "the change conflicts in note")],
)
def test_a_conflict_is_put_down_to_the_patch_or_to_the_change(diverged, on_branch, problem):
    on_main = {"CMakeLists.txt": TWICE_WITH_CMAKE["CMakeLists.txt"] + "install(TARGETS twice)\n", "note": "theirs"}
    loaded = diverged(TWICE_WITH_CMAKE, on_main, on_branch)
    assert problem in try_on_merge(loaded.bench, loaded.change, loaded.deliver(DOUBLES)).problem


@pytest.mark.slow
def test_a_test_that_the_base_branch_has_outdated_is_named(diverged):
    loaded = diverged(TWICE_WITH_MAKE, {"src/twice.c": "int twice(int value) { return 3 * value; }\n"}, {})
    delivery = loaded.deliver(DOUBLES, candidate("src/twice.c", "EXPECT_EQ(twice(0), 0);", name="KeepsZero"))
    assert try_on_merge(loaded.bench, loaded.change, delivery).failed == ("SampleTest.Works",)
