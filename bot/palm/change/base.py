"""Finds the commit to compare with."""

import difflib

from palm.change.git import Git
from palm.domain.errors import InputError

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_DEEPEN = "Run `git fetch --unshallow`, or set `fetch-depth: 0` on the checkout step."


def default_branch(git: Git) -> str | None:
    configured = git.line("config", "init.defaultBranch")
    names = [*_USUAL_NAMES, *([configured] if configured else [])]
    refs = ["origin/HEAD", *(f"origin/{name}" for name in names), *names]
    return next((ref for ref in refs if git.commit(ref)), None)


def tip_of(git: Git, ref: str) -> str | None:
    return git.commit(ref) or git.commit(f"origin/{ref}")


def merge_base(git: Git, ref: str | None) -> str:
    """Of HEAD and `ref`, or of HEAD and the default branch."""
    ref = ref or default_branch(git)
    if ref is None:
        raise InputError(
            "This repository has no default branch to compare with.", "Name one with --base, or use --all."
        )
    commit = tip_of(git, ref)
    shallow = git.line("rev-parse", "--is-shallow-repository") == "true"
    if commit is None:
        if shallow:
            raise InputError(f"`{ref}` is not in this clone, which is shallow.", _DEEPEN)
        known = (git.line("for-each-ref", "--format=%(refname:short)") or "").split("\n")
        close = difflib.get_close_matches(ref, known, n=1)
        next_step = f"Did you mean `{close[0]}`?" if close else "Fetch it, or give another --base."
        raise InputError(f"`{ref}` is not a commit in this repository.", next_step)
    base = git.line("merge-base", commit, "HEAD")
    if base is None:
        if shallow:
            raise InputError(f"This clone is too shallow to hold the merge base with `{ref}`.", _DEEPEN)
        raise InputError(f"HEAD and `{ref}` have no history in common.", "Give another --base, or use --all.")
    return base
