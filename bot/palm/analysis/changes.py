"""From the files that differ to the definitions that differ."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from palm.analysis import tokens
from palm.analysis.definitions import Definition, UnitView
from palm.analysis.dependents import Seed, add_dependents, is_inline_in_header
from palm.analysis.locator import Locator
from palm.analysis.paths import is_code, is_header
from palm.analysis.scanner import read_source
from palm.analysis.selection import NOT_COMPILED, FunctionSelection
from palm.analysis.tokens import Edit, Token
from palm.domain.change import Change, FileChange
from palm.domain.function import Cause, Unreached
from palm.domain.project import Unit


class _Version(NamedTuple):
    """A definition on one side, with the tokens of it that are compiled."""

    definition: Definition
    text: tuple[bytes, ...]

    def reads_as(self, other: "_Version") -> bool:
        return (self.text, self.definition.type) == (other.text, other.definition.type)


_Versions = dict[tuple[str, str], list[_Version]]
"""By kind and name."""


@dataclass
class _File:
    names: FileChange
    base: list[Token]
    head: list[Token]
    views: list[UnitView] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.names.head_path or ""

    @cached_property
    def edits(self) -> list[Edit]:
        return tokens.edits(self.base, self.head)

    def uncompiled_edits(self) -> list[Edit]:
        skipped = [view.skipped_in(self.path) for view in self.views]
        return [
            edit
            for edit in self.edits
            if (edit.token.is_code or edit.is_gap)
            and all(any(edit.lies_in(*gap) for gap in ranges) for ranges in skipped)
        ]


class ChangeFinder:
    """Without a configured `base`, the edited tokens alone decide, and a moved function counts as edited."""

    def __init__(self, head: Locator, base: Locator | None, base_root: Path, change: Change) -> None:
        self._head = head
        self._base = base
        self._files = [file for names in change.files if (file := self._read(names, base_root))]
        self._selection = FunctionSelection()
        self._seeds: list[Seed] = []

    def find(self) -> FunctionSelection:
        present = [file for file in self._files if file.path and file.head]
        first_choices = [unit for file in present for unit in self._head.candidates(file.path)[:1]]
        self._head.scanner.prefetch(first_choices, everything=True)
        if self._base:
            self._base.scanner.prefetch(filter(None, (counterpart(unit.id, self._base) for unit in first_choices)))
        for file in present:
            self._choose_views(file)
        for file in present:
            for view in file.views:
                self._compare(file, view)
        add_dependents(self._head, self._seeds, self._selection)
        return self._selection

    def _read(self, names: FileChange, base_root: Path) -> _File | None:
        """None for a file that is out of scope, or whose tokens stay the same."""
        path, paths = names.head_path or names.base_path or "", self._head.paths
        if not (is_code(path) or self._head.is_source(path)) or not paths.admits(path):
            return None
        if names.head_path and not is_header(path) and not paths.is_named(path):
            return None
        workspace = self._head.scanner.bench.workspace
        base = tokens.tokenize(read_source(workspace, base_root / names.base_path)) if names.base_path else []
        head = tokens.tokenize(self._head.scanner.read(names.head_path)) if names.head_path else []
        return _File(names, base, head) if tokens.texts(base) != tokens.texts(head) else None

    def _choose_views(self, file: _File) -> None:
        """One unit, and more only while they compile edited lines that the others leave out."""
        left_out = None
        for view in self._head.views_of(file.path):
            file.views.append(view)
            remaining = file.uncompiled_edits()
            if remaining == left_out:
                file.views.pop()
            left_out = remaining
            if not left_out:
                return
        if left_out is None:
            self._selection.add_unseen_file(self._head, file.path)
            return
        functions = file.views[0].functions_in(file.path)
        for begin, end in file.views[0].skipped_in(file.path):
            if edit := next((edit for edit in left_out if edit.lies_in(begin, end)), None):
                holder = next((each.key for each in functions if edit.lies_in(each.begin, each.end)), file.path)
                gap = Unreached(function=holder, reason=NOT_COMPILED, line=edit.token.line)
                self._selection.unseen.append((file.path, gap))

    def _compare(self, file: _File, view: UnitView) -> None:
        before = self._base_versions(file, view.unit)
        after = _versions(view, file.path, file.head)
        for name, versions in after.items():
            for version in versions:
                definition = version.definition
                if before is None:
                    is_touched = any(edit.lies_in(definition.begin, definition.end) for edit in file.edits)
                    cause: Cause | None = "edited" if is_touched else None
                else:
                    cause = self._cause(version, before.get(name, []), versions)
                    self._note_renumbering(definition, before.get(name, []))
                    if cause and definition.kind == "value" and ("macro", definition.name) in before:
                        cause = "edited"
                if cause:
                    self._mark(file, view, definition, cause)
        for (kind, macro), versions in (before or {}).items():
            if kind == "macro" and (kind, macro) not in after and not self._is_moved_macro(versions[0]):
                self._seeds.append(Seed(versions[0].definition.key, macro, file.path))

    def _cause(self, version: _Version, before: Sequence[_Version], after: Sequence[_Version]) -> Cause | None:
        definition = version.definition
        kept = {each.definition.portable_key for each in after}
        same = [each for each in before if each.definition.portable_key == definition.portable_key]
        earlier = same or [each for each in before if each.definition.portable_key not in kept]
        if not earlier:
            elsewhere = self._all_base_versions.get((definition.kind, definition.name), [])
            earlier = [each for each in elsewhere if each.definition.portable_key == definition.portable_key]
        if any(
            version.reads_as(each) or (definition.number and definition.number == each.definition.number)
            for each in earlier
        ):
            return None
        return "edited" if earlier else "added"

    def _note_renumbering(self, definition: Definition, before: Sequence[_Version]) -> None:
        if definition.number and any(each.definition.number != definition.number for each in before):
            self._seeds.append(Seed(f"={definition.key}", definition.name, definition.path))

    def _mark(self, file: _File, view: UnitView, definition: Definition, cause: Cause) -> None:
        if definition.kind == "function":
            skipped = view.skipped_in(file.path)
            lines = {
                edit.token.line
                for edit in file.edits
                if edit.lies_in(definition.begin, definition.end) and not any(edit.lies_in(*gap) for gap in skipped)
            }
            self._selection.add(definition.as_function(view.unit, cause, tuple(sorted(lines))))
        # Whoever uses something new was edited to do so, except that `#ifdef` can test for a macro that comes later.
        has_users = definition.kind != "function" or is_inline_in_header(definition)
        if has_users and (cause == "edited" or definition.kind == "macro"):
            self._seeds.append(Seed(definition.key, definition.name, definition.path, definition.owner))

    def _base_versions(self, file: _File, unit: Unit | None) -> _Versions | None:
        """None if the base has the file but cannot show it."""
        path = file.names.base_path
        if path is None:
            return {}
        if self._base is None:
            return None
        same_unit = counterpart(unit.id, self._base) if unit else None
        view = self._base.view(same_unit) if same_unit else None
        if view is None or path not in view.files:
            view = next(self._base.views_of(path), None)
        return _versions(view, path, file.base) if view else None

    @cached_property
    def _all_base_versions(self) -> _Versions:
        """Of every changed file, to recognise what only moved."""
        pooled: _Versions = defaultdict(list)
        for file in self._files:
            for name, versions in (self._base_versions(file, file.views[0].unit if file.views else None) or {}).items():
                pooled[name] += versions
        return pooled

    def _is_moved_macro(self, version: _Version) -> bool:
        return any(
            definition.key == version.definition.key
            for file in self._files
            for view in file.views
            for definition in view.defined_in(file.path)
        )


def counterpart(unit_id: str, base: Locator) -> Unit | None:
    """The base's unit of the same id."""
    try:
        found = base.scanner.unit(unit_id)
    except KeyError:
        return None
    return found if (base.project.root / found.path).is_file() else None


def _versions(view: UnitView, path: str, text: Sequence[Token]) -> _Versions:
    compiled = list(_compiled(text, view.skipped_in(path)))
    versions: _Versions = defaultdict(list)
    for definition in view.defined_in(path):
        own = tokens.texts(tokens.between(compiled, definition.begin, definition.end))
        versions[definition.kind, definition.name].append(_Version(definition, own))
    return dict(versions)


def _compiled(text: Sequence[Token], skipped: Sequence[tuple[int, int]]) -> Iterator[Token]:
    left_out = {token.offset for begin, end in skipped for token in tokens.between(text, begin, end)}
    return (token for token in text if token.is_code and token.offset not in left_out)
