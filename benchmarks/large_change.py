"""Whether a pull request of 500 functions, in one job, stops at its time budget and accounts for every function."""

import argparse
import sys
from collections import Counter

from generated_library import FUNCTIONS_PER_FILE, library
from measuring import Spent, commit, new_checkout

from palm.pipeline import generate
from palm.settings import Settings
from palm.workbench import Progress


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=500)
    parser.add_argument("--time-budget", type=float, default=300)
    options = parser.parse_args()
    files = options.functions // FUNCTIONS_PER_FILE
    with new_checkout() as folder:
        commit(folder, library(files))
        commit(folder, library(files, range(options.functions)))
        settings = Settings(base="HEAD~1", engine="search", time_budget=options.time_budget)
        with Spent().counting() as spent:
            report = generate(folder, settings, Progress())

    rows = Counter(row.not_reached[0].reason if row.status == "not_reached" else row.status for row in report.functions)
    print(f"{len(report.functions)} functions, {len(report.tests)} tests, {len(report.findings)} findings")
    for outcome, count in rows.most_common():
        print(f"{count:5} {outcome}")
    print(f"{spent}: {spent.wall / options.time_budget:.2f} of the budget; stopped by {report.stopped_by or 'nothing'}")
    is_complete = len(report.functions) == files * FUNCTIONS_PER_FILE and bool(report.tests)
    return 0 if is_complete and spent.wall <= options.time_budget else 1


if __name__ == "__main__":
    sys.exit(main())
