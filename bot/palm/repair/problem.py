"""A failure in the few lines that a model needs."""

import re

from palm.domain.failure import Failure, Place

_MOST_ITEMS = 4
_LONGEST_ITEM = 600
_ADDRESS = re.compile(r"\b0x[0-9a-f]{8,}\b")


def describe(failure: Failure) -> str:
    items = [_item(f"error: {error.message}", error.place, error.notes[:3]) for error in failure.errors]
    items += [f"undefined at link time: {symbol}" for symbol in failure.undefined]
    items += [_item(assertion.message, assertion.place) for assertion in failure.assertions]
    if report := failure.sanitizer:
        frames = tuple(f"in {frame.function} ({frame.path}:{frame.line})" for frame in report.frames[:4])
        items.insert(0, _item(f"{report.kind}: {report.message[:300]}", report.place, frames))
    # Addresses differ from run to run, and would make each request a new one.
    return _ADDRESS.sub("0x...", "\n".join(list(dict.fromkeys(items))[:_MOST_ITEMS]) or failure.summary)


def with_buggy_lines(text: str, failure: Failure) -> str:
    buggy = {error.place.text.strip() for error in failure.errors if error.place}
    return "\n".join(f"{line}  // <Buggy Line>" if line.strip() in buggy else line for line in text.split("\n"))


def _item(message: str, place: Place | None, notes: tuple[str, ...] = ()) -> str:
    lines = [*([f"at: {place.text.strip()}"] if place else []), message.strip()[:_LONGEST_ITEM]]
    return "\n".join([*lines, *(f"  {note[:200]}" for note in notes)])
