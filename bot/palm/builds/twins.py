"""Match the base's units and files with the head's, so that the base can use what was compiled in the head's place."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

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

    def on_base(self, path: str) -> str:
        if any(Path(path).is_relative_to(folder) for _, folder in self.base.recipe.fetched):
            return path
        for head, base in ((self.head.build_folder, self.base.build_folder), (self.head.root, self.base.root)):
            if path.startswith(f"{head}/"):
                return f"{base}{path.removeprefix(str(head))}"
        return path

    @cached_property
    def _head_units(self) -> dict[str, Unit]:
        return {unit.id: unit for unit in self.head.units}

    def _as_on_head(self, flag: str) -> str:
        moved = flag.replace(str(self.base.build_folder), str(self.head.build_folder))
        return moved.replace(str(self.base.root), str(self.head.root))
