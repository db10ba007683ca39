"""Prints tests drawn by seed from the runs of regressions.py, each with its function, for a reviewer to judge.

python benchmarks/review_sample.py FOLDER... [--count N] [--seed N]
"""

import argparse
import random
from pathlib import Path

from palm.domain.report import Report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", help="searched for report.json")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    files = sorted(file for folder in options.folders for file in folder.rglob("report.json"))
    reports = {file.parent: Report.model_validate_json(file.read_bytes()) for file in files}
    tests = [(test, report, folder) for folder, report in reports.items() for test in report.tests]
    for number, (test, report, folder) in enumerate(random.Random(options.seed).sample(tests, options.count), 1):
        function = next(function for function in report.functions if function.name == test.function)
        source = "\n".join(line.text for line in function.source)
        caution = ", listed apart as pinning the pull request's new behaviour" if test.pins_new_behaviour else ""
        print(f"## Test {number}{caution}\n\n```cpp\n{test.text.strip()}\n```\n")
        if test.pins_new_behaviour:
            print(f"The pull request:\n\n```diff\n{(folder / 'change.diff').read_text('latin-1')}```\n")
        print(f"The changed function, in {function.path}:\n\n```cpp\n{source}\n```\n")


if __name__ == "__main__":
    main()
