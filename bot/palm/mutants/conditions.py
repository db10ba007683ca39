"""The conditions of a function as its author wrote them, so that a test can say which one it is about."""

import re
from collections.abc import Iterator, Mapping

from palm.domain.mutant import Condition
from palm.mutants.seeds import Seed
from palm.mutants.sites import on_one_line

CONDITION_KINDS = ("comparison", "not", "condition")
_ROOT_NAME = re.compile(r"(?<![\w.'\"])(?<!->)[A-Za-z_]\w*")
_TYPE = r"(?!return\b|else\b|goto\b|delete\b|throw\b|case\b)(?:[\w:]+(?:<[^;()]*>)?[\s*&]+)+"
_COMMENT = r"(?:/\*+(?P<block>[^\n]*?)\*/|//+(?P<line>[^\n]*))"
# A comment in the guarded block of an early exit says what the case is.
_GUARD = re.compile(
    rf"(?:\)*\s*\|\|[^{{;&]*?)?\)*\s*\{{?\s*(?:(?:return\b[^;\n]*|goto \w+|break|continue);[ \t]*{_COMMENT}"
    r"|(?:/\*+(?P<block_first>[^\n]*?)\*/|//+(?P<line_first>[^\n]*))\s*(?:return|goto|throw)\b)"
)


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
        before = b"\n".join(source[:begin].split(b"\n")[seed.function.first_line - 1 :]).decode(errors="replace")
        guard = _GUARD.match(source[end : end + 400].decode(errors="replace"))
        yield Condition(
            number=number,
            function=seed.function.id,
            text=text,
            remark=next(filter(None, guard.groups()), "").strip() if guard else "",
            reads_locals=any(_is_declared(name, before.partition("{")[2]) for name in _ROOT_NAME.findall(text)),
        )


def _is_declared(name: str, body: str) -> bool:
    return bool(re.search(rf"(?:^|[;{{}}(/])\s*{_TYPE}(?:\w+\s*,[\s*]*)*{name}\s*[=;,\[({{:]", body, re.MULTILINE))
