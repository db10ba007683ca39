from gate_fixtures import SOURCE, candidate, make_library
from palm.gate import Gate


def test_lines_and_branches_still_count_where_a_lone_carriage_return_ends_them(bench):
    counted = []
    for name, ending in (("unix", b"\n"), ("mac", b"\r")):
        project, builder, subject, faults = make_library(bench, name=name)
        source = project.root / "lib.c"
        source.write_bytes(source.read_bytes().replace(b"LCOV_EXCL_LINE", b"").replace(b"\n", ending))
        gate = Gate(bench, project, builder, subject, faults)
        gate.judge([candidate("Halves", "EXPECT_EQ(halvings(4), 3);", "halvings")])
        counted.append(gate.coverable)
    unix, mac = counted
    assert set() < unix.lines <= mac.lines
    assert {SOURCE.split("\n")[number - 1].strip() for _, number in mac.lines - unix.lines} <= {"}"}
    assert unix.branches == mac.branches
