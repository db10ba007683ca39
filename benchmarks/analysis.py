"""CPU time of palm-scan with all its sections, as a ratio to `clang -fsyntax-only` on the same files.

    python benchmarks/analysis.py PROJECT [--repeats N] [--configure-arg=ARG]... [--build-command CMD]

It also checks that every function of the project gets chains and a context, and fails if one does not or if the ratio
is over the bar. The timed programs run outside the sandbox, so use it only on a project that you trust.
"""

import argparse
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from palm.analysis import Scanner
from palm.analysis.chains import chains_of
from palm.analysis.locator import Locator
from palm.analysis.scope import select_functions
from palm.change import copy_head, find_change
from palm.domain.function import Function
from palm.domain.project import Unit
from palm.project import load_project
from palm.settings import Settings
from palm.workbench import Progress, open_workbench

BAR = 1.5


def cpu_seconds(argv: list[str | Path], directory: Path) -> float:
    with subprocess.Popen(argv, cwd=directory, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, argv))}")
    return usage.ru_utime + usage.ru_stime


def measure(scanner: Scanner, unit: Unit, repeats: int) -> tuple[float, float]:
    """The two take turns, so that both meet the same load. The least time of each counts."""
    toolchain = scanner.bench.toolchain
    arguments = scanner.arguments(unit)
    flags = arguments[arguments.index("--") + 1 :]
    # Without warnings, as in palm-scan.
    clang = [toolchain.tool("clang"), "-fsyntax-only", "-w", *flags, unit.source]
    scan = [toolchain.analysis_tool("palm-scan"), *arguments]
    times = [(cpu_seconds(clang, unit.directory), cpu_seconds(scan, unit.directory)) for _ in range(repeats)]
    return min(parse for parse, _ in times), min(whole for _, whole in times)


def census(scanner: Scanner, functions: list[Function]) -> Counter[str]:
    counts = Counter({"functions": len(functions), "skipped": 0})
    for function in functions:
        cover = [chain for chain in chains_of(scanner, function) if chain.in_minimal_cover]
        if not cover or function.id not in scanner.section(function.unit, "context")["functions"]:
            print(f"skipped: {function.signature} ({function.path}:{function.first_line})")
            counts["skipped"] += 1
        counts["chains"] += len(cover)
        counts["doubtful"] += sum(chain.doubtful for chain in cover)
        counts["largest cover"] = max(counts["largest cover"], len(cover))
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--repeats", type=int, default=5, help="0 only counts")
    parser.add_argument("--configure-arg", action="append", default=[])
    parser.add_argument("--build-command")
    given = parser.parse_args()
    settings = Settings(all=True, configure_args=given.configure_arg, build_command=given.build_command)
    change = find_change(given.project, settings)
    with open_workbench(change.repository, settings, Progress()) as bench:
        scanner = Scanner(bench, load_project(bench, copy_head(bench, change), change.project_folder))
        selection = select_functions(Locator(scanner), change, None)
        functions = list(selection.functions.values())
        counts = census(scanner, functions)
        for warning in bench.progress.warnings:
            print(f"warning: {warning}")
        print(", ".join(f"{name} {count}" for name, count in counts.items()))
        parsing = scanning = 0.0
        for unit in map(scanner.unit, sorted({function.unit for function in functions}) if given.repeats else ()):
            parse, whole = measure(scanner, unit, given.repeats)
            print(f"{whole / parse:5.2f}  {unit.path}")
            parsing += parse
            scanning += whole
    if parsing:
        print(f"{scanning / parsing:5.2f}  in all ({scanning:.2f} s against {parsing:.2f} s; the bar is {BAR})")
    return int(counts["skipped"] > 0 or scanning > BAR * parsing)


if __name__ == "__main__":
    sys.exit(main())
