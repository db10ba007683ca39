"""Chunks, the index in a real Qdrant store, and `palm fix` with and without them."""

import os
import re
import sys
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commands import run_palm
from palm.retrieval import Unavailable, index_status, open_index
from palm.settings import Settings
from palm.workspace import checkout_folder
from scripted_repairs import SHOP, calls, results

pytest.importorskip("qdrant_client", reason="needs the retrieval extra")

from palm.retrieval.chunks import MOST_LINES, chunks_of

SOURCES = {"a.py": "def boil(water):\n    pass\n\n\ndef pour(milk):\n    pass\n", "b.c": "int grind(int beans) {}\n"}


def count_words(texts):
    """Stands for the model: texts are near if they share words."""
    buckets = [[zlib.crc32(word.encode()) % 256 for word in re.findall(r"\w+", text)] for text in texts]
    return [[float(words.count(bucket)) for bucket in range(256)] for words in buckets]


@pytest.fixture
def word_model(monkeypatch):
    monkeypatch.setattr("palm.retrieval.embedding.load_model", lambda *_: count_words)


def spans(path, text):
    return [(chunk.first_line, chunk.last_line) for chunk in chunks_of(path, text)]


def test_chunks_follow_the_syntax():
    methods = "".join(f"    def m{number}(self):\n" + "        pass\n" * 19 for number in range(2))
    python = f"import os\nA = 1\n\n# Why.\n@wrapped\ndef f():\n    pass\nclass Long:\n{methods}"
    cpp = "#ifndef H\n#define H\nnamespace n {\n/// Why.\ntemplate <class T>\nT f() {}\nint g() {\n}\n}\n#endif\n"

    assert spans("a.py", python) == [(1, 2), (4, 7), (8, 8), (9, 28), (29, 48)]
    assert spans("a.h", cpp) == [(1, 3), (4, 6), (7, 8), (9, 10)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from(["a.py", "a.cpp"]),
    st.lists(
        st.sampled_from(["def f():", "  x = 'é'", "", "int g() {", "}", "# c", "/*", "class A:", "\0"]), max_size=80
    ),
)
def test_every_line_is_in_one_chunk_whatever_the_text(path, lines):
    found = spans(path, "\n".join(lines))

    covered = [number for first, last in found for number in range(first, last + 1) if lines[number - 1]]
    assert covered == [number for number, line in enumerate(lines, 1) if line]
    assert all(last - first < MOST_LINES for first, last in found)


def test_only_new_content_is_embedded_and_removed_code_is_not_found(word_model, tmp_path):
    chosen = Settings(cache_dir=tmp_path)
    edited = {"a.py": "def stir(sugar):\n    pass\n" + SOURCES["a.py"]}
    with open_index(chosen, tmp_path, SOURCES) as index:
        assert (index.embedded, index.search("grind beans", 1)[0].path) == (3, "b.c")
    assert [index_status(chosen, tmp_path, sources).stale for sources in (SOURCES, edited)] == [0, 2]

    with open_index(chosen, tmp_path, edited) as index:
        assert (index.embedded, index.search("pour milk", 1)[0].first_line) == (1, 7)
        assert {hit.path for hit in index.search("grind beans", 9)} == {"a.py"}
    with open_index(Settings(cache_dir=tmp_path, embedding_model="other"), tmp_path, edited) as index:
        assert index.embedded == 3


def test_broken_store_is_named_and_can_be_built_afresh(word_model, tmp_path):
    chosen = Settings(cache_dir=tmp_path)
    with open_index(chosen, tmp_path, SOURCES):
        pass
    (checkout_folder(tmp_path, tmp_path) / "index/qdrant/meta.json").write_text("{")

    with pytest.raises(Unavailable, match="--afresh"), open_index(chosen, tmp_path, SOURCES):
        pass
    with open_index(chosen, tmp_path, SOURCES, afresh=True) as index:
        assert index.embedded == 3


def test_model_gets_code_search(word_model, run_fix):
    run = run_fix([calls(("code_search", {"query": "price count return"})), "No."], retrieval=True, fix_attempts=1)

    assert results(run.model)[0].startswith("shop/prices.py:1-2\ndef total")
    assert "it reads like the failure" in run.model.prompts[0]


@pytest.mark.parametrize("cause", ["extra does not load", "embedding model"])
def test_fix_says_what_is_broken_and_goes_on(run_fix, monkeypatch, tmp_path, cause):
    if "extra" in cause:
        monkeypatch.setitem(sys.modules, "palm.retrieval.index", None)

    run = run_fix(["No."], retrieval=True, embedding_model=str(tmp_path), fix_attempts=1)

    assert any(cause in warning for warning in run.report.warnings)
    assert "code_search" not in str(run.model.bodies[0]["tools"])
    assert run.report.suspects


@pytest.mark.skipif("TEST_EMBEDDINGS" not in os.environ, reason="downloads a model: set TEST_EMBEDDINGS=1")
def test_real_model_finds_code_by_meaning(make_repository):
    repository = make_repository(SHOP | {"shop/days.py": "def is_weekend(day):\n    return day.weekday() >= 5\n"})
    (repository.path / "log").write_text("FAILED tests/test_x.py::test_closed_on_saturday_and_sunday - assert False\n")

    before, built, after = (run_palm("index", one, repository.path).stdout for one in ("status", "build", "status"))

    assert "no index" in before and "Embedded 8 new chunks" in built and "up to date" in after
    assert "Look first at:\n  shop/days.py" in run_palm("fix", "--log", "log", cwd=repository.path).stdout
