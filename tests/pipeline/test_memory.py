"""When finished work counts, and when it does not."""

import os
from types import SimpleNamespace

import pytest

from hand_built import make_project
from palm.analysis.locator import Locator
from palm.analysis.scanner import Scanner
from palm.change import find_change
from palm.domain.api import Api
from palm.domain.candidate import Proposal
from palm.domain.coverage import Coverage
from palm.domain.function import Function, Subject
from palm.domain.verdict import Baseline, Shortlist
from palm.domain.work import Part
from palm.pipeline.memory import Memory
from palm.pipeline.reusing import EarlierParts
from palm.settings import Settings
from palm.workspace import Cache

FILES = {
    "fee.c": '#include "fee.h"\n',
    "fee.h": "",
    "rounding.c": "",
    "tax.c": '#include "tax.h"\n',
    "tax.h": "",
    "CMakeLists.txt": "",
}
WORK = Proposal(inputs_compared=7)


def memory_of(repository, folder, **given):
    settings = Settings(all=True, **given)
    return Memory(Cache(folder), find_change(repository.path, settings), settings)


def test_work_counts_until_a_setting_a_compiler_flag_or_a_files_content_changes(make_repository, tmp_path, monkeypatch):
    repository, header = make_repository(FILES), tmp_path / "system.h"
    header.write_text("old")
    first = memory_of(repository, tmp_path)
    first.depends_on([header])
    first.keep(WORK, "name")

    def recalled(**given):
        return memory_of(repository, tmp_path, **given).recall(Proposal, "name")

    repository.commit({"docs/fees.md": "Prose."})
    for path in (header, *tmp_path.iterdir(), *repository.path.glob("*.c")):
        os.utime(path, (1, 1))
    assert recalled(jobs=7, out=tmp_path / "elsewhere") == WORK
    assert [recalled(seed=1), recalled(reuse=False)] == [None, None]
    with monkeypatch.context() as variables:
        variables.setenv("CFLAGS", "-DOTHER")
        assert recalled() is None
    header.write_text("new")
    assert recalled() is None
    header.write_text("old")
    repository.write({"tests/input.md": "Data.", "tax.h": None})
    assert recalled() is None
    assert memory_of(repository, tmp_path).recall_with_changes(Proposal, "name") == (WORK, {"tests/input.md", "tax.h"})


@pytest.fixture(scope="module")
def bench(make_bench):
    return make_bench()


@pytest.mark.parametrize(
    ("edit", "holds"),
    [
        ({"tax.c": '#include "tax.h"\nint rate;\n', "tax.h": "extern int rate;\n"}, True),
        ({"rounding.c": "int digits;\n"}, False),
        ({"fee.h": "#define LIMIT 3\n"}, False),
        ({"tax.c": "int tax(void) { return fee(); }\n"}, False),
        ({"forced.h": "#define LIMIT 3\n"}, False),
        ({"tests/check.c": ""}, False),
        ({"CMakeLists.txt": "add_compile_options(-DLIMIT=3)\n"}, False),
    ],
)
def test_a_part_holds_only_while_edits_keep_to_unrelated_code(make_repository, bench, tmp_path, edit, holds):
    repository = make_repository(FILES)
    fee = Function(id="fee", name="fee", signature="", path="fee.c", first_line=1, last_line=1, unit="", cause="added")
    subject = Subject(target="lib", functions=[fee], api=Api())
    part = Part(
        target="lib", shortlist=Shortlist(functions=[fee], baseline=Baseline(), coverable=Coverage(), mutants=())
    )
    locator = Locator(Scanner(bench, make_project(bench, FILES | edit, name=tmp_path.name)))
    gate = SimpleNamespace(sources_behind=lambda *_: {"fee.c", "rounding.c"})
    EarlierParts(memory_of(repository, tmp_path), locator, has_base=False).keep(subject, part, gate)

    repository.commit(edit)

    earlier = EarlierParts(memory_of(repository, tmp_path), locator, has_base=False)
    assert list(earlier.recall(subject)) == [part] * holds
