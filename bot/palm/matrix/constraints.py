"""PICT's language of constraints."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, NoReturn

from palm.matrix.formula import All, Formula, Not, OneOf, Some, if_then
from palm.matrix.model import Draft, Parameter

MAX_DEPTH = 50
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TOKEN = re.compile(
    rf"""(?P<space>\s+|\#[^\n]*)|\[(?P<parameter>(?:\\.|[^\]\\\n])*)\]|"(?P<text>(?:\\.|[^"\\\n])*)"
    |(?P<number>{_NUMBER})(?![\w.])|(?P<word>\w+)|(?P<sign><>|<=|>=|.)""",
    re.VERBOSE,
)
_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


@dataclass(frozen=True)
class Token:
    kind: str
    value: str
    line: int
    end: int


def statement_at(text: str, start: int, line: int) -> list[Token]:
    """The tokens from `start` up to and with the next semicolon."""
    tokens = []
    for match in _TOKEN.finditer(text, start):
        kind = match.lastgroup or ""
        if kind != "space":
            tokens.append(Token(kind, re.sub(r'\\([\\"\]])', r"\1", match[kind]), line, match.end()))
        if match[0] == ";":
            break
        line += match[0].count("\n")
    return tokens


def parse_constraint(draft: Draft, tokens: list[Token]) -> Formula:
    return _Parser(draft, tokens).constraint()


class _Parser:
    def __init__(self, draft: Draft, tokens: list[Token]) -> None:
        self._draft = draft
        self._pending = [Token("end", "the end", tokens[-1].line, 0), *reversed(tokens)]
        self._line = tokens[0].line

    def constraint(self) -> Formula:
        if self._accept("IF"):
            condition = self._predicate(0)
            self._expect("THEN")
            formula = if_then(condition, self._predicate(0), self._predicate(0) if self._accept("ELSE") else None)
        else:
            formula = self._predicate(0)
        if not self._accept(";"):
            cause = f"expected AND, OR or a semicolon before {self._pending[-1].value}."
            self._draft.fail(self._line, cause, "End each constraint with a semicolon.")
        return formula

    def _predicate(self, depth: int) -> Formula:
        alternatives = [[self._clause(depth)]]
        while (starts_another := self._accept("OR")) or self._accept("AND"):
            if starts_another:
                alternatives.append([])
            alternatives[-1].append(self._clause(depth))
        parts = [clauses[0] if len(clauses) == 1 else All(tuple(clauses)) for clauses in alternatives]
        return parts[0] if len(parts) == 1 else Some(tuple(parts))

    def _clause(self, depth: int) -> Formula:
        if depth > MAX_DEPTH:
            self._draft.fail(self._line, f"this is nested more than {MAX_DEPTH} deep.", "Split the constraint.")
        if self._accept("NOT"):
            return Not(self._clause(depth + 1))
        if self._accept("("):
            inner = self._predicate(depth + 1)
            self._expect(")")
            return inner
        if (negative := self._accept("ISNEGATIVE")) or self._accept("ISPOSITIVE"):
            return self._is_negative() if negative else Not(self._is_negative())
        token = self._take("a parameter in square brackets", "parameter")
        index = self._draft.parameter(token.line, token.value)
        return Not(self._term(index)) if self._accept("NOT") else self._term(index)

    def _is_negative(self) -> Formula:
        self._expect("(")
        indexes = list(range(len(self._draft.parameters)))
        if not self._accept(")"):
            token = self._take("a parameter", "parameter", "word")
            indexes = [self._draft.parameter(token.line, token.value)]
            self._expect(")")
        choices = {index: enumerate(self._draft.parameters[index].choices) for index in indexes}
        return Some(tuple(OneOf(index, frozenset(n for n, one in choices[index] if one.invalid)) for index in indexes))

    def _term(self, index: int) -> Formula:
        parameter = self._draft.parameters[index]
        if self._accept("LIKE"):
            pattern = self._take("a pattern in double quotes", "text").value.casefold().replace("[", "[[]")
            names = (choice.names[0].casefold() for choice in parameter.choices)
            return OneOf(index, frozenset(n for n, name in enumerate(names) if fnmatchcase(name, pattern)))
        if self._accept("IN"):
            self._expect("{")
            values = self._equal_to(parameter)
            while self._accept(","):
                values |= self._equal_to(parameter)
            self._expect("}")
            return OneOf(index, values)
        sign = next((sign for sign in _RELATIONS if self._accept(sign)), None)
        if sign is None:
            self._unexpected("one of =, <>, <, <=, >, >=, IN and LIKE")
        if self._pending[-1].kind == "parameter":
            return self._between_parameters(index, sign)
        if sign in ("=", "<>"):
            equal = OneOf(index, self._equal_to(parameter))
            return equal if sign == "=" else Not(equal)
        return OneOf(index, self._related(parameter, sign, self._value()))

    def _between_parameters(self, index: int, sign: str) -> Formula:
        token = self._take("a parameter", "parameter")
        other = self._draft.parameter(token.line, token.value)
        cases = []
        for value, choice in enumerate(self._draft.parameters[other].choices):
            literal = Token("number" if _is_numeric(self._draft.parameters[other]) else "text", choice.names[0], 0, 0)
            related = self._related(self._draft.parameters[index], sign, literal)
            cases.append(All((OneOf(other, frozenset({value})), OneOf(index, related))))
        return Some(tuple(cases))

    def _equal_to(self, parameter: Parameter) -> frozenset[int]:
        """A value that is typed alike wins, so that 3.10 is not 3.1."""
        token = self._value()
        found = parameter.find(token.value)
        values = self._related(parameter, "=", token) if found is None else frozenset({found})
        if not values:
            self._draft.warn(token.line, f"{parameter.name} has no value {token.value}.")
        return values

    def _related(self, parameter: Parameter, sign: str, literal: Token) -> frozenset[int]:
        """Numbers are compared as numbers, and text without regard to case."""
        numeric = _is_numeric(parameter)
        if sign not in ("=", "<>") and numeric != (literal.kind == "number"):
            cause = f"{parameter.name} holds {'numbers' if numeric else 'text'}, and cannot be ordered against"
            self._draft.fail(self._line, f"{cause} {literal.value}.", "Use IN with a list of values.")
        key = float if numeric and re.fullmatch(_NUMBER, literal.value) else str.casefold
        names = (choice.names[0] for choice in parameter.choices)
        return frozenset(n for n, name in enumerate(names) if _RELATIONS[sign](key(name), key(literal.value)))

    def _value(self) -> Token:
        return self._take("a number or a value in double quotes", "text", "number")

    def _accept(self, word: str) -> bool:
        token = self._pending[-1]
        if token.kind not in ("word", "sign") or token.value.upper() != word:
            return False
        self._line = self._pending.pop().line
        return True

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            self._unexpected(word)

    def _take(self, wanted: str, *kinds: str) -> Token:
        if self._pending[-1].kind not in kinds:
            self._unexpected(wanted)
        self._line = self._pending[-1].line
        return self._pending.pop()

    def _unexpected(self, wanted: str) -> NoReturn:
        token = self._pending[-1]
        example = 'A constraint reads like: IF [compiler] = "msvc" THEN [os] = "windows";'
        self._draft.fail(token.line, f"expected {wanted}, but found {token.value}.", example)


def _is_numeric(parameter: Parameter) -> bool:
    return all(re.fullmatch(_NUMBER, choice.names[0]) for choice in parameter.choices)
