"""A function's condition chains, from the `chains` section of its unit."""

from collections.abc import Iterator, Sequence
from typing import Any

from palm.analysis.scanner import Scanner
from palm.domain.chain import Chain, Condition, Effect, MockNeed
from palm.domain.function import Function


def chains_of(scanner: Scanner, function: Function) -> tuple[Chain, ...]:
    """Its own chains, then those of its lambdas and local classes. None if it has no written body."""
    parts = scanner.section(function.unit, "chains").get(function.id, [])
    return tuple(chain for index, part in enumerate(parts) for chain in _chains(*part, nested=index > 0))


def _chains(
    first_line: int, condition_rows: list[Any], callees: list[Any], chain_rows: list[Any], *, nested: bool
) -> Iterator[Chain]:
    conditions = [
        Condition(text=text, value=value, line=line, last_definitions=definitions)
        for text, value, line, definitions in condition_rows
    ]
    entering = [Condition(text=f"the inner function on line {first_line} is called", value=True, line=first_line)]
    for indices, ending, result, mocks, lines, in_catch, in_minimal_cover, doubtful in chain_rows:
        if nested and not indices:
            continue
        yield Chain(
            conditions=(*(entering if nested else ()), *(conditions[index] for index in indices)),
            ending=ending,
            result=f"from the inner function, {result}" if nested and result else result,
            mocks=tuple(_mock(callees[callee], calls, effects, conditions) for callee, calls, effects in mocks),
            lines=lines,
            in_catch=in_catch,
            in_minimal_cover=in_minimal_cover,
            doubtful=doubtful,
        )


def _mock(callee: dict[str, Any], calls: int, effects: list[list[int]], conditions: Sequence[Condition]) -> MockNeed:
    return MockNeed(
        function=callee["function"],
        owner=callee["class"],
        path=callee["file"],
        returns=callee["return"],
        returns_reference=callee["return_ref"],
        static=callee["static"],
        virtual=callee["virtual"],
        in_project=callee["user"],
        calls=calls,
        effects=tuple(
            Effect(call=call, condition=conditions[index].text, value=conditions[index].value)
            for call, index in effects
        ),
    )
