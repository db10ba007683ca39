"""The sizes of palm's covering arrays on well-known models. Effort is in search steps, so every machine agrees."""

import sys
from dataclasses import dataclass

from palm.matrix.generate import Matrix, generate
from palm.matrix.output import markdown_table
from palm.matrix.pict_file import parse_pict

BUILD_MATRIX = """
arch: x86_64, arm64, arm32, riscv64
os: linux, darwin, windows, android
compiler: gcc, clang, msvc
compiler_version: 11, 12, 13, 14, 15
lang: c, cpp
shared: ON, OFF
debug: ON, OFF
IF [compiler] = "msvc" THEN [os] = "windows";
"""


@dataclass(frozen=True)
class Case:
    name: str
    model: str
    strength: int
    most_rows: int

    def run(self) -> Matrix:
        return generate(parse_pict(self.model, self.name), self.strength)


def uniform(shape: str, most_rows: int) -> Case:
    """`4^2 3^1` is two parameters of four values and one of three."""
    sizes = [int(size) for size, count in (term.split("^") for term in shape.split()) for _ in range(int(count))]
    lines = (f"p{index}: {', '.join(map(str, range(size)))}" for index, size in enumerate(sizes))
    return Case(shape, "\n".join(lines), 2, most_rows)


CASES = (
    uniform("3^4", 9),
    uniform("3^13", 15),
    uniform("4^15 3^17 2^29", 30),
    uniform("4^1 3^39 2^35", 22),
    uniform("2^100", 10),
    uniform("10^20", 195),
    Case("build matrix", BUILD_MATRIX, 2, 22),
    Case("build matrix", BUILD_MATRIX, 3, 90),
    Case("build matrix", BUILD_MATRIX, 4, 210),
)


def main() -> int:
    results = [(case, case.run()) for case in CASES]
    lines = [["model", "strength", "rows", "at most", "steps"]]
    for case, matrix in results:
        lines.append([case.name, *map(str, (case.strength, len(matrix.rows), case.most_rows, matrix.steps))])
    print(markdown_table(lines))
    return int(any(len(matrix.rows) > case.most_rows for case, matrix in results))


if __name__ == "__main__":
    sys.exit(main())
