import os
import random
import shutil

import pytest

from palm.change import find_change
from palm.domain.change import Hunk
from palm.domain.errors import InputError
from palm.settings import Settings
from repositories import Repository

LINES = "".join(f"int line{number};\n" for number in range(1, 21))


def change_of(repository, **settings):
    return find_change(repository.path, Settings(**settings))


def paths(change):
    return {(file.base_path, file.head_path) for file in change.files}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_branch_is_compared_with_its_merge_base_and_not_with_later_work_on_main(make_repository):
    repository = make_repository({"a.c": LINES, "b.c": "int b;\n"})
    fork = repository.git("rev-parse", "HEAD")
    repository.commit({"b.c": "int later;\n"})
    repository.git("checkout", "-q", "-b", "feature", fork)
    repository.commit({"a.c": LINES.replace("line3;", "three;")})
    change = change_of(repository)
    assert (change.base_commit, change.has_uncommitted_edits) == (fork, False)
    assert paths(change) == {("a.c", "a.c")}
    assert change.files[0].hunks == (Hunk(base_start=3, base_count=1, head_start=3, head_count=1),)


def test_staged_unstaged_and_new_files_count_and_the_checkout_is_untouched(make_repository):
    repository = make_repository({"a.c": "a\n", "b.c": "b\n", "same.c": "s\n", ".gitignore": "ignored.c\n"})
    repository.write({"a.c": "staged\n"})
    repository.git("add", "a.c")
    repository.write({"b.c": "edited\n", "new.c": "one\ntwo\n", "ignored.c": "x\n"})
    os.utime(repository.path / "same.c", (1, 1))
    before = snapshot(repository.path)
    change = change_of(repository)
    assert paths(change) == {("a.c", "a.c"), ("b.c", "b.c"), (None, "new.c")}
    assert change.files[-1].hunks == (Hunk(base_start=0, base_count=0, head_start=1, head_count=2),)
    assert change.has_uncommitted_edits
    assert snapshot(repository.path) == before


def test_what_a_build_left_in_the_checkout_is_no_change(make_repository):
    repository = make_repository({"a.c": "a\n"})
    repository.write({"build/CMakeCache.txt": "", "build/config.h": "x\n", "a.o": "x", "results/report.md": "x"})
    change = change_of(repository, out=repository.path / "results")
    assert (change.files, change.has_uncommitted_edits) == ((), False)


def test_an_uncommitted_rename_keeps_only_the_edited_lines(make_repository):
    repository = make_repository({"old.c": LINES, "gone.c": "int gone;\n"})
    repository.write({"old.c": None, "gone.c": None, "new.c": LINES.replace("int line5;\n", "")})
    files = {file.base_path: file for file in change_of(repository).files}
    assert (files["old.c"].head_path, files["gone.c"].head_path) == ("new.c", None)
    assert files["old.c"].hunks == (Hunk(base_start=5, base_count=1, head_start=4, head_count=0),)


def test_saving_with_windows_line_ends_changes_no_line(make_repository):
    repository = make_repository({"a.c": LINES}, {"a.c": LINES.replace("line7", "seven").replace("\n", "\r\n")})
    assert [hunk.head_start for hunk in change_of(repository, base="HEAD~1").files[0].hunks] == [7]


@pytest.mark.parametrize("name", ["with space.c", "größe.c", 'q"uo\\te.c', "tab\tnew\nline.c", "-dash.c", ":(glob)*.c"])
def test_odd_names_keep_their_hunks(make_repository, name):
    repository = make_repository({"a.c": ""})
    repository.git("config", "diff.noprefix", "true")
    repository.write({name: "++ b/other\ndiff --git a/x b/x\n@@ -7 +7 @@\n"})
    (file,) = change_of(repository).files
    assert (file.head_path, [hunk.head_count for hunk in file.hunks]) == (name, [3])


def test_hunks_rebuild_the_head_from_the_base_after_random_edits(make_repository):
    chance = random.Random(1)
    base = {f"f{n}.c": [f"{n} {chance.randrange(30)}\n" for _ in range(25)] for n in range(40)}
    head = {name: [chance.choice([line] * 6 + ["", "new\n" + line, "x\n"]) for line in base[name]] for name in base}
    repository = make_repository(*({name: "".join(lines) for name, lines in side.items()} for side in (base, head)))
    files = change_of(repository, base="HEAD~1").files
    assert len(files) == len(base)
    for file in files:
        lines, wanted = list(base[file.base_path]), "".join(head[file.head_path]).splitlines(keepends=True)
        for hunk in reversed(file.hunks):
            start = hunk.base_start - bool(hunk.base_count)
            lines[start : start + hunk.base_count] = wanted[hunk.head_start - 1 :][: hunk.head_count]
        assert lines == wanted


def test_a_named_scope_needs_no_base_and_a_subfolder_is_the_project(make_repository):
    repository = make_repository({"my lib/a.c": "a\n"})
    repository.git("branch", "-m", "unusual")
    change = find_change(repository.path / "my lib", Settings(all=True))
    assert (change.repository, change.project_folder, change.base_commit) == (repository.path, "my lib", None)
    with pytest.raises(InputError, match="no default branch"):
        change_of(repository)


def test_a_linked_worktree_is_a_checkout(make_repository, tmp_path):
    make_repository({"a.c": "a\n"}).git("worktree", "add", "-q", str(tmp_path / "tree"))
    tree = Repository(tmp_path / "tree")
    tree.write({"b.c": "b\n"})
    assert paths(change_of(tree)) == {(None, "b.c")}


@pytest.mark.parametrize(("ref", "message"), [("mian", "Did you mean `main`"), ("--output=x", "is not a commit")])
def test_an_unknown_ref_is_explained(make_repository, ref, message):
    with pytest.raises(InputError, match=message):
        change_of(make_repository({"a.c": "a\n"}), base=ref)


def test_a_shallow_clone_says_how_to_deepen_it(make_repository, tmp_path):
    origin = make_repository({"a.c": "a\n"}, {"a.c": "b\n"})
    origin.git("clone", "-q", "--depth=1", origin.path.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(InputError, match="git fetch --unshallow"):
        change_of(Repository(tmp_path / "clone"), base="HEAD~1")


def test_folders_that_cannot_be_compared_are_explained(make_repository, tmp_path):
    with pytest.raises(InputError, match="not in a git checkout"):
        find_change(tmp_path, Settings())
    with pytest.raises(InputError, match="not a folder"):
        find_change(tmp_path / "missing", Settings())
    with pytest.raises(InputError, match="no commit yet"):
        change_of(make_repository())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a repository away")
def test_another_users_repository_is_read_without_running_its_programs(make_repository, tmp_path):
    repository = make_repository({"a.c": "a\n", ".gitattributes": "*.c filter=own\n"})
    for key in ("filter.own.clean", "core.fsmonitor"):
        repository.git("config", key, f"touch {tmp_path}/ran; cat")
    repository.git("config", "filter.own.required", "true")
    repository.write({"a.c": "b\n"})
    for path in (repository.path, *repository.path.rglob("*")):
        shutil.chown(path, 1234)
    assert paths(change_of(repository)) == {("a.c", "a.c")}
    assert not (tmp_path / "ran").exists()
