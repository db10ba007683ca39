import json
import re
import runpy
import shutil
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
PLATFORMS = "arch: x86_64, arm64\nos: linux, darwin, windows\ncompiler: gcc, clang, msvc\nshared: ON, OFF\n"
MSVC_ON_WINDOWS = 'IF [compiler] = "msvc"  THEN [os] = "windows";   # nowhere else\n'
NINE_ROWS = """#	arch	os	compiler	shared
1	x86_64	linux	gcc	ON
2	x86_64	darwin	clang	OFF
3	x86_64	windows	msvc	ON
4	arm64	linux	clang	OFF
5	arm64	darwin	gcc	ON
6	arm64	windows	msvc	OFF
7	x86_64	linux	msvc	OFF
8	arm64	darwin	clang	ON
9	x86_64	windows	clang	OFF
"""


def rows_of(palm, name, text, options=""):
    ran = palm(f"matrix generate '{name}' --format json {options}", {name: text})
    assert ran.status == 0, ran.err
    return json.loads(ran.out)


def test_check_finds_the_three_missing_pairs_of_a_table_made_by_hand(palm):
    ran = palm("matrix check model.txt table.tsv", {"model.txt": PLATFORMS, "table.tsv": NINE_ROWS})

    assert ran.status == 1
    assert ran.out.splitlines() == [
        "missing: os=darwin and compiler=msvc",
        "missing: os=windows and compiler=gcc",
        "missing: compiler=gcc and shared=OFF",
        "9 rows cover 34 of 37 combinations at strength 2.",
    ]


def test_a_quoted_or_fenced_table_reads_like_a_plain_one(palm):
    quoted = re.sub(r"[^\t\n]+", r'"\g<0>"', NINE_ROWS)
    tables = (NINE_ROWS, quoted, f"```\n{NINE_ROWS}```\n")

    assert len({palm("matrix check m t.tsv", {"m": PLATFORMS, "t.tsv": table}).out for table in tables}) == 1


def test_check_names_the_row_and_the_constraint_that_it_breaks(palm):
    ran = palm("matrix check model.txt t.tsv", {"model.txt": PLATFORMS + MSVC_ON_WINDOWS, "t.tsv": NINE_ROWS})

    assert 't.tsv, line 8 (row 7): it breaks line 5 (IF [compiler] = "msvc" THEN [os] = "windows";).' in ran.out


@pytest.mark.parametrize(
    ("form", "file"), [("table", "t.md"), ("tsv", "t.tsv"), ("json", "t.json"), ("github", "t.json")]
)
def test_every_output_format_passes_check_with_the_fewest_rows(palm, form, file):
    generated = palm(f"matrix generate model.txt --format {form}", {"model.txt": PLATFORMS + MSVC_ON_WINDOWS})

    ran = palm(f"matrix check model.txt {file}", {file: generated.out})

    assert (ran.status, ran.out) == (0, "8 rows cover 35 of 35 combinations at strength 2.\n")


def test_check_expands_a_workflow_as_github_does(palm):
    workflow = """
      on: push
      jobs:
        lint: {runs-on: x}
        build:
          strategy:
            matrix:
              python: [3.1, 3.10]
              config: [{cc: gcc}, {cc: clang}]
              exclude: [{python: 3.10, config: {cc: gcc}}]
              include: [{cc: gcc, lto: ON}, {cc: icc, lto: OFF}]"""
    model = "python: 3.1, 3.10\ncc: gcc, clang\nlto: ON"

    ran = palm("matrix check model.txt ci.yml", {"model.txt": model, "ci.yml": workflow})

    assert ran.out.splitlines() == [
        "ci.yml, line 11: cc has no value icc.",
        "ci.yml, line 11: lto has no value OFF.",
        "missing: python=3.10 and cc=gcc",
        "missing: python=3.10 and lto=ON",
        "missing: cc=clang and lto=ON",
        "4 rows cover 5 of 8 combinations at strength 2.",
    ]


