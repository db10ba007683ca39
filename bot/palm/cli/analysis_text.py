"""Chains, context, graphs and prompts as lines for a terminal."""

from collections.abc import Iterator, Sequence
from textwrap import indent

from palm.domain.chain import Chain, Graph, MockNeed
from palm.domain.context import Context
from palm.domain.function import Function


def heading(function: Function) -> Iterator[str]:
    yield f"══ {function.signature}"
    yield f"   {function.path}:{function.first_line}-{function.last_line}"
    yield ""


def chains(every: Sequence[Chain]) -> Iterator[str]:
    cover = [chain for chain in every if chain.in_minimal_cover]
    yield f"Chains: {len(cover)} in the minimal cover"
    for number, chain in enumerate(cover, 1):
        yield f"\n  Chain {number}" + (" (doubtful: it contradicts itself)" if chain.doubtful else "")
        for condition in chain.conditions:
            after = f"   after {'; '.join(condition.last_definitions)}" if condition.last_definitions else ""
            yield f"    line {condition.line:<5} {_truth(condition.value):<5}  {condition.text}{after}"
        for mock in chain.mocks:
            yield from _mock(mock)
        yield f"    → {chain.result or 'returns'}"
    yield ""


def context(found: Context) -> Iterator[str]:
    yield "Context, most useful first\n"
    yield indent("\n".join([*found.includes, found.source]), "  ")
    if found.specialisations:
        yield f"\n  // instantiated with {', '.join(found.specialisations)}"
    for piece in found.pieces:
        yield f"\n  // {piece.kind} {piece.name} ({piece.path}:{piece.line}), distance {piece.distance}"
        yield indent(piece.brief or piece.text, "  ")
    for example in found.examples:
        yield f"\n  // {example.kind.replace('_', ' ')} ({example.path}:{example.line})"
        yield indent(example.text, "  ")
    yield ""


def graphs(every: Sequence[Graph]) -> Iterator[str]:
    for graph in every:
        yield f"Graph of {graph.title}\n"
        for number, block in enumerate(graph.blocks):
            for index, line in enumerate(block.lines or [""]):
                yield f"  {f'[{number}]' if index == 0 else ' │':<6}{line}".rstrip()
            for index, edge in enumerate(block.edges, 1):
                corner = "└" if index == len(block.edges) else "├"
                note = "  (infeasible)" if edge.infeasible else ""
                yield f"   {corner}─▶ [{edge.to}]  {edge.label}{note}".rstrip()
        yield ""


def prompts(every: Sequence[tuple[str, str]]) -> Iterator[str]:
    if not every:
        yield "No prompt: a test cannot call this function.\n"
    for title, text in every:
        yield from (f"Prompt: {title}\n", text, "")


def _mock(mock: MockNeed) -> Iterator[str]:
    name = f"{mock.owner}::{mock.function}" if mock.owner else mock.function
    yield f"    {'virtual ' if mock.virtual else ''}callee {name}, {mock.calls} call{'' if mock.calls == 1 else 's'}"
    for effect in mock.effects:
        yield f"      call {effect.call} makes {effect.condition} {_truth(effect.value)}"


def _truth(value: bool) -> str:
    return "true" if value else "false"
