"""Marks that go in a setting's `Annotated[...]`, and the types that settings share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator
from pydantic.fields import FieldInfo
from pydantic_settings import NoDecode


@dataclass(frozen=True)
class Flag:
    """Names the flag where it is not the setting's own name. `Flag(None)` offers none."""

    name: str | None


@dataclass(frozen=True)
class Trusted:
    """An endpoint, a budget or a permission: a pull request's own settings file cannot set it."""


@dataclass(frozen=True)
class NotInFile:
    """A secret, or a path on this machine: no settings file can set it."""


def has_mark(field: FieldInfo, mark: type) -> bool:
    return any(isinstance(item, mark) for item in field.metadata)


def flag_of(name: str, field: FieldInfo) -> str | None:
    return next((item.name for item in field.metadata if isinstance(item, Flag)), "--" + name.replace("_", "-"))


def _one_per_line(value: object) -> object:
    return [line.strip() for line in value.splitlines() if line.strip()] if isinstance(value, str) else value


Lines = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_one_per_line)]
"""A list: a repeated flag, a YAML list, or a variable with one item on each line."""

LocalPath = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
