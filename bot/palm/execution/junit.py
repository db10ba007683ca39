"""Read the report of one run."""

from collections.abc import Collection
from xml.etree import ElementTree


def failures_by_test(report: bytes, titles: Collection[str]) -> dict[str, list[str]]:
    """The text of each failure, for every one of the tests that ran to its end and was not skipped."""
    try:
        # Catch2 2 appends a document for each repetition.
        root = ElementTree.fromstring(report[max(report.rfind(b"\n<?xml"), 0) :].lstrip())
    except ElementTree.ParseError:
        return {}
    ran: dict[str, list[str]] = {}
    for case in root.iter("testcase"):
        name = case.get("name", "").partition("/")[0]  # Sections and subcases follow a slash.
        title = name if name in titles else f"{case.get('classname')}.{name}"
        if title in titles and case.get("status") != "notrun" and case.find("skipped") is None:
            failures = (*case.findall("failure"), *case.findall("error"))
            ran.setdefault(title, []).extend((each.text or "").strip() or each.get("message", "") for each in failures)
    return ran
