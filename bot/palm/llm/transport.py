"""One HTTP attempt, with the provider's failure sorted into what the caller should do about it."""

import json
import re
from typing import Any

import openai

from palm.llm.endpoint import Endpoint
from palm.llm.errors import NoReply, PromptTooLong, Stopped, TransientFault
from palm.llm.messages import Reply

_QUOTA = re.compile(r"insufficient_quota|credit_balance_exhausted|_spend_limit_exceeded|_usage_limit_exceeded")
_TOO_LONG = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum context length|prompt is too long|exceeds the context",
    re.IGNORECASE,
)
_BAD_PARAMETER = re.compile(r"unsupported_(value|parameter)")
_LONGEST_DETAIL = 300


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # The package refuses an empty key, and its own retries would repeat a request whose quota is spent.
        key = endpoint.key.get_secret_value() or "none"
        self._client = openai.OpenAI(base_url=endpoint.base_url, api_key=key, max_retries=0)

    def send(self, body: dict[str, Any], timeout: float) -> Reply:
        if self._endpoint.lacks_key:
            raise Stopped("model key", "The model endpoint needs a key, and none is set.", "Set PALM_LLM_API_KEY.")
        # No exception is chained, since the package's own may quote the key.
        try:
            response = self._client.chat.completions.with_raw_response.create(**body, timeout=timeout)
        except openai.APITimeoutError:
            raise TransientFault(f"The model gave no reply in {timeout:.0f} s.", billed=True) from None
        except openai.APIConnectionError:
            raise TransientFault(f"The model endpoint {self._endpoint.base_url} cannot be reached.") from None
        except openai.APIStatusError as error:
            wait = error.response.headers.get("retry-after", "")
            retry_after = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None
            raise failure_of(error.status_code, self._endpoint.without_key(error.response.text), retry_after) from None
        text = self._endpoint.without_key(response.text)
        try:
            return Reply.from_completion(json.loads(text))
        except ValueError:
            raise failure_of(response.status_code, text) from None


def failure_of(status: int, body: str, retry_after: float | None = None) -> NoReply:
    said = f"(HTTP {status}: {_detail(body)})"
    if status == 402 or _QUOTA.search(body):
        return Stopped("model quota", f"The model provider's quota is spent {said}.", "Add credit or raise its limit.")
    if status in (401, 403):
        return Stopped("model key", f"The model endpoint refused the key {said}.", "Check PALM_LLM_API_KEY.")
    if status == 413 or _TOO_LONG.search(body):
        return PromptTooLong()
    if status in (404, 405):
        return Stopped(
            "model endpoint",
            f"The endpoint knows no such model or path {said}.",
            "Check PALM_LLM_MODEL, and that PALM_LLM_BASE_URL ends where /chat/completions would follow.",
        )
    if _BAD_PARAMETER.search(body):
        return Stopped(
            "model endpoint",
            f"The model refused a parameter {said}.",
            "Unset PALM_LLM_TEMPERATURE, or change PALM_LLM_TOKEN_PARAMETER.",
        )
    if status in (408, 409, 429) or status >= 500:
        return TransientFault(f"The model endpoint failed {said}.", retry_after=retry_after)
    if status < 400:
        return TransientFault(f"The model endpoint's answer is not a chat completion {said}.")
    return NoReply(f"The model endpoint refused a request {said}.", "Check the model's name and settings.")


def _detail(body: str) -> str:
    try:
        body = str(json.loads(body)["error"]["message"])
    except (ValueError, KeyError, TypeError):
        body = body or "no body"
    return " ".join(body.split())[:_LONGEST_DETAIL]
