"""All that is known of one function under test: its paths, its context and the way in."""

import re
from dataclasses import dataclass
from typing import Self

from palm.analysis import Scanner
from palm.analysis.chains import chains_of
from palm.analysis.context import context_of
from palm.domain.api import Callable
from palm.domain.candidate import Include
from palm.domain.chain import Chain
from palm.domain.context import Context
from palm.domain.function import Function, Subject
from palm.domain.project import Project
from palm.engines.model.outline import outlined
from palm.engines.model.way_in import WayIn
from palm.repair.cheating import Guard
from palm.repair.rules import Rules
from palm.testcode.frameworks import FRAMEWORKS, Framework


@dataclass(frozen=True)
class Focus:
    function: Function
    context: Context
    chains: tuple[Chain, ...]
    """The minimal cover, without the paths that no test comes back from."""
    entries: tuple[Callable, ...]
    route: tuple[str, ...]
    helpers: tuple[Callable, ...]
    includes: tuple[Include, ...]
    framework: Framework
    standard: str
    rules: Rules
    guard: Guard

    @classmethod
    def analysed(cls, project: Project, subject: Subject, scanner: Scanner, function: Function) -> Self:
        context, chains = context_of(scanner, function), chains_of(scanner, function)
        way_in = WayIn(subject.api, function)
        entries = way_in.entries
        declaring = dict.fromkeys([entry.header for entry in entries] or [context.declared_in])
        headers = [header for path in declaring for header in subject.api.headers if header.path == path]
        framework = FRAMEWORKS[project.framework]
        standards = re.findall(r"-std=(?:gnu|c)\+\+(\w+)", " ".join(project.target(subject.target).test_flags))
        return cls(
            function=function,
            context=outlined(context),
            chains=tuple(each for each in chains if each.in_minimal_cover and each.ending in ("return", "throw")),
            entries=entries,
            route=tuple(way_in.route()),
            helpers=tuple(way_in.helpers()),
            includes=tuple(Include(spelling=h.spelling, extern_c=h.needs_extern_c) for h in headers if h.valid_cxx),
            framework=framework,
            standard=f"C++{standards[-1] if standards else 14}",
            rules=Rules(subject.api, framework, [header.path for header in headers]),
            guard=Guard(function, context.source, subject.api),
        )

    @property
    def callable_directly(self) -> bool:
        return any(entry.id == self.function.id for entry in self.entries)

    def source_line(self, line: int) -> str:
        """The source may start with a comment, so lines are counted from its end."""
        lines = self.context.source.rstrip().split("\n")
        index = len(lines) - 1 - (self.function.last_line - line)
        return lines[index].strip() if 0 <= index < len(lines) else ""


def declaration_of(entry: Callable) -> str:
    parameters = [f"{each.type.spelling} {each.name}{' = ...' * each.has_default}".strip() for each in entry.parameters]
    result = "" if entry.kind in ("constructor", "conversion") else f"{entry.result.spelling} "
    static = "static " if entry.kind == "static_method" else ""
    text = f"{static}{result}{entry.name}{entry.template_arguments}({', '.join(parameters + ['...'] * entry.variadic)})"
    text += " const;" if entry.const else ";"
    if entry.header is not None:
        return text
    linkage = 'extern "C" ' if entry.c_linkage else ""
    return f"{linkage}{text}  // No header declares it: write this line in the test."
