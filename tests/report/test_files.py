import io
import json
import re
from xml.etree import ElementTree

import pytest
from rich.console import Console

from palm.delivery.report import print_summary, read_report, write_reports
from palm.delivery.report.disclosure import without_reproducers
from palm.domain.errors import InputError


def test_stored_report_of_version_1_opens(report):
    assert [function.name for function in report.functions] == ["insert_at", "flush_port"]
    assert report.functions[0].faults.after == 5
    assert report.findings[0].kind == "behaviour_change"


def test_written_report_reads_back_equal_even_after_an_editor_saved_it(report, tmp_path):
    write_reports(report, tmp_path)
    file = tmp_path / "report.json"
    file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")

    assert read_report(file) == report


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps({"format_version": 2, "functions": "reshaped"}), "format version 2.*Upgrade palm"),
        (json.dumps({"format_version": 1}), "not a palm report .head_commit"),
        ("{", "not a palm report"),
        (None, "Run `palm generate` first"),
    ],
)
def test_unreadable_report_is_refused_with_the_reason(tmp_path, content, message):
    if content:
        (tmp_path / "report.json").write_text(content)

    with pytest.raises(InputError, match=message):
        read_report(tmp_path / "report.json")


def test_cobertura_counts_lines_and_branches_with_code(report, tmp_path):
    write_reports(report, tmp_path)
    root = ElementTree.parse(tmp_path / "coverage.xml").getroot()
    lines = {line.get("number"): line for line in root.iterfind(".//class[@filename='src/list.c']/lines/line")}

    assert (root.get("lines-covered"), root.get("lines-valid"), root.get("branch-rate")) == ("5", "6", "0.7500")
    assert [number for number, line in lines.items() if line.get("hits") == "0"] == ["7"]
    assert lines["6"].get("condition-coverage") == "50% (1/2)"


def test_page_shows_each_line_state_and_loads_nothing(report, tmp_path):
    write_reports(report, tmp_path)
    page = (tmp_path / "report.html").read_text()

    assert re.search(r'<tr class="newly_covered changed"><td>5<', page)
    assert re.search(r'<tr class="missed"><td>7<', page)
    assert not re.search(r'<script|<link|src=|href="[^#]', page)


def test_terminal_shows_brackets_and_escapes_as_text(report):
    function = report.functions[0].model_copy(update={"name": "at[/b]\x1b[2J"})
    output = io.StringIO()

    print_summary(report.model_copy(update={"functions": (function,)}), Console(file=output, width=100))

    assert re.search(r"at\[/b]\\x1b\[2J +50% → 83%", output.getvalue())
    assert "// this change: false" in output.getvalue()


@pytest.mark.parametrize(
    ("fields", "is_withheld"),
    [
        ({"kind": "crash", "memory_error": True, "base_crashes_too": True}, True),
        ({"kind": "fixed_crash", "memory_error": True}, True),
        ({"kind": "crash", "memory_error": True}, False),
        ({"kind": "crash", "base_crashes_too": True}, False),
    ],
)
def test_only_memory_errors_in_the_base_are_withheld_and_then_from_every_file(report, tmp_path, fields, is_withheld):
    finding = report.findings[0].model_copy(update={**fields, "reproducer": "parse(TRIGGER);", "after": "TRIGGER"})

    write_reports(without_reproducers(report.model_copy(update={"findings": (finding,)})), tmp_path)

    assert any("TRIGGER" in file.read_text() for file in tmp_path.iterdir()) != is_withheld
    assert ("--function insert_at` on your machine" in (tmp_path / "report.md").read_text()) == is_withheld
