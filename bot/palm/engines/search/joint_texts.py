"""Plainer texts that only do the job if several arguments change together."""

from collections.abc import Iterator
from itertools import pairwise
from string import ascii_lowercase

from palm.engines.search.catalog import Catalog
from palm.engines.search.sequence import Calls, Kind, with_argument
from palm.engines.search.simpler_values import joint_changes
from palm.engines.search.slots import without

_MOST_MARKS = 4


def with_other_texts(catalog: Catalog, calls: Calls) -> Iterator[Calls]:
    for change in (_with_other_letters, _with_other_marks, _with_bytes_as_letters, _with_joined_chunks):
        yield from change(catalog, calls)


def _with_other_letters(catalog: Catalog, calls: Calls) -> Iterator[Calls]:
    """A key in one text and the path to it in another can only change together."""
    texts = [node for node in catalog.values_in(calls) if node[2].kind == Kind.TEXT and node[3]]
    for change in joint_changes([value for *_, value in texts]):
        changed = calls
        for (index, position, domain, _), text in zip(texts, change, strict=True):
            changed = with_argument(changed, index, position, text) if domain.holds(text) else changed
        yield changed


def _with_other_marks(catalog: Catalog, calls: Calls) -> Iterator[Calls]:
    """A character that is set as a delimiter or the like can only change together with the texts that have it."""
    nodes = catalog.values_in(calls)
    texts = [node for node in nodes if node[2].kind in (Kind.TEXT, Kind.BYTES) and node[3]]
    for index, position, domain, mark in nodes:
        is_a_byte = domain.kind == Kind.INTEGER and domain.high < 256
        if not is_a_byte or not any(mark in list(text) for *_, text in texts):
            continue
        for other in domain.preferred[:_MOST_MARKS]:
            changed = with_argument(calls, index, position, other)
            for at, place, _, text in texts:
                changed = with_argument(changed, at, place, text.replace(bytes([mark]), bytes([other % 256])))
            yield changed


def _with_bytes_as_letters(catalog: Catalog, calls: Calls) -> Iterator[Calls]:
    """To a compressor or the like, it only matters which bytes are equal."""
    rows = [node for node in catalog.values_in(calls) if node[2].kind == Kind.BYTES and node[3]]
    distinct = bytes(dict.fromkeys(b"".join(row for *_, row in rows)))
    if 0 < len(distinct) <= len(ascii_lowercase):
        table = bytes.maketrans(distinct, ascii_lowercase[: len(distinct)].encode())
        for index, position, _, row in rows:
            calls = with_argument(calls, index, position, row.translate(table))
        yield calls


def _with_joined_chunks(catalog: Catalog, calls: Calls) -> Iterator[Calls]:
    """Input that is fed in two calls may do the same in one."""
    for index, (first, second) in enumerate(pairwise(calls)):
        operation = catalog.operations[first.operation]
        if first.operation != second.operation or operation.product:
            continue
        for place, domain in enumerate(operation.domain.parts):
            head, tail = first.arguments[place], second.arguments[place]
            if isinstance(head, bytes) and isinstance(tail, bytes) and domain.core.holds(head + tail):
                yield without(catalog, with_argument(calls, index + 1, (place,), head + tail), index)
