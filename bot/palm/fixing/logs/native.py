"""Read the output of C and C++ tests: GoogleTest, ctest, the sanitizers, `assert`, and the compiler before them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from palm.builds.diagnostics import parse_diagnostics
from palm.domain.failure import Frame, Stage
from palm.execution.sanitizers import SIGNALS, find_report
from palm.fixing.values import FailedTest

BUILD = "build"
"""Stands for the test's name where nothing could run."""
PROGRAM = "program"
"""Stands for it where a program fails that names no tests."""

_STARTED = re.compile(r"\[ RUN      \] (\S+)")
_ENDED = re.compile(r"\[ +(OK|FAILED|SKIPPED) +\] (\S+?)(?:, where .*?)?( \(\d+ ms\))?$")
_EXPECTATION = re.compile(
    r"(?m)^(?:unknown file|(?P<path>\S.*?)[:(](?P<line>\d{1,9})\)?)(?:: Failure$|: error: |$)\n?"
    r"(?P<message>(?:.+\n?){0,8})"
)
_PRINTED_FAILURE = re.compile(r"(?m)^(?:unknown file|\S.*:\d+): Failure$|^\S.*\(\d+\): error: ")
_THROWN = re.compile(r"C\+\+ exception|Unknown C\+\+ exception")
_ASSERT = re.compile(
    r"(?m)^(?:\S+: )?(?P<path>[^\s:][^:\n]*):(?P<line>\d{1,9}): (?P<function>.*): (?P<message>Assertion .* failed)\.$"
)
_TERMINATED = re.compile(r"terminate called after throwing an instance of '(.+)'(?:\n +what\(\): +(.*))?")
_UNDEFINED_AT = re.compile(r"(?P<path>\S.*?):(?P<line>\d{1,9})(?::\d+)?: runtime error: ")
_TEST_BODY = re.compile(r"\b(\w+?)_(\w+)_Test(?:<.*>)?::TestBody")
_CTEST_RESULT = re.compile(
    r" *\d+/\d+ +Test +#(?P<number>\d+): (?P<name>.*?) \.*(?P<result> +Passed|\*\*\*.*?|Subprocess.*?|Child.*?)"
    r" +[\d.]+ sec"
)
_CTEST_OTHER = re.compile(r" +Start +\d+: .*|\d+% tests passed.*")
_CTEST_VERBOSE = re.compile(r"(\d+):(?: (.*))?")
_LINK_ERROR = re.compile(r"undefined (?:reference to|symbol:) .*")


def native_failures(log: str) -> list[FailedTest]:
    runs = list(ctest_runs(log))
    if not runs:
        return program_failures(log) or _build_failures(log)
    failed = [(name, result, output) for name, result, output in runs if result not in ("Passed", "Skipped")]
    return [failure for run in failed for failure in ctest_failures(*run)]


def ctest_runs(log: str) -> Iterator[tuple[str, str, str]]:
    """Each test's name, result and output. `--output-on-failure` prints that after the result, and `-V` before."""
    results: list[tuple[re.Match[str], list[str]]] = []
    verbose: dict[str, list[str]] = defaultdict(list)
    following: list[str] = []
    for line in log.split("\n"):
        if found := _CTEST_RESULT.fullmatch(line):
            following = verbose.pop(found["number"], [])
            results.append((found, following))
        elif _CTEST_OTHER.fullmatch(line):
            following = []
        else:
            following.append(line)
            if numbered := _CTEST_VERBOSE.fullmatch(line):
                verbose[numbered[1]].append(numbered[2] or "")
    for found, output in results:
        result = " ".join(found["result"].replace("***", " ").split())
        yield found["name"], "Skipped" if "Disabled" in result else result, "\n".join(output)


def ctest_failures(name: str, result: str, output: str) -> list[FailedTest]:
    stage: Stage = "assertion" if result.startswith("Failed") else "not_run" if "Not Run" in result else "crash"
    if result.startswith("Timeout"):
        stage = "timeout"
    failures = program_failures(output, name, stage, result)
    return failures or [unexplained(name, stage, result, output)]


