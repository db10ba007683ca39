"""Join candidates into the text of one test file."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from palm.domain.candidate import Candidate, Include
from palm.testcode.frameworks import Framework


@dataclass(frozen=True)
class TestFile:
    """`lines` gives each candidate's own lines and its helpers', so that a diagnostic can be traced to it."""

    text: str
    lines: dict[str, frozenset[int]]


def macro_lines(includes: Iterable[Include]) -> list[str]:
    return sorted({f"#define {macro}" for include in includes for macro in include.macros})


def include_block(includes: Iterable[Include]) -> str:
    """Project headers keep their order, since one may rely on an earlier one."""
    includes = list(includes)
    unique = list(dict.fromkeys(include.model_copy(update={"macros": ()}) for include in includes))
    system = sorted(f"#include <{include.spelling}>" for include in unique if include.system)
    c = [f'#include "{include.spelling}"' for include in unique if include.extern_c and not include.system]
    cxx = [f'#include "{include.spelling}"' for include in unique if not include.extern_c and not include.system]
    groups = [system, macro_lines(includes), ['extern "C" {', *c, "}"] if c else [], cxx]
    return "\n\n".join("\n".join(group) for group in groups if group)


def test_text(candidate: Candidate, framework: Framework) -> str:
    comment = "".join(f"// {line.rstrip(chr(92))}\n" for line in candidate.comment.splitlines())
    opening = framework.opening(candidate.suite, candidate.name, fixture=candidate.fixture)
    return f"{comment}{opening} {{\n{textwrap.indent(candidate.body.strip(), '  ')}\n}}"


def compose(candidates: Sequence[Candidate], framework: Framework) -> TestFile:
    includes = [include for candidate in candidates for include in candidate.includes]
    others = include_block(include for include in includes if include.spelling != framework.header)
    helpers = list(dict.fromkeys(helper for candidate in candidates for helper in candidate.helpers))
    tests = [test_text(candidate, framework) for candidate in candidates]
    blocks = [f"#include <{framework.header}>", *([others] if others else []), *helpers, *tests]

    spans: dict[str, range] = {}
    line = 1
    for block in blocks:
        spans[block] = range(line, line + block.count("\n") + 1)
        line = spans[block].stop + 1
    lines = {
        candidate.id: frozenset(number for block in (test, *candidate.helpers) for number in spans[block])
        for candidate, test in zip(candidates, tests, strict=True)
    }
    return TestFile("\n\n".join(blocks) + "\n", lines)
