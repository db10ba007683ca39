"""Joins the sources of settings, and explains what is wrong with them."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_settings import SettingsError

from palm.domain.errors import InputError
from palm.settings.fields import Trusted, flag_of, has_mark
from palm.settings.file import SETTINGS_FILE, parse_settings_file
from palm.settings.schema import Settings, variable_sources

__all__ = ["SETTINGS_FILE", "load_settings"]


def load_settings(
    flags: Mapping[str, Any] | None = None,
    *,
    file: bytes | None = None,
    trusted_file: bytes | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> Settings:
    """Flags that are None count as not given.

    `file` is the settings file of the code under test, and `trusted_file` that of the base branch. Settings marked
    `Trusted` come only from the second, and all others only from the first.
    """
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}

    def overlay(layer: Mapping[str, Any], origin: Callable[[str], str]) -> None:
        values.update(layer)
        origins.update({name: origin(name) for name in layer})

    try:
        overlay(_from_files(file, trusted_file, warn), lambda name: f"`{name}` in {SETTINGS_FILE}")
        variables, inputs = variable_sources(Settings)
        overlay(inputs(), lambda name: f"The input `{name}`")
        overlay(variables(), lambda name: f"PALM_{name.upper()}")
        overlay(given, lambda name: flag_of(name, Settings.model_fields[name]) or name)
        return Settings(**values)
    except SettingsError as error:
        raise InputError(f"A variable is not valid: {error}.", "Correct or unset it.") from error
    except ValidationError as error:
        problem = error.errors()[0]
        origin = origins.get(str(problem["loc"][0]), str(problem["loc"][0])) if problem["loc"] else "A setting"
        reason = problem["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(f"{origin} is not valid: {reason}.", "See `palm generate --help`.") from None


def _from_files(file: bytes | None, trusted_file: bytes | None, warn: Callable[[str], None]) -> dict[str, Any]:
    own = parse_settings_file(file or b"")
    try:
        base = parse_settings_file(trusted_file or b"")
    except InputError as error:
        # Otherwise the pull request that mends the file could not be checked.
        warn(f"The base branch's settings are ignored. {error.cause}")
        base = {}
    guarded = {name for name, field in Settings.model_fields.items() if has_mark(field, Trusted)}
    for name in sorted(guarded & own.keys()):
        if own[name] != base.get(name):
            warn(f"`{name}` in {SETTINGS_FILE} counts once it is on the base branch. Until then, use a flag.")
    return {name: own[name] for name in own.keys() - guarded} | {name: base[name] for name in base.keys() & guarded}
