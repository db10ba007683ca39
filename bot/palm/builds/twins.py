"""Tell whether a unit of the base would compile to what its twin on the head has already."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from palm.builds.objects import file_digest
from palm.domain.project import Project, Unit


@dataclass(frozen=True)
class Twins:
    base: Project
    head: Project

    def of(self, unit: Unit) -> Unit | None:
        """The head's unit with the same command. A path in a define counts as it is, since the code may use it."""
        twin = self._head_units.get(unit.id)
        flags = tuple(flag if flag.startswith("-D") else self._as_on_head(flag) for flag in unit.flags)
        same = twin and (twin.flags, twin.language, self.head.compilers) == (flags, unit.language, self.base.compilers)
        return twin if same else None

    def read_the_same(self, head_inputs: Iterable[str], in_scope: Collection[str]) -> bool:
        """Code from a file in scope is never shared, because each side finds its functions by that file's path."""
        traced = {self.base.root / path for path in in_scope}
        pairs = ((path, self._on_base(path)) for path in map(Path, head_inputs))
        return all(
            own == other or (other.resolve() not in traced and file_digest(str(own)) == file_digest(str(other)))
            for own, other in pairs
        )

    @cached_property
    def _head_units(self) -> dict[str, Unit]:
        return {unit.id: unit for unit in self.head.units}

    def _as_on_head(self, flag: str) -> str:
        moved = flag.replace(str(self.base.build_folder), str(self.head.build_folder))
        return moved.replace(str(self.base.root), str(self.head.root))

    def _on_base(self, path: Path) -> Path:
        if any(path.is_relative_to(folder) for _, folder in self.base.recipe.fetched):
            return path
        for head, base in ((self.head.build_folder, self.base.build_folder), (self.head.root, self.base.root)):
            if path.is_relative_to(head):
                return base / path.relative_to(head)
        return path
