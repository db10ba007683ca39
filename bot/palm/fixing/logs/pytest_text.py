"""Cut pytest's terminal output into failures, and give each its node id."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from palm.domain.failure import Frame
from palm.fixing.logs.settling import is_library
from palm.fixing.logs.tracebacks import frames_in, named, python_failure
from palm.fixing.values import FailedTest, Phase

_LOOK_AHEAD = 5
_SECTION = re.compile(r"=+ (.+?) =+")
_TITLE = re.compile(r"_+ (?!_ )(.*[^_ ].*?) _+")
_ERROR_TITLE = re.compile(r"ERROR (?:at (setup|teardown|call) of|collecting) (.*)")
_NODE = r"[^\s:][^:]*?(?:::[\w.:-]+(?:\[.*?\])?)?"
_SUMMARY = re.compile(rf"(FAILED|ERROR|SUBFAILED)(?:\[.*?\])?(?: ?\(.*?\))? ({_NODE})(?: - (.*))?")
_PROGRESS = (
    re.compile(rf"\[gw\d+\] (?:\[ *\d+%\] )?(?P<word>FAILED|ERROR) (?P<test>{_NODE})"),
    re.compile(rf"(?P<test>(?=\S+::){_NODE})(?: <- \S+)? (?P<word>FAILED|ERROR)(?: +\[ *\d+%\])?"),
)
_ONE_LINE = re.compile(r"(?P<path>(?:[A-Z]:\\|/)[^:]*\.\w+):(?P<line>\d{1,9}): (?P<said>.+)")
_CONFTEST = re.compile(r"(?m)^ImportError while loading conftest '(.+)'\.\n((?:.*\n)*?(?:E .*\n?)+)")
_FATAL = re.compile(r"Fatal Python error: (.*)\n(?:.*\n){0,200}?Current thread .*\n((?: +File .*\n?)+)")
_END = re.compile(r"\d+ (?:failed|passed|errors?)\b.* in [\d.]+s.*|-+ (?:generated|coverage).* -+")


@dataclass(frozen=True)
class _Listed:
    test: str
    is_error: bool
    headline: str = ""

    @property
    def title(self) -> str:
        """As in the heading of its traceback."""
        name, bracket, parameters = (self.test.partition("::")[2] or self.test).partition("[")
        return name.replace("::", ".") + bracket + parameters


def pytest_failures(log: str) -> list[FailedTest]:
    failures = [failure for session in _sessions(log.split("\n")) for failure in _session_failures(session)]
    failures += (python_failure(path, text, "collection") for path, text in _CONFTEST.findall(log))
    # xdist names the test of a worker that died.
    if not any(failure.stage == "crash" for failure in failures):
        failures += (_fatal(*found) for found in _FATAL.findall(log))
    return failures


def _sessions(lines: list[str]) -> Iterator[dict[str, list[str]]]:
    """The lines of each section, for every run in the log."""
    sections: dict[str, list[str]] = defaultdict(list)
    current, nested = "", 0
    for line in lines:
        heading = found[1] if (found := _SECTION.fullmatch(line)) else ""
        ends = bool(_END.fullmatch(heading or line)) and not line.startswith("-")
        # A test that runs pytest itself prints a whole session within its captured output.
        nested += heading == "test session starts" and current in ("FAILURES", "ERRORS")
        if nested:
            nested -= ends
        elif ends or heading == "test session starts":
            yield sections
            sections, current = defaultdict(list), ""
        elif re.match(r"FAILURES|ERRORS|PASSES|X(FAILURES|PASSES)|(short test|warnings) summary|slowest", heading):
            current = heading
        else:
            sections[current].append(line)
    yield sections


def _session_failures(sections: dict[str, list[str]]) -> Iterator[FailedTest]:
    waiting: dict[tuple[bool, str], deque[_Listed]] = defaultdict(deque)
    listed = _listed(sections)
    for entry in listed:
        waiting[entry.is_error, entry.title].append(entry)
    is_cut_short = False
    for is_error, name in ((True, "ERRORS"), (False, "FAILURES")):
        for heading, text in _blocks(sections[name]):
            error = _ERROR_TITLE.fullmatch(heading)
            phase: Phase = _phase(error[1]) if error else "call"
            title = (error[2] if error else heading).removeprefix("[doctest] ")
            # A subtest's heading goes on after its test's name.
            queue = waiting[is_error, title] or waiting[is_error, re.split(r" [\[(]", title)[0]]
            known = queue.popleft() if queue else None
            is_cut_short = is_cut_short or known is None
            failure = python_failure(known.test if known else title, text, phase, known.headline if known else "")
            yield failure if known or phase == "collection" else _with_guessed_id(failure)
    unmatched = {id(entry) for queue in waiting.values() for entry in queue}
    # A summary that lacks some tracebacks' tests may end in half a name.
    unmatched -= {id(entry) for entry in listed[-1:] if is_cut_short}
    places = deque(filter(None, map(_ONE_LINE.fullmatch, sections["FAILURES"])))
    if any(map(_TITLE.fullmatch, sections["FAILURES"])):
        places.clear()
    for entry in (entry for entry in listed if id(entry) in unmatched):
        yield _without_traceback(entry, None if entry.is_error else _take_place(entry, places))
    if not listed:
        yield from (_without_traceback(_Listed(place["path"], False), place) for place in places)


def _phase(word: str | None) -> Phase:
    return "setup" if word == "setup" else "teardown" if word == "teardown" else "call" if word else "collection"


def _listed(sections: dict[str, list[str]]) -> list[_Listed]:
    """From the short summary, which a pasted excerpt has without its heading, or else from the verbose progress."""
    summary = filter(None, map(_SUMMARY.fullmatch, sections["short test summary info"] or sections[""]))
    listed = [
        _Listed(found[2], found[1] == "ERROR", found[3] or "")
        for found in summary
        if "::" in found[2] or found[2].endswith(".py") or sections["short test summary info"]
    ]
    progress = (found for line in sections[""] for pattern in _PROGRESS if (found := pattern.fullmatch(line)))
    return listed or [_Listed(found["test"], found["word"] == "ERROR") for found in progress]


def _blocks(lines: list[str]) -> Iterator[tuple[str, str]]:
    starts = [number for number, line in enumerate(lines) if _TITLE.fullmatch(line)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        body = (line for line in lines[start + 1 : end] if not _END.fullmatch(line))
        yield lines[start].strip("_").strip(), "\n".join(body)


def _take_place(entry: _Listed, places: deque[re.Match[str]]) -> re.Match[str] | None:
    """`--tb=line` lists places in the summary's order, but has none for some failures."""
    headline = entry.headline.removesuffix("...")
    for place in islice(places, _LOOK_AHEAD):
        if place["said"][: len(headline)] == headline[: len(place["said"])]:
            places.remove(place)
            return place
    return None


