"""Requests to GitHub's REST API, with retries that never do anything twice."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus
from typing import Any

import requests
from github.Requester import Requester

from github import Auth, Github, GithubException
from palm.domain.errors import ServiceError

ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 120
PAGE_SIZE = 100
_TIMEOUT_SECONDS = 30
_TRY_LATER = "Run this job again later."


class Rejected(ServiceError):
    """GitHub understood the request and said no. `reason` is its own wording."""

    def __init__(self, status: int, reason: str, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.status = status
        self.reason = reason


def grant(permission: str) -> str:
    return f"Add `{permission}` under `permissions:` for this job in the workflow."


class Transport:
    """PyGithub's own retries are off: they repeat a POST after a 502, which may have created the comment."""

    def __init__(self, api_url: str, token: str) -> None:
        self._requester = Github(
            auth=Auth.Token(token),
            base_url=api_url,
            retry=None,
            timeout=_TIMEOUT_SECONDS,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    def send(
        self,
        verb: str,
        path: str,
        needs: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        created: Callable[[], Any] = lambda: None,
    ) -> Any:
        """`needs` is the permission to suggest. After an unclear failure, `created` looks for what the request made."""
        return self._exchange(verb, path, needs, query, body, created)[1]

    def pages(self, path: str, needs: str, query: Mapping[str, Any] | None = None) -> Iterator[Any]:
        for page in itertools.count(1):
            headers, items = self._exchange("GET", path, needs, {**(query or {}), "per_page": PAGE_SIZE, "page": page})
            yield from items
            if 'rel="next"' not in headers.get("link", ""):
                return

    def download(self, path: str, needs: str, limit: int) -> bytes | None:
        """None if it is larger than `limit`. It lies on another host, which must not see the token."""
        headers, _ = self._exchange("GET", path, needs)
        try:
            with requests.get(headers["location"], stream=True, timeout=_TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                content = bytearray()
                for chunk in response.iter_content(1 << 20):
                    content += chunk
                    if len(content) > limit:
                        return None
                return bytes(content)
        except requests.RequestException:
            # The error's text holds the address, which is itself a credential.
            raise ServiceError("GitHub's artifact storage did not answer.", _TRY_LATER) from None

    def _exchange(
        self,
        verb: str,
        path: str,
        needs: str,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        created: Callable[[], Any] = lambda: None,
    ) -> tuple[dict[str, Any], Any]:
        for attempt in range(1, ATTEMPTS + 1):
            wait: float | None = None
            try:
                return self._requester.requestJsonAndCheck(verb, path, dict(query or {}), input=body)
            except GithubException as error:
                wait = _rate_limit_wait(error)
                if wait is None and error.status < HTTPStatus.INTERNAL_SERVER_ERROR:
                    raise _rejection(error, f"{verb} {path}", needs) from error
                problem = f"answered {error.status}" if wait is None else "is limiting this token's rate"
            except requests.RequestException:
                problem = "cannot be reached"
            if wait is not None and wait > LONGEST_WAIT_SECONDS:
                raise ServiceError(f"GitHub {problem}.", f"Run this job again in {round(wait / 60)} minutes.")
            if attempt < ATTEMPTS:
                time.sleep(2**attempt if wait is None else wait)
            if wait is None and (existing := created()) is not None:
                return {}, existing
        raise ServiceError(f"GitHub {problem} (`{verb} {path}`, {ATTEMPTS} attempts).", _TRY_LATER)


def _rate_limit_wait(error: GithubException) -> float | None:
    """Seconds, or None where the answer is no rate limit: a 403 is also how a missing permission looks."""
    if error.status not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    headers = error.headers or {}
    if headers.get("retry-after", "").isdigit():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    is_limit = error.status == HTTPStatus.TOO_MANY_REQUESTS or Requester.isRateLimitError(_reason(error))
    return 60 if is_limit else None


def _reason(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    details = [item.get("message") if isinstance(item, dict) else item for item in data.get("errors") or ()]
    return ": ".join(str(part) for part in (data.get("message"), *details) if part)


def _rejection(error: GithubException, request: str, needs: str) -> Rejected:
    reason = _reason(error)
    if error.status == HTTPStatus.UNAUTHORIZED:
        next_step = "Check the input `github_token`."
    elif "not permitted to create" in reason:
        next_step = (
            'Switch on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General.'
        )
    elif error.status in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
        next_step = grant(needs)
    else:
        next_step = "Run this job again, and report a bug if it stays so."
    return Rejected(error.status, reason, f"GitHub refused `{request}` ({error.status}: {reason}).", next_step)
