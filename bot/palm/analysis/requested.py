"""The functions that `--all`, `--file`, `--class` and `--function` name."""

from collections.abc import Sequence

from palm.analysis.definitions import UnitView
from palm.analysis.locator import Locator
from palm.analysis.selection import FunctionSelection
from palm.domain.errors import InputError
from palm.settings import Settings


def has_requested_name(name: str, settings: Settings) -> bool:
    """With both `--class` and `--function`, a function must match one of each."""
    scope = name.partition("::operator ")[0] if "::operator " in name else name.rpartition("::")[0]
    return _matches(name, settings.functions) and _matches(scope, settings.classes)


def requested_functions(locator: Locator) -> FunctionSelection:
    settings = locator.scanner.bench.settings
    files = _requested_files(locator, settings)
    sources = [unit for path in files if locator.is_source(path) for unit in locator.candidates(path)[:1]]
    locator.scanner.prefetch(sources, everything=True)
    parsed = locator.views(sources)

    selection = FunctionSelection()
    for path in files:
        view = _view_of(locator, path, parsed)
        if view is None and (settings.files or locator.is_source(path) or _fails_alone(locator, path)):
            selection.add_unseen_file(locator, path)
        for definition in view.functions_in(path) if view else ():
            if view and has_requested_name(definition.name, settings):
                selection.add(definition.as_function(view.unit, "requested"))
    names = [*settings.classes, *settings.functions]
    if names and not selection.functions and not selection.failures:
        raise InputError(
            f"No function that this configuration compiles matches {', '.join(names)}.",
            "Check the spelling, and give the name without parameters or template arguments.",
        )
    return selection


def _matches(name: str, wanted: Sequence[str]) -> bool:
    return not wanted or any(f"::{name}".endswith(f"::{each.removeprefix('::')}") for each in wanted)


def _requested_files(locator: Locator, settings: Settings) -> list[str]:
    named = [path for path in locator.code_files if locator.paths.is_named(path)]
    files = [path for path in named if locator.paths.admits(path)]
    if settings.files and not files:
        patterns = ", ".join(settings.files)
        if named:
            raise InputError(
                f"--file {patterns} matches only tests and other code that is left out, such as {named[0]}.",
                "Bring it into scope with --include, and check --exclude.",
            )
        raise InputError(f"--file {patterns} matches no C or C++ file.", "Give a path from the project's folder.")
    names = settings.functions or settings.classes
    if not names or any("operator" in name for name in names):
        return files
    return [path for path in files if locator.mentions(path, names)]


def _fails_alone(locator: Locator, header: str) -> bool:
    """A source that fails is reported itself, and stands for the headers that it includes."""
    failed = [unit for unit in locator.candidates(header) if locator.scanner.errors(unit)]
    return bool(failed) and not any(locator.is_source(unit.path) for unit in failed)


def _view_of(locator: Locator, path: str, parsed: Sequence[UnitView]) -> UnitView | None:
    """For a header, a library's unit that is parsed already, if there is one."""
    if not locator.is_source(path):
        for view in parsed:
            if path in view.files and locator.project.target(view.unit.target).kind == "library":
                return view
    return next(locator.views_of(path), None)
