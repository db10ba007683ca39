"""Make one commit of a patch, and hold one of tests to tests and their build rules."""

from datetime import datetime
from pathlib import PurePosixPath

from palm.change import Git
from palm.delivery.report.inert import one_line
from palm.delivery.report.wording import count
from palm.github.clone import Clone
from palm.github.refusal import Refusal
from palm.github.results import Results
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES, WIRING_FOLDERS, is_test_path

_NAME = "palm"
# The address under which GitHub shows the workflow's own account.
_ADDRESS = "41898282+github-actions[bot]@users.noreply.github.com"
_TREE_TRAILER = "Palm-Tree"
_BUILD_FILES = {"CMakeLists.txt", "meson.build", "Makefile", "makefile", "GNUmakefile"}
_BUILD_SUFFIXES = {".cmake", ".mk"}
_ABSENT, _REGULAR = "000000", "100644"
_BY_HAND = "Read `tests.patch` in the run's artifact, and apply by hand what you want."


def title_of(results: Results) -> str:
    names = list(dict.fromkeys(test.function for test in results.report.tests))
    subject = one_line(names[0], 40).replace("@", "").replace("#", "") if len(names) == 1 else ""
    return f"Add {count(len(results.report.tests), 'test')} for {subject or count(len(names), 'function')}"


def commit_tests(clone: Clone, parent: str, results: Results, sign_off: str | None, when: datetime) -> str:
    return commit_patch(clone, parent, results.patch, title_of(results), sign_off, when)


def commit_patch(clone: Clone, parent: str, patch: bytes, title: str, sign_off: str | None, when: datetime) -> str:
    stage_patch(clone, parent, patch)
    _check_paths(clone.git, parent)
    return commit_staged(clone, parent, title, sign_off, when)


def stage_patch(clone: Clone, parent: str, patch: bytes) -> None:
    clone.check_out(parent)
    applied = clone.git.attempt("apply", "--whitespace=nowarn", stdin=patch)
    if not applied.ok:
        raise Refusal(f"The patch does not apply to `{parent[:12]}`.", _BY_HAND, applied.text)
    clone.git.output("add", "--all", "--force")


def commit_staged(clone: Clone, parent: str, title: str, sign_off: str | None, when: datetime) -> str:
    """The same arguments give the same commit, which is how a second attempt recognises the first one's work."""
    tree = clone.text("write-tree")
    trailers = [f"{_TREE_TRAILER}: {tree}", *([f"Signed-off-by: {sign_off}"] if sign_off else [])]
    message = f"{title}\n\nGenerated and verified by palm.\n\n" + "\n".join(trailers) + "\n"
    author, _, address = sign_off.removesuffix(">").partition(" <") if sign_off else (_NAME, "", _ADDRESS)
    identity = {
        "GIT_AUTHOR_NAME": author,
        "GIT_AUTHOR_EMAIL": address,
        "GIT_AUTHOR_DATE": when.isoformat(timespec="seconds"),
        "GIT_COMMITTER_NAME": _NAME,
        "GIT_COMMITTER_EMAIL": _ADDRESS,
        "GIT_COMMITTER_DATE": when.isoformat(timespec="seconds"),
    }
    git = Git(clone.git.root, {**clone.git.environment, **identity})
    return git.output("commit-tree", tree, "-p", parent, stdin=message.encode()).decode().strip()


def is_untouched(clone: Clone, commit: str) -> bool:
    """Whether palm made this commit and nobody has amended or rebased it."""
    tree, committer, message = clone.text("show", "--no-patch", "--format=%T%n%cn%n%B", commit).split("\n", 2)
    return committer == _NAME and f"{_TREE_TRAILER}: {tree}" in message.splitlines()


def _check_paths(git: Git, parent: str) -> None:
    compare = ("diff-index", "--cached", "--no-renames", "-z")
    # Adding to a file that lacks its last line end rewrites that line.
    counts = (entry.split("\t", 2) for entry in git.names(*compare, "--numstat", "--ignore-space-at-eol", parent))
    loses_lines = {path for _, removed, path in counts if removed != "0"}
    entries = git.names(*compare, "--raw", parent)
    for header, path in zip(entries[::2], entries[1::2], strict=True):
        old_mode, new_mode = header.removeprefix(":").split()[:2]
        stays_regular = new_mode == (_REGULAR if old_mode == _ABSENT else old_mode) and new_mode.startswith("100")
        if not (stays_regular and _may_change(PurePosixPath(path), path in loses_lines)):
            raise Refusal(f"The patch changes `{path}` in a way that adding tests does not need.", _BY_HAND)


def _may_change(path: PurePosixPath, loses_lines: bool) -> bool:
    if any(part.startswith(".") for part in path.parts):
        return False
    is_palms_folder = path.parent.name in WIRING_FOLDERS
    if path.name in _BUILD_FILES or path.suffix in _BUILD_SUFFIXES:
        return is_palms_folder or not loses_lines
    return path.suffix in SOURCE_SUFFIXES | HEADER_SUFFIXES and is_test_path(str(path))
