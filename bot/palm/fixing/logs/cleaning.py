"""Take off what terminals and CI services add to a log."""

import re

LONGEST_LINE = 2000
_ESCAPE = re.compile(r"(?:\x1b|\^\[|\u241b)\[[0-9;?]*[A-Za-z]|\x1b[\]_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\(B")
_TIME = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
# `gh run view --log` puts the job and the step first, and GitLab numbers the stream.
_STAMP = re.compile(rf"(?:[^\t]*\t[^\t]*\t)?\ufeff?(?:\[{_TIME}\]|{_TIME}(?: \d\d[OE])?)(?:[ +]|$)")
_ANNOTATION = re.compile(r"##\[(?:error|warning|group|endgroup)\]")


def cleaned(log: str) -> str:
    return "\n".join(map(_cleaned_line, log.split("\n" if "\n" in log else "\r")))


def _cleaned_line(line: str) -> str:
    line = _ESCAPE.sub("", line[: 10 * LONGEST_LINE]).rstrip()
    for prefix in (_STAMP, _ANNOTATION):
        if found := prefix.match(line):
            line = line[found.end() :]
    # A terminal shows only what follows the last carriage return.
    return line.rpartition("\r")[2][:LONGEST_LINE]
