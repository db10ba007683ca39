"""Counts calls, tokens and time for the report."""

import threading

from palm.domain.usage import ModelUsage
from palm.llm.messages import Reply, Request


class Meter:
    def __init__(self, model: str) -> None:
        self._lock = threading.Lock()
        self.totals = ModelUsage(model=model)

    def count_request(self, seconds: float) -> None:
        self._add(requests=1, seconds=seconds)

    def count_cached(self) -> None:
        self._add(cached_replies=1)

    def count_reply(self, request: Request, reply: Reply) -> None:
        self._add(**reply.usage.model_dump(), estimated_tokens=request.estimated_tokens + reply.estimated_tokens)

    def _add(self, **amounts: float | None) -> None:
        with self._lock:
            so_far = self.totals.model_dump()
            sums = {
                name: None if amount is None or so_far[name] is None else so_far[name] + amount
                for name, amount in amounts.items()
            }
            self.totals = self.totals.model_copy(update=sums)
