"""Settings for building the project."""

from typing import Annotated

from pydantic import BaseModel, Field

from palm.settings.fields import Flag, Lines


class BuildSettings(BaseModel):
    configure_args: Annotated[Lines, Flag("--configure-arg")] = Field(
        (), description="An argument for the project's configure step."
    )
    build_command: str | None = Field(None, description="A shell command that builds the project.")
