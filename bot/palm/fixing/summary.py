"""A report in words, for a terminal and for a comment alike."""

from collections.abc import Iterator

from palm.delivery.report.inert import one_line, printable
from palm.delivery.report.wording import count
from palm.fixing.values import FixReport

MOST_ITEMS = 10


def headline(report: FixReport) -> str:
    failing = count(len({failure.test for failure in report.failures}), "failing test")
    lines = count(report.metrics.lines_added + report.metrics.lines_removed, "changed line")
    return {
        "diagnosed": f"{failing}.",
        "passing": f"Nothing to fix: {count(report.tests_passed, 'test')} passed.",
        "flaky": "Nothing to fix: what failed is flaky.",
        "fixed": f"Fixed {failing} with {lines}. {count(report.tests_passed, 'test')} passed in the whole suite.",
        "not_fixed": f"{failing}, and no verified repair.",
    }[report.outcome]


def notes(report: FixReport) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Sentences, each with the tests that it is about."""
    for sentence, tests in (
        ("Flaky, since they also pass on the same code, and left alone:", report.flaky),
        (
            "These fail in the log and not in palm's copy, so they may be flaky or need something of CI's:",
            report.not_reproduced,
        ),
        ("These fail here and not in the log, and are left alone:", report.still_failing),
    ):
        if tests:
            yield (
                sentence,
                tests[:MOST_ITEMS] + ((f"and {len(tests) - MOST_ITEMS} more",) if tests[MOST_ITEMS:] else ()),
            )


def terminal_text(report: FixReport) -> str:
    lines = [headline(report)]
    for failure in report.failures[:MOST_ITEMS]:
        place = f"{failure.file}:{failure.line}: " if failure.file else ""
        lines += ["", failure.test, f"  {place}{failure.exception}: {one_line(failure.summary, 200)}"]
        lines += (f"  from {one_line(cause, 200)}" for cause in failure.causes[:3])
    if report.failures[MOST_ITEMS:]:
        lines += ["", f"--json lists {len(report.failures) - MOST_ITEMS} more."]
    if report.suspects and report.outcome != "fixed":
        lines += ["", "Look first at:", *(f"  {one.path}: {'; '.join(one.reasons)}" for one in report.suspects[:5])]
    for sentence, tests in notes(report):
        lines += ["", sentence, *(f"  {test}" for test in tests)]
    for number, attempt in enumerate(report.attempts, 1):
        if attempt.rejection:
            lines += ["", f"Attempt {number} was rejected. {attempt.rejection}"]
    if report.attempts and report.attempts[-1].explanation:
        lines += ["", f"The model says: {one_line(report.attempts[-1].explanation)}"]
    lines += (line for text in (report.stopped, report.patch.rstrip()) if text for line in ("", text))
    return printable("\n".join(lines))
