"""Reads `.github/palm.yml`."""

import difflib
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent

from palm.domain.errors import InputError
from palm.settings.fields import NotInFile, has_mark
from palm.settings.schema import Settings

SETTINGS_FILE = ".github/palm.yml"
FORMAT_VERSION = "1"
MAX_BYTES = 64 * 1024
MAX_DEPTH = 16
_NULLS = ("", "~", "null")


def parse_settings_file(content: bytes) -> dict[str, Any]:
    """Scalars stay text for the model to convert, so that `base: 1.10` is not read as a number."""
    document = _parse_yaml(content)
    if document.pop("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"{SETTINGS_FILE} is not in format version {FORMAT_VERSION}.", "Upgrade palm.")
    values: dict[str, Any] = {}
    for key, value in document.items():
        name = _setting_named(str(key))
        if name in values:
            raise InputError(f"{SETTINGS_FILE} sets `{name}` twice.", "Remove one of them.")
        values[name] = value
    return {name: value for name, value in values.items() if value not in _NULLS}


def _parse_yaml(content: bytes) -> dict[Any, Any]:
    if len(content) > MAX_BYTES:
        raise InputError(f"{SETTINGS_FILE} is larger than {MAX_BYTES // 1024} KiB.", "Shorten it.")
    try:
        _check_shape(content)
        document = YAML(typ="base", pure=True).load(content)
    except (YAMLError, TypeError, ValueError, AssertionError) as error:
        raise InputError(f"{SETTINGS_FILE} is not valid YAML.", "Correct it.", str(error)) from error
    if document and not isinstance(document, dict):
        raise InputError(f"{SETTINGS_FILE} is not a mapping.", "Write one `name: value` on each line.")
    return document or {}


def _check_shape(content: bytes) -> None:
    depth = 0
    for event in YAML(typ="base", pure=True).parse(content):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"{SETTINGS_FILE} is nested more than {MAX_DEPTH} levels deep.", "Flatten it.")
        # A few lines of aliases can stand for gigabytes.
        if getattr(event, "anchor", None):
            raise InputError(f"{SETTINGS_FILE} uses a YAML anchor or alias.", "Quote values that start with * or &.")


def _setting_named(key: str) -> str:
    name = key.replace("-", "_")
    field = Settings.model_fields.get(name)
    if field is None:
        close = difflib.get_close_matches(name.lower(), Settings.model_fields, n=1)
        next_step = f"Did you mean `{close[0]}`?" if close else "See `palm generate --help` for the settings."
        raise InputError(f"{SETTINGS_FILE} has an unknown setting `{key[:80]}`.", next_step)
    if has_mark(field, NotInFile):
        raise InputError(f"`{name}` cannot be set in {SETTINGS_FILE}.", f"Set the variable PALM_{name.upper()}.")
    return name
