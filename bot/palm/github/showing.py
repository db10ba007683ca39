"""Show a finished run: first in the job itself, which needs no permission, and then on the pull request."""

from dataclasses import replace

from palm.delivery.report import wording
from palm.delivery.report.disclosure import without_reproducers
from palm.delivery.report.store import PATCH_FILE, REPORT_FILE
from palm.domain.dismissal import Dismissals
from palm.domain.errors import ExitCode, PalmError
from palm.github.follow_up import offer_tests, withdraw_tests
from palm.github.job import Job
from palm.github.markers import ResultMarker
from palm.github.messages import download_command, message, report_text
from palm.github.payloads import PullRequest
from palm.github.refusal import Refusal
from palm.github.results import FOLDER, Results

_SUMMARY_BYTES = 900_000
"""The runner drops a summary above 1 MiB whole."""


def fit_to_show(job: Job, results: Results, dismissed: tuple[str, ...] = ()) -> Results:
    """Applied to every result, since one may come from a fork, or from before a dismissal."""
    dismissals = Dismissals(names=(*job.settings.dismissed, *dismissed))
    findings = tuple(finding for finding in results.report.findings if not dismissals.has_finding(finding))
    report = results.report.model_copy(update={"findings": findings})
    return replace(results, report=without_reproducers(report) if job.withholds_memory_errors else report)


def show_in_job(job: Job, results: Results) -> None:
    report, variables = results.report, job.variables
    results.export(variables.workspace)
    job.runner.set_outputs(
        tests=len(report.tests),
        findings=len(report.findings),
        patch=f"{FOLDER}/{PATCH_FILE}",
        report=f"{FOLDER}/{REPORT_FILE}",
    )
    job.runner.log(f"palm: {wording.headline(report)} {wording.figures(report)}")
    # The job that joins the shards speaks for all of them.
    if job.settings.shard:
        return
    footer = message("offer_download", command=download_command(variables, variables.run_id)) if report.tests else ""
    job.runner.summarize(report_text(variables, report, variables.run_id, footer, _SUMMARY_BYTES, takes_commands=False))
    for finding in wording.by_urgency(report.findings):
        is_new = finding.kind != "fixed_crash" and not finding.base_crashes_too
        fails = is_new and job.settings.fail_on == "findings"
        place: dict[str, str | int] = {"file": finding.path, "line": finding.line} if finding.path else {}
        job.runner.annotate(
            "error" if fails else "warning" if is_new else "notice",
            f"{finding.function} {wording.what_happens(finding)}.\n\n{wording.details(report, finding)}",
            **place,
        )
        if fails:
            job.runner.failure = ExitCode.FINDINGS


def show_on_pull(
    job: Job, number: int, results: Results, run: int, *, asked: bool, from_fork_job: bool = False
) -> None:
    """`run` is the workflow run whose artifact holds the patch. A person who `asked` always gets an answer."""
    report = results.report
    pull, conversation = job.api.pull(number), job.conversation(number)
    posted = conversation.result()
    if pull.head.sha != report.head_commit:
        raise Refusal(
            "The branch moved while palm worked, so these results are not posted.",
            "Wait for the newer commit's results, or reply `/palm generate`.",
        )
    if posted and posted.marker.head == report.head_commit and posted.marker.run > run:
        job.runner.log("A later run has posted its results already.")
        return

    footer, in_follow_up = _offer(job, pull, results, run, asked=asked)
    has_news = bool(report.tests or report.findings or report.broken_tests or report.missing_shards or asked)
    if posted or (has_news and not (in_follow_up and job.settings.delivery == "branch")):
        footer += f"\n\n{message('made_by_fork')}" if from_fork_job else ""
        marker = ResultMarker(head=report.head_commit, run=run, digest=results.digest)
        comment = conversation.post_result(marker, report_text(job.variables, report, run, footer))
        job.runner.set_outputs(comment_url=comment.html_url)


def _offer(job: Job, pull: PullRequest, results: Results, run: int, *, asked: bool) -> tuple[str, bool]:
    """What the comment says about getting the tests, and whether a follow-up pull request has them."""
    wants_branch = job.settings.delivery != "comment" and pull.is_open and not pull.from_fork
    if not results.report.tests:
        if wants_branch:
            withdraw_tests(job, pull)
        return "", False
    if pull.from_fork:
        return message("offer_to_fork", command=download_command(job.variables, run)), False
    try:
        follow_up = offer_tests(job, pull, results, run, asked=asked) if wants_branch else None
    except PalmError as error:
        job.report_error(error)
        return message("no_follow_up", error=error), False
    if follow_up is None:
        return message("offer_apply"), False
    job.runner.set_outputs(pull_request_url=follow_up.html_url)
    return message("offer_follow_up", url=follow_up.html_url), True
