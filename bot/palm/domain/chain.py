"""Condition chains: paths through one function, each of which one test could take."""

from typing import Literal

from palm.domain.value import Value


class Condition(Value):
    """One decision. `text` is normalised: `a != b` becomes `a == b` and `!a` becomes `a`, with `value` flipped."""

    text: str
    value: bool
    line: int
    last_definitions: tuple[str, ...] = ()
    """The statements on this path that last set the variables in `text`, such as `int size = source.size()`."""


class Effect(Value):
    """The value that a condition must take after the `call`-th call (from 1) of a mocked function."""

    call: int
    condition: str
    value: bool


class MockNeed(Value):
    """A callee that is virtual, or whose result or output decides a condition of the chain."""

    function: str
    owner: str = ""
    """The qualified class, or nothing for a free function."""
    path: str = ""
    returns: str = ""
    """Empty for `void`."""
    returns_reference: bool = False
    static: bool = False
    virtual: bool = False
    in_project: bool = False
    calls: int = 1
    """How often the chain calls it."""
    effects: tuple[Effect, ...] = ()


class Chain(Value):
    """A path from the entry to a way out. It is free of the contradictions that palm can prove, not of all."""

    conditions: tuple[Condition, ...]
    ending: Literal["return", "throw", "no_return", "endless"] = "return"
    result: str = ""
    """What to expect, in words: `a bool value: true`. Empty where the function returns nothing."""
    mocks: tuple[MockNeed, ...] = ()
    lines: tuple[int, ...] = ()
    """Lines of the function's file on which a statement or condition of this path starts, ascending.

    Coverage tools do not count every such line: compare only those that they list for the function.
    """
    in_catch: bool = False
    in_minimal_cover: bool = True
    doubtful: bool = False
    """It contradicts itself, and stands in for an edge that the search could neither reach nor rule out."""


class Arrow(Value):
    """`to` is an index into the graph's blocks."""

    to: int
    label: str
    infeasible: bool


class Block(Value):
    lines: tuple[str, ...]
    edges: tuple[Arrow, ...]


class Graph(Value):
    """A function's control flow. The first block is the entry, and `dot` is the same in Graphviz's language."""

    title: str
    blocks: tuple[Block, ...]
    dot: str
