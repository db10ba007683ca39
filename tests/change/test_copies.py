import os

from palm.change import copy_base, copy_head, find_change
from palm.settings import Settings


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def copies(bench, repository, base="HEAD~1"):
    change = find_change(repository.path, Settings(base=base))
    return copy_base(bench, change), copy_head(bench, change)


def test_each_copy_has_exactly_its_own_side(bench, make_repository):
    base = {"same.c": "s", "edit.c": "1", "gone.c": "g", "kind": "a file", "run": "#!/bin/sh", ".gitignore": "*.log"}
    repository = make_repository(base, {"edit.c": "2", "gone.c": None, "kind": None, "kind/x.c": "x"})
    repository.write({"new.c": "n", "ignored.log": "i"})
    base_copy, head_copy = copies(bench, repository)
    assert contents(base_copy) == base
    assert contents(head_copy).keys() == {"same.c", "edit.c", "kind/x.c", "run", ".gitignore", "new.c"}
    assert os.access(head_copy / "run", os.X_OK)


def test_a_second_copy_keeps_unchanged_files_and_undoes_what_a_build_did(bench, make_repository, tmp_path):
    repository = make_repository({"same.c": "s", "edit.c": "1", "sub/spoilt.c": "ok"})
    change = find_change(repository.path, Settings())
    copy = copy_head(bench, change)
    for name in ("same.c", "edit.c"):
        os.utime(copy / name, (1, 1))
    (copy / "sub").rename(copy / "left-over")
    (copy / "sub").symlink_to(tmp_path)
    repository.write({"edit.c": "2"})
    assert copy_head(bench, change) == copy
    assert contents(copy) == {"same.c": "s", "edit.c": "2", "sub/spoilt.c": "ok"}
    assert (copy / "same.c").stat().st_mtime == 1 < (copy / "edit.c").stat().st_mtime
    assert not any(tmp_path.iterdir())


def test_links_are_kept_only_while_they_stay_inside(bench, make_repository, tmp_path):
    (tmp_path / "private.h").write_text("private")
    repository = make_repository({"real.h": "r", "folder/private.h": "tracked"})
    (repository.path / "inside.h").symlink_to("real.h")
    (repository.path / "outside.h").symlink_to(tmp_path / "private.h")
    (repository.path / "folder/private.h").unlink()
    (repository.path / "folder").rmdir()
    (repository.path / "folder").symlink_to(tmp_path)
    _, head = copies(bench, repository, "HEAD")
    assert contents(head) == {"real.h": "r", "inside.h": "r"}
    assert any("outside.h" in warning for warning in bench.progress.warnings)


def test_a_submodule_is_copied_at_each_sides_commit(bench, make_repository):
    library = make_repository({"lib.h": "old"})
    repository = make_repository({"a.c": "a"})
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.path), "vendor")
    repository.commit({})
    type(repository)(repository.path / "vendor").commit({"lib.h": "new"})
    repository.commit({})
    assert [(copy / "vendor/lib.h").read_text() for copy in copies(bench, repository)] == ["old", "new"]
    repository.git("submodule", "deinit", "--force", "vendor")
    copies(bench, repository)
    assert any("git submodule update" in warning for warning in bench.progress.warnings)
