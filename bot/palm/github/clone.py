"""palm's own clone of the repository. The job's checkout may be shallow, at another commit or absent."""

import base64
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from palm.change import Git
from palm.change.listing import SUBMODULE_MODE, open_submodule
from palm.domain.errors import InputError, ServiceError
from palm.github.transport import ATTEMPTS, grant
from palm.sandbox import Completed
from palm.workspace import digest, hold_lock, remove_tree

_DEPTHS = (64, 1024, 2**31 - 1)
_PASSING_FAULT = re.compile(r"(error:|HTTP) (429|5\d\d)|Could not resolve|Failed to connect|timed out|early EOF")
_NO_ACCESS = re.compile(r"error: 40[13]|Permission to .* denied|access to repository not granted|could not read User")


@dataclass(frozen=True)
class Clone:
    """The token reaches git only through the environment of a fetch or a push, and is never on disk."""

    git: Git
    url: str
    token: str

    def fetch(self, ref: str, depth: int = 1) -> str:
        """The commit that a branch, or a commit's id, stands for."""
        done = self._over_network("fetch", "--quiet", "--no-tags", f"--depth={depth}", self.url, ref)
        if not done.ok:
            next_step = grant("contents: read") if _NO_ACCESS.search(done.text) else "Run this job again."
            raise ServiceError(f"`{ref}` could not be fetched.", next_step, done.text)
        return self.text("rev-parse", "FETCH_HEAD")

    def tip(self, branch: str) -> str | None:
        done = self._over_network("ls-remote", self.url, f"refs/heads/{branch}")
        if not done.ok:
            raise ServiceError(f"The branch `{branch}` could not be looked up.", "Run this job again.", done.text)
        return self.fetch(f"refs/heads/{branch}", depth=2) if done.stdout else None

    def merge_base(self, head: str, base_branch: str) -> str:
        """Deepens until neither side's own commits are cut off: before that, git can name an older ancestor."""
        for depth in _DEPTHS:
            self.fetch(head, depth)
            base = self.fetch(f"refs/heads/{base_branch}", depth)
            shallow = self.git.root / ".git" / "shallow"
            cut_off = set(shallow.read_text().split()) if shallow.exists() else set()
            if cut_off.isdisjoint(self.text("rev-list", f"{head}...{base}").split()):
                break
        found = self.git.line("merge-base", head, base)
        if found is None:
            raise InputError(f"The pull request shares no history with `{base_branch}`.", "Rebase it.")
        return found

    def check_out(self, commit: str) -> None:
        self.git.output("checkout", "--quiet", "--force", "--detach", commit)

    def borrow_submodules(self, workspace: Path) -> None:
        """Takes them from the job's checkout, because a pull request can point `.gitmodules` anywhere."""
        _borrow_submodules(self.git, Git(workspace.resolve()))

    def push(self, commit: str, branch: str, expected: str | None) -> bool:
        """False if the branch is no longer at `expected`. None expects that there is no such branch."""
        ref = f"refs/heads/{branch}"
        done = self._over_network("push", f"--force-with-lease={ref}:{expected or ''}", self.url, f"{commit}:{ref}")
        if done.ok or "stale info" in done.text:
            return done.ok
        if _NO_ACCESS.search(done.text):
            raise ServiceError(f"The token may not push to `{branch}`.", grant("contents: write"), done.text)
        next_step = "Check the branch's protection rules." if "rejected" in done.text else "Run this job again."
        raise ServiceError(f"GitHub refused the push to `{branch}`.", next_step, done.text)

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.git.output(*arguments)).strip()

    def _over_network(self, *arguments: str) -> Completed:
        credentials = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        authorization = {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"http.{self.url}.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: Basic {credentials}",
        }
        git = Git(self.git.root, {**self.git.environment, **authorization})
        for attempt in range(1, ATTEMPTS):
            done = git.attempt(*arguments)
            if done.ok or not _PASSING_FAULT.search(done.text):
                return done
            time.sleep(attempt)
        return git.attempt(*arguments)


@contextmanager
def open_clone(cache_dir: Path, url: str, token: str) -> Iterator[Clone]:
    """Its path is the same in every run, since palm's work folder and cache are named after it."""
    folder = cache_dir / "clones" / digest(url)[:12]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with hold_lock(folder.with_suffix(".lock")):
        remove_tree(folder)
        folder.mkdir(mode=0o700)
        # The machine's own settings can name filters, which a pull request's attributes would start.
        git = Git(folder, {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"})
        try:
            git.output("init", "--quiet")
            yield Clone(git, url, token)
        finally:
            remove_tree(folder)


def _borrow_submodules(git: Git, lender: Git) -> None:
    for entry in git.names("ls-files", "-z", "--stage"):
        fields, _, name = entry.partition("\t")
        mode, commit, _ = fields.split()
        source = open_submodule(lender, name) if mode == SUBMODULE_MODE else None
        if source is None or source.commit(commit) is None:
            continue
        inner = Git(git.root / name, git.environment)
        inner.output("init", "--quiet")
        objects = source.root / (source.line("rev-parse", "--git-path", "objects") or "")
        (inner.root / ".git" / "objects" / "info" / "alternates").write_bytes(bytes(objects) + b"\n")
        inner.output("checkout", "--quiet", "--detach", commit)
        _borrow_submodules(inner, source)
