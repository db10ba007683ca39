import os
import threading

import pytest

from palm.workspace import Cache, Workspace, checkout_folder, digest, open_workspace, write_atomically


def test_a_digest_depends_on_where_its_parts_end():
    assert len({digest("ab", "c"), digest("a", "bc"), digest(["ab"], "c"), digest(["ab", "c"])}) == 4


@pytest.mark.parametrize("damage", [b"", b"worx", None])
def test_a_damaged_entry_is_a_miss_and_can_be_stored_again(tmp_path, damage):
    entry = Cache(tmp_path).put("key.o", b"work")
    assert Cache(tmp_path).get("key.o") == entry
    if damage is None:
        entry.unlink()
    else:
        entry.write_bytes(damage)
    cache = Cache(tmp_path)
    assert cache.get("key.o") is None
    assert cache.put("key.o", b"work").read_bytes() == b"work"


def test_entries_that_go_unused_are_dropped(tmp_path):
    for key in ("old.o", "used.o"):
        Cache(tmp_path).put(key, b"work")
        os.utime(tmp_path / f"{key}.crc", (1, 1))
    Cache(tmp_path).get("used.o")
    Cache(tmp_path).drop_unused(3600)
    assert [path.name for path in tmp_path.glob("*.o")] == ["used.o"]


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken").mkdir()
    with pytest.raises(IsADirectoryError):
        write_atomically(tmp_path / "taken", b"new")
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]


def test_links_and_pipes_in_a_scratch_folder_lead_nowhere(tmp_path, make_folder):
    outside = make_folder()
    (outside / "file").write_text("private")
    workspace = Workspace(tmp_path)
    folder = workspace.scratch("work")
    (folder / "folder").symlink_to(outside)
    (folder / "file").symlink_to(outside / "file")
    os.mkfifo(folder / "pipe")
    assert [workspace.read(folder / name) for name in ("folder/file", "file", "pipe", "none")] == [None] * 4
    with pytest.raises(FileNotFoundError):
        workspace.cache.put("key", folder / "file")
    for name in ("folder/file", "file"):
        assert workspace.read(workspace.write(folder / name, b"own")) == b"own"
    assert workspace.read(folder / "file", limit=2) is None
    assert (outside / "file").read_text() == "private"


def test_two_runs_on_one_checkout_take_turns(tmp_path):
    events, waiting = [], threading.Event()

    def second_run():
        with open_workspace(tmp_path, tmp_path / "checkout", waiting.set):
            events.append("second")

    second = threading.Thread(target=second_run)
    with open_workspace(tmp_path, tmp_path / "checkout"), open_workspace(tmp_path, tmp_path / "another"):
        second.start()
        assert waiting.wait(60)
        events.append("first")
    second.join()
    assert events == ["first", "second"]


def test_old_work_folders_are_pruned_unless_in_use(tmp_path):
    for name in ("old", "recent"):
        with open_workspace(tmp_path, tmp_path / name):
            pass
    with open_workspace(tmp_path, tmp_path / "busy"):
        for name in ("old", "busy"):
            os.utime(checkout_folder(tmp_path, tmp_path / name), (1, 1))
        with open_workspace(tmp_path, tmp_path / "new"):
            left = [name for name in ("old", "recent", "busy") if checkout_folder(tmp_path, tmp_path / name).exists()]
    assert left == ["recent", "busy"]
