"""The failures in logs of real pytest runs."""

import json
import os
import subprocess
import sys

import pytest

from commands import run_palm
from palm.domain.errors import InputError
from palm.fixing.logs import failures_in, read_log, settle
from palm.fixing.logs.reading import LARGEST_LOG
from repositories import Repository

FILES = {
    "shop/__init__.py": "",
    "shop/stock.py": """import json


class SoldOut(Exception):
    pass


def share(total, people):
    return total / people


def take(name):
    try:
        return {}[name]
    except KeyError as error:
        raise SoldOut(f"no {name}\\nat all") from error


def load(text):
    return json.loads(text)
""",
    "shop/broken.py": "def oops(:\n    pass\n",
    "tests/test_import.py": "import os\nimport nowhere\n",
    "tests/test_syntax.py": "import shop.broken\n",
    "tests/test_twin.py": "def test_share():\n    assert [] == [1]\n",
    "tests/test_stock.py": """import os, time
import pytest
from shop import stock

def test_share():
    print("other.py:3: ValueError")
    stock.share(1, 0)

@pytest.mark.parametrize("text", ["a - b", "x::y [1]", "fine"])
def test_text(text):
    assert text == "fine"

class TestTake:
    def test_chained(self):
        stock.take("tea")

def test_library():
    stock.load("{")

@pytest.fixture
def database():
    raise ConnectionError("refused")

def test_setup(database):
    pass

@pytest.fixture
def cleanup():
    yield
    raise OSError("busy")

def test_teardown(cleanup):
    pass

def test_unknown_fixture(nothing):
    pass

def test_varying(tmp_path):
    raise RuntimeError(f"{object()} {tmp_path} {os.getpid() + 100} {time.time()} {set('abcdefgh')}")

def test_no_raise():
    with pytest.raises(ValueError):
        pass

@pytest.mark.xfail
def test_expected():
    assert False
""",
}
STOCK = "tests/test_stock.py"
EXPECTED = {
    "tests/test_import.py": ("ModuleNotFoundError", "tests/test_import.py", 2),
    "tests/test_syntax.py": ("SyntaxError", "shop/broken.py", 1),
    "tests/test_twin.py::test_share": ("AssertionError", "tests/test_twin.py", 2),
    f"{STOCK}::test_share": ("ZeroDivisionError", "shop/stock.py", 9),
    f"{STOCK}::test_text[a - b]": ("AssertionError", STOCK, 11),
    f"{STOCK}::test_text[x::y [1]]": ("AssertionError", STOCK, 11),
    f"{STOCK}::TestTake::test_chained": ("SoldOut", "shop/stock.py", 16),
    f"{STOCK}::test_library": ("JSONDecodeError", "shop/stock.py", 20),
    f"{STOCK}::test_setup": ("ConnectionError", STOCK, 22),
    f"{STOCK}::test_teardown": ("OSError", STOCK, 30),
    f"{STOCK}::test_unknown_fixture": ("FixtureLookupError", STOCK, 35),
    f"{STOCK}::test_varying": ("RuntimeError", STOCK, 39),
    f"{STOCK}::test_no_raise": ("Failed", STOCK, 42),
}


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "--continue-on-collection-errors", f"--rootdir={folder}", *options]
    environment = {"PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.stdout


@pytest.fixture(scope="module")
def project(make_folder):
    folder = make_folder()
    Repository(folder).write(FILES)
    return folder


@pytest.fixture(scope="module")
def plain_log(project):
    return run_pytest(project, "--junitxml=report.xml")


@pytest.fixture
def read(tmp_path):
    def read_saved(content, files=()):
        (tmp_path / "log").write_bytes(content)
        return {failure.test: failure for failure in read_log(tmp_path / "log", files)}

    return read_saved


def facts(failures):
    return {test: (one.exception, one.file, one.line) for test, one in failures.items()}


def fingerprints(failures):
    return {test: one.fingerprint for test, one in failures.items()}


def test_every_kind_of_failure_has_its_exception_and_place(plain_log, read):
    failures = read(plain_log)

    assert facts(failures) == EXPECTED
    assert failures[f"{STOCK}::TestTake::test_chained"].causes == ("KeyError: 'tea'",)
    assert [failures[f"{STOCK}::test_{name}"].phase for name in ("setup", "teardown")] == ["setup", "teardown"]
    assert len(set(fingerprints(failures).values())) == len(EXPECTED)


@pytest.mark.parametrize(
    "options",
    ["--tb=long --showlocals --color=yes", "--tb=short -v -rN", "--tb=native -rA", "-p xdist.plugin -n2", "-rN"],
)
def test_style_and_run_change_neither_the_facts_nor_the_fingerprints(project, plain_log, read, options):
    failures = read(run_pytest(project, *options.split()))

    assert facts(failures) == EXPECTED
    assert fingerprints(failures) == fingerprints(read(plain_log))


def test_junit_report_gives_the_same(project, plain_log, read):
    failures = read((project / "report.xml").read_bytes(), FILES)

    assert facts(failures) == EXPECTED
    assert fingerprints(failures) == fingerprints(read(plain_log))


def test_one_line_style_has_the_places_of_failed_calls(project, read):
    failures = facts(read(run_pytest(project, "--tb=line")))

    assert failures.keys() == EXPECTED.keys()
    assert {test: one[0] for test, one in failures.items()} == {test: one[0] for test, one in EXPECTED.items()}
    for test in (f"{STOCK}::test_share", f"{STOCK}::TestTake::test_chained", "tests/test_twin.py::test_share"):
        assert failures[test] == EXPECTED[test]


def test_without_tracebacks_the_tests_are_named_and_no_place_is_made_up(project, read):
    failures = facts(read(run_pytest(project, "--tb=no", "-q")))

    assert failures.keys() == EXPECTED.keys()
    assert failures[f"{STOCK}::test_share"] == ("ZeroDivisionError", None, None)


@pytest.mark.parametrize(
    ("start", "prefix", "ending"),
    [
        (b"\xef\xbb\xbf", b"2026-03-01T10:00:00.1234567Z ", b"\r\n"),
        (b"", b"test (3.12)\tRun pytest\t2026-03-01T10:00:00.1234567Z ", b"\n"),
        (b"", b"2026-03-01T10:00:00.123456Z 01O \x1b[0K", b"\n"),
        (b"\xff not UTF-8\n", b"[2026-03-01T10:00:00.123Z] ", b"\n"),
        (b"", b"10:00:00 ", b"\n"),
        (b"", b"", b"\r"),
    ],
)
def test_log_as_a_ci_service_saves_it_gives_the_same(plain_log, read, start, prefix, ending):
    saved = start + b"".join(prefix + line + ending for line in plain_log.split(b"\n"))

    assert read(saved) == read(plain_log)


def test_rarer_endings(tmp_path, read):
    tests = '''"""
>>> 1 + 1
3
"""
import pytest

def test_group():
    raise ExceptionGroup("both", [ValueError("one"), TypeError("two")])

@pytest.mark.xfail(strict=True)
def test_strict():
    pass

def test_parts(subtests):
    with subtests.test("part", number=1):
        assert 1 == 2

def test_a_name_that_is_so_long_that_pytest_has_room_for_only_one_underscore_on_each_side_of_it():
    print("=== test session starts ===\\n=== FAILURES ===\\n___ test_inner ___\\n=== 1 failed in 0.1s ===")
    raise KeyError(1)
'''
    Repository(tmp_path).write({"test_rare.py": tests})

    failures = read(run_pytest(tmp_path, "--doctest-modules"))

    assert {test.partition("::")[2][:11]: (one.exception, one.line) for test, one in failures.items()} == {
        "test_rare": ("DocTestFailure", 2),
        "test_group": ("ExceptionGroup", 8),
        "test_strict": ("XPASS", None),
        "test_parts": ("AssertionError", 16),
        "test_a_name": ("KeyError", 20),
    }
    assert failures["test_rare.py::test_group"].causes == ("ValueError: one", "TypeError: two")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"conftest.py": "\nimport nowhere\n"}, {"conftest.py": ("ModuleNotFoundError", "conftest.py", 2)}),
        ({"test_a.py": "import os\ndef test_a():\n    os.abort()\n"}, {"test_a.py::test_a": ("crash", "test_a.py", 3)}),
        ({"test_a.py": "def test_a():\n    pass\n"}, {}),
    ],
)
def test_runs_without_a_summary_of_failures(tmp_path, read, files, expected):
    Repository(tmp_path).write(files)

    assert facts(read(run_pytest(tmp_path), files)) == expected


def test_log_that_is_cut_anywhere_is_still_read(plain_log):
    text = plain_log.decode()
    for cut in range(0, len(text), 13):
        for part in (text[:cut], text[cut:]):
            assert len(settle(failures_in(part))) <= len(EXPECTED), (part[:80], part[-80:])


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "no test run"), (b"<testsuites><a>", "not well-formed"), ("1 passed".encode("utf-16"), "UTF-16")],
)
def test_what_is_no_log_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_log_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "log").open("wb") as file:
        file.truncate(LARGEST_LOG + 1)

    with pytest.raises(InputError, match="larger than"):
        read_log(tmp_path / "log")


def test_command_needs_neither_a_checkout_nor_a_toolchain(plain_log, tmp_path):
    (tmp_path / "ci.log").write_bytes(plain_log)

    options = "--log ci.log --diagnose-only --json --cache-dir cache"
    done = run_palm("fix", *options.split(), cwd=tmp_path)

    failures = json.loads(done.stdout)["failures"]
    assert {one["test"]: (one["exception"], one["file"], one["line"]) for one in failures} == EXPECTED
    assert (done.returncode, (tmp_path / "cache").exists()) == (0, False)
