"""Conditions on a row. Parameters and their values are named by position."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class OneOf:
    parameter: int
    values: frozenset[int]

    def holds(self, row: Sequence[int]) -> bool:
        return row[self.parameter] in self.values


@dataclass(frozen=True)
class Not:
    inner: Formula

    def holds(self, row: Sequence[int]) -> bool:
        return not self.inner.holds(row)


@dataclass(frozen=True)
class All:
    parts: tuple[Formula, ...]

    def holds(self, row: Sequence[int]) -> bool:
        return all(part.holds(row) for part in self.parts)


@dataclass(frozen=True)
class Some:
    parts: tuple[Formula, ...]

    def holds(self, row: Sequence[int]) -> bool:
        return any(part.holds(row) for part in self.parts)


Formula = OneOf | Not | All | Some


def if_then(condition: Formula, then: Formula, otherwise: Formula | None = None) -> Formula:
    implication = Some((Not(condition), then))
    return implication if otherwise is None else All((implication, Some((condition, otherwise))))


def parameters_of(formula: Formula) -> frozenset[int]:
    if isinstance(formula, OneOf):
        return frozenset({formula.parameter})
    if isinstance(formula, Not):
        return parameters_of(formula.inner)
    return frozenset().union(*map(parameters_of, formula.parts))


def substitute(formula: Formula, replacement: Callable[[OneOf], Formula]) -> Formula:
    if isinstance(formula, OneOf):
        return replacement(formula)
    if isinstance(formula, Not):
        return Not(substitute(formula.inner, replacement))
    return type(formula)(tuple(substitute(part, replacement) for part in formula.parts))
