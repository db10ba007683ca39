"""The conditions of a function as its author wrote them, so that a test can say which one it is about."""

import re
from collections.abc import Iterator, Mapping

from palm.domain.mutant import Condition
from palm.mutants.seeds import Seed
from palm.mutants.sites import on_one_line

CONDITION_KINDS = ("comparison", "not", "condition")
_VARIABLE = re.compile(
    r"(?<![\w.'\"\\:])(?<!->)(?!(?:nullptr|true|false)\b|k?[A-Z])[A-Za-z_]\w*\b(?! ?[(:]| ?\*?\) ?\w)"
)
_COMMENT = r"(?:/\*+(?P<block>[^\n]*?)\*/|//+(?P<line>[^\n]*))"
_REST_OF_CONDITION = r"(?:[)\s]*\|\|[^{;&]*?)?[)\s]*"
_STATEMENTS = r"(?:\s*(?!(?:if|for|while|switch)\b)\w[^;{}]*;){0,3}?"
# A comment in the guarded block of an early exit says what the case is.
_GUARD = re.compile(
    rf"{_REST_OF_CONDITION}\{{?\s*(?:(?:return\b[^;\n]*|goto \w+|break|continue);[ \t]*{_COMMENT}"
    rf"|(?:/\*+(?P<block_first>[^\n]*?)\*/|//+(?P<line_first>[^\n]*)\n){_STATEMENTS}\s*(?:return|goto|throw)\b)"
)
_EXIT = re.compile(rf"{_REST_OF_CONDITION}(?:\{{{_STATEMENTS})?\s*(?:return|goto|throw)\b")


def conditions_in(seeds: Mapping[int, Seed]) -> Iterator[Condition]:
    """Each has the number of the first fault at its site."""
    first: dict[object, int] = {}
    for number, seed in seeds.items():
        if seed.place.site.kind in CONDITION_KINDS:
            first.setdefault((seed.function.path, seed.place.site.span, seed.order), number)
    for number in first.values():
        seed = seeds[number]
        source, (begin, end) = seed.place.source, seed.place.site.span
        text = on_one_line(source[begin:end].decode(errors="replace"))
        following = source[end : end + 400].decode(errors="replace")
        guard = _GUARD.match(following)
        yield Condition(
            number=number,
            function=seed.function.id,
            line=seed.line,
            text=text,
            remark=next(filter(None, guard.groups()), "").strip() if guard else "",
            exits=bool(_EXIT.match(re.sub(_COMMENT, "", following))),
            reads_internals=not set(_VARIABLE.findall(text)) <= set(re.findall(r"\w+", seed.function.signature)),
            passes_on=_passes_on(source[max(begin - 400, 0) : begin].decode(errors="replace"), following),
        )


def _passes_on(preceding: str, following: str) -> bool | None:
    """The last operand of `&&` completes a case, but that of `||` only ends a list of cases that do not apply."""
    after = following.lstrip(") \t\r\n")[:2]
    if after == "&&":
        return True
    return False if after == "||" or preceding.rstrip("( \t\r\n").endswith("||") else None
