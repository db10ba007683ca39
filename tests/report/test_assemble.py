from palm.delivery.report.assemble import function_reports, survivors
from palm.domain.coverage import FunctionFigures, LineFigure, Tally
from palm.domain.function import Function, Unreached
from palm.domain.verdict import Selection, Survivor

SOURCE = "int sign(int n) {\n  if (n < 0) return -1;\n  return 1;\n}\n"
SIGN = Function(
    id="c:sign", name="sign", signature="int sign(int)", path="a.c", first_line=1, last_line=4, unit="a", cause="edited"
)


def figures(before, tests=()):
    tally = Tally(before=before, after=max(before, 2), total=3)
    states = (LineFigure(line=2, state="covered_before"), LineFigure(line=3, state="missed"))
    tallies = dict.fromkeys(("lines", "changed_lines", "branches", "faults"), tally)
    return Selection(functions=(FunctionFigures(function=SIGN.id, tests=tests, line_states=states, **tallies),))


def test_source_saved_on_windows_gives_the_same_lines(tmp_path):
    (tmp_path / "a.c").write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")

    (row,) = function_reports(tmp_path, [SIGN], [], figures(3))

    assert [line.text for line in row.source] == SOURCE.splitlines()
    assert [line.state for line in row.source] == ["no_code", "covered_before", "missed", "no_code"]
    assert row.status == "already_covered"


def test_function_that_existing_tests_cover_in_part_keeps_its_reason(tmp_path):
    (row,) = function_reports(tmp_path, [SIGN], [Unreached(function=SIGN.id, reason="gave up")], figures(2))

    assert (row.status, [gap.reason for gap in row.not_reached]) == ("not_reached", ["gave up"])


def test_reason_is_dropped_where_something_else_reached_the_line(tmp_path):
    (tmp_path / "a.c").write_text(SOURCE)
    unreached = [Unreached(function=SIGN.id, reason="gave up", line=line) for line in (None, 2, 3)]

    (row,) = function_reports(tmp_path, [SIGN], unreached, figures(0, tests=("A.B",)))

    assert (row.status, [gap.line for gap in row.not_reached]) == ("tested", [3])


def test_unmeasured_function_gets_a_row_and_a_link_out_of_the_copy_is_not_read(tmp_path):
    (tmp_path / "secret").write_text(SOURCE)
    (tmp_path / "copy").mkdir()
    (tmp_path / "copy" / "a.c").symlink_to(tmp_path / "secret")

    (row,) = function_reports(tmp_path / "copy", [SIGN], [], Selection())

    assert (row.status, row.lines, row.source, len(row.not_reached)) == ("not_reached", None, (), 1)


def test_survivor_is_shown_in_its_line():
    lines = {"before": "return 0 & 0;", "after": "return 0 & 1;"}
    fault = Survivor(function=SIGN.id, path="a.c", line=2, original="0", replacement="1", reached=True, **lines)

    (shown,) = survivors(Selection(survivors=(fault,)), [SIGN])

    assert (shown.original, shown.mutated) == (lines["before"], lines["after"])
