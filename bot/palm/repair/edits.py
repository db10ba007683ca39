"""Apply the edits in a repair reply to a test's text, each only where the text that it replaces is really there."""

import re

from palm.domain.candidate import Candidate
from palm.repair.splitting import split_file, split_reply, without_reasoning

_EDIT = re.compile(
    r"^<{5,} *SEARCH *\n(.*?)^={5,} *\n(.*?)^>{5,} *REPLACE *$",
    re.MULTILINE | re.DOTALL,
)


class EditRefused(Exception):
    """Its text goes back to the model."""


def repaired(candidate: Candidate, text: str, reply: str) -> Candidate:
    """`text` is the candidate as the model saw it. The reply holds edits of it, or the whole test again."""
    reply = without_reasoning(reply)
    if edits := _EDIT.findall(reply):
        if len(edits) != len(re.findall(r"^<{5,} *SEARCH", reply, re.MULTILINE)):
            raise EditRefused("The reply's last edit is cut off.")
        for old, new in edits:
            text = apply_edit(text, old, new)
        tests = split_file(text, candidate.function)
    else:
        tests = split_reply(reply, candidate.function)
    if not tests:
        raise EditRefused("The edits leave no whole test." if edits else "The reply holds no edit and no whole test.")
    test = next((test for test in tests if test.name == candidate.name), tests[0])
    return test.model_copy(update={"name": candidate.name, "comment": candidate.comment})


def apply_edit(text: str, old: str, new: str, name: str = "the test") -> str:
    """Whole lines must match, but not their indentation, which models rarely keep."""
    wanted = [line.strip() for line in old.strip().split("\n")]
    lines = text.split("\n")
    bare = [line.strip() for line in lines]
    starts = [start for start in range(len(lines)) if bare[start : start + len(wanted)] == wanted]
    if not old.strip() or len(starts) != 1:
        where = "in more than one place" if starts else "nowhere"
        raise EditRefused(f"The SEARCH lines that start with `{wanted[0][:120]}` are {where} in {name}.")
    start = starts[0]
    lost = max(0, _indent(lines[start]) - _indent(old.lstrip("\n")))
    lines[start : start + len(wanted)] = [" " * lost + line for line in new.split("\n")[:-1]]
    return "\n".join(lines)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