def test_yaml_values_come_out_as_typed_however_the_file_was_saved(palm):
    text = "parameters:\n  v: [3.10, 010, 1e3, ~x]\n  größe: [ON, no, null]\n"

    rows = rows_of(palm, "m.yml", text)

    assert [{row[name] for row in rows} for name in ("v", "größe")] == [
        {"3.10", "010", "1e3", "~x"},
        {"ON", "no", "null"},
    ]
    assert rows_of(palm, "my mätrix.yml", "\ufeff" + text.replace("\n", "\r\n")) == rows


def test_a_constraint_with_a_weight_is_a_preference_that_costs_no_pair(palm):
    text = """
      parameters: {arch: [x86_64, arm64], os: [linux, darwin], compiler: [gcc, clang], shared: [ON, OFF]}
      constraints:
        - if: { os: darwin }
          then: { compiler: clang }
          weight: high
      coverage: {default: 2-way, nightly: 3-way}"""

    ran = palm("matrix generate --format tsv", {".llar/test-matrix.yml": text})

    assert (ran.out.count("\n"), ran.out.count("darwin\tgcc")) == (6, 1)
    assert palm("matrix generate --tier nightly --format tsv").out.count("\n") == 9


def test_weights_settle_the_cells_that_coverage_leaves_open(palm):
    rows = rows_of(palm, "m", "a: 1, 2, 3, 4, 5, 6\nb: rare, usual (10)", "--strength 1")

    assert sorted(row["b"] for row in rows) == ["rare"] + ["usual"] * 5


def test_pict_aliases_reuse_like_and_hash_signs(palm):
    text = """# languages
        Lang: C#, Win7 | Win8, #fff   # three of them
        Other: <Lang>
        if [lang] like "win*"
        then [OTHER] <> [Lang];"""

    pairs = {(row["Lang"], row["Other"]) for row in rows_of(palm, "m", text)}

    assert len(pairs) == 8
    assert {lang for lang, _ in pairs} == {"C#", "Win7", "Win8", "#fff"}
    assert not any(lang.startswith("Win") and other.startswith("Win") for lang, other in pairs)


def test_a_submodel_needs_few_of_its_own_combinations(palm):
    text = "".join(f"{name}: 1, 2, 3\n" for name in "abcxyz")

    def environments(model):
        return len({(row["x"], row["y"], row["z"]) for row in rows_of(palm, "m", model)})

    assert environments(text + "{ x, y, z } @ 2") == 9 < environments(text)


def test_an_impossible_value_is_named_with_its_constraints(palm):
    ran = palm(
        "matrix generate m",
        {"m": PLATFORMS + MSVC_ON_WINDOWS + '[arch] = "arm64" OR [shared] = "ON";\n[os] <> "windows";'},
    )

    assert ran.status == 0
    assert re.search(r"compiler=msvc is impossible, because of line 5 \(.*\) and line 7 ", ran.err)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("m", "a: 1, 2\nb: 1, 2\n[a] = 1;\n[b] = 1;\n[a] = 2;", r"contradict each other: line 3 \([^)]*\); line 5 "),
        ("m", 'os: a, b\n\nIF [oss] = "a" THEN [os] = "b";', r"line 3: there is no parameter oss\. Did you mean os"),
        ("m", 'os: a, b\n[os] = "a"\n[os] = "b";', "line 2: expected AND, OR or a semicolon"),
        ("m", "os: a, b\n[os] = a;", "line 2: expected a number or a value in double quotes"),
        ("m", "os: a, b\nos a, b", "line 2: this is no parameter"),
        ("m", "os: a, a", "line 1: os lists 'a' twice"),
        ("m", "os: a\n" + "(" * 5000 + '[os] = "a";', "nested more than"),
        ("m", b"os: caf\xe9", "line 1: this is not UTF-8"),
        ("m", "", "defines no parameters"),
        ("m", "".join(f"p{n}: 1, 2, 3, 4, 5, 6, 7, 8\n" for n in range(400)), "The limits are 1,000,000"),
        ("m.yml", "parameters:\n  os: [a, b]\nconstraint: []", r"line 3: there is no key constraint\. Did you mean"),
        ("m.yml", "parameters:\n  os: [a, b]\nconstraints:\n- never: {os: c}", "line 4: os has no value c"),
        ("m.yml", "parameters:\n  os: [a, b\nx: 1", "line 3: this is not valid YAML"),
        ("m.yml", 'parameters:\n  os: ["a\\tb"]', "line 2: a name or a value holds a tab"),
        ("m.yml", "parameters: {os: [a]}\ncoverage: {default: 7-way}", "line 2: '7-way' is no strength"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else None,
)
def test_a_mistake_is_reported_with_its_place(palm, name, text, message):
    ran = palm(f"matrix generate {name}", {name: text})

    assert ran.status == 2
    assert re.search(message, ran.err)


