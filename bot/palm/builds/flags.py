"""Turn a project's flags into those of a variant."""

import re
from collections.abc import Iterable, Sequence

from palm.domain.project import Compilers

_FIRST_GCC_WITH_PATTERNS = 12
_OVERRIDDEN = re.compile(
    r"-Werror.*|-Wfatal-errors|-pedantic-errors|-fmax-errors=.*|-ferror-limit=.*|-f(?:no-)?(?:PI[CE]|pi[ce])"
    r"|-fvisibility.*|-flto.*|-f(?:file|debug|macro|profile)-prefix-map=.*|-fdiagnostics-.*|-fcolor-diagnostics"
    r"|-fmessage-length=.*|-save-temps.*|-gsplit-dwarf"
)
_COMMON = ("-fPIC", "-pipe", "-fdiagnostics-color=never", "-ftemplate-backtrace-limit=0")
_CLANG = ("-ferror-limit=0", "-fmacro-backtrace-limit=0", "-Wno-unknown-warning-option", "-Qunused-arguments")
_GCC = ("-fno-canonical-system-headers",)
_REFUSALS = (
    re.compile(r"error: (?:unknown argument:?|unsupported option|unknown warning option) '([^']+)'"),
    re.compile(r"error: invalid (?:integral )?value '[^']*' in '([^']+)'"),
)
_REFUSED_VALUE = re.compile(r"error: unsupported argument '([^']*)' to option '([^']+)'")


def project_flags(flags: Iterable[str]) -> list[str]:
    """Without what would hide symbols, rename files, change the form of diagnostics or make warnings fatal."""
    return [flag for flag in flags if not _OVERRIDDEN.fullmatch(flag)]


def base_flags(*, clang: bool) -> list[str]:
    return [*_COMMON, *(_CLANG if clang else _GCC)]


def patterned_stack(compilers: Compilers) -> tuple[str, ...]:
    major = compilers.version.partition(".")[0]
    able = compilers.family == "clang" or (major.isdigit() and int(major) >= _FIRST_GCC_WITH_PATTERNS)
    return ("-ftrivial-auto-var-init=pattern",) if able else ()


def silence(*, clang: bool) -> str:
    """`-w` leaves those of clang's warnings that are errors by default, and gcc accepts such code."""
    return "-Wno-everything" if clang else "-w"


def precompiling_flags(*, clang: bool) -> list[str]:
    """A private copy's files get new times without new content, which clang would take for a stale header.

    Left to itself, clang would also instantiate the header's templates anew in each file that includes it.
    """
    return ["-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates"] if clang else []


def refused_flags(log: str) -> set[str]:
    """The flags that clang's driver complains of."""
    refused = {flag for pattern in _REFUSALS for flag in pattern.findall(log)}
    return refused | {option + value for value, option in _REFUSED_VALUE.findall(log)}


def without_forced_includes(flags: Sequence[str]) -> list[str]:
    """A precompiled header holds them already, and has to come first."""
    return [flag for before, flag in zip(["", *flags], flags, strict=False) if "-include" not in (before, flag)]
