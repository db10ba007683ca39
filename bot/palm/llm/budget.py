"""Limits on requests, tokens and cost: reserved before a request, settled after it."""

import math
import threading
from dataclasses import dataclass

from palm.domain.errors import InputError
from palm.llm.errors import BudgetSpent
from palm.llm.messages import Usage
from palm.settings.model import ModelSettings

MARGIN = 1.2


@dataclass(frozen=True)
class Reservation:
    input_tokens: int
    output_tokens: int


class Budget:
    """Thread-safe. Replies without usage are charged at their reservation, so a limit is never passed unseen."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        if settings.llm_max_cost is not None and self.price(0, 0) is None:
            raise InputError(
                "A cost limit needs the model's prices.", "Set PALM_LLM_INPUT_PRICE and PALM_LLM_OUTPUT_PRICE."
            )
        self._settled = threading.Condition()
        self._open: list[Reservation] = []
        self._requests = 0
        self._input_tokens = 0
        self._output_tokens = 0
        self._usage_missing = False

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        input_price, output_price = self._settings.llm_input_price, self._settings.llm_output_price
        if input_price is None or output_price is None:
            return None
        return (input_tokens * input_price + output_tokens * output_price) / 1e6

    def reserve(self, prompt_tokens: int, reply_tokens: int) -> Reservation:
        """Waits while only open reservations stand in the way, since they usually settle far lower."""
        wanted = Reservation(math.ceil(prompt_tokens * MARGIN), math.ceil(reply_tokens * MARGIN))
        with self._settled:
            while refusal := self._refusal([*self._open, wanted]):
                if not self._open:
                    raise refusal
                self._settled.wait()
            self._open.append(wanted)
            self._requests += 1
            return wanted

    def settle(self, reservation: Reservation, usage: Usage | None) -> None:
        """`usage` is None for a request that the provider refused, which costs nothing."""
        with self._settled:
            self._open.remove(reservation)
            if usage is not None:
                known = usage.total is not None
                self._input_tokens += (usage.input_tokens or 0) if known else reservation.input_tokens
                self._output_tokens += (usage.output_tokens or 0) if known else reservation.output_tokens
                self._usage_missing |= not known
            self._settled.notify_all()

    def _refusal(self, reservations: list[Reservation]) -> BudgetSpent | None:
        limits = self._settings
        input_tokens = self._input_tokens + sum(each.input_tokens for each in reservations)
        output_tokens = self._output_tokens + sum(each.output_tokens for each in reservations)
        if self._requests >= limits.llm_max_requests:
            return _spent("requests", limits.llm_max_requests)
        if input_tokens + output_tokens > limits.llm_max_tokens:
            return _spent("tokens", limits.llm_max_tokens)
        if limits.llm_max_cost is None:
            return None
        if self._usage_missing:
            return BudgetSpent(
                "llm_max_cost",
                "The model provider does not report usage, so the cost limit cannot be kept.",
                "Use --llm-max-tokens in its place.",
            )
        if (self.price(input_tokens, output_tokens) or 0) > limits.llm_max_cost:
            return _spent("cost", limits.llm_max_cost)
        return None


def _spent(what: str, limit: float) -> BudgetSpent:
    return BudgetSpent(
        f"llm_max_{what}",
        f"One more request to the model could pass the limit on {what} ({limit:,}).",
        f"Raise --llm-max-{what} and run palm again; replies so far are kept.",
    )
