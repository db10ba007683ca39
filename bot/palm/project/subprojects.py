"""What Meson downloads for one copy of a project serves every copy with the same wrap files."""

from palm.project.mirror import mirror
from palm.project.tree import SourceTree
from palm.workspace import Workspace, digest


class Subprojects:
    """Meson downloads into the source folder, and its own cache for that is neither in old versions nor for git."""

    def __init__(self, workspace: Workspace, tree: SourceTree) -> None:
        self._workspace = workspace
        self._folder = tree.folder / "subprojects"
        declared = [path for path in tree.files if path.is_relative_to(self._folder)]
        self._has_wraps = any(path.suffix == ".wrap" for path in declared)
        self._name = f"subprojects-{digest([(tree.relative(path), workspace.read(path)) for path in declared])[:8]}"

    def borrow(self) -> None:
        kept = self._workspace.scratch_root / self._name
        if self._has_wraps and (self._workspace.state / self._name).exists() and not kept.is_symlink():
            mirror(self._workspace, kept, self._folder)

    def keep(self) -> None:
        if self._has_wraps and not self._folder.is_symlink():
            mirror(self._workspace, self._folder, self._workspace.scratch(self._name))
            (self._workspace.state / self._name).touch()
