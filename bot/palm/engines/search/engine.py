"""The search from end to end: build, explore, investigate, distil, write."""

from contextlib import ExitStack
from dataclasses import dataclass

from palm.builds import Builder
from palm.domain.api import CHECKS, Api, Callable
from palm.domain.candidate import Proposal
from palm.domain.errors import ProjectError
from palm.domain.finding import Finding
from palm.domain.function import Subject
from palm.domain.mutant import Faults
from palm.domain.project import Project
from palm.engines.search.ambient import find_ambient
from palm.engines.search.bugs import Bugs
from palm.engines.search.candidates import write_candidates
from palm.engines.search.catalog import Catalog
from palm.engines.search.distilling import Distiller
from palm.engines.search.driver import Driver, build_driver
from palm.engines.search.exploration import LANES, default_step_budget, explore
from palm.engines.search.findings import Investigator
from palm.engines.search.harness import Harness, HarnessBuilder
from palm.engines.search.laboratory import Laboratory
from palm.engines.search.operations import Operation
from palm.engines.search.parsed_objects import ParsedObjects
from palm.engines.search.plainness import Plainness
from palm.engines.search.runtime import BASE, HEAD, Entry, EntryKind, Runtime
from palm.engines.search.shrinking import Shrinker
from palm.engines.search.source_map import SourceMap, edited_edges
from palm.engines.search.specimen import Specimen
from palm.engines.search.sweeps import sweep
from palm.engines.search.unreached import explain_unreached, find_executed
from palm.engines.search.wrappers import through_macros
from palm.testcode.frameworks import FRAMEWORKS
from palm.workbench import Deadline, Workbench

_THREADED_STEP_COST = 6
_EXPLORING_SHARE = 0.6
_INVESTIGATING_SHARE = 0.2
_DISTILLING_SHARE = 0.95


@dataclass(frozen=True)
class _Side:
    project: Project
    subject: Subject
    harness: Harness


def propose(
    bench: Workbench,
    project: Project,
    builder: Builder,
    subject: Subject,
    faults: Faults,
    base: tuple[Builder, Subject] | None,
    seconds: float,
) -> Proposal:
    deadline = Deadline(seconds)
    driver = build_driver(bench, project.compilers.cxx)
    bench.progress.stage(f"Building {subject.target} for the search")
    head = HarnessBuilder(bench, builder, subject, faults.overlay)
    ambient = find_ambient([(subject, project.root), *([(base[1], base[0].project.root)] if base else [])])
    catalog = Catalog(_with_checks_of(subject, base[1].api) if base else subject, head.linkage(), ambient)
    if all(catalog.distance(operation) is None for operation in catalog.operations):
        return Proposal(unreached=tuple(explain_unreached(catalog, None, subject.functions, {})))

    everything = set(range(len(catalog.operations)))

    def build(number: int) -> _Side | None:
        if number == HEAD:
            return _Side(project, subject, head.build(catalog, driver, everything))
        return _base_side(bench, catalog, driver, *base) if base else None

    sides = [side for side in bench.map(build, (HEAD, BASE)) if side]
    with ExitStack() as stack:
        names = ["study", *(f"lane{lane}" for lane in range(LANES))]
        study, *lanes = (
            stack.enter_context(Runtime(bench, driver, [side.harness for side in sides], name)) for name in names
        )
        lab = _prepare(bench, catalog, sides, faults, study, lanes)
        steps = bench.settings.step_budget or default_step_budget(len(subject.functions))
        share = Deadline(deadline.remaining() * _EXPLORING_SHARE)
        found = explore(bench, lanes, len(faults.mutants), steps, share, _THREADED_STEP_COST if catalog.threaded else 1)

        bench.progress.stage("Shrinking what the search found")
        bugs = Bugs()
        specimens, findings = _sift(lab, faults, found.entries, deadline, bugs)
        tested = {lab.places[edge].function.id for specimen in specimens for edge in specimen.edges}
        untested = [
            function for function in subject.functions if function.id not in tested and "~" not in function.name
        ]
        executed = find_executed(lab, found.entries if untested else ())
    framework = FRAMEWORKS[project.framework]
    candidates = bugs.without_culprits(lambda some: write_candidates(lab, framework, some, faults), specimens)
    return Proposal(
        candidates=tuple(candidates),
        findings=tuple(findings),
        unreached=tuple(explain_unreached(catalog, sides[0].harness, untested, executed)),
        inputs_compared=found.compared,
        stopped_by=found.stopped_by,
        bug=bugs.first,
    )


