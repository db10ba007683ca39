"""The state of one generated test, as the manifest stores it."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel

from palm.domain.candidate import Candidate
from palm.domain.failure import Failure
from palm.domain.value import Value
from palm.llm.messages import Reply, Request

Status = Literal["pending", "checking", "passed", "filtered", "interrupted"]
Result = Literal["", "pass", "fail"]
Author = Literal["model", "hand", "rules", "repair"]
Reason = Literal[
    "",
    "max_repair_rounds",
    "repeated_failure",
    "passes_on_base",
    "not_repaired_in_this_mode",
    "deleted",
    "unreadable_edit",
    "no_reply",
    "infrastructure",
]


class Spent(Value):
    """What replies cost when they were first given, in this run or an earlier one."""

    requests: int = 0
    tokens: int | None = 0
    estimated_tokens: int = 0

    @classmethod
    def on(cls, request: Request, reply: Reply) -> Spent:
        estimate = request.estimated_tokens + reply.estimated_tokens
        return cls(requests=1, tokens=reply.usage.total, estimated_tokens=estimate)

    def __add__(self, other: Spent) -> Spent:
        return Spent(
            requests=self.requests + other.requests,
            tokens=None if self.tokens is None or other.tokens is None else self.tokens + other.tokens,
            estimated_tokens=self.estimated_tokens + other.estimated_tokens,
        )


class Attempt(Value):
    """One version of the test, or one reply that gave none. `outcome` is empty for a version that passed."""

    author: Author
    round: int = 0
    text: str
    outcome: str
    accepted: bool = True
    log: str = ""


class Case(BaseModel):
    """Enough to go on from, with the same next request, after palm was killed."""

    candidate: Candidate
    workflow_status: Status = "pending"
    terminal_reason: Reason = ""
    compile: Result = ""
    """Empty, like `run`, where the test has not come that far."""
    run: Result = ""
    failure: Failure | None = None
    repair_rounds: int = 0
    choice: int = 0
    """How many replies of the unfinished round were tried."""
    stalled_rounds: int = 0
    edited_by_hand: bool = False
    attempts: list[Attempt] = []
    spent: Spent = Spent()

    @property
    def repair_stage(self) -> Literal["", "compile", "test"]:
        return "" if self.failure is None else "compile" if self.compile == "fail" else "test"

    def end(self, status: Status, reason: Reason = "") -> None:
        self.workflow_status, self.terminal_reason = status, reason

    def restart(self) -> None:
        self.end("pending")
        self.compile = self.run = ""
        self.failure = None
        self.repair_rounds = self.choice = self.stalled_rounds = 0
