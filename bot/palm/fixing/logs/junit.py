"""Read JUnit XML as pytest, GoogleTest and ctest write it."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from palm.domain.failure import Frame
from palm.fixing.logs.cleaning import cleaned
from palm.fixing.logs.native import ctest_failures, expectation, unexplained
from palm.fixing.logs.tracebacks import python_failure
from palm.fixing.values import FailedTest, Phase

_PHASE = re.compile(r'failed on (setup|teardown) with "(.*)"?')


def junit_failures(content: bytes) -> list[FailedTest]:
    """Raises `ElementTree.ParseError`."""
    return [failure for case in ElementTree.fromstring(content).iter("testcase") for failure in _failures(case)]


def googletest_passes(content: bytes) -> set[str]:
    try:
        cases = ElementTree.fromstring(content).iter("testcase")
    except ElementTree.ParseError:
        return set()
    return {_title(case) for case in cases if case.get("result") == "completed" and case.find("failure") is None}


def _title(case: Element) -> str:
    return f"{case.get('classname')}.{case.get('name')}"


def _failures(case: Element) -> Iterator[FailedTest]:
    problems = [*case.findall("failure"), *case.findall("error")]
    if not problems:
        return
    text, message = cleaned(problems[0].text or problems[0].get("message", "")), problems[0].get("message", "")
    if case.get("status") == "fail":
        output = cleaned(case.findtext("system-out", ""))
        yield from ctest_failures(case.get("name", ""), message or "Failed", output)
    elif "result" in case.attrib:
        failure = expectation(_title(case), text) or unexplained(_title(case), "assertion", message, text)
        if not failure.frames and case.get("file") and case.get("line", "").isdecimal():
            home = Frame(function="", path=case.attrib["file"], line=int(case.attrib["line"]))
            failure = failure.model_copy(update={"frames": (home,)})
        yield failure
    else:
        yield from (_pytest_failure(case, problem) for problem in problems)


def _pytest_failure(case: Element, problem: Element) -> FailedTest:
    headline = cleaned(problem.get("message", "")).partition("\n")[0]
    phase: Phase = "collection" if headline == "collection failure" else "call"
    if found := _PHASE.match(headline):
        phase, headline = "setup" if found[1] == "setup" else "teardown", found[2].removesuffix('"')
    failure = python_failure("", cleaned(problem.text or ""), phase, headline)
    name, parts = case.get("name", ""), case.get("classname", "").split(".")
    if phase == "collection":
        return failure.model_copy(update={"test": name.replace(".", "/") + ".py"})
    # The report joins folders, module and classes with dots. By convention, only a class starts with a capital.
    module = max((end for end, part in enumerate(parts, 1) if not part[:1].isupper()), default=0)
    path = case.get("file") or "/".join(parts[:module]) + ".py"
    test = "::".join([path, *parts[module:], name]) if any(parts[:module]) else ".".join(filter(None, [*parts, name]))
    return failure.model_copy(update={"test": test})
