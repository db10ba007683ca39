"""gcov says the same of the functions that ran, whether or not the others are in its files."""

import json
import subprocess

import pytest

from palm.execution.gcov_files import read_notes

SOURCE = """
template <typename T> T clamp(T value) { return value < 0 ? 0 : value; }
__attribute__((always_inline)) inline int sign(int value) { return value < 0 ? -1 : value > 0; }
int unused_caller(int value) { return sign(value) + clamp(1.5 * value); }
int unrelated(int value) { return value > 9 ? 1 : 2; }
int used(int value) {
  auto never = [](int other) { return other ? 3 : 4; }; if (value > 5) return never(value);
  return sign(value) + clamp(value);
}
int main(int count, char **) { return used(count) - 2; }
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcov")
    (folder / "whole.cpp").write_text(SOURCE)
    for command in ("g++ --coverage -c whole.cpp", "g++ --coverage whole.o -o whole", "./whole"):
        subprocess.run(command.split(), cwd=folder, check=True)
    return folder


def read(folder, name):
    done = subprocess.run(["gcov", "-b", "-c", "-t", "--json-format", name], cwd=folder, capture_output=True)
    assert done.stderr == b""
    (file,) = json.loads(done.stdout)["files"]
    return [line for line in file["lines"] if line["count"]], {one["demangled_name"] for one in file["functions"]}


def test_the_lines_and_branches_that_ran_stay_as_they_were(folder):
    notes, data = read_notes((folder / "whole.gcno").read_bytes()).cut_to((folder / "whole.gcda").read_bytes())
    (folder / "cut.gcno").write_bytes(notes)
    (folder / "cut.gcda").write_bytes(data)
    (lines, functions), (cut_lines, cut_functions) = read(folder, "whole.gcda"), read(folder, "cut.gcda")
    assert cut_lines == lines != []
    assert functions - cut_functions == {"unrelated(int)"}


def test_a_file_that_is_not_understood_is_left_whole(folder):
    notes, data = (folder / "whole.gcno").read_bytes(), (folder / "whole.gcda").read_bytes()
    assert read_notes(notes[:4] + b"*31B" + notes[8:]) is None
    assert read_notes(notes[:-3]) is None
    assert read_notes(notes).cut_to(data[:60]) is None
