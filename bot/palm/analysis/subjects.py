"""Groups functions by the target that a test links, and gathers what that test can call."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from palm.analysis.access import Access, CallGraph, is_public, plan_access
from palm.analysis.declarations import Declarations, Declared
from palm.analysis.definitions import UnitView
from palm.analysis.examples import example_calls, example_files, example_strings
from palm.analysis.headers import HeaderSurvey
from palm.analysis.locator import Locator
from palm.analysis.paths import is_header
from palm.analysis.scanner import Scanner
from palm.analysis.slots import Slots
from palm.domain.api import Api
from palm.domain.function import Function, Subject, Unreached
from palm.domain.project import Unit

MAX_NEIGHBOURS = 40
"""Linked units that are scanned although they hold no function in scope."""
MAX_HEADER_PROBES = 6
MAX_EXAMPLE_UNITS = 3


def by_target(scanner: Scanner, functions: Iterable[Function]) -> dict[str, list[Function]]:
    """A library's functions join those of a library that links it, so that one search covers both."""
    homes = [(scanner.unit(function.unit).target, function) for function in functions]
    targets = [scanner.project.target(name) for name in dict.fromkeys(name for name, _ in homes)]
    hosts = sorted((each for each in targets if each.kind != "executable"), key=lambda each: -len(each.depends_on))
    groups = defaultdict(list)
    for name, function in homes:
        groups[next((host.name for host in hosts if name in (host.name, *host.depends_on)), name)].append(function)
    return dict(groups)


class Survey:
    """Everything that the units around some functions declare and do."""

    def __init__(self, locator: Locator, target: str, functions: Sequence[Function]) -> None:
        self._locator = locator
        self._target = locator.project.target(target)
        self._functions = tuple(functions)
        self.views = self._choose_views()
        self._headers = HeaderSurvey(locator.scanner, self._target, self.views)
        self._slots = Slots(self._headers.spellings)
        self._declarations = Declarations(self._slots)
        for view in self.views:
            self._declarations.add(view.unit, locator.scanner.section(view.unit, "api"))
        self._bodies = tuple(self._declarations.bodies())
        self._graph = CallGraph(self._bodies)
        self._nearest = self._graph.above(function.id for function in functions)

    @cached_property
    def declared(self) -> list[Declared]:
        for view in self._locator.views(self._example_units()):
            self._slots.add(self._locator.scanner.section(view.unit, "api"))
        includable = {None, *self._headers.spellings}
        return [each for each in self._declarations.callables() if each.callable.header in includable]

    def plan(self) -> tuple[list[Declared], list[Unreached]]:
        """The hidden functions to expose, and the functions that no test can reach."""
        entries = [
            *(each.callable.id for each in self.declared if is_public(each)),
            *(body.id for body in self._bodies if "::~" in body.id),
            *self._declarations.called_by_libraries(),
        ]
        mode = self._locator.scanner.bench.settings.white_box
        return plan_access(
            self._functions, self.declared, self._graph, self._declarations.with_overriders(entries), mode
        )

    def subject(self, exposed: Iterable[Declared]) -> Subject:
        access = Access.to_public(self.declared)
        for hidden in exposed:
            access.expose(hidden)
        header_of = {each.callable.id: each.callable.header for each in self.declared}
        nearest_headers = [header for function in self._nearest if (header := header_of.get(function))]
        records = tuple(self._declarations.records())
        api = Api(
            callables=tuple(access.callables),
            records=records,
            enumerations=tuple(self._declarations.enumerations()),
            bodies=(*self._bodies, *access.bodies),
            headers=self._headers.headers(access.callables, records, nearest_headers),
            example_strings=example_strings(self._locator, self._example_files),
            example_calls=example_calls(self._locator, access.callables),
            wrappers=tuple(self._declarations.wrappers()),
        )
        return Subject(
            target=self._target.name,
            functions=self._functions,
            api=api,
            shims=tuple(access.shims),
            extra_test_flags=access.flags,
        )

    def _choose_views(self) -> list[UnitView]:
        locator = self._locator
        holders = {function.unit: locator.scanner.unit(function.unit) for function in self._functions}
        views = locator.views(holders.values())
        held = {unit.path for unit in holders.values()}
        linked = locator.project.linked_units(self._target.name)
        others = list({unit.path: unit for unit in linked if unit.path not in held}.values())
        if len(others) > MAX_NEIGHBOURS:
            others = self._nearest_units(others, views)[:MAX_NEIGHBOURS]
        views += locator.views(others)

        # The shortest paths first: an umbrella header spares the probes of all that it includes.
        near = {file for path in {each.path for each in self._functions} for file in locator.includers(path)}
        unseen = sorted(self._target.public_headers, key=lambda path: (path.count("/"), path not in near, path))
        for _ in range(MAX_HEADER_PROBES):
            unseen = [
                path for path in unseen if locator.paths.admits(path) and not any(path in view.files for view in views)
            ]
            if not unseen:
                break
            views += locator.views([locator.scanner.probe(self._target.name, unseen.pop(0))])
        return views

    def _nearest_units(self, units: Sequence[Unit], holders: Sequence[UnitView]) -> list[Unit]:
        """Likely callers first, then those that share a header's name or a folder with the changed code."""
        names = {function.name for function in self._functions}
        stems = {PurePosixPath(path).stem for view in holders for path in view.files}
        folders = {PurePosixPath(function.path).parent for function in self._functions}

        def nearness(unit: Unit) -> tuple[bool, ...]:
            path = PurePosixPath(unit.path)
            return bool(self._locator.mentions(unit.path, names)), path.stem in stems, path.parent in folders

        return sorted(units, key=nearness, reverse=True)

    @cached_property
    def _example_files(self) -> list[str]:
        names = {each.key: each.name for view in self.views for each in view.definitions if each.kind == "function"}
        nearest = {names[function] for function in self._nearest if function in names}
        return example_files(self._locator, nearest - {"main"}, set(names.values()) - {"main"})

    def _example_units(self) -> Collection[Unit]:
        """The tests that show best which macros are passed to which parameters. Others are not worth a parse."""
        macros = {each.name for view in self.views for each in view.definitions if each.kind == "macro" or each.number}
        useful = [path for path in self._example_files if not is_header(path) and self._locator.mentions(path, macros)]
        # Tests that are switched off have no unit, and often parse with the target's flags.
        units = {unit.path: unit for unit in self._locator.project.units}
        probe = self._locator.scanner.probe
        return [units.get(path) or probe(self._target.name, path) for path in useful[:MAX_EXAMPLE_UNITS]]
