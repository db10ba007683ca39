"""Deliver tests or a repair on a branch of palm's own, with a pull request."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from palm.github.clone import Clone
from palm.github.committing import commit_tests, is_untouched, title_of
from palm.github.job import Job
from palm.github.messages import message, report_text
from palm.github.payloads import PullRequest
from palm.github.refusal import Refusal
from palm.github.results import Results

_OWN_BRANCH = re.compile(r"palm/(pr|fix)-\d+")
_WITHDRAWN = "Withdrawn by palm: these tests are no longer needed"


def is_follow_up(pull: PullRequest) -> bool:
    return not pull.from_fork and bool(_OWN_BRANCH.fullmatch(pull.head.ref))


def refuse_on_follow_up(pull: PullRequest) -> None:
    """Tests and dismissals belong to the pull request that it follows."""
    if is_follow_up(pull):
        followed = pull.head.ref.rpartition("-")[2]
        raise Refusal("This is palm's own pull request.", f"Give the command on pull request {followed}.")


def offer_tests(job: Job, pull: PullRequest, results: Results, run: int, *, asked: bool) -> PullRequest | None:
    """Against the author's branch, or the base once that is merged. None where people have closed the last one."""
    branch = _branch_for(pull)
    earlier = job.api.pulls_from(job.variables.repository, branch)
    is_open = any(one.is_open for one in earlier)
    if earlier and not (asked or is_open or earlier[0].merged_at or earlier[0].title == _WITHDRAWN):
        return None
    footer = message("follow_up_footer", number=pull.number)
    body = report_text(job.variables, results.report, run, footer, takes_commands=False)

    def commit(clone: Clone, parent: str) -> str:
        return commit_tests(clone, parent, results, job.settings.sign_off, datetime.now(UTC))

    return offer_commit(job, pull, branch, earlier, commit, title_of(results), body)


def offer_commit(
    job: Job,
    pull: PullRequest,
    branch: str,
    earlier: Sequence[PullRequest],
    make_commit: Callable[[Clone, str], str],
    title: str,
    body: str,
) -> PullRequest:
    """`earlier` are the pull requests from `branch`. `make_commit` is given the parent."""
    target = pull.head.ref if pull.is_open else pull.base.ref
    with job.clone() as clone:
        tip = clone.tip(branch)
        is_merged = any(one.merged_at and one.head.sha == tip for one in earlier)
        has_peoples_work = Refusal(
            f"`{branch}` has commits that palm did not make, so palm leaves it alone.",
            "Merge or delete that branch to get a new one.",
        )
        if tip and not is_merged and not is_untouched(clone, tip):
            raise has_peoples_work
        parent = clone.fetch(pull.head.sha if pull.is_open else f"refs/heads/{target}")
        commit = make_commit(clone, parent)
        is_current = tip and all(
            clone.git.line("rev-parse", f"{tip}{part}") == clone.git.line("rev-parse", f"{commit}{part}")
            for part in ("^", "^{tree}")
        )
        if not is_current and not clone.push(commit, branch, expected=tip):
            raise has_peoples_work

    if current := next((one for one in earlier if one.is_open), None):
        return job.api.edit_pull(current.number, title=title, body=body, base=target)
    return job.api.open_pull(job.variables.repository, branch, target, title, body)


def withdraw_tests(job: Job, pull: PullRequest) -> None:
    """Closes a follow-up whose tests no longer fit, unless a person has worked on it."""
    for follow_up in job.api.pulls_from(job.variables.repository, _branch_for(pull)):
        if follow_up.is_open:
            with job.clone() as clone:
                tip = clone.tip(follow_up.head.ref)
                if tip and is_untouched(clone, tip):
                    job.api.edit_pull(follow_up.number, state="closed", title=_WITHDRAWN)


def _branch_for(pull: PullRequest) -> str:
    return f"palm/pr-{pull.number}"
