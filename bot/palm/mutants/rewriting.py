"""Rewrite a file so that it holds all its faults, each behind a switch, with every line where it was."""

import codecs
from collections import defaultdict
from collections.abc import Mapping
from importlib import resources

from palm.mutants.assertions import AssertionSite
from palm.mutants.conditions import CONDITION_KINDS
from palm.mutants.seeds import Seed
from palm.mutants.sites import Place, on_one_line

_STATEMENTS = {"jump", "loop_exit", "return"}


def rewrite(source: bytes, seeds: Mapping[int, Seed], assertions: Mapping[int, AssertionSite]) -> bytes:
    """Both are one file's, by number. Text is only ever inserted, so sites inside a site lie in its last arm."""
    by_site: dict[tuple[int, int, int], dict[int, Seed]] = defaultdict(dict)
    for number, seed in seeds.items():
        begin, end = seed.place.site.span
        by_site[begin, -end, seed.order][number] = seed

    insertions: list[tuple[int, int, str]] = []
    for depth, key in enumerate(sorted(by_site), start=1):
        place = next(iter(by_site[key].values())).place
        opening, closing = _switch(place, {number: seed.fault.code for number, seed in by_site[key].items()})
        # At one offset, sites close before others open; the inner one closes first and opens last.
        insertions += [(place.site.span[0], depth, opening), (place.site.span[1], -depth, closing)]
    for number, assertion in assertions.items():
        begin, end = assertion.span
        insertions += [(begin, 0, "{ "), (end, -1, f" PALM_ASSERTED({number}, ({assertion.condition})) }}")]

    pieces = [resources.files(__package__).joinpath("switch.h").read_bytes(), b"#line 1\n"]
    position = len(codecs.BOM_UTF8) if source.startswith(codecs.BOM_UTF8) else 0
    for offset, _, text in sorted(insertions):
        pieces += [source[position:offset], text.encode(errors="surrogateescape")]
        position = offset
    return b"".join((*pieces, source[position:]))


def _switch(place: Place, codes: Mapping[int, str]) -> tuple[str, str]:
    """What goes before and after the site's own text."""
    if place.site.kind in _STATEMENTS:
        return "".join(f"if (PALM_ON({number})) {{ {on_one_line(code)}; }} else " for number, code in codes.items()), ""
    arms = "".join(f"PALM_ON({number}) ? ({on_one_line(code)}) : " for number, code in codes.items())
    if place.site.kind in CONDITION_KINDS:
        return f"({arms}PALM_NOTE({min(codes)}) {_conversion(place)}(", ") PALM_NOTED)"
    return f"({arms}{_conversion(place)}(", "))"


def _conversion(place: Place) -> str:
    """Gives the original arm the type of the others. A named constant is read at once, as it may have no storage."""
    if place.site.kind in ("integer", "real", "boolean"):
        return f"(__typeof__({on_one_line(place.text)}))"
    return {"condition": "!!", "statement": "(void)"}.get(place.site.kind, "")