def _without_traceback(entry: _Listed, place: re.Match[str] | None) -> FailedTest:
    phase: Phase = "call" if not entry.is_error else "setup" if "::" in entry.test else "collection"
    said = place["said"] if place else entry.headline
    exception, message = named(said) or ("unknown", said)
    frames = (Frame(function="", path=place["path"], line=int(place["line"])),) if place else ()
    failure = python_failure(entry.test, "", phase)
    return failure.model_copy(update={"exception": exception, "summary": message, "frames": frames, "log": said})


def _with_guessed_id(failure: FailedTest) -> FailedTest:
    name, bracket, parameters = failure.test.partition("[")
    own = [frame for frame in failure.frames if not is_library(frame.path)]
    home = next((frame for frame in own if frame.function == name.rpartition(".")[2]), own[-1] if own else None)
    if home is None:
        return failure
    return failure.model_copy(update={"test": f"{home.path}::{name.replace('.', '::')}{bracket}{parameters}"})


def _fatal(cause: str, stack: str) -> FailedTest:
    frames = tuple(frames_in(stack.split("\n")))
    test = next((frame for frame in frames if frame.function.startswith("test")), None)
    name = f"{test.path}::{test.function}" if test else "pytest"
    return FailedTest(test=name, stage="crash", exception="crash", summary=cause, frames=frames, log=stack)
