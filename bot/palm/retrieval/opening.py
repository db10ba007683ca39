"""Open a checkout's index, and turn whatever its libraries raise into one error."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from palm.domain.errors import MachineError
from palm.retrieval.manifest import read_manifest
from palm.retrieval.values import Hit, Searcher, Status
from palm.settings import Settings
from palm.workspace import checkout_folder, digest, hold_lock, remove_tree

_INSTALL = "Run `pip install '.[retrieval]'` in a clone of palm."


class Unavailable(MachineError):
    """The extra is missing, or its model or its store is broken."""


def index_status(settings: Settings, checkout: Path, sources: Mapping[str, str]) -> Status | None:
    manifest = read_manifest(_folder(settings, checkout))
    if manifest is None:
        return None
    stored = {path: content for path, (content, _) in manifest.files.items()}
    present = {path: digest(text) for path, text in sources.items()}
    return Status(
        model=manifest.model,
        files=len(stored),
        chunks=sum(chunks for _, chunks in manifest.files.values()),
        stale=len({path for path, _ in stored.items() ^ present.items()}),
    )


@contextmanager
def open_index(
    settings: Settings, checkout: Path, sources: Mapping[str, str], *, afresh: bool = False
) -> Iterator[Searcher]:
    """Brings the index up to date with `sources` first. It and the searcher raise `Unavailable`."""
    folder = _folder(settings, checkout)
    with ExitStack() as stack:
        with _explained("The retrieval extra does not load", _INSTALL):
            from palm.retrieval import embedding
            from palm.retrieval.index import Index
        with _explained(f"The embedding model {settings.embedding_model} does not load", "Check --embedding-model."):
            embed = embedding.load_model(settings.embedding_model, settings.cache_dir / "models", settings.job_count)
        with _broken_store():
            folder.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(hold_lock(folder.with_suffix(".lock")))
            if afresh:
                remove_tree(folder)
            folder.mkdir(mode=0o700, exist_ok=True)
            index = stack.enter_context(closing(Index(folder, settings.embedding_model, embed)))
            index.update(sources)
        yield _Guarded(index)


class _Guarded:
    def __init__(self, index: Searcher) -> None:
        self._index = index
        self.embedded = index.embedded

    def search(self, query: str, limit: int) -> list[Hit]:
        with _broken_store():
            return self._index.search(query, limit)


def _folder(settings: Settings, checkout: Path) -> Path:
    return checkout_folder(settings.cache_dir, checkout) / "index"


@contextmanager
def _broken_store() -> Iterator[None]:
    with _explained("The index cannot be used", "Run `palm index build --afresh`."):
        yield


@contextmanager
def _explained(cause: str, next_step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Unavailable(f"{cause} ({type(error).__name__}: {str(error)[:200]}).", next_step) from error
