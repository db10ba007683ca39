"""Build and run tests as their recipient would: in a clean copy, with the project's own tools."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from palm.change import copy_head
from palm.delivery.deliver import wired_commands
from palm.domain.change import Change
from palm.domain.delivery import Delivery
from palm.domain.errors import PalmError
from palm.domain.project import Project
from palm.project.layout import read_text
from palm.project.make import BUILD_FILE
from palm.project.mirror import mirror
from palm.project.runner import BuildRunner
from palm.project.wrappers import Wrappers
from palm.sandbox import Completed
from palm.workbench import Workbench
from palm.workspace import digest_folder

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")


@dataclass(frozen=True)
class Attempt:
    """`last` is the run of the tests, or else the build that failed. `reports` holds GoogleTest's XML files."""

    built: bool
    last: Completed
    log: str
    reports: Path


class CleanCopy:
    """The head with a patch applied. Only one exists at a time."""

    def __init__(self, bench: Workbench, change: Change, patch: bytes = b"") -> None:
        self._runner, self._workspace = BuildRunner(bench), bench.workspace
        self.folder = copy_head(bench, change, name="patched")
        self._head = digest_folder(self.folder)
        self._reports = bench.workspace.scratch("verify-results", empty=True)
        if patch:
            file = bench.workspace.write(self._reports / "tests.patch", patch)
            applied = self._runner.run(["git", "apply", file], self.folder, [self.folder])
            if not applied.ok:
                raise PalmError("The patch does not apply to a clean copy.", "Please report this bug.", applied.text)

    def attempt(self, delivery: Delivery, merged_files: Sequence[str] = ()) -> Attempt:
        root, completed = self.build(delivery.build_command, merged_files)
        if not completed.ok:
            return Attempt(False, completed, _COLOUR.sub("", completed.text), self._reports)
        completed = self._runner.run(
            ["sh", "-c", delivery.test_command],
            root,
            [root, self._reports],
            env={"GTEST_OUTPUT": f"xml:{self._reports}/", **self._compiler_cache()},
            timeout=self._runner.bench.settings.test_timeout,
            network=False,
        )
        # Meson shows only the end of a failed test's output.
        log = completed.text + "".join(map(read_text, root.glob("**/meson-logs/testlog.txt")))
        return Attempt(True, completed, _COLOUR.sub("", log), self._reports)

    def build(self, command: str, merged_files: Sequence[str] = ()) -> tuple[Path, Completed]:
        """With the same head and rules as last time, only what another patch or a merge alters is built anew."""
        rules = [name for name in merged_files if BUILD_FILE.fullmatch(Path(name).name)]
        is_stale = self._runner.has_changed(self.folder, self._head, command, rules)
        root = self._workspace.scratch("verify", empty=is_stale)
        mirror(self._workspace, self.folder, root)
        return root, self._runner.run(["sh", "-c", command], root, [root], env=self._compiler_cache())

    def _compiler_cache(self) -> dict[str, str]:
        return Wrappers(self._runner, ()).environment() if self._runner.which("ccache") else {}


def build_project_alone(bench: Workbench, change: Change, project: Project) -> None:
    """Leaves in ccache what verifying any later patch compiles."""
    CleanCopy(bench, change).build(wired_commands(bench, project).project)
