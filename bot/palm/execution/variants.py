"""The builds that the gate uses, and the environments that their programs run in."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from palm.builds import Variant
from palm.domain.mutant import EXTERNAL_SWITCH

_SANITIZE = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_COMMON = ("-O0", "-w", "-fno-omit-frame-pointer")
# gold names the line of an undefined reference only from DWARF 4.
_LINE_TABLES = ("-gdwarf-4", "-g1")

# Calling a callback through a cast pointer is everyday C, which gcc's UBSan accepts too.
SCREEN = Variant("screen", "clang", (*_COMMON, *_LINE_TABLES, *_SANITIZE, "-fno-sanitize=function"), _SANITIZE)
PROJECT_SANITIZED = Variant("sanitized", "project", (*_COMMON, *_LINE_TABLES, *_SANITIZE), _SANITIZE)
MUTATED = Variant("mutated", "project", (*_COMMON, EXTERNAL_SWITCH), ("--coverage",))
"""It links tests that were compiled for coverage, so it needs that runtime."""


def coverage_variant(paths: Iterable[str]) -> Variant:
    """Counts only in files with these names, which keeps the framework and the standard library out of the data."""
    names = sorted({re.sub(r"[^\w-]", ".*", PurePosixPath(path).name, flags=re.ASCII) for path in paths})
    only = f"-fprofile-filter-files={';'.join(f'{name}$' for name in names)}"
    return Variant("coverage", "project", (*_COMMON, "--coverage", only), ("--coverage",))


def sanitizer_environment(symbolizer: Path | None, *, leaks: bool = True) -> dict[str, str]:
    """Naming the frames of a report takes far longer than running a test, so it is optional."""
    naming = f'external_symbolizer_path="{symbolizer}"' if symbolizer else "symbolize=0"
    return {
        "ASAN_OPTIONS": f"detect_leaks={leaks:d}:handle_abort=1:handle_sigill=1:{naming}",
        "UBSAN_OPTIONS": f"print_stacktrace=1:{naming}",
        # The other builds run in UTC, so a test that depends on the time zone fails in one of them.
        "TZ": "FAR-13:45",
    }
