"""Read one Python failure, in any of pytest's traceback styles or the interpreter's own."""

import re
from collections.abc import Iterator

from palm.domain.failure import Frame
from palm.fixing.values import FailedTest, Phase

_CAPTURED = re.compile(r"(?m)^-+ Captured .* -+$")
_CHAIN = re.compile(r"(?m)^(?:The above exception was the direct cause|During handling of the above exception).*$")
_GROUP_MEMBER = re.compile(r"(?m)^ +(?:\+-)?\+-+ (?:\d+|\.\.\.) -+$")
_GROUP_MARGIN = re.compile(r"(?m)^ +[|+](?: |$)")
_PYTEST_FRAME = re.compile(
    r"(?P<path>(?:[A-Z]:)?[^\s:>][^:=]*\.\w+|<[^>]+>):(?P<line>\d{1,9})"
    r"(?::(?: in (?P<function>\S+)| (?P<raised>\w+))?)?"
)
_NATIVE_FRAME = re.compile(r'(?:E)? +File "(?P<path>.+)", line (?P<line>\d{1,9})(?:,? in (?P<function>.+))?')
_DEFINITION = re.compile(r"[ >] {3}(?:async )?def (\w+)")
_RAISED = re.compile(r"(?:[\w<>]+\.)*(?P<name>\w+)(?::(?: (?P<message>.*))?)?")
_UNNAMED = (
    (re.compile(r"assert\b"), "AssertionError"),
    (re.compile(r"fixture '.*' not found|recursive dependency involving fixture"), "FixtureLookupError"),
    (re.compile(r"\[XPASS\(strict\)\]"), "XPASS"),
    (re.compile(r"worker '.*' crashed"), "crash"),
)


def python_failure(test: str, text: str, phase: Phase = "call", headline: str = "") -> FailedTest:
    """`headline` is pytest's one line on the failure, which is all that some styles give."""
    report, *members = _GROUP_MEMBER.split(_CAPTURED.split(text, maxsplit=1)[0])
    links = _links(report)[::-1]
    exception, message = _raised(links[0]) or named(headline) or ("Failed", headline or _first_line(report))
    earlier = [*(_links(member)[-1] for member in members), *links[1:]]
    return FailedTest(
        test=test,
        stage="crash" if exception == "crash" else "assertion" if phase in ("call", "teardown") else "not_run",
        phase=phase,
        exception=exception,
        summary=message,
        frames=tuple(frame for link in (links[0], *earlier) for frame in reversed(list(frames_in(link)))),
        causes=tuple(": ".join(filter(None, raised)) for raised in map(_raised, earlier) if raised),
        log=text.strip("\n"),
    )


def named(line: str) -> tuple[str, str] | None:
    """The class and the message in a line such as `shop.errors.SoldOut: none left`."""
    for pattern, name in _UNNAMED:
        if pattern.match(line):
            return name, line
    found = _RAISED.fullmatch(line)
    return (found["name"], found["message"] or "") if found else None


def frames_in(lines: list[str]) -> Iterator[Frame]:
    """In the order of the text."""
    function = ""
    for line in lines:
        if defined := _DEFINITION.match(line):
            function = function or defined[1]
        elif found := _NATIVE_FRAME.fullmatch(line) or (not _is_explanation(line) and _PYTEST_FRAME.fullmatch(line)):
            # Below `E`, only a syntax error's place is this failure's: others are quoted in its message.
            if not (line.startswith("E ") and found["function"]):
                yield Frame(function=found["function"] or function, path=found["path"], line=int(found["line"]))
            function = ""


def _links(text: str) -> list[list[str]]:
    """The lines of each exception in a chain, the oldest first."""
    if "+ Exception Group Traceback" in text or text.lstrip("\n").startswith("    | "):
        text = _GROUP_MARGIN.sub("", text)
    return [link.split("\n") for link in _CHAIN.split(text)]


def _raised(lines: list[str]) -> tuple[str, str] | None:
    last_place = next(filter(None, map(_PYTEST_FRAME.fullmatch, reversed(lines))), None)
    stated = last_place["raised"] if last_place else None
    if explained := [line[1:].strip() for line in lines if _is_explanation(line)]:
        if _NATIVE_FRAME.fullmatch(f" {explained[0]}"):
            explained = [line for line in explained if re.match(r"\w+Error: ", line)] or explained
        name, message = named(explained[0]) or ("Failed", explained[0])
        return stated or name, message
    places = [number for number, line in enumerate(lines) if _NATIVE_FRAME.fullmatch(line)]
    if places and not stated:
        return named(next((line for line in lines[places[-1] :] if line and not line.startswith(" ")), ""))
    if stated:
        return stated, ""
    first = _first_line("\n".join(lines))
    return named(first) if ": " in first or any(pattern.match(first) for pattern, _ in _UNNAMED) else None


def _is_explanation(line: str) -> bool:
    return line.startswith("E ")


def _first_line(text: str) -> str:
    return next((line for line in text.split("\n") if line.strip() and not line.startswith("[gw")), "").strip()
