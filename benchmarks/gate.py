"""How much faster the gate judges 200 candidates, a tenth of them broken, than g++ with one file per test.

Both sides use the same cores, and start with nothing built. The gate's side includes its library builds, sanitizers,
coverage and seeded faults. The other side only compiles, links and runs, against a library that is built for free.
"""

import argparse
import random
import sys
from collections.abc import Sequence
from pathlib import Path

from measuring import Spent, commit, new_checkout

from palm.analysis import find_scope
from palm.builds import Builder
from palm.change import copy_head, find_change
from palm.domain.candidate import Candidate, Include
from palm.domain.function import Subject
from palm.gate import Gate
from palm.mutants import seed_faults
from palm.project import load_project
from palm.sandbox import run_trusted
from palm.settings import Settings
from palm.testcode.compose import compose
from palm.testcode.frameworks import GOOGLETEST
from palm.workbench import Progress, Workbench, open_workbench

BAR = 20
FILES = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(post CXX)\nadd_library(post post.cpp)\n"
    "target_include_directories(post PUBLIC .)\n",
    "post.h": "#pragma once\nint postage(int grams, int zone);\nint digit_sum(int number);\nint missing();\n",
    "post.cpp": """#include "post.h"

int postage(int grams, int zone) {
  if (grams <= 0 || zone < 1) return -1;
  if (grams > 2000) return 900 + zone * 50;
  return 100 + grams / 10 * zone;
}

int digit_sum(int number) {
  int sum = 0;
  for (; number > 0; number /= 10) sum += number % 10;
  return sum;
}
""",
}
BREAKAGES = (
    "EXPECT_EQ(misspelt(1), 1);",
    "EXPECT_EQ(postage(1), 1);",
    "EXPECT_EQ(digit_sum(11), 11);",
    "EXPECT_EQ(postage(0, 0), 0);",
    "EXPECT_EQ(digit_sum(11), 2)",
    "EXPECT_EQ(postage(5, 1), 5);",
    "EXPECT_EQ(missing(), 0);",
    "std::abort();",
    "std::exit(0);",
    "for (volatile bool stay = true; stay;) {}",
)


def make_candidates(subject: Subject, count: int) -> list[Candidate]:
    ids = {function.name: function.id for function in subject.functions}
    chance = random.Random(1)
    candidates = []
    for index in range(count):
        number, zone = chance.randrange(-100, 3000), chance.randrange(5)
        if chance.random() < 0.5:
            price = -1 if number <= 0 or zone < 1 else 900 + zone * 50 if number > 2000 else 100 + number // 10 * zone
            function, body = "postage", f"EXPECT_EQ(postage({number}, {zone}), {price});"
        else:
            function, body = "digit_sum", f"EXPECT_EQ(digit_sum({number}), {sum(map(int, str(max(number, 0))))});"
        if index % 10 == 9:
            body += "\n" + BREAKAGES[index // 10 % len(BREAKAGES)]
        includes = (Include(spelling="post.h"),)
        candidates.append(
            Candidate(
                function=ids[function], suite="Post", name=f"Case{index}", body=body, engine="model", includes=includes
            )
        )
    return candidates


def one_file_each(bench: Workbench, folder: Path, candidates: Sequence[Candidate]) -> tuple[Spent, list[bool]]:
    googletest = bench.toolchain.googletest
    run_trusted(["g++", "-c", folder / "post.cpp", "-o", folder / "post.o"])

    def passes(candidate: Candidate) -> bool:
        program = folder / candidate.name
        program.with_suffix(".cpp").write_text(compose([candidate], GOOGLETEST).text)
        inputs: list[str | Path] = [
            program.with_suffix(".cpp"),
            folder / "post.o",
            "-lgtest_main",
            *googletest.link_flags,
        ]
        built = run_trusted(["g++", *googletest.include_flags, *inputs, "-o", program])
        return built.ok and b"[  PASSED  ] 1 test" in run_trusted(["prlimit", "--cpu=1", "--core=0", program]).stdout

    with Spent().counting() as spent:
        return spent, bench.map(passes, candidates)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--candidates", type=int, default=200)
    count = parser.parse_args().candidates
    with new_checkout() as folder:
        commit(folder, FILES)
        settings = Settings(all=True, ignore_existing_tests=True)
        with open_workbench(folder, settings, Progress()) as bench:
            change = find_change(folder, settings)
            project = load_project(bench, copy_head(bench, change), change.project_folder)
            scope = find_scope(bench, change, project, None)
            (subject,) = scope.subjects
            faults = seed_faults(bench, scope.scanner, project, subject)
            candidates = make_candidates(subject, count)

            with Spent().counting() as gate:
                verdicts = Gate(bench, project, Builder(bench, project), subject, faults).judge(candidates)
            plain, passed = one_file_each(bench, folder, candidates)

    agree = passed == [verdict.passed for verdict in verdicts]
    print(f"{count} candidates, {passed.count(False)} broken, {len(faults.mutants)} seeded faults, {bench.jobs} cores")
    print(f"one file per test: {plain}\ngate: {gate}\nratio: {plain.over(gate)} (bar: {BAR})")
    print("Both sides agree on every candidate." if agree else "The two sides disagree.")
    return 0 if agree and plain.wall >= BAR * gate.wall else 1


if __name__ == "__main__":
    sys.exit(main())
