"""Cut gcc's coverage files down to the functions that ran, since gcov's time goes with the size of the whole unit.

Both files are a header and then records: a tag, a length in bytes and the content. Only gcc 12 and later count lengths
so. Any other file is left whole.
"""

import re
import struct
from collections.abc import Iterator, Set
from dataclasses import dataclass

_FUNCTION, _LINES, _ARC_COUNTS = 0x01000000, 0x01450000, 0x01A10000
_NOTES_HEADER = re.compile(rb"oncg..(?:[2-9]B|\d[C-Z])", re.DOTALL)
"""The version is four characters in reverse, with the major number's tens as a letter."""
_FIXED_HEADER_BYTES = 16
_WORD = struct.Struct("<I")
_RECORD_START = struct.Struct("<Ii")


@dataclass(frozen=True)
class Notes:
    """A `.gcno` file, by the functions' numbers."""

    header: bytes
    records: dict[int, bytes]
    neighbours: dict[int, frozenset[int]]
    """Those that share lines. gcov numbers a line's branches across all of them, so they stay or go together."""

    def cut_to(self, data: bytes) -> tuple[bytes, bytes] | None:
        """The notes and this `.gcda` content, each without what did not run. None if that is not understood."""
        try:
            header, counted = _by_function(data, _FIXED_HEADER_BYTES)
            ran = (number for number, records in counted.items() if _has_a_count(records))
            kept = frozenset().union(*(self.neighbours[number] for number in ran))
        except (struct.error, KeyError):
            return None
        return (_joined(self.header, self.records, kept), _joined(header, counted, kept)) if kept else None


def read_notes(content: bytes) -> Notes | None:
    if not _NOTES_HEADER.match(content):
        return None
    try:
        (folder_bytes,) = _WORD.unpack_from(content, _FIXED_HEADER_BYTES)
        header, functions = _by_function(content, _FIXED_HEADER_BYTES + folder_bytes + 2 * _WORD.size)
        owners: dict[tuple[bytes, int], int] = {}
        neighbours = {number: frozenset({number}) for number in functions}
        for number, records in functions.items():
            others = {owners.setdefault(line, number) for line in _lines_of(records)}
            group = neighbours[number].union(*(neighbours[other] for other in others))
            neighbours |= dict.fromkeys(group, group)
    except struct.error:
        return None
    return Notes(header, functions, neighbours)


def _records(content: bytes, start: int = 0) -> Iterator[tuple[int, int, int]]:
    """Each one's tag, start and end. A negative length stands for counts that are all zero."""
    while start < len(content) - _WORD.size:
        tag, length = _RECORD_START.unpack_from(content, start)
        end = start + _RECORD_START.size + max(length, 0)
        if end > len(content):
            raise struct.error("a record runs past the end")
        yield tag, start, end
        start = end


def _by_function(content: bytes, start: int) -> tuple[bytes, dict[int, bytes]]:
    """What comes before the first function, and each function's records. An empty one only holds a place."""
    starts = [(at, end) for tag, at, end in _records(content, start) if tag == _FUNCTION]
    limits = [*(at for at, _ in starts), len(content)]
    functions = {
        _WORD.unpack_from(content, at + _RECORD_START.size)[0]: content[at:limit]
        for (at, end), limit in zip(starts, limits[1:], strict=True)
        if end > at + _RECORD_START.size
    }
    return content[: limits[0]], functions


def _has_a_count(records: bytes) -> bool:
    return any(tag == _ARC_COUNTS and any(records[at + _RECORD_START.size : end]) for tag, at, end in _records(records))


def _lines_of(records: bytes) -> Iterator[tuple[bytes, int]]:
    """After a block's number come line numbers, and a zero before each file's name."""
    for tag, start, end in _records(records):
        at, file = start + _RECORD_START.size + _WORD.size, b""
        while tag == _LINES and at < end:
            (line,) = _WORD.unpack_from(records, at)
            at += _WORD.size
            if line:
                yield file, line
            else:
                (size,) = _WORD.unpack_from(records, at)
                file = records[at + _WORD.size : at + _WORD.size + size]
                at += _WORD.size + size


def _joined(header: bytes, functions: dict[int, bytes], kept: Set[int]) -> bytes:
    return header + b"".join(records for number, records in functions.items() if number in kept)
