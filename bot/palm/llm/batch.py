"""OpenAI's batch files: requests out and answers in, one JSON object a line."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from palm.domain.errors import InputError
from palm.llm.messages import Reply
from palm.workspace import write_atomically


class _Response(BaseModel):
    status_code: int = 200
    body: Any = None


class _Answer(BaseModel):
    custom_id: str
    response: _Response | None


def write_requests(path: Path, bodies: Mapping[str, dict[str, Any]]) -> None:
    lines = [
        json.dumps({"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": bodies[key]}) + "\n"
        for key in sorted(bodies)
    ]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, "".join(lines).encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.", "Check --llm-batch-requests.") from error


def read_answers(path: Path) -> dict[str, Reply]:
    """A request that the provider failed is left out, and so stays pending."""
    try:
        lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.", "Check --llm-batch-answers.") from error
    replies = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            answer = _Answer.model_validate(json.loads(line))
            if answer.response and answer.response.status_code == 200:
                replies[answer.custom_id] = Reply.from_completion(answer.response.body)
        except ValueError:
            raise InputError(
                f"Line {number} of {path} is not an answer in OpenAI's batch format.",
                "Each line needs custom_id and response.body.choices; pass the output file, not the requests.",
            ) from None
    return replies
