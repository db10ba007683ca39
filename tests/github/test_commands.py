"""Commands in comments."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from damage import share_read
from palm.domain.errors import InputError
from palm.github.commands import Command, find_commands
from palm.github.markers import ReplyMarker, ResultMarker, marker_of, with_marker

PINNING_TEST = "InsertAtTest.ReturnsFalseWhenIndexIsSize"


@pytest.mark.parametrize(
    "body",
    [
        "> /palm apply",
        "> You said:\n/palm apply",
        "```\n/palm apply\n```",
        "~~~\n```\n/palm apply",
        "    /palm apply",
        "`/palm apply`",
        "`first line\n/palm apply`",
        "- /palm apply",
        "<!--\n/palm apply\n-->",
        "<blockquote>\n\n/palm apply\n\n</blockquote>",
        "Try /palm apply",
        "/palmtree",
        "<!-- palm v1 {} -->\n\n/palm apply",
    ],
)
def test_quoted_or_mentioned_command_is_none(body):
    assert find_commands(body) == []


@pytest.mark.parametrize(
    ("body", "command"),
    [
        ("/palm", Command("help")),
        ("> quoted\r\n\r\nThanks!\r\n/Palm Apply.  \r\n", Command("apply")),
        ("/palm generate src/*.c, __init__ `my file.c`", Command("generate", ("src/*.c", "__init__", "my file.c"))),
    ],
)
def test_command_is_read_as_people_type_it(body, command):
    assert find_commands(body) == [command]


def test_a_damaged_comment_has_commands_or_none():
    def arguments(body):
        return [(command.commit, command.files, command.functions) for command in find_commands(body)]

    assert 0 < share_read(arguments, "> why?\n\n/palm generate src/*.c `my file.c` Box::area\n```\ncode\n```\n") < 1


def test_arguments_are_sorted_into_commit_files_and_functions():
    command = Command("generate", ("a" * 40, "list.c", "src/", "geo::Box::area", "Vec::operator*"))

    assert (command.commit, command.files) == ("a" * 40, ("list.c", "src/"))
    assert command.functions == ("geo::Box::area", "Vec::operator*")


def test_stored_comments_of_version_1_open():
    result, reply = (Path(__file__).parents[1] / "stored" / "markers-v1.txt").read_text().splitlines()

    assert marker_of(result + "\r\ntext") == ResultMarker(head="9f1c" * 10, run=42, digest="ab" * 32)
    assert marker_of(reply) == ReplyMarker(to=7, dismissed=("Box::operator->",))
    with pytest.raises(InputError, match="A newer palm"):
        marker_of(result.replace("v1", "v2"))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from('-><!\n\r"\\é@ '))).map(tuple))
def test_no_name_can_end_a_marker(names):
    marker = ReplyMarker(to=1, dismissed=names)
    body = with_marker(marker, "text")

    assert marker_of(body) == marker
    assert body.count(">") == 1


@pytest.mark.parametrize("login", ["contributor", "stranger"])
def test_command_without_write_permission_does_nothing(hub, workflow, pipeline, pull, login):
    workflow.command(pull, "/palm generate", login)

    assert (pipeline.calls, hub.reactions, hub.said_by_palm(pull)) == ([], [], [])


def test_generate_reacts_and_answers_even_on_a_draft_with_nothing_to_say(hub, workflow, pipeline, pull):
    hub.pulls[pull]["draft"] = True
    pipeline.fields = {"tests": (), "findings": ()}

    workflow.command(pull, "/palm generate src/list.c insert_at", "owner")

    assert (pipeline.calls[0].files, pipeline.calls[0].functions) == (("src/list.c",), ("insert_at",))
    assert [reaction for _, reaction in hub.reactions] == ["eyes"]
    assert "no new tests" in hub.said_by_palm(pull)[0]


def test_typo_gets_one_suggestion_however_often_the_job_runs(hub, workflow, pull):
    comment = hub.say(pull, "/palm aply", "maintainer")

    workflow.comment_event(pull, comment)
    workflow.comment_event(pull, comment)

    (reply,) = hub.said_by_palm(pull)
    assert "`/palm aply` is not a command. Did you mean `/palm apply`?" in reply
    assert "| `/palm dismiss NAME...` |" in reply


def test_failure_of_a_command_is_answered(hub, workflow, pipeline, pull):
    def fail(_):
        raise InputError("No function is named `@team`.", "Check the name, @team.")

    pipeline.meanwhile = fail
    workflow.command(pull, "/palm generate nothing")

    assert hub.said_by_palm(pull)[0].endswith("No function is named `@team`. Check the name, `@team.`")


def test_dismissed_test_and_finding_stay_away_on_later_pushes(hub, workflow, pull, push):
    workflow.pull_request(pull)
    workflow.command(pull, f"/palm dismiss {PINNING_TEST} behaviour_change:insert_at")
    at_once = hub.said_by_palm(pull)[0]
    push(pull)

    job = workflow.pull_request(pull)

    for result in (at_once, hub.said_by_palm(pull)[0]):
        assert "palm: 1 test for" in result
        assert "behaves differently" not in result
    assert job.commands == []


def test_dismissing_an_unknown_name_suggests_the_right_one(hub, workflow, pipeline, pull):
    workflow.pull_request(pull)

    workflow.command(pull, "/palm dismiss ReturnsFalseWhenIndexIsSize")

    assert f"Did you mean `/palm dismiss {PINNING_TEST}`?" in hub.said_by_palm(pull)[-1]
    assert len(pipeline.calls) == 1
