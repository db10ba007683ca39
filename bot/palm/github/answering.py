"""Carry out a command in a comment."""

import difflib

from palm.domain.dismissal import finding_name
from palm.domain.errors import PalmError
from palm.github.applying import apply_tests, generate_command
from palm.github.commands import Command, check_may_run, find_commands
from palm.github.fixing import fix_on_request
from palm.github.follow_up import refuse_on_follow_up
from palm.github.generating import Pipeline, generate_for_pull
from palm.github.job import Job
from palm.github.messages import message
from palm.github.payloads import Comment, PullRequest
from palm.github.refusal import Refusal
from palm.github.results import Results
from palm.github.showing import fit_to_show, show_in_job, show_on_pull
from palm.github.updating import update_tests

_MOST_NAMES = 50
_LONGEST_NAME = 300


def answer(job: Job, number: int, comment: Comment, pipeline: Pipeline) -> None:
    commands = find_commands(comment.body)
    if not commands or comment.user is None:
        job.runner.log("The comment holds no command.")
        return
    if not job.api.can_write(comment.user.login):
        job.runner.log(f"{comment.user.login} has no write permission, so the command is ignored.")
        return
    try:
        job.api.acknowledge(comment)
    except PalmError as refused:
        job.warn(f"{refused.cause} {refused.next_step}")

    conversation = job.conversation(number)
    try:
        if len(commands) > 1:
            raise Refusal("This comment holds several commands.", "Send one in each comment.")
        pull = job.api.pull(number)
        job.trust(pull.base.ref)
        if commands[0].verb != "help":
            refuse_on_follow_up(pull)
        if reply := _carry_out(job, pull, comment, commands[0], pipeline):
            conversation.reply(comment, reply)
    except Exception as failure:
        error = job.explain(failure)
        job.report_error(error)
        conversation.reply(comment, message("problem", error=error))


def generate_on_request(job: Job, pull: PullRequest, command: Command, pipeline: Pipeline) -> None:
    check_may_run(pull, command)
    results = generate_for_pull(job, pull, pipeline, files=command.files or None, functions=command.functions or None)
    results = fit_to_show(job, results, job.conversation(pull.number).dismissals().names)
    show_in_job(job, results)
    show_on_pull(job, pull.number, results, job.variables.run_id, asked=True)


def _carry_out(job: Job, pull: PullRequest, comment: Comment, command: Command, pipeline: Pipeline) -> str | None:
    """The reply, where the results are not the answer."""
    match command.verb:
        case "generate":
            generate_on_request(job, pull, command, pipeline)
        case "apply":
            if command.arguments:
                raise Refusal("`/palm apply` takes every test.", "Leave some out first with `/palm dismiss NAME`.")
            return apply_tests(job, pull, comment)
        case "update":
            _update(job, pull, comment, pipeline)
        case "fix":
            return fix_on_request(job, pull, command)
        case "dismiss":
            _dismiss(job, pull, comment, command.arguments, pipeline)
        case "help":
            return message("help")
        case _:
            return message("unknown_command", verb=command.verb, suggestion=command.suggestion)
    return None


def _update(job: Job, pull: PullRequest, comment: Comment, pipeline: Pipeline) -> None:
    """A push with the workflow's token starts no run, so this job brings the comment up to date."""
    commit = update_tests(job, pull, comment)
    job.conversation(pull.number).reply(comment, message("committed", commit=commit))
    updated = pull.model_copy(update={"head": pull.head.model_copy(update={"sha": commit})})
    try:
        generate_on_request(job, updated, Command("generate"), pipeline)
    except PalmError as error:
        job.report_error(error)


def _dismiss(job: Job, pull: PullRequest, comment: Comment, names: tuple[str, ...], pipeline: Pipeline) -> None:
    if not 0 < len(names) <= _MOST_NAMES or max(map(len, names)) > _LONGEST_NAME:
        raise Refusal(
            f"`/palm dismiss` takes 1 to {_MOST_NAMES} names.",
            "Name a test (`Suite.Name`), a function or a finding (`kind:function`).",
        )
    conversation = job.conversation(pull.number)
    posted = conversation.result()
    shown = Results.download(job.api, posted.marker.run) if posted else None
    if shown:
        _check_names(shown, sorted(set(names) - set(conversation.dismissals().names)))
    regenerate = generate_command(pull) if pull.from_fork and pull.is_open else None
    conversation.reply(comment, message("dismissed", names=names, regenerate=regenerate), dismissed=names)
    if pull.is_open and not pull.from_fork:
        # The patch is verified as a whole, so a test is not cut out of it.
        try:
            generate_on_request(job, pull, Command("generate"), pipeline)
        except PalmError as error:
            job.report_error(error)


def _check_names(shown: Results, names: list[str]) -> None:
    report = shown.report
    known = [
        *(test.name for test in report.tests),
        *(function.name for function in report.functions),
        *map(finding_name, report.findings),
    ]
    for name in names:
        if name not in known:
            close = [one for one in known if one.endswith(name)] or difflib.get_close_matches(name, known, n=1)
            raise Refusal(
                f"palm's comment has no test, function or finding `{name}`.",
                f"Did you mean `/palm dismiss {close[0]}`?" if close else "See `/palm help`.",
            )
