"""The vectors of a project's chunks in a local Qdrant store, kept up to date by content."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from qdrant_client import QdrantClient
from qdrant_client.models import Distance, PointIdsList, PointStruct, VectorParams

from palm.retrieval.chunks import chunks_of
from palm.retrieval.embedding import Embed
from palm.retrieval.manifest import read_manifest, write_manifest
from palm.retrieval.values import Chunk, Hit, Manifest
from palm.workspace import digest, remove_tree

_COLLECTION = "code"


class Index:
    """The store is only a cache of vectors by chunk content. Paths and lines always come from the present files."""

    def __init__(self, folder: Path, model: str, embed: Embed) -> None:
        self._folder, self._model, self._embed = folder, model, embed
        self._chunks: dict[str, Chunk] = {}
        self.embedded = 0
        manifest = read_manifest(folder)
        if manifest and manifest.model != model:
            remove_tree(folder)
        self._store = QdrantClient(path=str(folder / "qdrant"))

    def update(self, sources: Mapping[str, str]) -> None:
        by_file = {path: chunks_of(path, text) for path, text in sources.items()}
        self._chunks = {self._id(chunk): chunk for chunks in by_file.values() for chunk in chunks}
        if not self._store.collection_exists(_COLLECTION):
            vectors = VectorParams(size=len(self._embed(["size"])[0]), distance=Distance.COSINE)
            self._store.create_collection(_COLLECTION, vectors)
        points, _ = self._store.scroll(_COLLECTION, limit=max(1, self._store.count(_COLLECTION).count))
        stored = {str(point.id) for point in points}
        if gone := sorted(stored - self._chunks.keys()):
            self._store.delete(_COLLECTION, PointIdsList(points=gone))
        missing = [key for key in self._chunks if key not in stored]
        # In parts, so that an interrupted build keeps what it has done.
        for start in range(0, len(missing), 64):
            keys = missing[start : start + 64]
            embedded = self._embed([f"{self._chunks[key].path}\n{self._chunks[key].text}" for key in keys])
            pairs = zip(keys, embedded, strict=True)
            self._store.upsert(_COLLECTION, [PointStruct(id=key, vector=vector) for key, vector in pairs])
        self.embedded = len(missing)
        files = {path: (digest(sources[path]), len(chunks)) for path, chunks in by_file.items()}
        write_manifest(self._folder, Manifest(model=self._model, files=files))

    def search(self, query: str, limit: int) -> list[Hit]:
        points = self._store.query_points(_COLLECTION, self._embed([query])[0], limit=limit).points
        return [Hit(**self._chunks[str(point.id)].model_dump(), score=point.score) for point in points]

    def close(self) -> None:
        self._store.close()

    def _id(self, chunk: Chunk) -> str:
        return str(uuid.UUID(digest(self._model, chunk.path, chunk.text)))
