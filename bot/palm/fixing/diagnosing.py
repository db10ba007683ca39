"""Gather the evidence on where a fault lies, and rank the suspects."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from palm.change import find_change
from palm.domain.errors import InputError
from palm.fixing.ranking import MOST_FAILURES, Evidence, rank, source_of_test
from palm.fixing.sources import Sources
from palm.fixing.values import FailedTest, Suspect
from palm.gate.coverage_file import entries_for, read_coverage_file
from palm.retrieval import Searcher, Unavailable, index_status, open_index
from palm.settings import Settings
from palm.workbench import Progress

_CHUNKS = 40


@contextmanager
def optional_searcher(sources: Sources, settings: Settings, progress: Progress) -> Iterator[Searcher | None]:
    wanted = index_status(settings, sources.root, {}) is not None if settings.retrieval is None else settings.retrieval
    with ExitStack() as stack:
        searcher = None
        if wanted:
            progress.stage("Updating the index")
            try:
                searcher = stack.enter_context(open_index(settings, sources.root, sources.code))
            except Unavailable as error:
                _go_on_without(error, progress)
        yield searcher


def find_suspects(
    failures: Sequence[FailedTest],
    sources: Sources,
    settings: Settings,
    progress: Progress,
    searcher: Searcher | None,
    executed: Mapping[str, float] | None = None,
) -> tuple[Suspect, ...]:
    similar = {}
    try:
        for failure in failures[:MOST_FAILURES] if searcher else ():
            assert searcher is not None
            hits = searcher.search(query_for(failure, sources), _CHUNKS)
            similar[failure.fingerprint] = list(dict.fromkeys(hit.path for hit in hits))
    except Unavailable as error:
        _go_on_without(error, progress)
    if settings.coverage_file and not executed:
        executed = dict.fromkeys(_covered(settings.coverage_file, sources), 0.5)
    return rank(failures, sources.code, Evidence(_changed(sources.root, settings), executed or {}, similar))


def query_for(failure: FailedTest, sources: Sources) -> str:
    return f"{source_of_test(failure, sources.code)[1] or failure.test}\n{failure.exception}: {failure.summary}"


def _go_on_without(error: Unavailable, progress: Progress) -> None:
    progress.warn(f"palm goes on without searching by meaning. {error.cause} {error.next_step}")


def _changed(root: Path, settings: Settings) -> list[str]:
    """A diagnosis can do without a base, unless the user has named one."""
    with suppress(*(() if settings.base else (InputError,))):
        return [file.head_path for file in find_change(root, settings).files if file.head_path]
    return []


def _covered(report: Path, sources: Sources) -> list[str]:
    ran = [name for name, lines in read_coverage_file(report).items() if lines]
    return [path for path in sources.code if entries_for(path, [one for one in ran if one.endswith(Path(path).name)])]