def program_failures(output: str, name: str = "", ending: Stage = "crash", how: str = "") -> list[FailedTest]:
    """Of one program. `ending` and `how` describe a test that started and never ended."""
    how = how or "The program ended during this test."
    failures: dict[str, FailedTest] = {}
    listed: list[str] = []
    running, lines = "", list[str]()
    for line in output.split("\n"):
        if started := _STARTED.search(line):
            if running:
                failures[running] = _unfinished(running, "\n".join(lines), ending, how)
            running, lines = started[1], []
        elif (ended := _ENDED.search(line)) and "." in ended[2]:
            text = "\n".join(lines)
            if ended[1] == "FAILED" and (ended[3] or running):
                failures[ended[2]] = explained(ended[2], text) or unexplained(ended[2], "assertion", "Failed", text)
            elif ended[1] == "FAILED":
                listed.append(ended[2])
            running, lines = "", []
        else:
            lines.append(line)
    if running:
        failures[running] = _unfinished(running, "\n".join(lines), ending, how)
    for test in listed:
        failures.setdefault(test, unexplained(test, "assertion", "Failed", ""))
    # A leak is reported at the end, and UBSan lets a test pass.
    if not failures and (outside := explained("", output)):
        body = _TEST_BODY.search(outside.log)
        earlier = _STARTED.findall(output.partition(": runtime error: ")[0]) if ": runtime error: " in output else []
        started_as = (test for test in _STARTED.findall(output) if body and body[0].startswith(_class_of(test)))
        test = next(started_as, earlier[-1] if earlier else f"{body[1]}.{body[2]}" if body else name or PROGRAM)
        return [outside.model_copy(update={"test": test})]
    return list(failures.values())


def explained(test: str, text: str) -> FailedTest | None:
    """From what one test printed."""
    printed = _PRINTED_FAILURE.search(text)
    found = find_report(text)
    # A failed ASSERT skips the test's own clean-up, so its leak is only a consequence.
    if found and not (printed and found[0].kind == "memory-leak"):
        report, rest = found
        at = _UNDEFINED_AT.match(rest)
        frames = report.frames or ((Frame(function="", path=at["path"], line=int(at["line"])),) if at else ())
        stage: Stage = "crash" if report.kind in SIGNALS else "sanitizer"
        return FailedTest(
            test=test, stage=stage, exception=report.kind, summary=report.message, frames=frames, log=text
        )
    if asserted := _ASSERT.search(text):
        frames = (Frame.model_validate(asserted.groupdict()),)
        message = asserted["message"]
        return FailedTest(test=test, stage="crash", exception="assertion", summary=message, frames=frames, log=text)
    if thrown := _TERMINATED.search(text):
        return FailedTest(test=test, stage="crash", exception=thrown[1], summary=thrown[2] or "", log=text)
    return expectation(test, text[printed.start() :]) if printed else None


def expectation(test: str, text: str) -> FailedTest | None:
    """From text that starts with GoogleTest's place of a failure."""
    found = _EXPECTATION.match(text)
    if found is None:
        return None
    message = _PRINTED_FAILURE.split(found["message"])[0].partition("\n[ ")[0]
    return FailedTest(
        test=test,
        stage="assertion",
        exception="C++ exception" if _THROWN.match(message) else "assertion",
        summary=" ".join(message.split()),
        frames=(Frame(function="", path=found["path"], line=int(found["line"])),) if found["path"] else (),
        log=text,
    )


def unexplained(test: str, stage: Stage, summary: str, log: str) -> FailedTest:
    exception = stage if stage in ("crash", "timeout") else "unknown"
    return FailedTest(test=test, stage=stage, exception=exception, summary=summary, log=log)


def named_after(command: str, failures: Iterable[FailedTest]) -> list[FailedTest]:
    """A program that names no tests is one test, known by its command."""
    return [one.model_copy(update={"test": command}) if one.test == PROGRAM else one for one in failures]


def _unfinished(test: str, text: str, ending: Stage, how: str) -> FailedTest:
    return explained(test, text) or unexplained(test, "timeout" if ending == "timeout" else "crash", how, text)


def _class_of(test: str) -> str:
    suite, _, name = test.partition(".")
    return f"{suite.rpartition('/')[2]}_{name.partition('/')[0]}_Test"


def _build_failures(log: str) -> list[FailedTest]:
    errors = [error for error in parse_diagnostics(log) if error.severity == "error" and (error.path or error.trail)]
    if errors:
        frames = tuple(
            Frame(function="", path=one.path, line=one.line) for one in (errors[0], *errors[0].trail) if one.path
        )
        stage: Stage = "compile"
        summary = errors[0].message
    elif missing := _LINK_ERROR.search(log):
        frames, stage, summary = (), "link", missing[0]
    else:
        return []
    exception = f"{stage} error"
    return [
        FailedTest(test=BUILD, stage=stage, phase="build", exception=exception, summary=summary, frames=frames, log=log)
    ]
