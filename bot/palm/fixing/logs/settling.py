"""Make failures independent of the machine and the run: the project's own paths, a place, and a fingerprint."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from palm.fixing.values import FailedTest
from palm.gate.coverage_file import entries_for
from palm.workspace import digest

MOST_LOG = 4000
MOST_FRAMES = 30
_LIBRARY = re.compile(
    r"(^|/)((site|dist)-packages|lib(64)?/python\d[\d.]*t?|Lib|libsanitizer|compiler-rt|sysdeps|csu|nptl|_deps"
    r"|googletest|googlemock|include/(c\+\+|gtest|gmock))/|^/usr/(include|lib)|^<|(^|/)gtest[\w-]*\.(cc|h)$"
)
_ONLY_COUNTS = re.compile(r"contains \d+ failed subtests?")
_PASSING = (
    (re.compile(r"\b0x[0-9a-fA-F]{5,}|\.\.\.x?[0-9a-f]{5,}(?=>)"), "0x…"),
    (re.compile(r"pytest-of-\w+/pytest-\d+(/popen-gw\d+)?"), "pytest"),
    (re.compile(r"==\d+=="), "===="),
    (re.compile(r" \(\d+ ms( total)?\)| +[\d.]+ sec$| in [\d.]+s\b", re.MULTILINE), ""),
)
_VARYING = (
    (re.compile(r"""'[^' ]*(/|\\|\.\.\.)[^']*'|"[^" ]*(/|\\|\.\.\.)[^"]*"|\S*(/\w|\.\.\.)\S*"""), "_"),
    (re.compile(r"\b(?=[0-9a-f-]*\d)[0-9a-f-]{8,}\b|\d[\d:.T-]{2,}\d|\d+\.\d+|\d{3,}|\btmp\w{6,}"), "_"),
    # A set's order changes with Python's hash seed.
    (re.compile(r"\{([^{}]*)\}"), lambda found: ", ".join(sorted(found[1].split(", ")))),
)


def is_library(path: str) -> bool:
    return bool(_LIBRARY.search(path.replace("\\", "/")))


def steady(text: str) -> str:
    """Without addresses and durations, so that the same failure gives the same prompt."""
    for pattern, replacement in _PASSING:
        text = pattern.sub(replacement, text)
    return text


def excerpt(text: str, limit: int = MOST_LOG) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"


def settle(failures: Iterable[FailedTest], files: Collection[str] = (), roots: Iterable[str] = ()) -> list[FailedTest]:
    """`files` are the project's. `roots` are the folders in which the tests ran. Repeated failures count once."""
    paths = _Paths(files, roots)
    settled = (_settled(one, paths) for one in failures if not _ONLY_COUNTS.fullmatch(one.summary))
    return list({(one.fingerprint, one.phase): one for one in settled}.values())


class _Paths:
    def __init__(self, files: Collection[str], roots: Iterable[str]) -> None:
        self._files = set(files)
        self._roots = [root.replace("\\", "/").rstrip("/") + "/" for root in roots if root.strip("/")]
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._by_name[posixpath.basename(file)].append(file)

    def own(self, path: str) -> str | None:
        """None for a library's file."""
        path = posixpath.normpath(path.replace("\\", "/"))
        path = next((path.removeprefix(root) for root in self._roots if path.startswith(root)), path)
        if path in self._files:
            return path
        matches = entries_for(path, self._by_name[posixpath.basename(path)])
        if is_library(path):
            # The project may have been tested as an installed package.
            installed = path.partition("site-packages/")[2]
            return next(
                (file for file in (installed, f"src/{installed}") if "/" in installed and file in self._files), None
            )
        return matches[0] if len(matches) == 1 else path

    def shortened(self, text: str) -> str:
        for root in self._roots:
            text = text.replace(root, "")
        return text


def _settled(failure: FailedTest, paths: _Paths) -> FailedTest:
    frames = [one.model_copy(update={"path": own}) for one in failure.frames if (own := paths.own(one.path))]
    place = next(iter(frames or failure.frames), None)
    file, separator, name = failure.test.partition("::")
    test = (paths.own(file) or file) + separator + name if file.endswith(".py") and _is_absolute(file) else failure.test
    summary = steady(paths.shortened(failure.summary))[:500]
    return failure.model_copy(
        update={
            "test": test,
            "summary": summary,
            "file": place.path if place else None,
            "line": place.line if place else None,
            "frames": tuple(dict.fromkeys(frames))[:MOST_FRAMES],
            "fingerprint": _fingerprint(test, failure, summary),
            "log": excerpt(steady(paths.shortened(failure.log))),
        }
    )


def _is_absolute(path: str) -> bool:
    return path.startswith("/") or path[1:2] == ":"


def _fingerprint(test: str, failure: FailedTest, summary: str) -> str:
    """Lines are left out, since an edit elsewhere moves them, and so is what a run makes up: paths, times and ids."""
    if failure.stage in ("sanitizer", "crash", "timeout"):
        summary = ""
    for pattern, replacement in _VARYING:
        summary = pattern.sub(replacement, summary)
    return digest(test, failure.exception, summary)[:16]
