"""The way to ask a model: cache, batch files, budget and retries around one transport."""

import hashlib
import json
import math
import random
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, TypeVar

from palm.domain.usage import ModelUsage
from palm.llm import batch
from palm.llm.budget import Budget
from palm.llm.cache import ReplyCache
from palm.llm.endpoint import Endpoint
from palm.llm.errors import BudgetSpent, NoReply, OutOfTime, PromptTooLong, ReplyPending, Stopped, TransientFault
from palm.llm.messages import Reply, Request, Usage
from palm.llm.meter import Meter
from palm.llm.transport import Transport
from palm.settings.model import ModelSettings

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0
FAILURES_IN_A_ROW = 3
"""Requests that fail for good, one after another, before the endpoint counts as down."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class Client:
    """Thread-safe. After a `Stopped`, cached replies are still served and nothing is sent."""

    def __init__(
        self, settings: ModelSettings, cache_folder: Path, seconds_left: Callable[[], float] = lambda: math.inf
    ) -> None:
        self._settings = settings
        self._seconds_left = seconds_left
        self._endpoint = Endpoint.from_settings(settings)
        self._budget = Budget(settings)
        self._cache = ReplyCache(cache_folder)
        self._meter = Meter(settings.llm_model)
        self._answers = batch.read_answers(settings.llm_batch_answers) if settings.llm_batch_answers else {}
        self._transport = None if settings.llm_batch_requests else Transport(self._endpoint)
        self._pending: dict[str, dict[str, Any]] = {}
        self._slots = threading.Semaphore(settings.llm_concurrency)
        self._lock = threading.Lock()
        self._request_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._first_contact = threading.Lock()
        self._answered = False
        self._failures = 0
        self._halt = threading.Event()
        self.stopped: Stopped | None = None

    def key(self, request: Request) -> str:
        """Names a request in the cache and in batch files."""
        identity = [self._endpoint.base_url, self._endpoint.body(request), request.sample]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:32]

    def ask(self, request: Request) -> Reply:
        """Raises `NoReply`."""
        key = self.key(request)
        with self._lock:
            only_asker = self._request_locks[key]
        with only_asker:
            if reply := self._cache.get(key):
                self._meter.count_cached()
                return reply
            reply = self._answers.get(key) or self._fetch(key, request)
            self._meter.count_reply(request, reply)
            self._cache.put(key, reply)
            return reply

    def ask_fitting(self, versions: Iterable[Request]) -> tuple[Request, Reply]:
        """Asks with the first of ever shorter versions of a request that fits the model's context."""
        refused = set()
        for request in versions:
            if self.key(request) not in refused:
                try:
                    return request, self.ask(request)
                except PromptTooLong:
                    refused.add(self.key(request))
        raise PromptTooLong

    def each(self, ask: Callable[[Item], Result], items: Sequence[Item]) -> list[Result | NoReply]:
        """Runs a function that asks the model over all items at once, and keeps their order."""

        def outcome(item: Item) -> Result | NoReply:
            try:
                return ask(item)
            except NoReply as failure:
                return failure

        # Its threads are daemons, so an interrupt does not wait for replies that may take minutes.
        with ThreadPool(self._settings.llm_concurrency) as pool:
            try:
                return pool.map(outcome, items, chunksize=1)
            except KeyboardInterrupt:
                self._stop(BudgetSpent("interrupt", "The run was interrupted.", "Run palm again to go on."))
                raise

    def finish(self) -> ModelUsage:
        """Writes the batch file, if one is wanted, and gives the totals."""
        if self._settings.llm_batch_requests:
            batch.write_requests(self._settings.llm_batch_requests, self._pending)
        totals = self._meter.totals
        cost = None
        if totals.input_tokens is not None and totals.output_tokens is not None:
            cost = self._budget.price(totals.input_tokens, totals.output_tokens)
        stopped_by = self.stopped.name if self.stopped else ""
        return totals.model_copy(
            update={"cost": cost, "pending_requests": len(self._pending), "stopped_by": stopped_by}
        )

    def _fetch(self, key: str, request: Request) -> Reply:
        if not self._endpoint.fits(request):
            raise PromptTooLong
        if self._transport is None:
            self._pending[key] = self._endpoint.body(request)
            raise ReplyPending
        # Requests go one at a time until one is answered, so that a wrong key is sent only once.
        with self._first_contact:
            if not self._answered:
                return self._send(self._transport, request)
        with self._slots:
            return self._send(self._transport, request)

    def _send(self, transport: Transport, request: Request) -> Reply:
        try:
            reply = self._send_with_retries(transport, request)
        except (PromptTooLong, OutOfTime):
            raise
        except Stopped as stop:
            raise self._stop(stop) from None
        except NoReply as failure:
            with self._lock:
                self._failures += 1
            never_worked = isinstance(failure, TransientFault) and not self._answered
            if never_worked or self._failures >= FAILURES_IN_A_ROW:
                raise self._stop(Stopped("model endpoint", failure.cause, failure.next_step)) from None
            raise
        self._answered, self._failures = True, 0
        return reply

    def _send_with_retries(self, transport: Transport, request: Request) -> Reply:
        for attempt in range(self._settings.llm_retries):
            try:
                return self._attempt(transport, request)
            except TransientFault as fault:
                backoff = FIRST_PAUSE * 2**attempt * random.uniform(1, 1.5)
                pause = backoff if fault.retry_after is None else fault.retry_after
                self._halt.wait(max(0, min(pause, LONGEST_PAUSE, self._seconds_left())))
        return self._attempt(transport, request)

    def _attempt(self, transport: Transport, request: Request) -> Reply:
        reservation = self._budget.reserve(request.estimated_tokens, self._endpoint.reply_tokens)
        usage: Usage | None = None
        try:
            timeout = self._time_for_a_request()
            started = time.monotonic()
            try:
                reply = transport.send(self._endpoint.body(request), timeout)
            finally:
                self._meter.count_request(time.monotonic() - started)
            usage = reply.usage
            return reply
        except TransientFault as fault:
            if fault.billed:
                usage = Usage(input_tokens=reservation.input_tokens, output_tokens=reservation.output_tokens)
            raise
        finally:
            self._budget.settle(reservation, usage)

    def _time_for_a_request(self) -> float:
        if self.stopped:
            raise self.stopped
        if (seconds := self._seconds_left()) <= 0:
            raise OutOfTime
        return min(self._settings.llm_timeout, seconds)

    def _stop(self, stop: Stopped) -> Stopped:
        with self._lock:
            self.stopped = self.stopped or stop
            self._halt.set()
            return self.stopped
