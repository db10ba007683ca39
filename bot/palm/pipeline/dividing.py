"""Divides the functions in scope: among shards by their cost, and within one run into batches by their value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from palm.domain.function import Function, Subject

BATCH_FUNCTIONS = 25
_COST_OF_ANY_FUNCTION = 10
"""In lines. Even the shortest needs a call, tests and a row."""
# Only an edited function can turn out to differ from the base.
_URGENCY = {"edited": 0, "added": 1, "requested": 1, "uses_change": 2}


def cost(functions: Iterable[Function]) -> int:
    return sum(_COST_OF_ANY_FUNCTION + _lines(function) for function in functions)


def shards_of(functions: Iterable[Function], count: int) -> list[list[Function]]:
    """Equal in cost to within one function. Neighbours stay together, so that each shard builds few files."""
    ordered = sorted(functions, key=lambda function: (function.path, function.first_line, function.id, function.unit))
    shards: list[list[Function]] = [[] for _ in range(count)]
    total, passed = cost(ordered), 0
    for function in ordered:
        own = cost([function])
        shards[(2 * passed + own) * count // (2 * total)].append(function)
        passed += own
    return shards


def batches_of(subjects: Iterable[Subject]) -> list[Subject]:
    """The most valuable first, so that a time budget takes the least."""
    batches = [narrowed(subject, batch) for subject in subjects for batch in _batches(subject.functions) if batch]
    return sorted(batches, key=lambda batch: _rank(batch.functions))


def narrowed(subject: Subject, functions: Iterable[Function]) -> Subject:
    """It keeps the whole interface and all shims, so a test means the same in every batch and shard."""
    wanted = set(functions)
    return subject.model_copy(update={"functions": tuple(each for each in subject.functions if each in wanted)})


def _batches(functions: Sequence[Function]) -> Iterator[Sequence[Function]]:
    # In a whole library, one test serves many functions, which only one search over all of them can see.
    if len(functions) <= BATCH_FUNCTIONS or all(function.cause == "requested" for function in functions):
        yield functions
        return
    batch: list[Function] = []
    for group in sorted(_groups(functions), key=_rank):
        if len(batch) + len(group) > BATCH_FUNCTIONS:
            yield batch
            batch = []
        batch += group
    yield batch


def _groups(functions: Sequence[Function]) -> Iterator[list[Function]]:
    """Equally urgent functions of one file, no more than fit in a batch."""
    files: defaultdict[tuple[int, str], list[Function]] = defaultdict(list)
    for function in sorted(functions, key=lambda function: _rank([function])):
        files[_URGENCY[function.cause], function.path].append(function)
    for own in files.values():
        yield from (own[start : start + BATCH_FUNCTIONS] for start in range(0, len(own), BATCH_FUNCTIONS))


def _rank(functions: Sequence[Function]) -> tuple[int, float]:
    """The most urgent first, then those with the most changed lines for their cost."""
    changed = sum(len(function.changed_lines) or _lines(function) for function in functions)
    return min(_URGENCY[function.cause] for function in functions), -changed / cost(functions)


def _lines(function: Function) -> int:
    return function.last_line - function.first_line + 1
