import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from palm.delivery.report import inert, wording
from palm.delivery.report.markdown import Frame, render_markdown
from palm.delivery.report.page import render_page
from palm.domain.coverage import Tally
from palm.domain.finding import Finding
from palm.domain.matrix import MatrixRow
from palm.domain.report import Gap

PIECES = [
    *"`|\\*_<>&[]()!#@~$-+= \t\n\rx",
    *("```", "~~~", "@octocat", "#12", "GH-3", "</details>", "<img src=x>", "<!--", "[a](b)", "&#64;", "1. ", "    "),
    *("https://example.com", "www.example.com", "\n::error::x", "##[error]", "\x1b[2J", "\u202e", "\n/palm apply"),
]
awkward_text = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)


class Outline(HTMLParser):
    """The elements of a page other than code, and the text outside code."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.prose, self.in_code = [], "", False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.in_code |= tag == "code"
        self.tags += [] if tag == "code" else [tag]

    def handle_endtag(self, tag):
        self.in_code &= tag != "code"

    def handle_data(self, data):
        self.prose += "" if self.in_code else data


def rendered(markdown):
    return Outline(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))


def with_text(report, text):
    """The same report with `text` wherever the project has a say."""

    def each(values, **fields):
        return tuple(value.model_copy(update=fields) for value in values)

    return report.model_copy(
        update={
            "functions": each(report.functions, name=text, path=text, not_reached=(Gap(reason=text),)),
            "tests": each(report.tests, name=text, file=text, text=text, adds=text, engine="model"),
            "findings": each(report.findings, function=text, path=text, reproducer=text, before=text, after=text),
            "survivors": each(report.survivors, function=text, path=text, original=text, mutated=text),
            "matrix": (MatrixRow(values={text: text}, outcome="does_not_build", detail=text),),
            "run_command": text,
            "head_commit": text,
            "stopped_by": text,
            "how_to_run": (f"{text}x",),
            "warnings": (text,),
            "protections": (text,),
        }
    )


def test_first_screen_has_the_figures_then_the_finding_then_the_table(report):
    first_screen = render_markdown(report).split("<details>")[0]

    assert first_screen.splitlines() == [
        "**palm: 2 tests for 2 changed functions.** Changed lines covered 50% → 100%. "
        "Seeded faults caught 1/6 → 5/6. 1 function could not be measured.",
        "",
        "⚠️ **`insert_at` behaves differently from the base branch** (`src/list.c:4`). Is this intended?",
        "",
        "```cpp",
        "List list = {};",
        "insert_at(&list, 0, 9);",
        "// base:        true",
        "// this change: false",
        "```",
        "",
        "| function | lines | branches | faults caught | tests |",
        "|---|---|---|---|---|",
        "| `insert_at` `src/list.c:3` | 50% → 83% | 50% → 75% | 1/6 → 5/6 | 2 |",
        "| `flush_port` `src/port.c:1` | n/a | n/a | n/a | not reached |",
        "",
    ]


def test_tests_of_new_behaviour_are_listed_apart(report):
    _, pinning, others, *_ = render_markdown(report).split("<details>")

    assert "Check before merging" in pinning
    assert "ReturnsFalseWhenIndexIsSize" in pinning
    assert "InsertsAtTheFront" in others
    assert "InsertsAtTheFront" not in pinning


def test_configuration_that_the_change_breaks_comes_first(report):
    broken = Finding(kind="broken_build", function="ZLIB=ON", path="", line=0, reproducer="", before="", after="no z.h")
    rows = (
        MatrixRow(values={"ZLIB": "OFF"}, outcome="passed"),
        MatrixRow(values={"ZLIB": "ON"}, outcome="does_not_build", detail="no z.h"),
    )

    text = render_markdown(report.model_copy(update={"findings": (*report.findings, broken), "matrix": rows}))

    assert text.split("\n\n")[1:3] == [
        "💥 **`ZLIB=ON` builds on the base branch, but not with this change**.",
        "```sh\n# this change: no z.h\n```",
    ]
    assert "1 of 2 configurations pass</summary>\n\n- `ZLIB=OFF` passes\n- `ZLIB=ON` does not build: no z.h" in text


@pytest.mark.parametrize(("reason", "is_open"), [("needs hardware", False), ("no input gets there", True)])
def test_budget_is_folded_away_unless_more_of_it_might_give_a_function_a_test(report, reason, is_open):
    tested, missed = report.functions
    missed = missed.model_copy(update={"not_reached": (Gap(reason=reason),)})
    text = render_markdown(report.model_copy(update={"stopped_by": "max_tests", "functions": (tested, missed)}))

    assert (text.count("`max_tests`"), "`max_tests`" in text.rpartition("</details>")[2]) == (1, is_open)


def test_refactoring_says_how_many_inputs_were_compared(report):
    refactoring = report.model_copy(update={"findings": (), "tests": ()})

    assert "No difference from the base branch on 1,840 inputs." in render_markdown(refactoring).splitlines()[0]
    assert "No difference" not in render_markdown(report)


@pytest.mark.parametrize(
    ("before", "after", "shown"), [(None, 500, "unknown → 50%"), (1, 999, "1% → 99%"), (0, 1000, "0% → 100%")]
)
def test_percentages_never_claim_none_or_all_wrongly(before, after, shown):
    assert wording.percentages(Tally(before=before, after=after, total=1000)) == shown


@settings(max_examples=60, derandomize=True, deadline=None)
@given(awkward_text)
def test_project_text_never_changes_the_structure_or_mentions_anyone(report, text):
    frame = Frame(source_url="https://github.example/o/r/blob/abc", takes_commands=True)
    markdown = render_markdown(with_text(report, text), frame)
    page = rendered(markdown)

    assert page.tags == rendered(render_markdown(with_text(report, "plain"), frame)).tags
    assert not re.search(r"[@#]|://|www\.|GH-3", page.prose)
    assert not re.search(r"##\[|^\s*::error|[\x1b\u202e]", markdown, re.MULTILINE)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(awkward_text)
def test_project_text_never_adds_an_element_to_the_page(report, text):
    assert Outline(render_page(with_text(report, text))).tags == Outline(render_page(with_text(report, "plain"))).tags


def test_code_that_only_looks_like_a_workflow_command_is_left_alone():
    assert inert.printable("  ::testing::InSequence order;") == "  ::testing::InSequence order;"


def test_long_report_is_shortened_by_whole_items_and_points_to_the_patch(report):
    large = report.model_copy(
        update={name: getattr(report, name) * 400 for name in ("tests", "functions", "findings", "survivors")}
    )

    text = render_markdown(large, Frame(limit=60_000, footer="The end."))

    assert 10_000 < len(text.encode()) <= 60_000
    assert text.count("<details>") == text.count("</details>")
    assert "All of it is in `tests.patch`" in text
    assert text.endswith("The end.\n")


def test_report_with_huge_texts_still_fits_a_comment(report):
    assert len(render_markdown(with_text(report, "語<" * 100_000), Frame(limit=60_000)).encode()) <= 60_000
