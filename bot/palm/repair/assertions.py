"""The assertions of a test, and what a repair did to them."""

import re
from dataclasses import dataclass

from palm.domain.candidate import Candidate
from palm.repair.syntax import Nodes, leaves, levels_of, parse, spelling, split_at, text_at

ASSERTION = re.compile(r"(EXPECT|ASSERT)_[A-Z0-9_]+|(CHECK|REQUIRE)(_[A-Z_]+)?")
_EQUALITY = re.compile(r"\w+_(EQ|STREQ)")
_COMPARISONS = ("==", "!=", "<=", ">=")


@dataclass(frozen=True)
class Assertion:
    macro: str
    arguments: tuple[Nodes, ...]
    text: str

    @property
    def spelling(self) -> str:
        return f"{self.macro} {' , '.join(map(spelling, self.arguments))}"

    @property
    def operands(self) -> list[Nodes]:
        """Both sides, whether the macro or an operator compares them."""
        return split_at(self.arguments[0], *_COMPARISONS) if len(self.arguments) == 1 else list(self.arguments[:2])

    @property
    def checks_a_result(self) -> bool:
        return not self.macro.endswith(("NO_THROW", "NOTHROW", "NO_FATAL_FAILURE"))

    @property
    def is_exact(self) -> bool:
        whole = len(self.arguments) == 1 and not any(node.text == "||" for node in self.arguments[0])
        return bool(_EQUALITY.fullmatch(self.macro)) or (whole and any(n.text == "==" for n in self.arguments[0]))

    @property
    def is_tautology(self) -> bool:
        if not any(node.kind == "name" and node.text != "NULL" for part in self.arguments for node in leaves(part)):
            return True
        sides = [spelling(operand) for operand in self.operands]
        if len(sides) == 2 and (sides[0] == sides[1] or (self.macro.endswith("_THAT") and sides[1].endswith(" _"))):
            return True
        return sides[1:] == ["_"] or any(map(_always_true, levels_of(self.arguments[0])))


def _always_true(nodes: Nodes) -> bool:
    choices = {spelling(choice) for choice in split_at(nodes, "||")}
    opposites = {f"! {choice}" for choice in choices} | {c.replace(" == ", " != ") for c in choices if " == " in c}
    return len(choices) > 1 and bool(choices & {"true", "1", *opposites})


def code_of(candidate: Candidate) -> str:
    return "\n".join((*candidate.helpers, candidate.body))


def assertions_in(code: str) -> list[Assertion]:
    return [
        Assertion(
            node.text,
            tuple(split_at(level[index + 1].children, ",")),
            " ".join(code[node.start : level[index + 1].end].split()),
        )
        for level in levels_of(parse(code))
        for index, node in enumerate(level)
        if ASSERTION.fullmatch(node.text) and text_at(level, index + 1) == "("
    ]


def replaced_expectations(before: Candidate, after: Candidate) -> list[str]:
    """What a test expected before a repair that changed nothing but what it expects. Otherwise nothing."""
    old_setup, old_claims = _setup_and_claims(before)
    new_setup, new_claims = _setup_and_claims(after)
    if old_setup != new_setup:
        return []
    return [text for key, text in old_claims.items() if key not in new_claims]


def _setup_and_claims(candidate: Candidate) -> tuple[list[str], dict[str, str]]:
    code = code_of(candidate)
    setup: list[str] = []
    claims: dict[str, str] = {}
    for level in levels_of(parse(code)):
        for statement in split_at(level, ";", "{") if any(node.text == ";" for node in level) else ():
            text = " ".join(code[statement[0].start : statement[-1].end].split())
            declared = [node.text for node in split_at(statement, "=")[0]] if statement[0].text != "=" else []
            if ASSERTION.fullmatch(statement[0].text):
                claims[spelling(statement)] = text
                setup.extend(_calls_with_arguments(statement))
            elif any(re.match(r"k?(expect|want)", name, re.IGNORECASE) for name in declared):
                claims[spelling(statement)] = text
            else:
                setup.append(spelling(statement))
    return setup, claims


def _calls_with_arguments(statement: Nodes) -> list[str]:
    """The inputs that an assertion itself passes: `f(1)` in `EXPECT_EQ(f(1), 2)`."""
    found = assertions_in(spelling(statement))
    calling = [operand for each in found[:1] for operand in each.operands if any(n.text == "(" for n in operand)]
    return [spelling(operand) for operand in calling[:1]]
