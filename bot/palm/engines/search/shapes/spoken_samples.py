"""Put an encoder's input into a few words. To an encoder only its repetitions matter, and not its characters."""

import re

_SHORTEST_MATCH = 4
_RUN = re.compile(rb"(.)\1{4,}", re.DOTALL)
_PHRASE = re.compile(rb"(.{4}).*\1|(.{2,3})\2{2}", re.DOTALL)


def describe_sample(data: bytes, history: bytes = b"") -> str:
    """`history` is what the encoder was given before."""
    runs = list(_RUN.finditer(data))
    if len(runs) > 1:
        return "several runs of equal bytes"
    if runs and runs[0][0] == data:
        return f"run of {len(data)} equal bytes"
    if runs and _PHRASE.search(data[: runs[0].start()]):
        return "repeated phrase before run"
    if runs:
        return f"run of {len(runs[0][0])} {'among' if runs[0].start() else 'followed by'} other bytes"
    if _PHRASE.search(data):
        return "repeated phrase"
    phrases = (data[at : at + _SHORTEST_MATCH] for at in range(len(data) - _SHORTEST_MATCH + 1))
    return "phrase seen before" if any(phrase in history for phrase in phrases) else "text without repeats"


def is_mixed(data: bytes) -> bool:
    """Whether it has a run among other bytes, so that its reader has to count them."""
    return any(run[0] != data for run in _RUN.finditer(data))