def test_more_rows_than_github_runs_are_refused(palm):
    values = ", ".join(map(str, range(17)))

    ran = palm("matrix generate m --format github", {"m": f"a: {values}\nb: {values}"})

    assert ran.status == 2
    assert "289 rows" in ran.err


def test_a_command_gets_values_as_text_and_leaves_the_folder_alone(palm, tmp_path):
    model = "flags: plain, a b; touch pwned $(false)\nmode: x, y\nlevel: 1, 2\n"
    script = 'touch made; test ! -e pwned && test $# = 2 && test "$1/$2" != "a b; touch pwned \\$(false)/y"'

    ran = palm("matrix run m --command 'sh try.sh {flags} {mode}'", {"m": model, "try.sh": script})

    assert ran.status == 1
    assert ran.out.splitlines()[-1] == "fails when flags=a b; touch pwned $(false) and mode=y"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "try.sh"]


def test_rows_for_other_machines_are_listed_as_not_run(palm):
    makefile = "all:\n\t$(CC) -DLEVEL=$(LEVEL) main.c -o main\ncheck: all\n\t./main\n"
    model = "os: linux, windows\ncompiler: gcc, clang, msvc\nLEVEL: 0"

    ran = palm("matrix run m", {"m": model, "Makefile": makefile, "main.c": "int main(void) { return LEVEL; }"})

    assert ran.status == 0
    assert "2 passed, 4 not run." in ran.out
    assert "not run: msvc is not installed" in ran.out


def documented_sessions():
    """Each file that the page shows, and each command with the start of what it prints."""
    page = (REPOSITORY / "docs/matrix.md").read_text()
    files = {name: f"# {name}\n{text}" for name, text in re.findall(r"(?s)```\w+\n# (\S+)\n(.*?)```", page)}
    sessions = [one for block in re.findall(r"(?s)```console\n(.*?)```", page) for one in block.split("$ palm ")[1:]]
    return files, [session.partition("\n")[::2] for session in sessions]


@pytest.mark.parametrize(("command", "shown"), documented_sessions()[1], ids=lambda text: text[:40])
def test_examples_in_the_manual_print_what_it_shows(palm, tmp_path, command, shown):
    shutil.copytree(REPOSITORY / "examples/matrix", tmp_path / "examples/matrix")
    line, _, counted = command.partition(" | ")

    ran = palm(line, documented_sessions()[0])

    assert shown.strip()
    assert (f"{ran.out.count(chr(10))}\n" if counted == "wc -l" else ran.out).startswith(shown), ran.err


@pytest.mark.slow
def test_well_known_models_meet_their_sizes_as_the_manual_says(capsys):
    assert runpy.run_path(str(REPOSITORY / "benchmarks/matrix.py"))["main"]() == 0
    assert capsys.readouterr().out in (REPOSITORY / "docs/matrix.md").read_text()
