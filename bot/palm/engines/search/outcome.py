"""What one run of a sequence showed."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from palm.engines.search.sequence import Datum, from_json


class Fault(IntEnum):
    """In the order of `Fault` in the runtime's faults.h."""

    NONE = 0
    BAD_READ = 1
    BAD_WRITE = 2
    USE_AFTER_FREE = 3
    BAD_FREE = 4
    NULL_ACCESS = 5
    WILD_ACCESS = 6
    DIVISION_BY_ZERO = 7
    ABORT = 8
    UNDEFINED = 9
    UNTERMINATED = 10
    ASSERTION = 11
    EXIT = 12
    HANG = 13
    REFUSED = 14
    MISSING_OBJECT = 15
    FATAL = 16
    """The process did not survive it."""


@dataclass(frozen=True)
class Outcome:
    """The keys of `seen` are described in the runtime's outcome.h."""

    fault: Fault
    fault_in_teardown: bool = False
    calls: int = 0
    leaked: bool = False
    changed_globals: bool = False
    suspicious: bool = False
    misfit: bool = False
    seen: dict[str, Datum] = field(default_factory=dict)
    releases: tuple[tuple[int, int], ...] = ()
    owned_texts: frozenset[str] = frozenset()
    edges: tuple[tuple[int, ...], ...] = ()
    """For each call, the edges in scope that it took."""
    mutants_reached: tuple[int, ...] = ()
    decisions: tuple[tuple[int, ...], ...] = ()
    """For each call, the numbers of the conditions that it met, negative where one did not hold."""
    stack: tuple[int, ...] = ()
    teardown_edges: tuple[int, ...] = ()
    """Only where a destructor has changed."""
    leaked_descriptor: bool = False
    used_chance: bool = False
    misaligned: bool = False
    failed_assertion: int = 0

    def shows(self, values: Mapping[str, Datum]) -> bool:
        return all(key in self.seen and same(self.seen[key], value) for key, value in values.items())

    @classmethod
    def from_reply(cls, reply: list[Any]) -> Outcome:
        state, seen, releases, owned, edges, mutants, decisions, stack, failed_assertion = reply
        fault, in_teardown, calls, leaked, changed, suspicious, misfit, leaked_descriptor, chance, misaligned = state
        return cls(
            Fault(fault),
            bool(in_teardown),
            calls,
            bool(leaked),
            bool(changed),
            bool(suspicious),
            bool(misfit),
            {key: datum for key, value in seen if _is_usable(datum := from_json(value))},
            from_json(releases),
            frozenset(owned),
            from_json(edges[:calls]),
            tuple(mutants),
            from_json(decisions[:calls]),
            tuple(stack),
            tuple(edge for own in edges[calls:] for edge in own),
            bool(leaked_descriptor),
            bool(chance),
            bool(misaligned),
            failed_assertion,
        )

    @property
    def acting_call(self) -> int:
        """The last one that ran code in scope. Any after it only show what it did."""
        return max((index for index, edges in enumerate(self.edges) if edges), default=self.calls - 1)

    @property
    def looks_like_misuse(self) -> bool:
        return self.suspicious or self.misfit

    @property
    def is_clean(self) -> bool:
        return self.fault == Fault.NONE and not self.leaked


def _is_usable(value: Datum) -> bool:
    return all(map(_is_usable, value)) if isinstance(value, tuple) else value is not False


def same(first: Datum, second: Datum) -> bool:
    """Reals that differ only in how they were rounded are the same."""
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-5, abs_tol=1e-9) or (math.isnan(first) and math.isnan(second))
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(same, first, second))
    return bool(first == second)


def differs(key: str, first: Datum, second: Datum) -> bool:
    """Of an exception, only the type counts."""
    return not (same(first and first[0], second and second[0]) if key.endswith(".x") else same(first, second))


def call_key(call: int, part: int | str) -> str:
    return f"c{call}.{part}"


def probe_path(key: str) -> tuple[int, list[int]]:
    """The slot of a probe's object, and the observers that lead from it."""
    slot, *observers = map(int, key[1:].split("."))
    return slot, observers
