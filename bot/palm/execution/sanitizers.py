"""Read the first report of a sanitizer in a program's output."""

import re

from palm.domain.failure import Frame, SanitizerReport

SIGNALS = frozenset({"SEGV", "FPE", "ABRT", "ILL", "BUS", "stack-overflow"})
"""The kinds of report that stand for a crash."""

_OPENING = re.compile(
    r"(?:ERROR|WARNING): (?P<tool>Address|Leak|Thread|Memory)Sanitizer: (?P<message>.*)"
    r"|runtime error: (?P<undefined>.*)"
)
_KIND = re.compile(r"SUMMARY: AddressSanitizer: (\S+)")
_FRAME = re.compile(r"#\d+ (?:0x\w+ in )?(?P<function>.*?) (?P<path>/.*?|\S+?):(?P<line>\d{1,9})")


def find_report(output: str) -> tuple[SanitizerReport, str] | None:
    """The report, with the frames of its first stack under the paths that it prints, and the text from there on."""
    found = _OPENING.search(output)
    if found is None:
        return None
    message = found["message"] or found["undefined"] or ""
    if found["tool"] == "Leak":
        kind = "memory-leak"
    elif found["tool"] == "Address":
        kind = named[1] if (named := _KIND.search(output)) else message.partition(" ")[0]
    elif found["tool"]:
        kind = message.partition(" (")[0]
    else:
        kind = re.split(r"[:\d]| -\d", message)[0].strip() or "undefined behaviour"
    text = output[output.rfind("\n", 0, found.start()) + 1 :]
    first_stack = text[max(text.find("#0 "), 0) :].partition("\n\n")[0]
    frames = tuple(Frame.model_validate(frame.groupdict()) for frame in _FRAME.finditer(first_stack))
    return SanitizerReport(kind=kind, message=message, frames=frames), text
