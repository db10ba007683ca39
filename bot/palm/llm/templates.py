"""Prompt templates: palm's own, and the user's in their place."""

import re
from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from palm.domain.errors import InputError
from palm.resources import resource_folder

_NEXT_STEP = "Correct the template in the --model-prompts folder."


def fenced(text: str, language: str = "cpp") -> str:
    """The fence is longer than any run of backticks inside, so the text cannot end it and speak as the prompt."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


class Templates:
    def __init__(self, overrides: Path | None = None) -> None:
        if overrides and not overrides.is_dir():
            raise InputError(f"{overrides} is not a folder.", "Check --model-prompts.")
        folders = [*([overrides] if overrides else []), resource_folder("prompts")]
        self._environment = ImmutableSandboxedEnvironment(
            loader=FileSystemLoader(folders, encoding="utf-8-sig"),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters["fenced"] = fenced
        for path in sorted(overrides.glob("*.j2")) if overrides else ():
            try:
                self._environment.get_template(path.name)
            except TemplateSyntaxError as error:
                raise InputError(f"{path}, line {error.lineno}: {error.message}.", _NEXT_STEP) from None
            except UnicodeDecodeError:
                raise InputError(f"{path} is not UTF-8.", _NEXT_STEP) from None

    def render(self, name: str, /, **values: object) -> str:
        try:
            return self._environment.get_template(f"{name}.j2").render(values).strip()
        except TemplateError as error:
            raise InputError(f"The prompt {name}.j2 cannot be filled: {error.message}.", _NEXT_STEP) from None
