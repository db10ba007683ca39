"""One pull request to two unrelated files: in shards, again from the cache, and after one more commit."""

import json
import os
import shutil
import subprocess

import pytest

from commands import run_palm
from palm.settings import Settings
from palm.workspace import checkout_folder, remove_tree

pytestmark = pytest.mark.slow


def source(name, limit):
    return (
        f'#include "{name}.h"\nint {name}(int value) {{\n  if (value > {limit})\n    return 0;\n  return value;\n}}\n'
    )


BASE = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(two C)\nadd_library(two fee.c tax.c)\n"
    "target_include_directories(two PUBLIC .)\n",
    **{f"{name}.h": f"int {name}(int value);\n" for name in ("fee", "tax")},
    **{f"{name}.c": source(name, 10) for name in ("fee", "tax")},
}


class Runs:
    def __init__(self, repository, folder):
        self.repository, self.folder = repository, folder
        self.flags = ("--engine=search", "--step-budget=2000", f"--base={repository.git('rev-parse', 'HEAD~1')}")

    def palm(self, out, *arguments):
        done = run_palm(*arguments, *self.flags, "--out", self.folder / out)
        assert done.returncode == 0, done.stderr
        self.log, self.comment = done.stderr, (self.folder / out / "report.md").read_text()
        return json.loads((self.folder / out / "report.json").read_text())

    def generate(self, out, *more):
        return self.palm(out, "generate", self.repository.path, *more)

    def merge(self, out, *shards):
        return self.palm(out, "merge", *(self.folder / name for name in shards), "--project", self.repository.path)


def statuses(report):
    return {row["name"]: row["status"] for row in report["functions"]}


def texts(report, function):
    return [test["text"] for test in report["tests"] if test["function"] == function]


def keep_only_the_cache(repository):
    """As actions/cache leaves a fresh machine, but with every file's time changed too."""
    work = checkout_folder(Settings().cache_dir, repository.path)
    for path in work.iterdir():
        if path.name != "cache":
            remove_tree(path)
    for path in (*work.rglob("*"), *repository.path.glob("*.[ch]")):
        os.utime(path, (1, 1))


def test_shards_merge_into_one_patch_and_later_runs_redo_only_what_changed(make_repository, tmp_path, toolchain):
    repository = make_repository(BASE, {"fee.c": source("fee", 20), "tax.c": source("tax", 30)})
    runs = Runs(repository, tmp_path)

    first = runs.generate("shards/first", "--shard=1/2")
    assert statuses(first) == {"fee": "tested"}
    incomplete = runs.merge("incomplete", "shards/first", "shards/second")
    assert statuses(incomplete) == {"fee": "tested", "tax": "not_reached"}
    assert "Shard 2/2 is missing." in runs.comment.splitlines()[0]

    assert statuses(runs.generate("shards/second", "--shard=2/2")) == {"tax": "tested"}
    merged = runs.merge("merged", "shards")
    assert (statuses(merged), merged["missing_shards"]) == ({"fee": "tested", "tax": "tested"}, [])
    assert {finding["function"] for finding in merged["findings"]} == {"fee", "tax"}
    assert any(test["pins_new_behaviour"] for test in merged["tests"])
    copy = shutil.copytree(repository.path, tmp_path / "copy")
    command = f"git apply ../merged/tests.patch && {merged['run_command']}"
    assert (
        subprocess.run(command, shell=True, cwd=copy, env=os.environ | toolchain.googletest.search_paths).returncode
        == 0
    )

    keep_only_the_cache(repository)
    commit = repository.commit({"README.md": "Fees and taxes.\n"})
    assert runs.generate("again", "--shard=1/2") == first | {"head_commit": commit}
    assert "Configuring" not in runs.log

    repository.commit({"tax.c": source("tax", 40)})
    later = runs.generate("later")
    assert "Reusing the work on 1 of two's functions" in runs.log
    assert texts(later, "fee") == texts(merged, "fee")
    assert set() < set(texts(later, "tax")) != set(texts(merged, "tax"))
