"""Runs untrusted commands."""

import ctypes
import itertools
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from palm.domain.errors import MachineError
from palm.sandbox import policy
from palm.sandbox.command import Command, Completed
from palm.sandbox.launcher_build import build_launcher
from palm.sandbox.process import Session, Stopped, command_arguments
from palm.sandbox.trusted import run_trusted
from palm.workspace import Workspace, is_open_to_others, remove_tree
from palm.workspace.files import open_folder

_PR_SET_DUMPABLE = 4


class Sandbox:
    """Safe to use from many threads.

    `programs` go on the PATH after the user's own. `landlock_abi` holds Landlock to what an older kernel offers,
    and 0 does without it.
    """

    def __init__(
        self,
        workspace: Workspace,
        cache_dir: Path,
        *,
        readable: Sequence[Path] = (),
        hidden: Sequence[Path] = (),
        programs: Sequence[Path] = (),
        landlock_abi: int | None = None,
    ) -> None:
        self._workspace = workspace
        self._launcher = build_launcher(cache_dir)
        kernel_abi, seccomp = map(int, run_trusted([self._launcher, "--probe"]).stdout.split())
        self.landlock_abi = kernel_abi if landlock_abi is None else min(kernel_abi, landlock_abi)
        self.filters_system_calls = bool(seccomp)
        user_programs = [folder for folder in policy.program_folders() if self._can_reach(folder)]
        self.environment = policy.environment([*user_programs, *programs])
        # Git must not take a repository around the work folder for the project's.
        self.environment["GIT_CEILING_DIRECTORIES"] = str(workspace.scratch_root)
        self._readable = [
            *policy.readable_paths(user_programs, [*hidden, cache_dir, workspace.root]),
            *readable,
            workspace.scratch_root,
            workspace.cache.folder,
        ]
        workspace.scratch("tmp", empty=True)
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._running: set[Session] = set()
        self._closed = False
        # Closes /proc/PID/environ and /proc/PID/mem, where the tokens are, to processes of the same user.
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
        trial = self.run(Command(["true"], workspace.scratch_root, 60))
        if not trial.ok:
            raise MachineError("The sandbox cannot start a process here.", "Run `palm doctor`.", trial.text)

    @property
    def protections(self) -> tuple[str, ...]:
        """Those in force, in words for the report."""
        candidates = {
            "clean environment": True,
            "limits on time, memory, processes and output": True,
            "separate user": self._workspace.owner is not None,
            f"file access confined (Landlock ABI {self.landlock_abi})": self.landlock_abi > 0,
            "no network for generated tests (seccomp)": self.filters_system_calls,
        }
        return tuple(name for name, in_force in candidates.items() if in_force)

    @property
    def gaps(self) -> tuple[str, ...]:
        """What this machine cannot enforce, as warnings."""
        reach = "every user" if self._workspace.owner is not None else "you"
        candidates = {
            f"This kernel has no Landlock, so project code can read and write what {reach} can.": not self.landlock_abi,
            "This kernel has no seccomp filters, so tests can reach the network.": not self.filters_system_calls,
        }
        return tuple(text for text, applies in candidates.items() if applies)

    def run(self, command: Command) -> Completed:
        with self.start(command) as session:
            return session.communicate()

    @contextmanager
    def start(self, command: Command) -> Iterator[Session]:
        """`command.timeout` bounds the whole life of the process."""
        temporary = self._workspace.scratch(f"tmp/{next(self._numbers)}")
        try:
            launch = self._launch_arguments(command, temporary)
            with self._lock:
                if self._closed:
                    raise Stopped
                session = Session(launch, command)
                self._running.add(session)
            try:
                yield session
            finally:
                session.close()
                with self._lock:
                    self._running.discard(session)
        finally:
            remove_tree(temporary)
        # What an interrupted command left must not be taken for its result, and cached.
        if self._closed:
            raise Stopped

    def close(self) -> None:
        """Ends every running command. Threads that wait for one, or start another, get `Stopped`."""
        with self._lock:
            self._closed = True
            for session in self._running:
                session.stop()

    def _launch_arguments(self, command: Command, temporary: Path) -> list[str]:
        for folder in command.writable:
            self._claim(folder)
        python = policy.python_folders() if command.own_python else []
        readable = [*self._readable, *command.readable, *python]
        # In a scratch folder it is readable already, and could be a planted link to somewhere that is not.
        if not command.cwd.is_relative_to(self._workspace.scratch_root):
            readable.append(command.cwd)
        variables = self.environment | {"HOME": str(temporary), "TMPDIR": str(temporary)}
        variables |= (policy.proxy_environment() if command.network else {}) | dict(command.env)
        options = {
            "user": self._workspace.owner or 0,
            "pass-closed-folders": int(not all(map(self._can_reach, python))),
            "landlock": self.landlock_abi,
            "seccomp": int(self.filters_system_calls),
            "network": int(command.network),
        }
        return [
            str(self._launcher),
            *(f"--{name}={value}" for name, value in options.items()),
            *(f"--read={path}" for path in readable),
            *(f"--write={path}" for path in (*policy.WRITABLE_DEVICES, temporary, *command.writable)),
            *command_arguments(command, variables),
        ]

    def _claim(self, folder: Path) -> None:
        """Fails where an earlier command replaced the folder with a link, which would open up its target."""
        with open_folder(Path(folder.anchor), folder) as descriptor:
            if self._workspace.owner is not None:
                os.fchown(descriptor, self._workspace.owner, self._workspace.owner)

    def _can_reach(self, path: Path) -> bool:
        return self._workspace.owner is None or is_open_to_others(path)
