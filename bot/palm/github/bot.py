"""Decide what an event asks for. Every failure ends here, as a message in the job."""

from collections.abc import Callable
from pathlib import Path

from palm.domain.errors import ExitCode, InputError
from palm.github.answering import answer, generate_on_request
from palm.github.commands import Command
from palm.github.follow_up import is_follow_up, refuse_on_follow_up
from palm.github.generating import Pipeline, generate_for_commit, generate_for_pull
from palm.github.job import Job
from palm.github.messages import message
from palm.github.payloads import Event, PullRequest, WorkflowRun
from palm.github.results import Results
from palm.github.runner import Runner, Variables
from palm.github.showing import fit_to_show, show_in_job, show_on_pull
from palm.settings import load_settings


def run_action(pipeline: Pipeline) -> ExitCode:
    return _run(lambda job, event: _act(job, event, pipeline))


def run_publish(folder: Path | None) -> ExitCode:
    """Posts the run in `folder`, or in the artifact of the workflow run that the event names."""
    return _run(lambda job, event: _publish(job, event, folder or job.settings.results))


def _run(work: Callable[[Job, Event], None]) -> ExitCode:
    """A wrong input of the workflow fails the job, since it may be the very one that says when to fail."""
    variables = Variables.read()
    job = Job(variables, Runner(variables), load_settings())
    with job.runner.commands_stopped():
        try:
            work(job, variables.event())
        except Exception as failure:
            error = job.explain(failure)
            job.report_error(error)
            job.runner.summarize(f"**palm:** {message('problem', error=error)}")
    return job.runner.failure or ExitCode.OK


def _act(job: Job, event: Event, pipeline: Pipeline) -> None:
    name = job.variables.event_name
    inputs = event.inputs or {}
    if name == "workflow_run" or job.settings.results:
        _publish(job, event, job.settings.results)
    elif name == "pull_request" and event.pull_request:
        _on_push_to_pull(job, event.pull_request, pipeline)
    elif name == "issue_comment":
        if event.action == "created" and event.comment and event.issue and event.issue.pull_request:
            answer(job, event.issue.number, event.comment, pipeline)
        else:
            job.runner.log("Only a new comment on a pull request can be a command.")
    elif name == "workflow_dispatch" and inputs.get("pull_request"):
        pull = job.api.pull(_pull_number(inputs["pull_request"]))
        job.trust(pull.base.ref)
        refuse_on_follow_up(pull)
        generate_on_request(job, pull, Command("generate", tuple(str(inputs.get("arguments") or "").split())), pipeline)
    elif name in ("push", "schedule", "workflow_dispatch"):
        job.trust(job.variables.sha)
        show_in_job(job, fit_to_show(job, generate_for_commit(job, job.variables.sha, pipeline)))
    else:
        raise InputError(f"palm does not run on `{name}`.", "Use the events in the workflows that `palm init` writes.")


def _on_push_to_pull(job: Job, named: PullRequest, pipeline: Pipeline) -> None:
    pull = job.api.pull(named.number)
    job.trust(pull.base.ref)
    if reason := _reason_to_skip(job, pull, named.head.sha):
        job.runner.log(f"Skipped: {reason}.")
        return
    # A fork's job gets no secrets, so no model either.
    results = generate_for_pull(job, pull, pipeline, engine="search" if pull.from_fork else None)
    results = fit_to_show(job, results, job.conversation(pull.number).dismissals().names)
    show_in_job(job, results)
    if job.settings.shard:
        job.runner.log("A shard posts nothing. The job that joins the shards does.")
    elif pull.from_fork:
        job.runner.log("A fork's job cannot comment. The workflow `palm publish` posts these results.")
    else:
        show_on_pull(job, pull.number, results, job.variables.run_id, asked=False)


def _reason_to_skip(job: Job, pull: PullRequest, commit: str) -> str | None:
    reasons = {
        "this pull request is closed": not pull.is_open,
        "this is palm's own pull request": is_follow_up(pull),
        "this pull request is a draft": pull.draft,
        f"it has the label {job.settings.skip_label}": any(one.name == job.settings.skip_label for one in pull.labels),
        "a newer commit has been pushed": pull.head.sha != commit,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _publish(job: Job, event: Event, folder: Path | None) -> None:
    """The results may come from a fork. Which pull request and commit they are for is GitHub's word, not theirs."""
    if event.workflow_run:
        pull, run = _pull_of(job, event.workflow_run), event.workflow_run.id
        commit = event.workflow_run.head_sha
    elif event.pull_request and folder:
        pull, run = job.api.pull(event.pull_request.number), job.variables.run_id
        commit = event.pull_request.head.sha
    else:
        raise InputError(
            "There is nothing to publish.", "Run this on `workflow_run`, or on `pull_request` with a results folder."
        )
    if pull is None:
        job.runner.log("Skipped: that run is not for the newest commit of an open pull request.")
        return
    job.trust(pull.base.ref)
    if reason := _reason_to_skip(job, pull, commit):
        job.runner.log(f"Skipped: {reason}.")
        return
    results = Results.read(folder) if folder else Results.download(job.api, run)
    if results is None:
        job.runner.log("That run left no results.")
        return
    if results.report.head_commit != commit:
        raise InputError("The results are for another commit than the run was.", "Generate the tests again.")
    results = fit_to_show(job, results, job.conversation(pull.number).dismissals().names)
    if not event.workflow_run:
        show_in_job(job, results)
    show_on_pull(job, pull.number, results, run, asked=False, from_fork_job=pull.from_fork)


def _pull_of(job: Job, run: WorkflowRun) -> PullRequest | None:
    """The event's own list of pull requests is empty for a fork."""
    if run.event != "pull_request" or run.head_repository is None or run.head_branch is None:
        return None
    pulls = job.api.pulls_from(run.head_repository.full_name, run.head_branch)
    return next((pull for pull in pulls if pull.is_open and pull.head.sha == run.head_sha), None)


def _pull_number(value: object) -> int:
    text = str(value).strip().removeprefix("#")
    if not text.isdecimal():
        raise InputError(f"The input `pull_request` is `{text[:40]}`.", "Give the pull request's number.")
    return int(text)
