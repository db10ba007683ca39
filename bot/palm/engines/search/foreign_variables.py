"""Definitions for the variables that the library uses and only its target defines, such as a board's bus handles."""

import re
from collections.abc import Iterator, Set
from pathlib import PurePosixPath

from palm.domain.function import Subject
from palm.domain.project import Project
from palm.engines.search.declarations import Declarations
from palm.project.layout import read_text

_EXTERN = re.compile(r"(?m)^[ \t]*extern\s+(?P<type>[\w\s:*]+?[\s*])(?P<name>\w+)(?P<bounds>(?:\[[^\]]+\])*)\s*;")


def definitions(project: Project, subject: Subject, undefined: Set[str]) -> Iterator[list[str]]:
    """The needs of each: its headers, then its text. The text is a guess from the declaration, and may not compile."""
    headers = Declarations(subject.api).headers
    missing = set(undefined) - {callable.symbol for callable in subject.api.callables}
    sources = (unit.path for unit in project.linked_units(subject.target))
    for path in (*headers, *sources) if missing else ():
        text = read_text(project.root / path)
        included = {PurePosixPath(name).name for name in re.findall(r'#\s*include\s*[<"]([^>"]+)', text)}
        seen = [path] if path in headers else [one for one in headers if PurePosixPath(one).name in included]
        for match in _EXTERN.finditer(text):
            if (name := match["name"]) in missing:
                missing.remove(name)
                # Without `extern`, C++ would keep a constant to its own file.
                linkage = "extern " if re.search(r"\bconst\b[^*]*$", match["type"]) else ""
                declared = " ".join(f"{match['type']}{name}{match['bounds']}".split())
                yield [*seen, f"// Stands in for the target's own {name}.\n{linkage}{declared}{{}};"]
