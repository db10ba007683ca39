"""Turn what a compiler, a linker, a framework or a sanitizer said into a failure."""

import os
import re
import signal
from collections.abc import Sequence
from pathlib import Path

from palm.domain.candidate import Candidate
from palm.domain.diagnostic import Diagnostic
from palm.domain.failure import CompileError, FailedAssertion, Failure, SanitizerReport
from palm.execution.runners import RUNNERS
from palm.execution.sanitizers import SIGNALS, find_report
from palm.execution.session import Outcome
from palm.execution.source import Source

MOST_LOG = 6000
MOST_ITEMS = 10
_ADDRESS = re.compile(r"\b0x[0-9a-f]{6,}")


def compile_failure(source: Source, candidate: Candidate, errors: Sequence[Diagnostic], log: str = "") -> Failure:
    described = tuple(
        CompileError(
            message=_plain(error.message, source),
            place=source.place(candidate, error.lines_in(source.path)),
            notes=tuple(_plain(note.message, source) for note in error.notes[:MOST_ITEMS]),
        )
        for error in errors[:MOST_ITEMS]
    )
    summary = described[0].message if described else "it does not compile"
    text = log or "\n".join(f"{error.path}:{error.line}: error: {error.message}" for error in errors)
    return Failure(stage="compile", summary=summary, errors=described, log=_plain(text, source))


def link_failure(source: Source, undefined: Sequence[str], log: str) -> Failure:
    summary = f"undefined reference to {', '.join(undefined[:MOST_ITEMS])}" if undefined else "it does not link"
    return Failure(stage="link", summary=summary, undefined=tuple(undefined), log=_plain(log, source))


def run_failure(source: Source, candidate: Candidate, outcome: Outcome, root: Path) -> Failure | None:
    """Of a whole run of one test. An exit status of 0 proves nothing, so the report must name the test."""
    log = _plain(outcome.output, source)
    messages = outcome.reported.get(source.title(candidate))
    if outcome.ok and messages == []:
        return None
    if outcome.timed_out:
        summary = "it uses too much CPU time" if outcome.ending == "spinning" else "it waits for too long"
        return Failure(stage="timeout", summary=summary, log=log)
    report = _sanitizer_report(source, candidate, outcome.output, root)
    # A failed ASSERT skips the test's own clean-up, so its leak is only a consequence.
    if report and not (messages and report.kind == "memory-leak"):
        stage = "crash" if report.kind in SIGNALS else "sanitizer"
        summary = report.kind + (f" in {report.frames[0].function}" if report.frames else "")
        return Failure.model_validate({"stage": stage, "summary": summary, "sanitizer": report, "log": log})
    if outcome.ending == "signal":
        return Failure(stage="crash", summary=f"it is ended by a signal: {signal.strsignal(outcome.status)}", log=log)
    if outcome.ending == "lost":
        return Failure(stage="crash", summary="it ends its parent process, or goes over a limit of the sandbox")
    if outcome.ending == "exited":
        return Failure(stage="not_run", summary=f"it ends the process with status {outcome.status}", log=log)
    if messages:
        assertions = tuple(_assertion(source, candidate, message) for message in messages[:MOST_ITEMS])
        summary = " ".join(assertions[0].message.split())[:300]
        return Failure(stage="assertion", summary=summary, assertions=assertions, log=log or assertions[0].message)
    if messages is None:
        return Failure(stage="not_run", summary="the test report does not show it as run", log=log)
    return Failure(stage="assertion", summary="the framework reports a failure outside its last run", log=log)


def _assertion(source: Source, candidate: Candidate, message: str) -> FailedAssertion:
    matches = (pattern.search(message) for pattern in RUNNERS[source.framework.name].comparisons)
    values = next((match.groupdict() for match in matches if match), {})
    without_place = re.sub(rf"(?:at )?(?:{_path_pattern(source)})[:(]\d+\)?:?", "", message)
    return FailedAssertion(
        message=_plain(without_place, source).strip(),
        place=source.place(candidate, source.mentioned_lines(message)),
        expression=values.get("expression", "").partition("\n")[0],
        actual=values.get("actual", ""),
        expected=values.get("expected", ""),
    )


def _sanitizer_report(source: Source, candidate: Candidate, output: str, root: Path) -> SanitizerReport | None:
    found = find_report(output)
    if found is None:
        return None
    report, text = found
    frames = [
        frame.model_copy(update={"path": path.relative_to(root).as_posix()})
        for frame in report.frames
        if (path := Path(os.path.normpath(frame.path))).is_relative_to(root)
    ]
    return SanitizerReport(
        kind=report.kind,
        message=_plain(report.message, source),
        frames=tuple(frames[:MOST_ITEMS]),
        place=source.place(candidate, source.mentioned_lines(text)),
    )


def _path_pattern(source: Source) -> str:
    return f"{re.escape(str(source.path))}|{re.escape(source.path.name)}"


def _plain(text: str, source: Source) -> str:
    """Without what changes from one run to the next."""
    return _ADDRESS.sub("ADDRESS", re.sub(_path_pattern(source), "test.cpp", text))[:MOST_LOG]
