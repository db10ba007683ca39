"""`/palm update`: commit the refreshed tests that the comment showed."""

from palm.delivery.refresh import refresh_patch
from palm.delivery.report.wording import count
from palm.github.applying import generate_command
from palm.github.committing import commit_patch, is_untouched
from palm.github.job import Job
from palm.github.payloads import Comment, PullRequest
from palm.github.refusal import Refusal
from palm.github.results import Results


def update_tests(job: Job, pull: PullRequest, command: Comment) -> str:
    """The new commit."""
    locally = "Run `palm generate` and `palm update` in a checkout."
    if not pull.is_open:
        raise Refusal("This pull request is closed.", locally)
    if pull.from_fork:
        raise Refusal("palm cannot push to a fork.", locally)
    again = f"Reply `{generate_command(pull)}`."
    posted = job.conversation(pull.number).result()
    results = Results.download(job.api, posted.marker.run) if posted else None
    if posted is None or results is None or results.report.head_commit != posted.marker.head:
        raise Refusal("palm has no results for this pull request, or their artifact has expired.", again)
    tests = [test for test in results.report.broken_tests if test.is_refreshed]
    if not tests:
        raise Refusal("palm's comment shows no earlier test that it can refresh.", "There is nothing to update.")
    if posted.comment.updated_at > command.created_at:
        raise Refusal("palm's comment changed after your command.", "Read it, and reply `/palm update` again.")

    head = pull.head.sha
    moved = Refusal(f"The branch has moved since these tests ran at `{posted.marker.head[:12]}`.", again)
    with job.clone() as clone:
        clone.fetch(head, depth=2)
        # `/palm apply` only adds tests, so what was shown still holds on top of its commit.
        if head != posted.marker.head and not (head == posted.marker.applied and is_untouched(clone, head)):
            raise moved
        clone.check_out(head)
        patch, title = refresh_patch(tests, clone.git.root), f"Update {count(len(tests), 'test')} to the new behaviour"
        commit = commit_patch(clone, head, patch, title, job.settings.sign_off, command.created_at)
        if not clone.push(commit, pull.head.ref, expected=head):
            raise moved
    job.runner.set_outputs(commit=commit)
    return commit
