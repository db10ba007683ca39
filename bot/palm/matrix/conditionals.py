"""Which macros decide whether some lines are compiled, and conditions that tell two configurations apart."""

import re
from collections.abc import Iterable, Mapping, Sequence

from palm.domain.candidate import Candidate

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(if|ifn?def|elif|elifn?def|endif)\b((?:\\\r?\n|.)*)", re.MULTILINE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)|//.*")
_DEFINITION = re.compile(r"^#define (\w+) ?(.*)", re.MULTILINE)


def guarding_macros(text: str, spans: Sequence[range]) -> list[str]:
    """Those in conditionals around or inside the spans of lines, innermost first."""
    found: list[str] = []
    open_groups: list[tuple[int, list[str]]] = []
    line, position = 1, 0
    for match in _DIRECTIVE.finditer(text):
        line, position = line + text.count("\n", position, match.start()), match.start()
        names = [name for name in re.findall(r"\b[A-Za-z_]\w*", _COMMENT.sub("", match[2])) if name != "defined"]
        if match[1].startswith("if"):
            open_groups.append((line, names))
        elif open_groups and match[1] != "endif":
            open_groups[-1][1].extend(names)
        elif open_groups:
            first, names = open_groups.pop()
            if any(span.start <= line and first < span.stop for span in spans):
                found += names
    return list(dict.fromkeys(found))


def parse_definitions(listing: str) -> dict[str, str]:
    """Read the output of `cc -dM -E`."""
    return dict(_DEFINITION.findall(listing))


def telling_condition(macros: Iterable[str], here: Mapping[str, str], there: Mapping[str, str]) -> str | None:
    """A condition on the first of the macros that differs, which holds `here` and not `there`."""
    for name in macros:
        if (name in here) != (name in there):
            return f"defined({name})" if name in here else f"!defined({name})"
        if here.get(name) != there.get(name) and here[name].isdecimal():
            return f"{name} == {here[name]}"
    return None


def guarded(test: Candidate, conditions: Sequence[str]) -> Candidate:
    """A GoogleTest test that skips itself unless the conditions hold."""
    if not conditions:
        return test
    condition = " && ".join(conditions)
    body = f'#if {condition}\n{test.body.strip()}\n#else\nGTEST_SKIP() << "needs {condition}";\n#endif'
    return test.model_copy(update={"body": body})
