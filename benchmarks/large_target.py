"""palm's own time and memory for the same three-function change in a target of 100 and of 1,000 source files.

Its own time is all but that of two kinds of process: the project's build system (configuring, building and running the
existing tests, building the patch), and compilers on files that the change leaves alone. Runs use one job, so that
these times can be subtracted exactly.
"""

import argparse
import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

from generated_library import library
from measuring import Spent, commit, new_checkout

from palm.pipeline import generate
from palm.sandbox import Command, Completed, Sandbox
from palm.settings import Settings
from palm.workbench import Progress

TIME_BAR, MEGABYTES_BAR = 2, 500
EDITED = (5, 6, 7)
_BUILD_SYSTEM = ("cmake", "ninja", "ctest", "sh")


def measure(files: int) -> tuple[Spent, int]:
    base, head = library(files), library(files, EDITED)
    unchanged = {Path(path).name for path in base if base[path] == head[path]}
    whole, left_out, sandbox_run = Spent(), Spent(), Sandbox.run

    def run(sandbox: Sandbox, command: Command) -> Completed:
        program, source = (Path(command.argv[index]).name for index in (0, -1))
        is_left_out = program in _BUILD_SYSTEM or ("-c" in command.argv and source in unchanged)
        with left_out.counting() if is_left_out else nullcontext():
            return sandbox_run(sandbox, command)

    with new_checkout() as folder:
        commit(folder, base)
        commit(folder, head)
        with mock.patch.object(Sandbox, "run", run), whole.counting():
            report = generate(folder, Settings(base="HEAD~1", engine="search", jobs=1), Progress())
    if [function.status for function in report.functions] != ["tested"] * len(EDITED):
        raise SystemExit(f"Not every changed function was tested: {report.warnings}")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{files} files, {len(report.tests)} tests: whole run {whole}; own {whole - left_out}, {megabytes} MB")
    return whole - left_out, megabytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs=2, default=[100, 1000])
    # A process for each run, since peak memory cannot be reset.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        (small, _), (large, megabytes) = pool.map(measure, parser.parse_args().files)
    print(f"own time, large to small: {large.over(small)} (bar: {TIME_BAR}); {megabytes} MB (bar: {MEGABYTES_BAR})")
    return 0 if large.wall <= TIME_BAR * small.wall and megabytes < MEGABYTES_BAR else 1


if __name__ == "__main__":
    sys.exit(main())
