"""Finished work, before it is joined into one patch. The cache and the shards store these values."""

from __future__ import annotations

from collections.abc import Callable

from palm.domain.candidate import Candidate
from palm.domain.finding import Finding
from palm.domain.function import Unreached
from palm.domain.usage import ModelUsage
from palm.domain.value import Value
from palm.domain.verdict import Shortlist

SHARD_FORMAT_VERSION = 1


class Part(Value):
    """All that is known of some functions. No test of one part adds to the figures of another."""

    target: str
    shortlist: Shortlist
    pinning: frozenset[str] = frozenset()
    """Ids of the tests that fail on the base."""
    findings: tuple[Finding, ...] = ()
    unreached: tuple[Unreached, ...] = ()
    inputs_compared: int = 0
    stopped_by: str = ""
    warnings: tuple[str, ...] = ()

    def without(self, is_withdrawn: Callable[[Candidate], bool]) -> Part:
        verdicts = tuple(verdict for verdict in self.shortlist.verdicts if not is_withdrawn(verdict.candidate))
        return self.model_copy(update={"shortlist": self.shortlist.model_copy(update={"verdicts": verdicts})})


class Work(Value):
    """The parts of a run, and what it has to say of the functions that are in none."""

    parts: tuple[Part, ...] = ()
    unreached: tuple[Unreached, ...] = ()
    warnings: tuple[str, ...] = ()
    ran_out_of_time: bool = False
    model: ModelUsage | None = None


class Shard(Value):
    """What `--shard INDEX/COUNT` leaves for `palm merge`."""

    format_version: int = SHARD_FORMAT_VERSION
    index: int
    count: int
    head_commit: str
    base_commit: str | None
    scope: str
    """A digest of the functions that were split."""
    work: Work
