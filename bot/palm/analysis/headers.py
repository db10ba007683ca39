"""How a C++ test includes each of the project's headers, as the compiler confirms it."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from palm.analysis.definitions import Directive, UnitView
from palm.analysis.header_probe import HeaderProbe
from palm.analysis.opt_ins import OptIns
from palm.analysis.paths import is_header
from palm.analysis.scanner import Scanner
from palm.domain.api import Callable, Header, Record
from palm.domain.project import Target
from palm.project.flags import include_folders

MAX_C_HEADERS_CHECKED = 64
MAX_CXX_HEADERS_CHECKED = 6
"""Each check is a compilation, so only the headers nearest the change get one. The others are taken on trust."""
MAX_PREREQUISITES_TRIED = 12


class HeaderSurvey:
    def __init__(self, scanner: Scanner, target: Target, views: Sequence[UnitView]) -> None:
        self._scanner = scanner
        self._target = target
        self._views = views
        self._probe = HeaderProbe(scanner, target)
        self._root = scanner.project.root
        self._folders = include_folders(target.test_flags)
        self._direct: dict[str, dict[str, None]] = defaultdict(dict)
        written: dict[str, dict[str, None]] = defaultdict(dict)
        for directive in (directive for view in views for directive in view.directives):
            if directive.header and is_header(directive.header):
                self._direct[directive.includer][directive.header] = None
                written[directive.header][directive.written] = None
        self.spellings = {path: text for path, seen in written.items() if (text := self._spelling(path, seen))}
        """Of every header that a test can include."""

    def headers(
        self, callables: Sequence[Callable], records: Sequence[Record], nearest: Sequence[str]
    ) -> tuple[Header, ...]:
        """`nearest` orders the headers that tests are most likely to need."""
        c_functions = {
            each.header: each.name for each in reversed(callables) if each.header and each.c_linkage and not each.inline
        }
        from_c = {path for view in self._views if view.unit.language == "c" for path in view.files}
        ordered = [path for path in dict.fromkeys([*nearest, *self.spellings]) if path in self.spellings]
        in_doubt = [path for path in dict.fromkeys(nearest) if path in self.spellings and not self._stands_alone(path)]
        checked = {
            *[path for path in ordered if path in from_c][:MAX_C_HEADERS_CHECKED],
            *[path for path in in_doubt if path not in from_c][:MAX_CXX_HEADERS_CHECKED],
        }
        project = self._scanner.project
        exported = {
            path
            for name in (self._target.name, *self._target.depends_on)
            for path in project.target(name).public_headers
        }
        # A library that keeps some headers in `include` keeps the others to itself.
        exported |= {path for path in self.spellings if "include" in Path(path).parts}

        definitions = (definition for view in self._views for definition in view.definitions)
        with_bodies = {each.path for each in definitions if each.kind == "function" and not each.inline}

        opt_ins = OptIns(
            self._probe,
            (view.unit.path for view in self._views if not is_header(view.unit.path)),
            callables,
            records,
        )

        def describe(path: str) -> Header:
            header = Header(
                path=path,
                spelling=self.spellings[path],
                needs_extern_c=path in from_c,
                public=not exported or path in exported,
                includes=self._closure(path),
            )
            # Such a header is part of one source, and a test that included it too would not link.
            if path in with_bodies and self._probe.defines_symbols(header, f'#include "{header.spelling}"\n'):
                return header.model_copy(update={"valid_cxx": False})
            if path in checked:
                header = self._checked(header, c_functions if path in from_c else {})
            return header.model_copy(update={"opt_ins": opt_ins.of(header)}) if header.valid_cxx else header

        return _with_inline_members(self._scanner.bench.map(describe, self.spellings), callables, records)

    def _spelling(self, path: str, written: Collection[str]) -> str | None:
        """The project's own longest spelling if the test's flags find the file by it, or else the shortest."""
        file = self._root / path
        own = sorted(
            (text for text in written if ".." not in text and not Path(text).is_absolute()), key=len, reverse=True
        )
        relative = [file.relative_to(folder).as_posix() for folder in self._folders if file.is_relative_to(folder)]
        for text in (*own, *sorted(relative, key=len)):
            found = next((folder / text for folder in self._folders if (folder / text).is_file()), None)
            if found and found.resolve() == file:
                return text
        return None if Path(path).is_absolute() else os.path.relpath(file, self._scanner.project.source_folder)

    def _closure(self, path: str) -> tuple[str, ...]:
        found = list(self._direct.get(path, ()))
        for header in found:
            found += [other for other in self._direct.get(header, ()) if other not in found]
        return tuple(header for header in found if header != path)

    def _stands_alone(self, path: str) -> bool:
        """Whether some C++ unit includes it before anything else."""
        return any(
            view.unit.language == "c++" and view.directives and view.directives[0].header == path
            for view in self._views
        )

    def _checked(self, header: Header, c_functions: Mapping[str, str]) -> Header:
        # Declaring a function again with C linkage is an error if the header gave it C++ linkage.
        # It is one too if a macro hides the function from tests, and wrapping the header then does no harm.
        names = [c_functions[path] for path in (header.path, *header.includes) if path in c_functions]
        linkage = "".join(f'#undef {name}\nextern "C" decltype({name}) {name};\n' for name in names)

        def compiles(first: Sequence[str], *, wrapped: bool) -> bool:
            lines = "".join(f"#include {operand}\n" for operand in (*first, f'"{header.spelling}"'))
            return self._probe.compiles(header, f'extern "C" {{\n{lines}}}\n' if wrapped else lines + linkage)

        for first in self._possible_prerequisites(header.path):
            for wrapped in (False, True) if names else (False,):
                if compiles(first, wrapped=wrapped):
                    for operand in first[:MAX_PREREQUISITES_TRIED]:
                        fewer = [other for other in first if other != operand]
                        first = fewer if fewer and compiles(fewer, wrapped=wrapped) else first
                    return header.model_copy(update={"needs_extern_c": wrapped, "prerequisites": tuple(first)})
        return header.model_copy(update={"valid_cxx": False})

    def _possible_prerequisites(self, path: str) -> Iterator[list[str]]:
        """Nothing; what a unit includes on its way to the header; the header that is meant to include it."""
        yield []
        directives = next(
            view.directives for view in self._views if any(each.header == path for each in view.directives)
        )
        before: list[Directive] = []
        parents: list[str] = []
        file = path
        while (
            file
            and (place := next((at for at, each in enumerate(directives) if each.header == file), None)) is not None
        ):
            file, directives = directives[place].includer, directives[:place]
            before = [each for each in directives if each.includer == file] + before
            parents.append(file)
        if not file:
            before = [each for each in directives if not each.includer] + before
        if operands := [operand for each in before if (operand := self._operand(each))]:
            yield list(dict.fromkeys(operands))
        if umbrellas := [parent for parent in parents if parent in self.spellings]:
            yield [f'"{self.spellings[umbrellas[-1]]}"']

    def _operand(self, directive: Directive) -> str | None:
        if not directive.header:
            return f"<{directive.written}>"
        return f'"{self.spellings[directive.header]}"' if directive.header in self.spellings else None


def _with_inline_members(
    headers: Sequence[Header], callables: Sequence[Callable], records: Sequence[Record]
) -> tuple[Header, ...]:
    """A class whose inline members are defined in another header does not link without that one.

    Such a library means its users to include an umbrella header, so that comes first where there is one.
    """
    by_path = {header.path: header for header in headers}
    unusable = {header.path for header in headers if not header.valid_cxx}
    home = {record.name: record.header for record in records}
    apart: dict[str | None, set[str]] = defaultdict(set)
    for member in callables:
        if member.inline and member.header and member.header not in unusable and member.owner in home:
            apart[home[member.owner]].add(member.header)
    declaring = {each.header for each in callables} | set(home.values())
    umbrellas = [header for header in headers if header.public and header.valid_cxx and header.path not in declaring]

    def completed(header: Header) -> Header:
        seen = {header.path, *header.includes}
        missing = {path for own in seen for path in apart.get(own, ())} - seen
        if not missing:
            return header
        first = [each for each in umbrellas if missing.issubset(each.includes)][:1] or map(
            by_path.__getitem__, sorted(missing)
        )
        return header.model_copy(
            update={"prerequisites": (*header.prerequisites, *(f'"{each.spelling}"' for each in first))}
        )

    return tuple(map(completed, headers))
