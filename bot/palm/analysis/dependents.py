"""Functions whose own text is unchanged, but which use a macro, constant, type or inline function that is not."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from palm.analysis.definitions import Definition, UnitView
from palm.analysis.locator import Locator
from palm.analysis.paths import is_header
from palm.analysis.selection import FunctionSelection
from palm.domain.function import Function
from palm.domain.project import Unit

MAX_UNITS_SEARCHED = 40
"""For the users of one file's changes."""


class Seed(NamedTuple):
    """Something that changed, under the key by which others use it."""

    key: str
    name: str
    path: str
    owner: str = ""


def is_inline_in_header(definition: Definition) -> bool:
    return definition.inline and is_header(definition.path)


def add_dependents(locator: Locator, seeds: Sequence[Seed], selection: FunctionSelection) -> None:
    """Nearest first, up to the `max_dependents` setting."""
    bench = locator.scanner.bench
    limit = bench.settings.max_dependents
    if limit == 0:
        return
    found: list[tuple[int, Function]] = []
    views = _views_to_search(locator, seeds)
    for view in views:
        for distance, user in _users(view, [seed for seed in seeds if seed.path in view.files]):
            if locator.paths.admits(user.path) and locator.paths.is_named(user.path):
                found.append((distance, user.as_function(_home(user, view, views), "uses_change")))
    dependents = FunctionSelection()
    for _, function in sorted(found, key=lambda pair: (pair[0], pair[1].path, pair[1].first_line)):
        if (function.path, function.id) not in selection.functions:
            dependents.add(function)
    for function in list(dependents.functions.values())[:limit]:
        selection.add(function)
    if len(dependents.functions) > limit:
        bench.progress.warn(
            f"{len(dependents.functions)} unedited functions use something that changed. "
            f"palm looks at the nearest {limit}; raise --max-dependents for more."
        )


def _home(user: Definition, seen_in: UnitView, views: Sequence[UnitView]) -> Unit:
    """A library that is also offered as headers alone would otherwise get the same tests once for each form."""
    others = (view for view in views if user.inline and view.unit.target != seen_in.unit.target)
    compiling = (
        view
        for view in others
        if user.path in view.files
        and any(one.key == user.key and not one.inline for one in view.functions_in(user.path))
    )
    return next(compiling, seen_in).unit


def _views_to_search(locator: Locator, seeds: Sequence[Seed]) -> list[UnitView]:
    names = defaultdict(list)
    for seed in seeds:
        names[seed.path].append(seed.name)
    units: dict[str, Unit] = {}
    for path, changed in names.items():
        users = locator.users_of(path, changed)
        if len(users) > MAX_UNITS_SEARCHED:
            locator.scanner.bench.progress.warn(
                f"{len(users)} files include {path}. "
                f"palm looks for users of its changes in the nearest {MAX_UNITS_SEARCHED}."
            )
        units |= {unit.id: unit for unit in (*locator.candidates(path)[:1], *users[:MAX_UNITS_SEARCHED])}
    return locator.views(units.values())


def _users(view: UnitView, seeds: Sequence[Seed]) -> Iterator[tuple[int, Definition]]:
    """A change spreads through values and inline functions, and stops at a function that is compiled by itself."""
    pending = [(seed.key, seed.owner, 1) for seed in seeds]
    seen = {seed.key for seed in seeds}
    for key, owner, distance in pending:
        for user in view.users.get(key, ()):
            # A method's callers in its own class are how tests reach it, and no news in themselves.
            if user.key in seen or (owner and user.owner == owner):
                continue
            seen.add(user.key)
            if user.kind == "function":
                yield distance, user
            if user.kind != "function" or is_inline_in_header(user):
                pending.append((user.key, user.owner, distance + 1))
