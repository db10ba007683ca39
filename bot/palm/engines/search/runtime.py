"""A process of the search runtime. It is started again whenever a sequence kills it."""

from __future__ import annotations

import json
from collections.abc import Sequence, Set
from contextlib import ExitStack
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from palm.domain.errors import ProjectError
from palm.engines.search.driver import Driver
from palm.engines.search.harness import Harness
from palm.engines.search.outcome import Fault, Outcome
from palm.engines.search.sequence import Call, Calls, from_json
from palm.sandbox import Command, Session
from palm.workbench import Workbench

HEAD, BASE = 0, 1
_LIFETIME_SECONDS = 7 * 24 * 3600
_ANSWER_SECONDS = 60
_ROUND_SECONDS = 900
_MEMORY_MB = 3000
_START_ATTEMPTS = 8
"""LLVM 17's AddressSanitizer can crash at start, depending on where the kernel maps things."""
_REQUESTS_PER_PROCESS = 20_000
"""What crashed sequences leak is only freed when the process ends."""


class EntryKind(IntEnum):
    ORDINARY = 0
    CRASH = 1
    DIFFERENCE = 2


class Entry(NamedTuple):
    calls: Calls
    kind: int
    caught: tuple[int, ...]
    in_focus: int


@dataclass(frozen=True)
class Standing:
    edges: int
    focus_edges: int
    caught: int
    compared: int
    deaths: int
    entries: list[Entry]


class Runtime:
    def __init__(self, bench: Workbench, driver: Driver, harnesses: Sequence[Harness], name: str) -> None:
        self._bench = bench
        self._folder = bench.workspace.scratch(f"search/{name}", empty=True)
        self._command = Command(
            [driver.path], self._folder, _LIFETIME_SECONDS, writable=[self._folder], memory_mb=_MEMORY_MB, file_mb=512
        )
        self._load = [b"load", [[bytes(harness.path), harness.variables] for harness in harnesses]]
        self._configuration: list[Any] | None = None
        self._stack = ExitStack()
        self._session: Session | None = None
        self._requests = 0
        self._edge_offsets: list[list[int]] = []

    def __enter__(self) -> Runtime:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def edge_offsets(self) -> list[list[int]]:
        """For each harness. Edges are numbered through all of them."""
        self._running()
        return self._edge_offsets

    def configure(
        self, catalog: list[Any], focus: Sequence[int], approach: Sequence[int] = (), edited: Sequence[int] = ()
    ) -> None:
        """`focus` are the edges in scope, `approach` those of the nearest callers, and `edited` those of the edits."""
        self._configuration = [b"configure", catalog, focus, approach, edited]
        if self._session is not None:
            self._ask(self._configuration)

    def learn_releasers(self) -> list[int] | None:
        releasers: list[int] | None = self._ask([b"releasers"])
        return releasers

    def learn_slow_operations(self) -> frozenset[int]:
        return frozenset(self._ask([b"slow"]) or ())

    def explore(self, seed: int, steps: int, faults_per_find: int, imports: Sequence[Entry]) -> Standing | None:
        """The standing holds the entries that this round added. None if the corpus was lost with the process."""
        return _standing(self._ask([b"explore", seed, steps, faults_per_find, imports], _ROUND_SECONDS))

    def corpus(self) -> Standing | None:
        return _standing(self._ask([b"corpus"]))

    def run(
        self,
        calls: Calls,
        side: int = HEAD,
        *,
        observe: bool = True,
        epoch: int = 0,
        keep_globals: bool = False,
        patience: int = 1,
        asserting: bool = False,
    ) -> Outcome:
        """With `asserting`, the assertions that the project's build leaves out are checked too."""
        reply = self._ask([b"run", calls, side, int(observe), epoch, int(keep_globals), patience, int(asserting)])
        return Outcome(Fault.FATAL, calls=len(calls)) if reply is None else Outcome.from_reply(reply)

    def catches(self, calls: Calls, mutants: Sequence[int]) -> dict[int, list[str]]:
        """The mutants that change what the sequence shows, each with the keys that differ. A crash has none."""
        if not mutants:
            return {}
        if (reply := self._ask([b"catches", calls, mutants])) is not None:
            return dict(reply)
        half = len(mutants) // 2
        return self.catches(calls, mutants[:half]) | self.catches(calls, mutants[half:]) if half else {}

    def first_that_holds(
        self, options: Sequence[Calls], edges: Set[int], mutants: Set[int], *, suspicious: bool
    ) -> int | None:
        """The first that runs cleanly, takes the edges and catches the mutants."""
        index: int | None = self._ask([b"holds", options, sorted(edges), sorted(mutants), int(suspicious)])
        return index

    def recycle_if_worn(self) -> None:
        if self._requests > _REQUESTS_PER_PROCESS:
            self._stop()

    def _ask(self, request: list[Any], seconds: float = _ANSWER_SECONDS) -> Any:
        self._requests += 1
        reply = _exchange(self._running(), request, seconds)
        try:
            return json.loads(reply or b"")
        except ValueError:
            # It died, or the library has written over its memory.
            self._stop()
            return None

    def _running(self) -> Session:
        log = b""
        for _ in range(_START_ATTEMPTS):
            if self._session is not None:
                return self._session
            session = self._stack.enter_context(self._bench.sandbox.start(self._command))
            loaded = _exchange(session, self._load, _ANSWER_SECONDS)
            if loaded and (self._configuration is None or _exchange(session, self._configuration, _ANSWER_SECONDS)):
                self._session, self._edge_offsets = session, json.loads(loaded)
            else:
                log = session.stderr()
                self._stop()
        raise ProjectError(
            "The library does not load for the search.",
            "A global's constructor may crash, or a variable that it needs may be defined nowhere; see the log.",
            log.decode(errors="replace"),
        )

    def _stop(self) -> None:
        self._stack.close()
        self._session, self._requests = None, 0


def _exchange(session: Session, request: list[Any], seconds: float) -> bytes | None:
    return session.request(json.dumps(request, default=bytes.hex, separators=(",", ":")).encode(), seconds)


def _standing(reply: list[Any] | None) -> Standing | None:
    if reply is None:
        return None
    (edges, focus_edges, caught, compared, deaths), entries = reply
    decoded = [
        Entry(tuple(Call(*call) for call in from_json(calls)), kind, tuple(mutants), in_focus)
        for calls, kind, mutants, in_focus in entries
    ]
    return Standing(edges, focus_edges, caught, compared, deaths, decoded)
