"""Decides which functions a run is about."""

from collections.abc import Iterator
from dataclasses import dataclass

from palm.analysis.access import NO_ACCESS_CONTROL, is_public
from palm.analysis.changes import ChangeFinder, counterpart
from palm.analysis.declarations import Declared
from palm.analysis.locator import Locator
from palm.analysis.requested import has_requested_name, requested_functions
from palm.analysis.scanner import Scanner
from palm.analysis.selection import FunctionSelection
from palm.analysis.subjects import Survey, by_target
from palm.change import copy_base
from palm.domain.change import Change
from palm.domain.function import Function, Subject, Unreached
from palm.domain.project import Project
from palm.workbench import Workbench


@dataclass(frozen=True)
class Scope:
    """`unreached` holds the id of a function, or the path of a file where there is no function to name."""

    functions: tuple[Function, ...]
    subjects: tuple[Subject, ...]
    unreached: tuple[Unreached, ...]
    scanner: Scanner


def find_scope(bench: Workbench, change: Change, head: Project, base: Project | None) -> Scope:
    """Raises ProjectError if a file in scope does not parse and no other file has a function to test."""
    locator = Locator(Scanner(bench, head))
    selection = select_functions(locator, change, base)
    functions = tuple(selection.functions.values())
    unreached = [gap for _, gap in selection.unseen]
    entry_points = [function for function in functions if function.name == "main"]
    unreached += (Unreached(function=each.id, reason="a test program has a `main` of its own") for each in entry_points)
    subjects = []
    for target, own in by_target(locator.scanner, (each for each in functions if each not in entry_points)).items():
        survey = Survey(locator, target, own)
        exposed, without_way_in = survey.plan()
        subjects.append(survey.subject(exposed))
        unreached += without_way_in
    return Scope(functions, tuple(subjects), tuple(unreached), locator.scanner)


def select_functions(locator: Locator, change: Change, base: Project | None) -> FunctionSelection:
    """The functions alone, for a caller that needs no subjects."""
    bench = locator.scanner.bench
    if bench.settings.all or change.base_commit is None:
        selection = requested_functions(locator)
    else:
        base_locator = Locator(Scanner(bench, base)) if base else None
        selection = ChangeFinder(locator, base_locator, base.root if base else copy_base(bench, change), change).find()
        selection.functions = {
            key: function
            for key, function in selection.functions.items()
            if locator.paths.is_named(function.path) and has_requested_name(function.name, bench.settings)
        }
    if selection.failures and not selection.functions:
        raise selection.failures[0]
    for warning in selection.warnings():
        bench.progress.warn(warning)
    return selection


def on_base(bench: Workbench, subject: Subject, base: Project, change: Change) -> Subject | None:
    """None if the base lacks the target, or nothing of it parses there."""
    if all(target.name != subject.target for target in base.targets):
        return None
    locator = Locator(Scanner(bench, base))
    survey = Survey(locator, subject.target, list(_base_functions(locator, subject, change)))
    if not survey.views:
        return None
    return survey.subject(_exposed_as_on_head(survey.declared, subject))


def _base_functions(locator: Locator, subject: Subject, change: Change) -> Iterator[Function]:
    """Each keeps the head's id, even if its file was renamed."""
    base_paths = {file.head_path: file.base_path for file in change.files}
    linked = {subject.target, *locator.project.target(subject.target).depends_on}
    for function in subject.functions:
        path = base_paths.get(function.path, function.path)
        if path is None:
            continue
        same_unit = counterpart(function.unit, locator)
        view = locator.view(same_unit) if same_unit else None
        if view is None or path not in view.files:
            view = next((each for each in locator.views_of(path) if each.unit.target in linked), None)
        for definition in view.functions_in(path) if view else ():
            if view and definition.portable_key == function.id.rpartition("@")[2]:
                yield definition.as_function(view.unit, function.cause).model_copy(update={"id": function.id})
                break


def _exposed_as_on_head(declared: list[Declared], subject: Subject) -> list[Declared]:
    """In the head's order, so that each wrapper gets the same name."""
    wanted = [shim.function for shim in subject.shims]
    if NO_ACCESS_CONTROL in subject.extra_test_flags:
        wanted += [each.id for each in subject.api.callables if each.owner and each.access == "public"]
    hidden = {
        each.callable.id.rpartition("@")[2]: each
        for each in reversed(declared)
        if not is_public(each) and each.wrapper != ""
    }
    return [hidden[key] for function in dict.fromkeys(wanted) if (key := function.rpartition("@")[2]) in hidden]
