"""The files that shards leave, and how they are joined."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from palm.domain.change import Change
from palm.domain.errors import InputError
from palm.domain.function import Function, Unreached
from palm.domain.usage import total_usage
from palm.domain.work import SHARD_FORMAT_VERSION, Shard, Work
from palm.pipeline.dividing import shards_of
from palm.pipeline.parts import Names
from palm.settings.run import MOST_SHARDS
from palm.workspace import digest, write_atomically

SHARD_FILES = "shard-*-of-*.json"
MAX_BYTES = 256 << 20
_RUN_AGAIN = "Run that shard again."
_SAME_FLAGS = "Run every shard, and the merge, on one commit with the same flags."


class _Versioned(BaseModel):
    format_version: int


def scope_digest(functions: Iterable[Function]) -> str:
    return digest(sorted(map(repr, functions)))


def write_shard(shard: Shard, out: Path) -> None:
    write_atomically(out / f"shard-{shard.index}-of-{shard.count}.json", shard.model_dump_json().encode())


def read_shards(places: Sequence[str]) -> list[Shard]:
    """From files, and from anywhere below folders. A folder that is absent is that of a shard that failed."""
    paths = [Path(place).expanduser() for place in places]
    files = {file.resolve() for path in paths for file in ([path] if path.is_file() else path.rglob(SHARD_FILES))}
    found: dict[int, tuple[Path, Shard]] = {}
    for file in sorted(files):
        shard = _read(file)
        first_file, first = next(iter(found.values()), (file, shard))
        if _split_by(shard) != _split_by(first):
            raise InputError(f"{file} and {first_file} are shards of different runs.", _SAME_FLAGS)
        if found.setdefault(shard.index, (file, shard))[1] != shard:
            twice = f"{file} and {found[shard.index][0]} are both shard {shard.index}, and differ."
            raise InputError(twice, "Remove one of them.")
    if not found:
        raise InputError(f"There is no shard in {', '.join(places)}.", "Name what `palm generate --shard` wrote.")
    return [found[index][1] for index in sorted(found)]


def require_same_commits(shard: Shard, change: Change) -> None:
    for side, theirs, ours in (
        ("head", shard.head_commit, change.head_commit),
        ("base", shard.base_commit, change.base_commit),
    ):
        if theirs != ours:
            names = [(commit or "none")[:12] for commit in (theirs, ours)]
            raise InputError(f"The shards' {side} commit is {names[0]}, and here it is {names[1]}.", _SAME_FLAGS)


def missing_shards(shards: Sequence[Shard]) -> tuple[str, ...]:
    count, present = shards[0].count, {shard.index for shard in shards}
    return tuple(f"{index}/{count}" for index in range(1, count + 1) if index not in present)


def join(shards: Sequence[Shard], functions: Sequence[Function]) -> Work:
    """`functions` are all those in scope."""
    if shards[0].scope != scope_digest(functions):
        raise InputError("The shards were made for other functions than those in scope here.", _SAME_FLAGS)
    works, names, missing = [shard.work for shard in shards], Names(), missing_shards(shards)
    lost = [
        Unreached(function=function.id, reason=f"its shard, {name}, is missing")
        for index, own in enumerate(shards_of(functions, shards[0].count), 1)
        if (name := f"{index}/{shards[0].count}") in missing
        for function in own
    ]
    return Work(
        parts=tuple(names.claim_all(part) for work in works for part in work.parts),
        unreached=(*lost, *(gap for work in works for gap in work.unreached)),
        warnings=tuple(warning for work in works for warning in work.warnings),
        ran_out_of_time=any(work.ran_out_of_time for work in works),
        model=total_usage([work.model for work in works if work.model]),
    )


def _split_by(shard: Shard) -> tuple[object, ...]:
    return shard.count, shard.head_commit, shard.base_commit, shard.scope


def _read(file: Path) -> Shard:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{file} is larger than {MAX_BYTES >> 20} MB.", "Use more shards.")
        text = file.read_text("utf-8-sig", errors="replace")
        if (version := _Versioned.model_validate_json(text).format_version) != SHARD_FORMAT_VERSION:
            cause = f"{file} has format version {version}, and this palm reads {SHARD_FORMAT_VERSION}."
            raise InputError(cause, "Use one version of palm for the shards and the merge.")
        shard = Shard.model_validate_json(text)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.", _RUN_AGAIN) from error
    except ValidationError as error:
        raise InputError(f"{file} is not a palm shard ({error.errors()[0]['msg']}).", _RUN_AGAIN) from error
    if not 1 <= shard.index <= shard.count <= MOST_SHARDS:
        raise InputError(f"{file} claims to be shard {shard.index}/{shard.count}.", _RUN_AGAIN)
    return shard
