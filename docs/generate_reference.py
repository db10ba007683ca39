"""Prints docs/reference.md from the commands, the settings and the exit codes. `make docs` runs it."""

from collections.abc import Iterator

import typer
from pydantic.fields import FieldInfo

from palm.cli.flags import describe_values, flag_for, is_list
from palm.cli.main import build_app
from palm.domain.errors import EXIT_MEANINGS
from palm.settings.fields import NotInFile, Trusted, has_mark
from palm.settings.file import FORMAT_VERSION, MAX_BYTES, MAX_DEPTH
from palm.settings.schema import SECTIONS, Settings

SETTINGS = f"""## Settings

A setting comes from the first of these that has it: its flag, the variable `PALM_<NAME>`, the action input `<name>`,
and `.github/palm.yml`. A list is a repeated flag, a YAML list, or a variable with one item on each line.

```yaml
version: {FORMAT_VERSION}  # optional
exclude:
  - third_party/
configure_args:
  - -DWITH_ZLIB=OFF
```

The file may have {MAX_BYTES // 1024} KiB and {MAX_DEPTH} levels of nesting, and no YAML aliases. The column *file* says
which copy of it can hold a setting: *any*, only that of the *base* branch, or *none*. In a terminal, the base branch is
the repository's default branch.
"""


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def table(*titles: str) -> str:
    return row(*titles) + "\n" + "|---" * len(titles) + "|"


def commands() -> Iterator[str]:
    yield "## Commands\n"
    every_flag = set(filter(None, map(flag_for, Settings.model_fields)))
    for name, command in sorted(typer.main.get_command(build_app()).commands.items()):
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        usage = [one.name.upper() if one.required else f"[{one.name.upper()}]" for one in arguments]
        yield f"### `{' '.join(['palm', name, *usage])}`\n\n{command.help}\n"
        shared = [
            one.opts[0] for one in command.params if one.name in Settings.model_fields and one.opts[0] in every_flag
        ]
        if own := [one for one in command.params if one.opts[0] not in shared]:
            yield table("argument", "meaning")
            yield from (
                row(f"`{one.name.upper() if one in arguments else one.opts[0]}`", one.help or "") for one in own
            )
            yield ""
        if set(shared) == every_flag:
            yield "It takes the flag of every setting.\n"
        elif shared:
            yield f"Settings: {', '.join(f'`{flag}`' for flag in shared)}.\n"


def setting(name: str, field: FieldInfo) -> str:
    flag = flag_for(name)
    has_default = isinstance(field.default, str | int | float) and field.default not in ("", None)
    default = str(field.default).lower() if isinstance(field.default, bool) else str(field.default)
    return row(
        f"`{name}`",
        f"`{f'{flag} {describe_values(field)}'.strip()}`" if flag else "",
        f"`{default}`" if has_default else "",
        "none" if has_mark(field, NotInFile) else "base" if has_mark(field, Trusted) else "any",
        f"{field.description}{' A list.' if is_list(field) else ''}",
    )


def lines() -> Iterator[str]:
    yield "# Reference\n\n`make docs` generates this page from the code.\n"
    yield from commands()
    yield SETTINGS
    for title, section in SECTIONS.items():
        if section.model_fields:
            yield f"### {title}\n\n{table('name', 'flag', 'default', 'file', 'meaning')}"
            yield from (setting(name, field) for name, field in section.model_fields.items())
            yield ""
    yield f"## Exit codes\n\n{table('code', 'meaning')}"
    yield from (row(str(int(code)), meaning) for code, meaning in EXIT_MEANINGS.items())


if __name__ == "__main__":
    print("\n".join(lines()))
