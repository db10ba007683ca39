"""Talks to one running launcher: feeds it, collects its output, and ends it."""

import os
import select
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from palm.sandbox.command import MEGABYTE, Command, Completed, Limit

_CHUNK = 1 << 16
_REPORTED_LIMITS: dict[bytes, Limit] = {b"memory": "memory", b"processes": "processes"}


class Stopped(KeyboardInterrupt):
    """The sandbox was closed under a thread that was using it. No handler of ordinary failures catches this."""


def command_arguments(command: Command, variables: Mapping[str, str]) -> list[str]:
    """The end of a launcher's command line. The variables go here, so that none of them acts on the launcher."""
    return [
        f"--memory-mb={command.memory_mb}",
        f"--file-mb={command.file_mb}",
        f"--processes={command.processes}",
        f"--cwd={command.cwd}",
        *(f"--env={name}={value}" for name, value in variables.items()),
        "--",
        *map(str, command.argv),
    ]


class Session:
    """A confined process. It is for one thread at a time, except for `stop`.

    The launcher holds the other end of the lifeline. When this end closes, even because palm was killed, it kills
    everything that the command started. It writes back how the command ended.
    """

    def __init__(self, launch: Sequence[str], command: Command) -> None:
        self._lifeline, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [launch[0], f"--lifeline={theirs.fileno()}", *launch[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                env={},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._stdin = self._process.stdin
        os.set_blocking(self._stdin.fileno(), False)
        self._unsent = memoryview(command.stdin)
        self._stdout, self._stderr = bytearray(), bytearray()
        self._open = {self._process.stdout.fileno(): self._stdout, self._process.stderr.fileno(): self._stderr}
        self._output_limit = command.output_mb * MEGABYTE
        self._deadline = time.monotonic() + command.timeout
        self._limit: Limit | None = None
        self._completed: Completed | None = None

    def request(self, line: bytes, timeout: float) -> bytes | None:
        """One line in, one line out, without its newline. None if it died or timed out; it is then gone for good."""
        if self._completed is None:
            self._unsent = memoryview(bytes(self._unsent) + line.removesuffix(b"\n") + b"\n")
            # A talkative process must not run into the output limit through many requests.
            del self._stderr[: -self._output_limit // 2]
            self._pump(min(self._deadline, time.monotonic() + timeout), lambda: b"\n" in self._stdout)
            answer, newline, rest = self._stdout.partition(b"\n")
            if newline:
                self._stdout[:] = rest
                return bytes(answer)
            self.close()
        return None

    def stderr(self) -> bytes:
        """What the process has written there so far."""
        if self._completed is None:
            self._transfer(0)
        return bytes(self._stderr)

    def communicate(self) -> Completed:
        """Sends the command's input and waits for its end."""
        self._pump(self._deadline, lambda: not self._unsent)
        self._stdin.close()
        self._unsent = memoryview(b"")
        self._pump(self._deadline, lambda: False)
        return self.close()

    def stop(self) -> None:
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)

    def close(self) -> Completed:
        """Ends the process if it still runs, and says how it ended."""
        if self._completed is None:
            self.stop()
            with self._lifeline, self._process:
                report = self._lifeline.recv(64).split()
            status = int(report[0]) if report else self._process.returncode
            limit = self._limit or (_REPORTED_LIMITS.get(report[-1]) if report else None)
            if status == -signal.SIGXFSZ:
                limit = "output"
            self._completed = Completed(status, bytes(self._stdout), bytes(self._stderr), limit)
        return self._completed

    def _pump(self, deadline: float, done: Callable[[], bool]) -> None:
        # The launcher keeps both pipes open until everything under it is dead.
        while self._open and self._limit is None and not done():
            left = deadline - time.monotonic()
            self._transfer(min(max(left, 0), 3600))
            if len(self._stdout) + len(self._stderr) > self._output_limit:
                self._limit = "output"
            elif left <= 0 and self._open and not done():
                self._limit = "time"

    def _transfer(self, seconds: float) -> None:
        poller = select.poll()
        for descriptor in self._open:
            poller.register(descriptor, select.POLLIN)
        if self._unsent:
            poller.register(self._stdin, select.POLLOUT)
        for descriptor, _ in poller.poll(seconds * 1000):
            if descriptor not in self._open:
                self._send()
            elif chunk := os.read(descriptor, _CHUNK):
                self._open[descriptor] += chunk
            else:
                del self._open[descriptor]

    def _send(self) -> None:
        try:
            self._unsent = self._unsent[self._stdin.write(self._unsent[:_CHUNK]) or 0 :]
        except BrokenPipeError:
            self._unsent = memoryview(b"")
