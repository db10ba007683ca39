"""What the index holds and gives."""

from typing import Literal, Protocol

from palm.domain.value import Value


class Chunk(Value):
    path: str
    first_line: int
    last_line: int
    text: str


class Hit(Chunk):
    score: float


class Manifest(Value):
    """What `palm index status` needs, so that it works without the extra."""

    version: Literal[1] = 1
    model: str
    files: dict[str, tuple[str, int]]
    """By path, the digest of the content and the number of chunks."""


class Status(Value):
    model: str
    files: int
    chunks: int
    stale: int
    """Files that were added, changed or removed since."""


class Searcher(Protocol):
    embedded: int
    """How many chunks had to be embedded to bring the index up to date."""

    def search(self, query: str, limit: int) -> list[Hit]: ...
