"""Rank the project's files by how likely they hold the fault. Each kind of evidence adds to a file's score."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from palm.fixing.imports import ImportGraph
from palm.fixing.names import Clue, Names
from palm.fixing.values import FailedTest, Suspect
from palm.project.layout import HEADER_SUFFIXES, SOURCE_SUFFIXES, is_test_path

MOST_SUSPECTS = 10
MOST_FAILURES = 20
_BODY = re.compile(r".*\n(?:(?:[ \t{].*)?\n){0,60}")


@dataclass(frozen=True)
class Evidence:
    changed: Collection[str] = ()
    """The files that differ from the base."""
    executed: Mapping[str, float] = field(default_factory=dict)
    """The files in which the failing tests ran code, each with a suspicion from 0 to 1."""
    similar: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a failure's fingerprint, the files that semantic search finds, the nearest first."""


def rank(failures: Sequence[FailedTest], sources: Mapping[str, str], evidence: Evidence) -> tuple[Suspect, ...]:
    """`sources` is the text of every code file. Tests are never suspects."""
    graph = ImportGraph(sources)
    names = Names({path: text for path, text in sources.items() if not is_test_file(path)})
    scores: dict[str, float] = defaultdict(float)
    reasons: dict[str, dict[str, None]] = defaultdict(dict)

    def add(clues: Iterator[Clue], share: float) -> None:
        for path, weight, reason in clues:
            if path in sources and not is_test_file(path):
                scores[path] += weight * share
                reasons[path][reason] = None

    add(((path, 2.5, "it differs from the base") for path in evidence.changed), 1)
    add(((path, 1 + 3 * share, "the failing tests run it") for path, share in evidence.executed.items()), 1)
    considered = failures[:MOST_FAILURES]
    for failure in considered:
        home, body = source_of_test(failure, sources)
        similar = [path for path in evidence.similar.get(failure.fingerprint, ()) if not is_test_file(path)]
        for clues in (
            _from_traceback(failure),
            ((path, 1.5 * 0.8**steps, "the test imports it") for path, steps in graph.reached_from(home).items()),
            names.clues(failure, home, body),
            ((path, 2 / place, "it reads like the failure") for place, path in enumerate(similar[:10], 1)),
        ):
            add(clues, 1 / len(considered))
    # What a header declares goes wrong where it is defined.
    implemented = {PurePosixPath(path).stem for path in sources if PurePosixPath(path).suffix in SOURCE_SUFFIXES}
    for path in map(PurePosixPath, scores):
        scores[str(path)] /= 2 if path.suffix in HEADER_SUFFIXES and path.stem in implemented else 1
    best = sorted(scores, key=lambda path: (-round(scores[path], 6), path))[:MOST_SUSPECTS]
    return tuple(Suspect(path=path, score=round(scores[path], 2), reasons=tuple(reasons[path])[:6]) for path in best)


def is_test_file(path: str) -> bool:
    return is_test_path(path) or PurePosixPath(path).name == "conftest.py"


def source_of_test(failure: FailedTest, sources: Mapping[str, str]) -> tuple[str, str]:
    """The file that holds the test, and the test's own text. Either is empty where it is not found."""
    file, _, rest = failure.test.partition("::")
    if file.endswith(".py"):
        homes = [path for path in sources if f"/{path}".endswith(f"/{file}")]
        opening = rf"def {re.escape(rest.partition('[')[0].rpartition('::')[2])}\("
    else:
        suite, _, name = failure.test.partition(".")
        homes = [path for path in sources if is_test_file(path)]
        suites = "|".join(map(re.escape, suite.split("/")))
        opening = rf"TEST\w*\(\s*(?:{suites})\s*,\s*{re.escape(name.partition('/')[0])}\s*\)"
    for home in homes:
        if (start := re.search(opening, sources[home])) and (body := _BODY.match(sources[home] + "\n", start.start())):
            return home, re.split(r"\n\s*(?:@|(?:async )?def test)", body[0])[0]
    in_frames = (frame.path for frame in failure.frames if frame.path in sources and is_test_file(frame.path))
    return homes[0] if homes and file.endswith(".py") else next(in_frames, ""), ""


def _from_traceback(failure: FailedTest) -> Iterator[Clue]:
    first_lines = {frame.path: frame.line for frame in reversed(failure.frames)}
    for depth, path in enumerate(dict.fromkeys(frame.path for frame in failure.frames), 1):
        yield path, 3 / depth, f"line {first_lines[path]} is in the traceback"
