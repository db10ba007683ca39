"""Replies on disk by request, so that no request is paid for twice."""

from pathlib import Path

from pydantic import ValidationError

from palm.llm.messages import Reply
from palm.workspace import write_atomically

FORMAT = 1


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / f"v{FORMAT}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def get(self, key: str) -> Reply | None:
        try:
            return Reply.model_validate_json((self._folder / f"{key}.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def put(self, key: str, reply: Reply) -> None:
        write_atomically(self._folder / f"{key}.json", reply.model_dump_json().encode())
