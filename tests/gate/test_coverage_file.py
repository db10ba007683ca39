import json

import pytest

from gate_fixtures import make_gate
from palm.domain.errors import InputError
from palm.gate.coverage_file import entries_for, read_coverage_file

LCOV = "TN:\nSF:/ci/my projéct/lib.c\nDA:7,3\nDA:8,0\nDA:9,1,checksum\nend_of_record\n"
COBERTURA = """<?xml version="1.0" ?><coverage><packages><package><classes>
<class filename="/ci/my projéct/lib.c"><lines>
<line number="7" hits="3"/><line number="8" hits="0"/><line number="9" hits="1"/>
</lines></class></classes></package></packages></coverage>"""
LINES = [{"line_number": number, "count": count} for number, count in ((7, 3), (8, 0), (9, 1))]
GCOVR = json.dumps({"files": [{"file": "/ci/my projéct/lib.c", "lines": LINES}]})


@pytest.mark.parametrize("text", [LCOV, COBERTURA, GCOVR], ids=["lcov", "cobertura", "gcovr"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_each_format_gives_the_lines_that_ran(tmp_path, text, encoding, newline):
    (tmp_path / "report").write_text(text, encoding=encoding, newline=newline)
    assert read_coverage_file(tmp_path / "report") == {"/ci/my projéct/lib.c": {7, 9}}


@pytest.mark.parametrize("content", [None, b"", b"\xff\xfe\0", b"<a>", b'{"files": [1]}', b"{}", b"SF:a\nDA:x,1"])
def test_anything_else_is_refused_with_the_next_step(tmp_path, content):
    if content is not None:
        (tmp_path / "report").write_bytes(content)
    with pytest.raises(InputError, match="--coverage-file"):
        read_coverage_file(tmp_path / "report")


def test_paths_from_another_checkout_match_by_their_ends():
    names = ["/ci/util.c", "/ci/net/util.c", "..\\disk\\util.c", "/ci/myutil.c"]
    assert entries_for("util.c", ["/ci/util.c", "/ci/net/util.c"]) == ["/ci/util.c"]
    assert entries_for("net/util.c", names) == ["/ci/net/util.c"]
    assert entries_for("src/disk/util.c", names) == ["..\\disk\\util.c"]
    assert entries_for("other/util.c", names) == []


def test_a_file_gives_lines_and_leaves_faults_unknown(make_bench, tmp_path):
    (tmp_path / "lcov.info").write_text(LCOV)
    baseline = make_gate(make_bench(coverage_file=tmp_path / "lcov.info")).baseline
    assert baseline.coverage.lines == {("lib.c", 7), ("lib.c", 9)}
    assert (baseline.caught, baseline.has_branches) == (None, False)


def test_a_file_about_other_sources_means_unknown_and_not_zero(make_bench, tmp_path):
    (tmp_path / "lcov.info").write_text(LCOV.replace("lib.c", "other.c"))
    bench = make_bench(coverage_file=tmp_path / "lcov.info")
    assert make_gate(bench).baseline.coverage is None
    assert "does not mention lib.c" in bench.progress.warnings[0]
