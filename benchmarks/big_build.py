"""Whole runs on one large target, cold and after a warming push, with a widely included header changed.

    python benchmarks/big_build.py PROJECT --header FILE --edit FILE OLD NEW [--configure-arg=ARG]...

The pull request makes the edit, and adds a declaration to the header. Before each warm run, palm's work folder is cut
down to what the runner action's cache step restores. The project's own tests are left out. Its own build runs outside
the sandbox, so use this only on a project that you trust.
"""

import argparse
import shutil
from pathlib import Path

from measuring import Spent, commit, new_checkout, run

from palm.pipeline import generate
from palm.settings import Settings
from palm.toolchain import load_toolchain
from palm.workbench import Progress
from palm.workspace import checkout_folder, remove_tree

RESTORED = ("cache", "scratch", "scratch/ccache")


def timed_run(name: str, folder: Path, settings: Settings) -> Spent:
    with Spent().counting() as spent:
        report = generate(folder, settings, Progress())
    if report.functions and not report.tests:
        raise SystemExit(f"{name} delivered no test: {report.warnings}")
    print(f"{name}: {spent}, {len(report.tests)} tests", flush=True)
    work = checkout_folder(settings.cache_dir, folder)
    for path in [*work.iterdir(), *work.glob("scratch/*")]:
        if path.relative_to(work).as_posix() not in RESTORED:
            remove_tree(path)
    return spent


def own_build(folder: Path, settings: Settings) -> Spent:
    cmake, build = load_toolchain(settings).tool("cmake"), folder.parent / "build"
    with Spent().counting() as spent:
        run([cmake, "-S", folder, "-B", build, *settings.configure_args], folder)
        run([cmake, "--build", build, f"-j{settings.job_count}"], folder)
    print(f"the project's own build of {len(list(build.rglob('*.o')))} objects: {spent}", flush=True)
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="the source folder of a CMake project")
    parser.add_argument("--header", required=True)
    parser.add_argument("--edit", nargs=3, required=True, metavar=("FILE", "OLD", "NEW"))
    parser.add_argument("--configure-arg", action="append", default=[])
    given = parser.parse_args()
    source, old, new = given.edit
    original = {name: (given.project / name).read_text() for name in (source, given.header)}
    edit = {source: original[source].replace(old, new, 1)}
    wide = {given.header: original[given.header] + "extern int added_by_the_pull_request;\n"}
    settings = Settings(
        base="HEAD~1", engine="search", configure_args=given.configure_arg, ignore_existing_tests=True, reuse=False
    )

    with new_checkout() as folder:
        shutil.copytree(given.project, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
        commit(folder, {})
        commit(folder, edit | wide)
        cold = timed_run("cold, header changed", folder, settings)
        remove_tree(checkout_folder(settings.cache_dir, folder))

        commit(folder, original)
        timed_run("the warming push", folder, settings.model_copy(update={"base": "HEAD", "warm_budget": 86_400}))
        commit(folder, edit)
        narrow = timed_run("warm, one source changed", folder, settings)
        commit(folder, original)
        # Another edit of the same line, so that nothing of the run before serves.
        commit(folder, {source: original[source].replace(old, f"{new} ", 1)} | wide)
        warm = timed_run("warm, header changed", folder, settings)
        own = own_build(folder, settings)
    print(f"warm to cold: {warm.over(cold)}; with one source changed, {narrow.over(cold)}")
    print(f"cold to the project's own build: {cold.over(own)}")


if __name__ == "__main__":
    main()
