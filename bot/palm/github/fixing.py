"""`/palm fix`: diagnose a pull request's failing tests, and offer a verified repair on a branch of palm's own."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

from palm.delivery.report.wording import count
from palm.domain.errors import PalmError
from palm.fixing import summary
from palm.fixing.values import FixReport
from palm.github.clone import Clone
from palm.github.commands import Command, check_may_run
from palm.github.committing import commit_staged, stage_patch
from palm.github.follow_up import offer_commit
from palm.github.generating import prepare_checkout
from palm.github.job import Job
from palm.github.messages import message
from palm.github.payloads import PullRequest
from palm.github.refusal import Refusal
from palm.workbench import Progress


def fix_on_request(job: Job, pull: PullRequest, command: Command) -> str:
    """The reply."""
    check_may_run(pull, command)
    if set(command.arguments) - {command.commit}:
        raise Refusal("`/palm fix` takes no names.", "Set `test_command` to choose the tests.")
    report, patch = _run(job, pull)
    job.runner.log(f"palm: {summary.headline(report)}\n{report.metrics.model_dump_json()}")
    footer = message("fix_needs_model") if report.failures and report.metrics.model is None else ""
    if patch:
        try:
            footer = message("fix_offered", url=_offer(job, pull, report, patch))
        except PalmError as error:
            job.report_error(error)
            footer = message("fix_by_hand", error=error)
    return _text(report, pull, footer)


def _run(job: Job, pull: PullRequest) -> tuple[FixReport, bytes]:
    # The model's client is slow to import, and other events do without it.
    from palm.fixing.run import PATCH_FILE, fix

    with job.clone() as clone, tempfile.TemporaryDirectory(prefix="palm-") as out:
        fixed = {"out": out, "base": clone.merge_base(pull.head.sha, pull.base.ref)}
        project, settings = prepare_checkout(job, clone, pull.head.sha, fixed)
        report = fix(project, settings, Progress(), repair=settings.model_configured)
        for warning in report.warnings:
            job.warn(warning)
        return report, (Path(out) / PATCH_FILE).read_bytes() if report.patch else b""


def _offer(job: Job, pull: PullRequest, report: FixReport, patch: bytes) -> str:
    """The address of the pull request."""
    if pull.from_fork:
        raise Refusal("palm cannot open one against a fork.", "Save the patch and run `git apply`.")
    if job.api.pull(pull.number).head.sha != pull.head.sha:
        raise Refusal("The branch has moved meanwhile.", "Reply `/palm fix` to try again.")
    title, branch = (
        f"Fix {count(len({one.test for one in report.failures}), 'failing test')}",
        f"palm/fix-{pull.number}",
    )

    def commit(clone: Clone, parent: str) -> str:
        stage_patch(clone, parent, patch)
        return commit_staged(clone, parent, title, job.settings.sign_off, datetime.now(UTC))

    earlier = job.api.pulls_from(job.variables.repository, branch)
    body = _text(report, pull, message("fix_footer", number=pull.number))
    url = offer_commit(job, pull, branch, earlier, commit, title, body).html_url
    job.runner.set_outputs(pull_request_url=url)
    return url


def _text(report: FixReport, pull: PullRequest, footer: str) -> str:
    words = {"headline": summary.headline(report), "notes": list(summary.notes(report))}
    return message("fix_report", report=report, commit=pull.head.sha, footer=footer, **words)
