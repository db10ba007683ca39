"""Fixtures that all tests share."""

import os
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from palm.settings import Settings
from palm.toolchain import load_toolchain
from palm.toolchain.install import installed_prefix
from palm.workbench import Progress, open_workbench
from palm.workspace import checkout_folder, remove_tree
from repositories import Repository

MACHINE_SETTINGS = ("PALM_LLVM_DIR", "PALM_TOOLS_DIR", "PALM_CACHE_DIR", "PALM_JOBS", "PALM_TEST_IMAGE")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    for name in list(os.environ):
        if name.startswith(("PALM_", "INPUT_")) and name not in MACHINE_SETTINGS:
            del os.environ[name]
    # A shell's background job ignores Ctrl-C, and so would every palm that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Tests call cmake and ninja by name, and the machine may have only the toolchain's.
    settings = Settings()
    os.environ["PATH"] += f"{os.pathsep}{settings.llvm_dir or installed_prefix(settings.cache_dir)}/bin"
    # pytest's usual folder is closed to the user that the sandbox runs as.
    if config.option.basetemp is None:
        folder = Path(tempfile.mkdtemp(prefix="palm-tests-")).resolve()
        folder.chmod(0o755)
        config.option.basetemp = folder / "run"
        config.add_cleanup(lambda: remove_tree(folder))


@pytest.fixture(scope="session")
def make_folder(tmp_path_factory):
    """`make_folder(name)` gives a new folder that sandboxed processes can read."""
    base = tmp_path_factory.getbasetemp()
    for folder in (base, base.parent) if "PYTEST_XDIST_WORKER" in os.environ else (base,):
        folder.chmod(0o755)

    def make(name="folder"):
        folder = tmp_path_factory.mktemp(name)
        folder.chmod(0o755)
        return folder

    return make


@pytest.fixture
def tmp_path(make_folder):
    return make_folder("test")


@pytest.fixture(scope="session")
def make_repository(make_folder):
    """`make_repository(base_files, head_files, ...)` commits each dict of path to content (None deletes) on main."""
    made = []

    def make(*commits, name="repository"):
        repository = Repository.create(make_folder() / name)
        made.append(repository)
        for files in commits:
            repository.commit(files)
        return repository

    yield make
    for repository in made:
        forget_work_on(repository.path)


@pytest.fixture(scope="session")
def toolchain():
    return load_toolchain(Settings())


@pytest.fixture(scope="session")
def make_bench(make_folder, tmp_path_factory):
    """`make_bench(**settings)` gives a workbench with a work folder of its own, for the rest of the session."""
    with ExitStack() as stack:

        def make(**settings):
            checkout = make_folder("checkout")
            stack.callback(forget_work_on, checkout)
            settings.setdefault("readable", [str(tmp_path_factory.getbasetemp())])
            return stack.enter_context(open_workbench(checkout, Settings(**settings), Progress()))

        yield make


@pytest.fixture
def bench(make_bench):
    return make_bench()


def forget_work_on(checkout):
    folder = checkout_folder(Settings().cache_dir, checkout)
    remove_tree(folder)
    remove_tree(folder.with_suffix(".lock"))
