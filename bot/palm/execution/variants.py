"""The builds that the gate uses, and the environments that their programs run in."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from palm.builds import NO_FORCED_INLINING, Variant
from palm.builds.flags import patterned_stack
from palm.domain.mutant import EXTERNAL_SWITCH
from palm.domain.project import Compilers

_SANITIZE = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
_COMMON = ("-O0", "-w", "-fno-omit-frame-pointer")
# gold names the line of an undefined reference only from DWARF 4.
_LINE_TABLES = ("-gdwarf-4", "-g1")

# Calling a callback through a cast pointer is everyday C, which gcc's UBSan accepts too.
SCREEN = Variant(
    "screen", "clang", (*_COMMON, *_LINE_TABLES, *_SANITIZE, "-fno-sanitize=function", NO_FORCED_INLINING), _SANITIZE
)
PROJECT_SANITIZED = Variant("sanitized", "project", (*_COMMON, *_LINE_TABLES, *_SANITIZE), _SANITIZE)
LIGHTER_SCREEN = ("-fno-sanitize=vptr,alignment,null", "-fsanitize-address-outline-instrumentation")
"""For a file that holds only tests, where checks mostly watch the framework. It compiles in under half the time."""
PATTERNED_HEAP = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
"""A fault may leave memory unset. With a pattern in it, a test catches that fault every time or never."""


def mutated_variant(compilers: Compilers) -> Variant:
    """It links tests that were compiled for coverage, so it needs that runtime."""
    return Variant(
        "mutated",
        "project",
        (*_COMMON, *patterned_stack(compilers), EXTERNAL_SWITCH, NO_FORCED_INLINING),
        ("--coverage",),
        only_in_scope=True,
    )


def coverage_flags(compilers: Compilers) -> tuple[str, ...]:
    """gcov runs in another folder, so the notes must name sources by their whole path."""
    return "--coverage", "-fdebug-compilation-dir=/" if compilers.family == "clang" else "-fprofile-abs-path"


def coverage_variant(compilers: Compilers, paths: Iterable[str]) -> Variant:
    """Counts only in files with these names, which keeps the framework and the standard library out of the data."""
    names = sorted({re.sub(r"[^\w-]", ".*", PurePosixPath(path).name, flags=re.ASCII) for path in paths})
    only = f"-fprofile-filter-files={';'.join(f'{name}$' for name in names)}"
    flags = (*_COMMON, *coverage_flags(compilers), only)
    return Variant("coverage", "project", flags, ("--coverage",), only_in_scope=True)


def sanitizer_environment(symbolizer: Path | None, *, leaks: bool = True) -> dict[str, str]:
    """Naming the frames of a report takes far longer than running a test, so it is optional."""
    naming = f'external_symbolizer_path="{symbolizer}"' if symbolizer else "symbolize=0"
    return {
        "ASAN_OPTIONS": f"detect_leaks={leaks:d}:handle_abort=1:handle_sigill=1:{naming}",
        "UBSAN_OPTIONS": f"print_stacktrace=1:{naming}",
        # The other builds run in UTC, so a test that depends on the time zone fails in one of them.
        "TZ": "FAR-13:45",
    }
