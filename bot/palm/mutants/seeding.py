"""Seed a subject's functions, and take back the faults that a compiler rejects."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import product
from pathlib import Path

from pydantic import TypeAdapter

from palm.analysis import Scanner
from palm.builds import Builder, Variant
from palm.domain.diagnostic import Diagnostic
from palm.domain.function import Subject
from palm.domain.mutant import NOTED_CONDITIONS, Faults, Overlay
from palm.domain.project import Project, Unit
from palm.mutants.assertions import AssertionSite, assertions_in
from palm.mutants.conditions import conditions_in
from palm.mutants.rewriting import rewrite
from palm.mutants.seeds import Seed, choose, seeds_in
from palm.mutants.sites import FunctionSites, Site
from palm.workbench import Workbench

CHECKS = (
    Variant("fault check", "clang", ("-fsyntax-only", NOTED_CONDITIONS)),
    Variant("fault check", "project", ("-fsyntax-only",)),
)
PRECISE_ROUNDS = 4
"""After so many rounds of taking back single faults, a file that still fails loses all of them."""
_SECTION = TypeAdapter(list[FunctionSites])


def seed_faults(bench: Workbench, scanner: Scanner, project: Project, subject: Subject) -> Faults:
    """The overlay compiles with clang and with the project's compiler, in the units that hold the functions."""
    seeds = dict(enumerate(choose(_all_seeds(bench, scanner, subject)), start=1))
    sources = {seed.function.path: seed.place.source for seed in seeds.values()}
    assertions = dict(enumerate((one for file in sources.items() for one in assertions_in(*file)), start=1))
    builder = Builder(bench, project)
    units = [scanner.unit(name) for name in dict.fromkeys(seed.function.unit for seed in seeds.values())]
    checks = [(variant, unit) for unit in units for variant in CHECKS]

    def errors(overlay: Overlay | None, check: tuple[Variant, Unit]) -> tuple[Diagnostic, ...]:
        return builder.compile_unit(subject, *check, overlay).errors

    rounds = assertion_rounds = 0
    while True:
        overlay = _overlay(seeds, assertions)
        found = bench.map(partial(errors, overlay), checks)
        # A unit that does not compile as it is says nothing about the faults in it.
        failures = [(check, new) for check, new in zip(checks, found, strict=True) if new and not errors(None, check)]
        if not failures or not seeds:
            return _faults(seeds, assertions, overlay)
        # An assertion may name what only a debug build declares. It goes first, so that no fault is blamed for it.
        assertion_rounds += 1
        all_errors = [error for _, new in failures for error in new]
        rest = _without_blamed(assertions, all_errors, project.root) if assertion_rounds < PRECISE_ROUNDS else {}
        if len(rest) < len(assertions):
            assertions = rest
            continue
        rounds += 1
        rejected: set[int] = set()
        for (_, unit), new in failures:
            blamed = _blamed(seeds, new, project.root) if rounds <= PRECISE_ROUNDS else set()
            rejected |= blamed or _whole_files(seeds, unit, new, project.root, bench.progress.warn)
        seeds = {number: seed for number, seed in seeds.items() if number not in rejected}


def _all_seeds(bench: Workbench, scanner: Scanner, subject: Subject) -> list[list[Seed]]:
    units = list(dict.fromkeys(function.unit for function in subject.functions))
    sections = bench.map(lambda unit: _SECTION.validate_python(scanner.section(unit, "mutants")), units)
    sites = {(unit, entry.id): entry.sites for unit, found in zip(units, sections, strict=True) for entry in found}
    paths = {function.path for function in subject.functions}
    sources = {path: scanner.read(path) for path in paths if not Path(path).is_absolute()}

    # A file that is included twice with different macros defines several functions with the same text.
    taken: dict[str, set[Site]] = defaultdict(set)
    seeds = []
    for function in subject.functions:
        if source := sources.get(function.path):
            own = [site for site in sites.get((function.unit, function.id), ()) if site not in taken[function.path]]
            taken[function.path].update(own)
            seeds.append(seeds_in(function, own, source))
    return seeds


def _faults(seeds: Mapping[int, Seed], assertions: Mapping[int, AssertionSite], overlay: Overlay) -> Faults:
    return Faults(
        mutants=tuple(seed.as_mutant(number) for number, seed in seeds.items()),
        conditions=tuple(conditions_in(seeds)),
        assertions=tuple(one.as_assertion(number) for number, one in assertions.items()),
        overlay=overlay,
    )


def _overlay(seeds: Mapping[int, Seed], assertions: Mapping[int, AssertionSite]) -> Overlay:
    by_path: dict[str, dict[int, Seed]] = defaultdict(dict)
    sources = {}
    for number, seed in seeds.items():
        by_path[seed.function.path][number] = seed
        sources[seed.function.path] = seed.place.source
    checks = {path: {number: one for number, one in assertions.items() if one.path == path} for path in by_path}
    return Overlay(files={path: rewrite(sources[path], inside, checks[path]) for path, inside in by_path.items()})


def _places(error: Diagnostic, root: Path) -> list[tuple[str, int]]:
    steps = [(Path(step.path).resolve(), step.line) for step in (error, *error.trail, *error.notes) if step.path]
    return [(path.relative_to(root).as_posix(), line) for path, line in steps if path.is_relative_to(root)]


def _without_blamed(
    assertions: Mapping[int, AssertionSite], errors: Iterable[Diagnostic], root: Path
) -> dict[int, AssertionSite]:
    places = {place for error in errors for place in _places(error, root)}
    return {number: one for number, one in assertions.items() if places.isdisjoint(product([one.path], one.lines))}


def _blamed(seeds: Mapping[int, Seed], errors: Iterable[Diagnostic], root: Path) -> set[int]:
    """For each error, the faults on the first of its lines that has any, or else in the function around it."""
    on_line: dict[tuple[str, int], set[int]] = defaultdict(set)
    for number, seed in seeds.items():
        for line in seed.lines:
            on_line[seed.function.path, line].add(number)

    def around(path: str, line: int) -> set[int]:
        functions = ((number, seed.function) for number, seed in seeds.items() if seed.function.path == path)
        return {number for number, function in functions if function.first_line <= line <= function.last_line}

    by_error = [_places(error, root) for error in errors]
    exact = [next((on_line[place] for place in places if place in on_line), set()) for places in by_error]
    return set().union(*exact) or set().union(*(around(*place) for places in by_error for place in places))


def _whole_files(
    seeds: Mapping[int, Seed], unit: Unit, errors: Iterable[Diagnostic], root: Path, warn: Callable[[str], None]
) -> set[int]:
    seeded = {seed.function.path for seed in seeds.values()}
    named = {path for error in errors for path, _ in _places(error, root)} & seeded
    paths = named or {seed.function.path for seed in seeds.values() if seed.function.unit == unit.id} or seeded
    for path in sorted(paths):
        warn(f"{path} does not compile with seeded faults, so none are counted for it.")
    return {number for number, seed in seeds.items() if seed.function.path in paths}