def _sift(
    lab: Laboratory, faults: Faults, entries: list[Entry], deadline: Deadline, bugs: Bugs
) -> tuple[list[Specimen], list[Finding]]:
    investigator = Investigator(lab, entries, bugs)
    leads = [entry.calls for entry in entries if entry.kind != EntryKind.ORDINARY]
    investigator.follow(leads, Deadline(deadline.remaining() * _INVESTIGATING_SHARE))
    if lab.has_base and (quiet := investigator.quiet_functions()):
        share = Deadline(deadline.remaining() * _INVESTIGATING_SHARE)
        investigator.follow(sweep(lab, entries, quiet, share), share)
    share = Deadline(deadline.remaining() * _DISTILLING_SHARE)
    specimens = Distiller(lab, faults, entries, bugs).distil(investigator.differences(), share)
    # No test should fail on the base without a finding to say why.
    investigator.follow([specimen.calls for specimen in specimens if lab.has_base], deadline)
    return specimens, investigator.findings()


def _with_checks_of(subject: Subject, base: Api) -> Subject:
    """What the base looked out for, such as a null, is what callers may still pass."""
    old = {(one.id, place): parameter for one in base.callables for place, parameter in enumerate(one.parameters)}

    def merged(callable: Callable) -> Callable:
        pairs = ((one, old.get((callable.id, place), one)) for place, one in enumerate(callable.parameters))
        parameters = tuple(
            one.model_copy(update={check: True for check in CHECKS if getattr(before, check)}) for one, before in pairs
        )
        return callable.model_copy(update={"parameters": parameters})

    callables = tuple(map(merged, subject.api.callables))
    return subject.model_copy(update={"api": subject.api.model_copy(update={"callables": callables})})


def _base_side(bench: Workbench, catalog: Catalog, driver: Driver, builder: Builder, subject: Subject) -> _Side | None:
    """The same thunks on the base, without those for functions that are new or have another signature."""

    def signature(callable: Callable) -> tuple[str, ...]:
        types = (callable.result, *(parameter.type for parameter in callable.parameters))
        return (callable.id, callable.template_arguments, *(type.canonical for type in types))

    def exists(operation: Operation) -> bool:
        return operation.callable is None or signature(operation.callable) in signatures

    def reaches_scope(indices: set[int]) -> bool:
        return any(catalog.distance(catalog.operations[index]) is not None for index in indices)

    api = subject.api
    signatures = {signature(one) for own in api.callables for one in (own, *through_macros(own, api.wrappers))}
    shared = {index for index, operation in enumerate(catalog.operations) if exists(operation)}
    if not reaches_scope(shared):
        return None
    try:
        base = HarnessBuilder(bench, builder, subject)
        # A header may have declared a function before any source defined it.
        linkage = base.linkage()
        shared = {index for index in shared if linkage.can_run(catalog.operations[index])}
        return _Side(builder.project, subject, base.build(catalog, driver, shared)) if reaches_scope(shared) else None
    except ProjectError as error:
        bench.progress.warn(f"Behaviour was not compared with the base commit. {error.cause}")
        return None


def _prepare(
    bench: Workbench, catalog: Catalog, sides: list[_Side], faults: Faults, study: Runtime, lanes: list[Runtime]
) -> Laboratory:
    maps = tuple(SourceMap(bench, side.harness.path, side.project.root, side.subject.functions) for side in sides)
    by_side = bench.map(lambda pair: pair[0].places(pair[1]), zip(maps, study.edge_offsets(), strict=True))
    places = {edge: place for edge, place in enumerate(place for own in by_side for place in own) if place}

    usable = sides[0].harness.usable
    mutant_count = max((mutant.number for mutant in faults.mutants), default=0)
    study.configure(catalog.wire(usable, None, frozenset(), mutant_count), list(places))
    slow = study.learn_slow_operations()
    releasers = study.learn_releasers() or catalog.likeliest_releasers(usable)
    in_callers = maps[HEAD].lie_in(study.edge_offsets()[HEAD], catalog.nearest_callers())
    approach = [edge for edge, is_in in enumerate(in_callers) if is_in]
    edited = edited_edges(by_side[HEAD])
    for runtime in (study, *lanes):
        runtime.configure(catalog.wire(usable, releasers, slow, mutant_count), list(places), approach, edited)
    assertions = {assertion.number: assertion for assertion in faults.assertions}
    plainness = Plainness(catalog)
    shrinker = Shrinker(catalog, plainness, usable, ParsedObjects(catalog, study, usable))
    return Laboratory(catalog, study, plainness, shrinker, places, maps, releasers, assertions)
