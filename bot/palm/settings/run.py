"""Settings of a run as a whole."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from palm.settings.fields import Flag, Lines, LocalPath, NotInFile, Trusted

MOST_SHARDS = 256
"""As many as one job matrix of GitHub Actions can have."""


def _shard_name(text: str) -> str:
    numbers = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]) <= MOST_SHARDS:
        raise ValueError(f"write it as I/N, such as 2/4, with I from 1 to N, and N at most {MOST_SHARDS}")
    return f"{int(numbers[1])}/{int(numbers[2])}"


def _default_cache_dir() -> Path:
    # Root's home folder is closed to the user that project code runs as.
    is_root = os.name == "posix" and os.geteuid() == 0
    return platformdirs.site_cache_path("palm") if is_root else platformdirs.user_cache_path("palm")


def _as_number(value: object) -> object:
    return int(value) if isinstance(value, str) and value.isdecimal() else value


class RunSettings(BaseModel):
    engine: Annotated[Literal["auto", "search", "model"], Trusted()] = Field(
        "auto", description="What proposes tests. `auto` searches, then asks a configured model for what is left."
    )
    seed: int = Field(0, ge=0, lt=2**32, description="The same seed and step budget give the same patch.")
    time_budget: Annotated[float | None, Trusted()] = Field(
        None, gt=0, allow_inf_nan=False, description="Seconds for the whole run, building included."
    )
    warm_budget: Annotated[float | None, NotInFile()] = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description="Seconds to spend after the run on compiling what later runs will need.",
    )
    jobs: Annotated[int | None, Trusted()] = Field(
        None, ge=1, le=1024, description="Processes to run at once. By default, one for each core."
    )
    shard: Annotated[Annotated[str, AfterValidator(_shard_name)] | None, NotInFile()] = Field(
        None, description="`I/N`: do only the Ith of N equal shares of the functions, for `palm merge` to join."
    )
    shards: Annotated[Lines, NotInFile(), Flag(None)] = Field(
        (), description="For the action: a folder with the results of shards, to join instead of generating."
    )
    reuse: bool = Field(True, description="Take finished work from the cache. `--no-reuse` searches and judges afresh.")
    setup_command: str | None = Field(
        None, description="A shell command to run in palm's copy before configuring, in the sandbox, with network."
    )
    out: Annotated[LocalPath | None, NotInFile()] = Field(
        None, description="The folder for the patch and the reports. By default, one in palm's cache."
    )
    cache_dir: Annotated[LocalPath, NotInFile()] = Field(
        default_factory=_default_cache_dir,
        description="The folder for the toolchain and work folders. By default `~/.cache/palm`, "
        "or `/var/cache/palm` for root.",
    )
    llvm_version: Annotated[Literal[17, 22], BeforeValidator(_as_number)] = Field(
        17, description="The LLVM that parses and searches the project. 22 accepts C++23 and C23, which 17 may not."
    )
    llvm_dir: Annotated[LocalPath | None, NotInFile()] = Field(
        None, description="The prefix of an LLVM of that version, to use instead of installing one."
    )
    tools_dir: Annotated[LocalPath | None, NotInFile()] = Field(
        None, description="A folder with palm's analysis tools already built."
    )
    readable: Annotated[Lines, NotInFile()] = Field(
        (), description="A folder that the build may read although the sandbox hides it, such as one in your home."
    )
    landlock_abi: Annotated[int | None, NotInFile(), Flag(None)] = Field(
        None, ge=0, description="Hold Landlock to this version, as on an older kernel. 0 does without it."
    )

    @property
    def shard_of(self) -> tuple[int, int] | None:
        index, _, count = (self.shard or "").partition("/")
        return (int(index), int(count)) if self.shard else None

    @property
    def job_count(self) -> int:
        return self.jobs or len(os.sched_getaffinity(0))
