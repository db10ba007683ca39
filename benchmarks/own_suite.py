"""The line coverage that a project's own tests reach, to set beside palm's.

python benchmarks/own_suite.py PROJECT --file GLOB... --command COMMAND

COMMAND builds and runs the tests in a private clone, with `--coverage` in CFLAGS, CXXFLAGS and LDFLAGS. It runs outside
the sandbox, so use this only on a project that you trust.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def covered_lines(root: Path, files: set[Path]) -> dict[tuple[Path, int], bool]:
    lines: dict[tuple[Path, int], bool] = {}
    for notes in root.rglob("*.gcno"):
        output = subprocess.check_output(["gcov", "--json-format", "--stdout", notes], stderr=subprocess.DEVNULL)
        report = json.loads(output)
        for file in report["files"]:
            path = Path(report["current_working_directory"], file["file"]).resolve()
            for line in file["lines"] if path in files else ():
                place = path, line["line_number"]
                lines[place] = lines.get(place, False) or line["count"] > 0
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--file", action="append", required=True)
    parser.add_argument("--command", required=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        subprocess.run(["git", "clone", "--quiet", options.project, root], check=True)
        flags = dict.fromkeys(("CFLAGS", "CXXFLAGS", "LDFLAGS"), "-O0 --coverage")
        done = subprocess.run(["sh", "-c", options.command], cwd=root, env=os.environ | flags, stdout=sys.stderr)
        lines = covered_lines(root, {path for pattern in options.file for path in root.glob(pattern)})
    if not lines:
        sys.exit("The command built none of these files with coverage.")
    print(f"{sum(lines.values()) / len(lines):.1%} of {len(lines)} lines; the command exited with {done.returncode}")
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
