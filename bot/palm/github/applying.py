"""`/palm apply`: commit the tests that the comment showed, those and no others."""

from palm.domain.dismissal import Dismissals
from palm.github.committing import commit_tests
from palm.github.conversation import Conversation, Posted
from palm.github.follow_up import offer_tests, withdraw_tests
from palm.github.job import Job
from palm.github.messages import download_command, message, report_text
from palm.github.payloads import Comment, PullRequest
from palm.github.refusal import Refusal
from palm.github.results import ARTIFACT, FOLDER, Results
from palm.github.showing import fit_to_show


def generate_command(pull: PullRequest) -> str:
    return f"/palm generate {pull.head.sha}" if pull.from_fork else "/palm generate"


def apply_tests(job: Job, pull: PullRequest, command: Comment) -> str:
    """The reply."""
    conversation = job.conversation(pull.number)
    posted = conversation.result()
    again = f"Reply `{generate_command(pull)}`." if pull.is_open else "Run `palm generate` in a checkout."
    if posted is None and job.settings.delivery == "branch":
        raise Refusal("palm delivers tests as a follow-up pull request here.", "Merge that instead.")
    if posted is None or not posted.marker.digest:
        raise Refusal("There are no tests to apply here.", again)
    marker = posted.marker
    if marker.applied:
        return message("committed", commit=marker.applied)
    if not (pull.is_open or pull.merged_at):
        raise Refusal("This pull request is closed.", "Reopen it first.")
    if pull.is_open and pull.from_fork:
        return message("offer_to_fork", command=download_command(job.variables, marker.run))
    if posted.comment.updated_at > command.created_at:
        raise Refusal("palm's comment changed after your command.", "Read it, and reply `/palm apply` again.")

    results = _reviewed_results(job, conversation, posted, again)
    if pull.merged_at:
        if marker.head != pull.head.sha:
            raise Refusal(f"The tests are for `{marker.head[:12]}`, which is not the commit that was merged.", again)
        follow_up = offer_tests(job, pull, results, marker.run, asked=True)
        assert follow_up is not None
        job.runner.set_outputs(pull_request_url=follow_up.html_url)
        return message("opened", url=follow_up.html_url, base=pull.base.ref)

    commit = _push(job, pull, posted, results, command, again)
    job.runner.set_outputs(commit=commit)
    text = report_text(job.variables, results.report, marker.run, message("committed", commit=commit))
    # The push may have started a run that has posted already.
    if conversation.result() == posted:
        conversation.post_result(marker.model_copy(update={"applied": commit}), text)
    if job.settings.delivery != "comment":
        withdraw_tests(job, pull)
    return message("committed", commit=commit)


def _reviewed_results(job: Job, conversation: Conversation, posted: Posted, again: str) -> Results:
    results = Results.download(job.api, posted.marker.run)
    if results is None:
        raise Refusal(
            f"The artifact with these tests has expired, or the workflow does not upload `{FOLDER}` as `{ARTIFACT}`.",
            again,
        )
    if (results.digest, results.report.head_commit) != (posted.marker.digest, posted.marker.head):
        raise Refusal("The run's artifact does not hold the tests that the comment shows.", again)
    dismissed = conversation.dismissals().names
    dismissals = Dismissals(names=(*job.settings.dismissed, *dismissed))
    for test in results.report.tests:
        if dismissals.has_test(test.name) or dismissals.has_function(test.function):
            raise Refusal(f"The patch still holds `{test.name}`, which is dismissed.", again)
    return fit_to_show(job, results, dismissed)


def _push(job: Job, pull: PullRequest, posted: Posted, results: Results, command: Comment, again: str) -> str:
    tested = posted.marker.head
    moved = Refusal(f"The branch has moved since these tests were made for `{tested[:12]}`.", again)
    with job.clone() as clone:
        clone.fetch(pull.head.sha, depth=2)
        if tested not in (pull.head.sha, clone.git.commit(f"{pull.head.sha}^")):
            raise moved
        commit = commit_tests(clone, tested, results, job.settings.sign_off, command.created_at)
        # An earlier attempt of this job may have pushed that very commit.
        if commit != pull.head.sha and not clone.push(commit, pull.head.ref, expected=tested):
            raise moved
    return commit
