import pytest
from typer.testing import CliRunner

from palm.cli.main import build_app
from palm.domain.report import DeliveredTest, Report
from palm.pipeline.results import store


@pytest.fixture
def repository(make_repository, tmp_path):
    """With a finished run in `tmp_path`."""
    repository = make_repository({"lib/CMakeLists.txt": "project(a)\n"})
    repository.write({"lib/CMakeLists.txt": "project(a)\nadd_subdirectory(tests)\n", "lib/tests/a test.cpp": "TEST\n"})
    repository.git("add", "-A")
    patch = repository.git("diff", "--cached") + "\n"
    repository.git("reset", "-q", "--hard")
    test = DeliveredTest(name="A.B", function="a", file="lib/tests/a test.cpp", text="TEST")
    report = Report(head_commit=repository.git("rev-parse", "HEAD"), tests=(test,), run_command="make check")
    store(report, patch.encode(), tmp_path)
    return repository


def apply(repository, out):
    return CliRunner().invoke(build_app(), ["apply", str(repository.path / "lib"), "--out", str(out)])


def test_the_patch_is_applied_once_from_any_folder(repository, tmp_path):
    first, second = apply(repository, tmp_path), apply(repository, tmp_path)
    assert "Wrote lib/tests/a test.cpp" in first.output
    assert "make check" in first.output
    assert (second.exit_code, "already" in second.output) == (0, True)
    assert (repository.path / "lib/CMakeLists.txt").read_text().count("add_subdirectory") == 1


def test_a_patch_that_no_longer_fits_changes_nothing(repository, tmp_path):
    repository.commit({"lib/tests/a test.cpp": "written by a person\n"})
    assert "no longer fits" in str(apply(repository, tmp_path).exception)
    assert repository.git("status", "--porcelain") == ""


def test_a_patch_of_another_run_is_refused(repository, tmp_path):
    (tmp_path / "tests.patch").write_bytes((tmp_path / "tests.patch").read_bytes().replace(b"TEST", b"OTHER"))
    assert "not the patch that the report describes" in str(apply(repository, tmp_path).exception)


def test_without_a_run_it_says_to_generate(repository, tmp_path):
    assert "palm generate" in str(apply(repository, tmp_path / "none").exception)
