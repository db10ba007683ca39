"""A whole run against the project's own build, and a rerun against the whole run.

python benchmarks/pull_request.py REPOSITORY [-- FLAG...]

REPOSITORY is a CMake project whose last commit is the pull request, and FLAGs go to `palm generate`. palm starts with
its toolchain and nothing else. Before the rerun, its work folder is cut down to what actions/cache keeps, and every
file gets another time. The project's own build runs outside the sandbox, so use this only on a project that you trust.
"""

import argparse
import os
import sys
from pathlib import Path

from measuring import Spent, new_checkout, run

from palm.delivery.report import read_report
from palm.settings import Settings
from palm.toolchain import load_toolchain
from palm.workspace import checkout_folder, remove_tree

WHOLE_RUN_BAR, RERUN_BAR = 10, 0.1


def generate(checkout: Path, out: Path, flags: list[str]) -> Spent:
    # An installed palm has its bytecode, and a clone may not.
    bytecode = {"PYTHONDONTWRITEBYTECODE": None, "PYTHONPYCACHEPREFIX": str(checkout.parent / "bytecode")}
    with Spent().counting() as spent:
        run([sys.executable, "-m", "palm", "generate", "--base=HEAD~1", "--out", out, *flags], checkout, bytecode)
    return spent


def as_on_a_fresh_machine(checkout: Path) -> None:
    work = checkout_folder(Settings().cache_dir, checkout)
    for path in work.iterdir():
        if path.name != "cache":
            remove_tree(path)
    for path in (*work.rglob("*"), *checkout.rglob("*")):
        os.utime(path, follow_symlinks=False)


def own_build(checkout: Path, out: Path, flags: list[str]) -> tuple[Spent, Spent]:
    """A clean build, and then the report's own command for the delivered tests. Both use every core."""
    settings = Settings()
    toolchain = load_toolchain(settings)
    variables = toolchain.googletest.search_paths | {
        "PATH": f"{os.environ['PATH']}{os.pathsep}{toolchain.llvm / 'bin'}",
        "CMAKE_BUILD_PARALLEL_LEVEL": str(settings.job_count),
    }
    arguments = [flag.partition("=")[2] for flag in flags if flag.startswith("--configure-arg=")]
    with Spent().counting() as build:
        run(["cmake", "-S", ".", "-B", "../build", *arguments], checkout, variables)
        run(["cmake", "--build", "../build"], checkout, variables)
    run(["git", "apply", out / "tests.patch"], checkout)
    with Spent().counting() as tests:
        run(["sh", "-c", read_report(out / "report.json").run_command], checkout, variables)
    return build, tests


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("flags", nargs="*")
    options = parser.parse_args()
    with new_checkout() as checkout:
        run(["git", "clone", options.repository.resolve(), "."], checkout)
        first, second = checkout.parent / "first", checkout.parent / "second"
        whole = generate(checkout, first, options.flags)
        report = read_report(first / "report.json")
        if not report.tests:
            parser.error("the last commit gets no tests, so there is nothing to compare with")
        as_on_a_fresh_machine(checkout)
        rerun = generate(checkout, second, options.flags)
        is_same = report == read_report(second / "report.json")
        build, tests = own_build(checkout, second, options.flags)

    print(f"{len(report.tests)} tests for {len(report.functions)} functions, {Settings().job_count} cores")
    print(f"whole run: {whole}\nrerun: {rerun}\nclean build: {build}\ndelivered tests: {tests}")
    print(f"whole run to build and tests: {whole.over(build + tests)} (bar: {WHOLE_RUN_BAR})")
    print(f"rerun to whole run: {rerun.over(whole)} (bar: {RERUN_BAR})")
    print("The rerun's report is the same." if is_same else "The rerun's report differs.")
    holds = whole.wall <= WHOLE_RUN_BAR * (build + tests).wall and rerun.wall <= RERUN_BAR * whole.wall
    return 0 if holds and is_same else 1


if __name__ == "__main__":
    sys.exit(main())
