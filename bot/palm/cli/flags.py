"""Turns settings into flags, so that a new setting is a new flag."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import typer
from pydantic import SecretStr
from pydantic.fields import FieldInfo

from palm.settings import Settings
from palm.settings.fields import flag_of
from palm.settings.schema import SECTIONS

Handler = Callable[..., None]
_METAVARS: dict[Any, str] = {int: "N", float: "NUMBER", Path: "PATH"}


def with_setting_flags(names: Iterable[str] = Settings.model_fields) -> Callable[[Handler], Handler]:
    """The command's `flags` parameter receives them by setting name, for `load_settings` to convert and check."""

    def decorate(command: Handler) -> Handler:
        added = [_parameter(name, flag) for name in names if (flag := flag_for(name))]
        own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "flags"]

        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            given = {parameter.name: arguments.pop(parameter.name) for parameter in added}
            command(**arguments, flags={name: value for name, value in given.items() if value not in (None, [], ())})

        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return run

    return decorate


def flag_for(name: str) -> str | None:
    """A secret has none, because other users can read a command line."""
    field = Settings.model_fields[name]
    return None if SecretStr in _alternatives(field.annotation) else flag_of(name, field)


def describe_values(field: FieldInfo) -> str:
    kind = _alternatives(field.annotation)[0]
    if get_origin(kind) is Literal:
        return "|".join(map(str, get_args(kind)))
    return "" if kind is bool else _METAVARS.get(kind, "TEXT")


def is_list(field: FieldInfo) -> bool:
    return get_origin(_alternatives(field.annotation)[0]) in (tuple, list)


def _alternatives(annotation: Any) -> list[Any]:
    members = get_args(annotation) if NoneType in get_args(annotation) else (annotation,)
    return [get_args(member)[0] if get_origin(member) is Annotated else member for member in members]


def _parameter(name: str, flag: str) -> inspect.Parameter:
    field = Settings.model_fields[name]
    is_switch = _alternatives(field.annotation)[0] is bool
    has_default = not is_switch and isinstance(field.default, str | int | float) and field.default != ""
    option = typer.Option(
        f"{flag}/--no-{flag.removeprefix('--')}" if is_switch else flag,
        help=f"{field.description}{' Repeatable.' if is_list(field) else ''}",
        metavar=describe_values(field) or None,
        show_default=str(field.default) if has_default else False,
        rich_help_panel=next(title for title, section in SECTIONS.items() if name in section.model_fields),
    )
    kind = bool | None if is_switch else list[str] | None if is_list(field) else str | None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option])
