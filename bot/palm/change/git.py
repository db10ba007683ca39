"""Runs git on the user's repository without writing to it."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from palm.domain.errors import InputError, MachineError
from palm.sandbox import Completed, run_trusted

_OPTIONS = ("safe.directory=*", "core.fsmonitor=false", "core.hooksPath=/dev/null", "core.splitIndex=false")
# Set when palm is started from a git hook, where they would override the path that the user gave.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_DIFF_OPTS")
_ENVIRONMENT = {
    **dict.fromkeys(_INHERITED),
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}


@dataclass(frozen=True)
class Git:
    root: Path
    environment: Mapping[str, str] = field(default_factory=dict)

    def attempt(self, *arguments: str, stdin: bytes = b"") -> Completed:
        options = [word for option in _OPTIONS for word in ("-c", option)]
        return run_trusted(
            ["git", *options, *arguments], self.root, env={**_ENVIRONMENT, **self.environment}, stdin=stdin
        )

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*arguments, stdin=stdin)
        if not done.ok:
            raise InputError(
                f"`git {arguments[0]}` failed in {self.root}.",
                "Check the repository with `git status`.",
                done.stderr.decode(errors="replace"),
            )
        return done.stdout

    def line(self, *arguments: str) -> str | None:
        """None where git has no answer."""
        done = self.attempt(*arguments)
        return os.fsdecode(done.stdout).removesuffix("\n") if done.ok else None

    def names(self, *arguments: str) -> list[str]:
        """The entries of an output that `-z` separates."""
        return os.fsdecode(self.output(*arguments)).split("\0")[:-1]

    def commit(self, ref: str) -> str | None:
        return None if ref.startswith("-") else self.line("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")

    @contextmanager
    def with_private_index(self) -> Iterator["Git"]:
        """A git that sees a copy of the index, and writes new objects to a temporary folder."""
        index, objects = (
            self.root / (self.line("rev-parse", "--git-path", name) or "") for name in ("index", "objects")
        )
        with tempfile.TemporaryDirectory(prefix="palm-") as folder:
            private = Path(folder)
            (private / "info").mkdir()
            (private / "info" / "alternates").write_bytes(bytes(objects) + b"\n")
            if index.exists():
                # Git compares the index's own time with each file's to notice edits within one tick of the clock.
                shutil.copy2(index, private / "index")
            redirected = {"GIT_INDEX_FILE": str(private / "index"), "GIT_OBJECT_DIRECTORY": folder}
            yield Git(self.root, {**self.environment, **redirected})


def open_repository(path: Path) -> Git:
    """The repository that holds the folder `path`."""
    if shutil.which("git") is None:
        raise MachineError("git is not installed.", "Install it, for example with `apt-get install git`.")
    if not path.is_dir():
        raise InputError(f"{path} is not a folder.", "Give the project's folder; name single files with --file.")
    root = Git(path).line("rev-parse", "--show-toplevel")
    if not root:
        raise InputError(
            f"{path.resolve()} is not in a git checkout.", "Run palm in a clone, or run `git init` and commit first."
        )
    git = Git(Path(root).resolve())
    is_own = os.name == "posix" and (git.root / ".git").stat().st_uid == os.geteuid()
    return git if is_own else _disarmed(git)


def _disarmed(git: Git) -> Git:
    """Git refuses another user's repository because its configuration can name programs. Here none of them runs."""
    drivers = os.fsdecode(git.attempt("config", "-z", "--name-only", "--get-regexp", r"^filter\.").stdout)
    blanked = [*drivers.split("\0")[:-1], "credential.helper", "core.askPass"]
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_ALLOW_PROTOCOL": "https", "GIT_CONFIG_COUNT": str(first + len(blanked))}
    for number, key in enumerate(blanked, first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    return Git(git.root, environment=environment)
